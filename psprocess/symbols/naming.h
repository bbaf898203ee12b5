/* Naming one module's locations: a worker's job, and the taking in of its answer. */
#ifndef PSPROCESS_SYMBOLS_NAMING_H
#define PSPROCESS_SYMBOLS_NAMING_H

#include "psprocess/symbols/message.h"
#include "psprocess/symbols/symbol_error.h"
#include "psprocess/symbols/symbols.h"

struct module_naming {
        const struct module *module;
        const struct symbol_options *options;
        VEC(struct location *) locations; /* by address */
        bool symbols_only;                /* leave the debug information alone */
        const char *failure;              /* of the attempt with it */
        bool lacked_memory;
};

/* A job's work, whose input is a naming. */
void naming_work(const void *input, struct worker_message *answer);

/* Gives the locations their frames, and the module its binary and errors. With a NULL answer, it
 * does what it can without one. */
void naming_take(struct profile *profile, const struct module_naming *naming,
                 struct worker_message *answer, struct symbol_errors *errors);

#endif
