/* Whether a report pools the ranks of a large job, and what it then cannot show. */
#ifndef PSPROCESS_POOLING_H
#define PSPROCESS_POOLING_H

#include "psprocess/read/read.h"
#include "psprocess/transform/rules.h"
#include "psprocess/view/report.h"

/* Empties the spool, if the profile was read into one, and adds the notes on packs. The stacks have
 * been prepared, and the functions labelled. */
bool pooling_settle(struct report *report, const struct read_options *reading,
                    const struct activity_rules *rules, struct error *err);

#endif
