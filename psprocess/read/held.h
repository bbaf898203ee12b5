/* Holding a file's reports back, so that one which turns out to be damaged adds nothing. */
#ifndef PSPROCESS_READ_HELD_H
#define PSPROCESS_READ_HELD_H

#include "psprocess/read/parsed.h"

/* All zeroes is empty. */
struct held_reports {
        VEC(struct parsed_report) reports; /* each in one part */
        bool awaits_more;                  /* of the last */
        struct pack pack;
};

void held_reports_deinit(struct held_reports *held);

/* A report_sink, whose context is a struct held_reports. */
bool held_reports_take(void *context, struct parsed_report *report, bool is_last,
                       struct error *err);

#endif
