/* Opening the files that read_list_files lists. */
#ifndef PSPROCESS_READ_FILES_H
#define PSPROCESS_READ_FILES_H

#include "psprocess/read/read.h"

/* A descriptor that the caller closes, or -1. "-" is standard input. */
int files_open(const char *file, struct error *err);
/* How errors name it. */
const char *files_name(const char *file);

/* Copies files in the order of their names, with each file once, however it is named. Gives the
 * first name that was dropped, or NULL. */
const char *files_distinct(const string_vec *files, string_vec *distinct);

#endif
