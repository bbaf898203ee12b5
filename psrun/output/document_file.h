/* One document on its way to a file: written aside, validated, and perhaps turned into text. */
#ifndef PSRUN_OUTPUT_DOCUMENT_FILE_H
#define PSRUN_OUTPUT_DOCUMENT_FILE_H

#include "psprof/output.h"
#include "psrun/cli/options.h"
#include "psrun/record/snapshot.h"

struct document_request {
        struct recorder *recorder;
        const struct run_description *run;
        struct document_scope scope;
        enum document_format format;
};

/* Whether a document could be written to path. Leaves nothing behind. */
bool document_file_check(const char *path, enum document_format format, struct error *err);
/* Opens output and fills it. The caller commits it. */
bool document_file_fill(struct output *output, const char *path,
                        const struct document_request *request, struct error *err);
/* Fills and commits, in place of any file at path. */
bool document_file_replace(const char *path, const struct document_request *request,
                           struct error *err);

#endif
