/* Writing a profile as a document. The caller validates and commits the file. */
#ifndef PSPROF_PROFILE_WRITE_H
#define PSPROF_PROFILE_WRITE_H

#include <stdio.h>

#include "psprof/profile.h"

/* An hwpcreport of the profile's one document. Each sample has a LABEL_TASK. */
bool profile_write_raw(const struct profile *profile, FILE *stream, struct error *err);

/* One document's samples of one event on one line. Its strings are in the profile's pool. */
struct mapped_line {
        const char *path;
        const char *build_id;
        const char *file;
        const char *function; /* unique in its document, but for "??" */
        uint32_t document;
        uint32_t event;
        uint64_t number;
        enum module_kind kind;
        enum unknown_cause unknown;
        struct weight weight;
};

typedef TABLE(struct mapped_line) mapped_line_table;

/* An hwpcprofilereport for each document and event, in a multi form if there are several or if
 * joined is set. Only the first event_count events are written. The lines are distinct, and sorted
 * by document, event and then their other fields.
 */
bool profile_write_mapped(struct profile *profile, const mapped_line_table *lines,
                          size_t event_count, bool joined, FILE *stream, struct error *err);

#endif
