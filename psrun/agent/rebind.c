/* Bringing the agent's wrappers to libraries that are loaded with RTLD_DEEPBIND.
 *
 * Such a library finds the C library before the agent, which would miss its threads and children.
 * So the agent writes its wrappers into the library's global offset table. A function that some
 * other library defines too is left alone, since the call may be meant for that one. */
#include "psrun/agent/rebind.h"

#include <stddef.h>

#include "psrun/agent/dynamic.h"

/* Of those that the program started with, which are never unloaded. */
static const struct link_map *last_initial_library;

/* Without RTLD_DEEPBIND, this stores only what lazy binding would. */
static void bind_to_agent(const char *name, void **slot, void *agent_library)
{
        void *wrapper = dynamic_find(agent_library, name);
        const struct link_map *program = dynamic_program();
        /* An executable at a fixed address that takes a function's address gives it one for all. */
        bool is_programs = !program->l_addr && *slot && (uintptr_t)*slot < (uintptr_t)program->l_ld;

        if (wrapper && *slot != wrapper && !is_programs && !dynamic_is_replaced(program, name))
                dynamic_bind(slot, wrapper);
}

/* A library's code lies between its base and its dynamic section. */
static void rebind_holder(void *address)
{
        const struct link_map *library = last_initial_library;

        while (library && (library = library->l_next)) {
                if (library->l_addr <= (uintptr_t)address &&
                    (uintptr_t)address < (uintptr_t)library->l_ld) {
                        dynamic_each_import(library, bind_to_agent, (void *)dynamic_agent());
                        return;
                }
        }
}

static void find_last_library(void *unused)
{
        (void)unused;
        last_initial_library = dynamic_agent();
        while (last_initial_library && last_initial_library->l_next)
                last_initial_library = last_initial_library->l_next;
}

void rebind_start(void)
{
        dynamic_hold_lists(find_last_library, NULL);
}

void rebind_library(const void *address)
{
        dynamic_hold_lists(rebind_holder, (void *)address);
}
