/* --timeline: the run in slices of equal length. */
#include "psprocess/view/time/stretches.h"

#define SLICES_MAX 40

static bool build(struct report *report, const char *argument, struct error *err)
{
        struct time_axis *axis = &report->axis;

        (void)argument, (void)err;
        stretches_divide(axis, report->request->top ?: SLICES_MAX, &axis->slices);
        stretches_measure(report, &axis->slices);
        time_axis_diagnose(report);
        return true;
}

const struct view timeline_view = {
        .flag = {.name = "timeline",
                 .help = "the activities, leading functions, memory and I/O over time",
                 .since = 1},
        .uses = &phases_view,
        .shows = SHOWS_TIMELINE,
        .needs = REFUSES_TIMELESS | NEEDS_TEAMS,
        .build = build,
};
