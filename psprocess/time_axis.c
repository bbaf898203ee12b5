/* Settling a report's time axis. */
#include "psprocess/time_axis.h"

#include <math.h>
#include <sys/param.h>

#include "psprocess/read/read.h"
#include "psprocess/transform/transform.h"

static bool refuse_timeless(const struct document *document, struct error *err)
{
        error_set(err, "%s holds no times, only totals", document->source);
        if (document->format_version < 2)
                return error_advise(
                        err, "it was written by %s; record the run again with this psrun",
                        document->format_version ? document->collector ?: "an earlier psrun"
                                                 : "PerfSuite");
        return error_advise(err,
                            "give the documents that psrun wrote, without --timeline-samples 0; "
                            "a mapped profile keeps no times");
}

static uint64_t end_of(const struct document *document)
{
        uint64_t end_us =
                (uint64_t)fmin(round(document->wall_seconds * US_PER_SECOND), TIMELINE_US_MAX);

        vec_each(timed, &document->timeline.samples)
                end_us = MAX(end_us, timed->start_us + MAX(timed->span_us, 1));
        return document->timeline.offset_us + end_us;
}

static bool select_range(struct report *report, struct error *err)
{
        struct profile *profile = report->profile;
        struct time_axis *axis = &report->axis;
        struct time_range range =
                report->request->ranges[report->is_base ? SIDE_BASE : SIDE_CURRENT];
        bool has_wall = profile->events.items[0].unit == UNIT_WALL_NS;

        axis->flags = range_flags(&profile->names, range.from_us, range.to_us);
        if (range.from_us >= axis->to_us)
                return error_set(err, "%s lies past the end of %s, at %.3f s", axis->flags,
                                 report->is_base ? "the base" : "the run", seconds_of(axis->to_us));
        axis->from_us = range.from_us;
        axis->to_us = MIN(axis->to_us, range.to_us ?: UINT64_MAX);
        range_select(profile, axis->from_us, axis->to_us, axis->flags);
        if (!(report->request->needs & NEEDS_ALL_TIMES))
                vec_each(document, &profile->documents)
                        if (!profile->pool.document_count)
                                document_thin(document,
                                              read_timed_samples(profile->documents.count));
        return profile->samples.count ||
               error_set(err, "%s holds no samples%s; --timeline shows where they are%s",
                         axis->flags, report->is_base ? " of the base" : "",
                         has_wall ? "" : ", and psrun --wall samples threads that wait too");
}

bool time_axis_settle(struct report *report, struct error *err)
{
        struct time_axis *axis = &report->axis;
        unsigned needs = report->request->needs;

        if (!(needs & NEEDS_TIMES))
                return true;
        vec_each(document, &report->profile->documents) {
                if (!document->timeline.stride)
                        return !(needs & REFUSES_TIMELESS) || refuse_timeless(document, err);
                axis->to_us = MAX(axis->to_us, end_of(document));
        }
        axis->has_times = true;
        if (report->request->has_range && !select_range(report, err))
                return false;
        vec_each(document, &report->profile->documents)
                axis->stride = MAX(axis->stride, document->timeline.stride);
        return true;
}
