/* From documents to a report: every stage but the format. */
#ifndef PSPROCESS_PIPELINE_H
#define PSPROCESS_PIPELINE_H

#include "psprocess/options.h"

/* A profile and the report on it. All zeroes is empty. It cannot be moved. */
struct study {
        struct profile profile;
        struct report report;
};

void study_deinit(struct study *study);

/* Makes all that the options and their format ask for. base_files and base are for --diff, whose
 * report then refers to base. */
bool pipeline_run(const struct report_options *options, const string_vec *files,
                  const string_vec *base_files, struct study *study, struct study *base,
                  struct error *err);

#endif
