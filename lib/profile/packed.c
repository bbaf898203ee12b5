/* The lifetime of what packs give a profile. */
#include "psprof/packed.h"

#define KEYED_BEFORE(type, member) table_empty(offsetof(type, member), sizeof(type))

void packed_init(struct packed *packed)
{
        *packed = (struct packed){0};
        packed->errors.table = KEYED_BEFORE(struct packed_error, detail);
        packed->listings.table = KEYED_BEFORE(struct packed_listing, instruction_set);
        packed->sources.table = KEYED_BEFORE(struct packed_source, problem);
        packed->variables.table = KEYED_BEFORE(struct packed_variable, name);
}

void packed_deinit(struct packed *packed)
{
        vec_deinit(&packed->places);
        vec_deinit(&packed->frames);
        vec_deinit(&packed->functions);
        table_deinit(&packed->errors.table);
        table_deinit(&packed->listings.table);
        vec_deinit(&packed->instructions);
        table_deinit(&packed->sources.table);
        table_deinit(&packed->variables.table);
        vec_deinit(&packed->parts);
        vec_deinit(&packed->skipped);
}
