/* JSON: the time axis, with its slices, phases and spikes. */
#include "psprocess/format/json/parts.h"

static void write_times(struct json_writer *json, uint64_t from_us, uint64_t to_us)
{
        json_real(json, "from", seconds_of(from_us));
        json_real(json, "to", seconds_of(to_us));
}

static void write_stretch(const struct json_report *out, const struct stretch *stretch)
{
        struct json_writer *json = out->json;

        write_times(json, stretch->from_us, stretch->to_us);
        if (stretch->name) {
                json_string(json, "name", stretch->name);
                json_string(json, "summary", stretch->summary);
                json_string(json, "flags", stretch->flags);
        }
        json_unsigned(json, "samples", stretch->weight.samples);
        json_unsigned(json, "amount", stretch->weight.amount);
        json_real(json, "threads", stretch->threads);
        json_array(json, "activities")
                for (int activity = 0; activity < ACTIVITY_COUNT; activity++) {
                        if (!(stretch->activities[activity] > 0))
                                continue;
                        json_open_object(json, NULL);
                        json_string(json, "name", activity_words[activity]);
                        json_real(json, "share", stretch->activities[activity]);
                        json_close_object(json);
                }
        json_array(json, "functions")
                for (size_t i = 0; i < stretch->leader_count; i++) {
                        json_open_object(json, NULL);
                        json_report_function(out, stretch->leaders[i].function);
                        json_string(json, "name", stretch->leaders[i].name);
                        json_real(json, "share", stretch->leaders[i].share);
                        json_close_object(json);
                }
        for (int kind = 0; stretch->has_usage && kind < usage_kinds_of(out->report->profile);
             kind++)
                json_real(json, usage_kind_words[kind], stretch->usage[kind]);
}

void json_report_timeline(const struct json_report *out)
{
        const struct report *report = out->report;
        const struct time_axis *axis = &report->axis;

        if (!axis->has_times)
                return;
        json_open_object(out->json, "timeline");
        write_times(out->json, axis->from_us, axis->to_us);
        json_unsigned(out->json, "stride", axis->stride);
        json_objects(out->json, "slices", slice, bounds_leading(out->bounds, &axis->slices))
                write_stretch(out, slice);
        json_objects(out->json, "phases", phase, &axis->phases)
                write_stretch(out, phase);
        json_objects(out->json, "spikes", spike, &axis->spikes)
                write_stretch(out, spike);
        /* A comparison has no activities, and its two sides have no axis in common. */
        if (out->bounds && report->by_activity)
                json_report_timed_samples(out);
        json_close_object(out->json);
}
