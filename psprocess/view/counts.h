/* Summing up counting documents. */
#ifndef PSPROCESS_VIEW_COUNTS_H
#define PSPROCESS_VIEW_COUNTS_H

#include "psprocess/model/counts.h"

/* The events, the stock metrics and those in metric_files. Adds to the profile's notes.
 * Release the result with count_summary_destroy. */
struct count_summary *counts_summarize(struct profile *profile, const string_vec *metric_files,
                                       struct error *err);

#endif
