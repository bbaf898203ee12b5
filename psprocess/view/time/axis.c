/* The time axis: its flags, its notes, and a view for formats that show the timed samples. */
#include <math.h>

#include "psprocess/view/report.h"

static void append_bound(text_buffer *text, const char *flag, uint64_t time_us)
{
        text_printf(text, "%s%s %.6f", text->count ? " " : "", flag, seconds_of(time_us));
        while (text->items[text->count - 1] == '0')
                text->count--;
        text->count -= text->items[text->count - 1] == '.';
}

const char *range_flags(struct names *names, uint64_t from_us, uint64_t to_us)
{
        AUTO_VEC text_buffer text = {0};

        if (from_us || !to_us)
                append_bound(&text, "--from", from_us);
        if (to_us)
                append_bound(&text, "--to", to_us);
        return names_intern(names, text_string(&text));
}

void time_axis_diagnose(struct report *report)
{
        struct profile *profile = report->profile;
        double fewest = INFINITY;

        vec_each(slice, &report->axis.slices)
                if (slice->weight.samples &&
                    2 * (slice->to_us - slice->from_us) * report->axis.slices.count >
                            report->axis.to_us - report->axis.from_us)
                        fewest = fmin(fewest,
                                      (double)slice->weight.samples / (double)report->axis.stride);
        if (report->axis.stride > 1)
                diagnose(profile, DIAG_TIMES_THINNED, report->axis.stride,
                         isinf(fewest) ? ""
                                       : names_printf(&profile->names,
                                                      "; a slice's shares are within %.0f points, "
                                                      "19 times in 20",
                                                      fmin(100, ceil(timed_share_error(fewest)))));
        if (profile->runs.count > 1)
                diagnose(profile, DIAG_RUNS_OVERLAID, profile->runs.count);
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        (void)report, (void)argument, (void)err;
        return true;
}

const struct view timed_samples_view = {.needs = NEEDS_TIMES | NEEDS_TEAMS, .build = build};
