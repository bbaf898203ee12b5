/* --pack under a launcher: each task packs its share of the files. */
#ifndef PSPROCESS_PART_H
#define PSPROCESS_PART_H

#include "psprocess/options.h"

/* If the output's name has %r: puts this task's number there, makes the folder, and leaves in files
 * only the task's share. The new name is in names. */
bool part_take(struct report_options *options, string_vec *files, struct names *names,
               struct error *err);

#endif
