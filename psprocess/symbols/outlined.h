/* Whose OpenMP regions the functions are that clang 16 and earlier call ".omp_outlined.".
 *
 * A region belongs to the function whose code takes its address, or calls it. Where that code was
 * inlined, the debug information tells from which function. */
#ifndef PSPROCESS_SYMBOLS_OUTLINED_H
#define PSPROCESS_SYMBOLS_OUTLINED_H

#include "psprocess/symbols/module_files.h"

struct region_owner {
        uint64_t start;     /* of the outlined function */
        uint64_t reference; /* in code that is not outlined; 0 if none was found */
        const char *symbol; /* the owner's, or NULL */
        const char *name;   /* where the owner has one that its symbol does not give */
};

typedef VEC(struct region_owner) region_owner_vec;

bool outlined_is_nameless(const char *symbol);

/* Lists the owners of the outlined functions that hold any of the places. */
void outlined_find_owners(struct module_files *files, const struct places *places, bool use_debug,
                          region_owner_vec *owners);
/* That of the function that starts there, or NULL. */
const struct region_owner *outlined_owner(const region_owner_vec *owners, uint64_t start);

/* As later versions of clang spell it: "relax.omp_outlined.3" for ".omp_outlined..3". */
const char *outlined_name(struct names *names, const char *owner_name, const char *symbol);

#endif
