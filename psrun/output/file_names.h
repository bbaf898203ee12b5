/* The names of the documents. */
#ifndef PSRUN_OUTPUT_FILE_NAMES_H
#define PSRUN_OUTPUT_FILE_NAMES_H

#include "psrun/cli/options.h"
#include "psrun/target/job.h"

struct file_names {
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
bool file_names_init(struct file_names *file_names, const struct options *options,
                     const char *default_prefix, const struct job *job, struct error *err);
void file_names_deinit(struct file_names *file_names);

/* The caller frees it. */
char *file_names_path(const struct file_names *file_names, struct name_parts parts);

#endif
