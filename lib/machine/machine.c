/* The lifetime of an inventory. */
#include "psprof/machine.h"

#include <string.h>

const char *cache_type_name(enum cache_type type)
{
        return type == CACHE_INSTRUCTION ? "instruction" : type == CACHE_DATA ? "data" : "unified";
}

/* Replaces an array that is shared with another machine by a copy of it. */
#define UNSHARE(vec)                                                                               \
        do {                                                                                       \
                __typeof__(*(vec)) shared = *(vec);                                                \
                memset((vec), 0, sizeof(shared));                                                  \
                vec_each(item, &shared)                                                            \
                        *vec_push(vec) = *item;                                                    \
        } while (0)

void machine_copy(struct machine *copy, const struct machine *machine)
{
        *copy = *machine;
        UNSHARE(&copy->caches);
        UNSHARE(&copy->tlbs);
        UNSHARE(&copy->core_kinds);
        UNSHARE(&copy->huge_page_kb);
}

void machine_deinit(struct machine *machine)
{
        vec_deinit(&machine->caches);
        vec_deinit(&machine->tlbs);
        vec_deinit(&machine->core_kinds);
        vec_deinit(&machine->huge_page_kb);
        *machine = (struct machine){0};
}
