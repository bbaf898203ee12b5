/* Where in the source a module's addresses lie, according to its DWARF.
 *
 * This is libdw's work. BFD 2.40 gives the wrong file for the start of many DWARF 5 line sequences,
 * misses clang's inlined calls, knows no split DWARF, and takes three times the time and memory. */
#ifndef PSPROCESS_SYMBOLS_PLACES_H
#define PSPROCESS_SYMBOLS_PLACES_H

#include "psprocess/symbols/locate.h"

/* A function's own code, or one inlined call of it. */
struct scope {
        uint32_t parent;    /* NO_INDEX for a function's own code */
        const char *symbol; /* the linkage name, or else the plain one */
        const char *name;   /* where the symbol says too little, as of a lambda; else NULL */
        const char *file;   /* of its definition */
        uint32_t line;
        const char *program; /* these two are its unit's, and only a function's own code has them */
        const char *producer;
        const char *call_file;
        uint32_t call_line;
        const char *twin; /* the symbol of another function that claims the same code, or NULL */
        bool is_external; /* a Fortran procedure whose own name looks like one that Intel mangled */
};

struct source_place {
        uint64_t address;
        const char *file;
        uint32_t line;
        uint32_t scope; /* the innermost, or NO_INDEX */
};

enum place_detail { PLACE_LINES, PLACE_FUNCTIONS, PLACE_INLINED_CALLS };

struct places {
        VEC(struct source_place) list; /* ascending */
        VEC(struct scope) scopes;
};

void places_deinit(struct places *places);
void places_add(struct places *places, uint64_t address);
/* The place that was added for the address. */
const struct source_place *places_at(const struct places *places, uint64_t address);
bool places_lack_any_line(const struct places *places);
/* The scope of the function whose own code holds the place, or NULL. */
const struct scope *places_function_at(const struct places *places,
                                       const struct source_place *place);

/* Fills in what libdw tells of the places, with strings in the search's pool. False if the DWARF
 * may hold more: libdw failed on some of it, or a unit has lines and does not say where its code
 * is. */
bool places_find(struct places *places, const struct search *search, const struct binary *debug,
                 enum place_detail detail);

#endif
