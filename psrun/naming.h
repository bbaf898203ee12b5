/* The names of the documents. */
#ifndef PSRUN_NAMING_H
#define PSRUN_NAMING_H

#include "psrun/job.h"
#include "psrun/options.h"

struct naming {
        char *stem; /* the name without its ending, with %p, %h, %r and %t still in it */
        const char *ending;
        const struct job *job;
        bool replaces; /* the user named the very file, so an earlier one gives way */
        bool makes_folder;
};

/* Which document a name is for. */
struct name_parts {
        int32_t pid;
        uint32_t thread;
        uint64_t interval; /* from 1 with --every, else 0 */
        unsigned attempt;  /* from 1; those after the first get round a name that is taken */
};

/* Refuses a name that documents of this run or job would share. job must outlive the naming. */
bool naming_init(struct naming *naming, const struct options *options, const char *default_prefix,
                 const struct job *job, struct error *err);
void naming_deinit(struct naming *naming);

/* The caller frees it. */
char *naming_path(const struct naming *naming, struct name_parts parts);

#endif
