/* From the recorder's images to a document's modules, with names for the code that has no file. */
#ifndef PSRUN_RECORD_MODULES_H
#define PSRUN_RECORD_MODULES_H

#include "psrun/proc/kallsyms.h"
#include "psrun/record/state.h"

struct module_maker {
        struct recorder *recorder;
        struct profile *profile;
        struct table modules; /* the keys of the profile's, in the same order */
        /* These are named when first needed: */
        kernel_address_vec kernel;
        const struct image *vdso;
        code_name_vec vdso_functions;
};

void module_maker_init(struct module_maker *maker, struct recorder *recorder,
                       struct profile *profile);
/* For a stack_copier: adds one of the recorder's locations to the profile, with its module. */
uint32_t module_maker_locate(void *maker, const struct location *recorded);
/* Puts the modules' symbols in order, and frees the rest. */
void module_maker_finish(struct module_maker *maker);

#endif
