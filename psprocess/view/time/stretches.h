/* Dividing the time axis, and what ran in each part. */
#ifndef PSPROCESS_VIEW_TIME_STRETCHES_H
#define PSPROCESS_VIEW_TIME_STRETCHES_H

#include "psprocess/view/report.h"

/* Appends at most count of them, which cover the axis and meet at round times. */
void stretches_divide(const struct time_axis *axis, size_t count, stretch_vec *stretches);

typedef void stretch_visitor(void *context, size_t stretch, const struct sample *sample,
                             struct weight weight, uint64_t stride);
/* Shows the visitor each part of a timed sample that falls in a stretch: of the first event, and
 * not of helper threads. The stretches are in order and do not overlap. */
void stretches_visit(const struct report *report, const stretch_vec *stretches,
                     stretch_visitor *visit, void *context);

/* Fills in their weights, activities, leaders and usage. */
void stretches_measure(const struct report *report, stretch_vec *stretches);

static inline double stretch_seconds(const struct stretch *stretch)
{
        return seconds_of(stretch->to_us - stretch->from_us);
}

#endif
