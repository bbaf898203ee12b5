/* The dynamic symbols and relocations of loaded libraries, read from memory. Nothing here allocates
 * or touches dlerror. The caller sees to it that no library is unloaded meanwhile. */
#ifndef PSRUN_AGENT_DYNAMIC_H
#define PSRUN_AGENT_DYNAMIC_H

#include <link.h>
#include <stdbool.h>

/* The first library of the program's namespace: the executable. */
const struct link_map *dynamic_program(void);
const struct link_map *dynamic_agent(void);

/* The function that the library itself defines under that name, or NULL. */
void *dynamic_find(const struct link_map *library, const char *name);
void *dynamic_find_in_c_library(const char *name);
/* Whether a library from first on, other than the agent and the C library's own, defines it. */
bool dynamic_is_replaced(const struct link_map *first, const char *name);

/* Visits each word in which the dynamic linker puts the address of another library's symbol. */
typedef void import_visitor(const char *name, void **slot, void *context);
void dynamic_each_import(const struct link_map *library, import_visitor *visit, void *context);
/* Points such a word at another function. */
void dynamic_bind(void **slot, void *function);

/* Runs the function while no library can join or leave a list. It must not call dlopen or dlsym. */
void dynamic_hold_lists(void (*function)(void *), void *context);

#endif
