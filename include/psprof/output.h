/* Output that arrives whole or not at all. */
#ifndef PSPROF_OUTPUT_H
#define PSPROF_OUTPUT_H

#include <stdio.h>

#include "psprof/error.h"

/* A regular file is written aside, with no name where the file system allows, and takes its name
 * only on commit. Standard output, a pipe or a device is written directly. All zeroes is closed. */
struct output {
        FILE *stream; /* a regular file's descriptor can be read too, to check it before commit */
        char *path;
        char *aside_path;
        bool aside;
};

/* A NULL path, or "-", is standard output. */
bool output_open(struct output *output, const char *path, struct error *err);
/* Flushes, reports any earlier failed write, and replaces what had the name. Closes the output. */
bool output_commit(struct output *output, struct error *err);
/* The same, but fails with err->code EEXIST if the name is taken. The output then stays open,
 * and output_rename can give it another name in the same folder. */
bool output_commit_new(struct output *output, struct error *err);
void output_rename(struct output *output, const char *path);
/* Drops what was not committed. Use it as a GUARD. */
void output_deinit(struct output *output);

/* Adds the remedy for a write that failed with err->code, if there is one. Returns false. */
bool output_advise(struct error *err);
/* How those remedies end: " with -o", unless the user has no such flag. */
extern const char *output_naming;

#endif
