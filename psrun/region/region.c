/* One thread's region. */
#include "psrun/region/region.h"

#include <stdlib.h>
#include <string.h>

#include "psprof/clock.h"

bool region_plan(struct plan *plan, const struct options *options, const struct machine *machine,
                 struct error *err)
{
        static const struct target nothing_yet = {.kind = TARGET_REGION};

        if (!plan_start(plan, &(struct plan_request){options, &nothing_yet, NULL, machine}, err))
                return false;
        plan_drop_source(plan);
        vec_each(measured, &plan->measurement.events)
                measured->precise = false;
        return true;
}

static bool open_events(struct region *region, struct error *err)
{
        const struct measurement *measurement = &region->plan.measurement;

        if (!measurement->counting)
                return sampler_init(&region->sampler, measurement, region->plan.recorder,
                                    region->pid, region->tid, err);
        region->at_reset = alloc_zeroed(reading_count(measurement) + 1, sizeof(struct reading));
        return counters_open(&region->counters, measurement,
                             (struct counters_request){region->tid, EVENT_ANY, REACH_SELF}, err);
}

struct region *region_create(const struct options *options, const struct machine *machine,
                             int32_t pid, int32_t tid, struct error *err)
{
        struct region *region = alloc_zeroed(1, sizeof(*region));

        region->pid = pid;
        region->tid = tid;
        region->start_epoch_ns = clock_read_ns(CLOCK_REALTIME);
        if (region_plan(&region->plan, options, machine, err) && open_events(region, err))
                return region;
        region_destroy(region);
        return NULL;
}

void region_destroy(struct region *region)
{
        sampler_deinit(&region->sampler);
        counters_close(&region->counters);
        plan_deinit(&region->plan);
        free(region->at_reset);
        free(region);
}

void region_list_switches(const struct region *region, switch_vec *switches)
{
        vec_each(counter, &region->counters)
                *vec_push(switches) = counter->fd;
        vec_each(part, &region->sampler.parts)
                *vec_push(switches) = part->fd;
}

static void update_counts(struct region *region, int64_t *values)
{
        const struct measurement *measurement = &region->plan.measurement;
        size_t count = reading_count(measurement);
        AUTO_FREE struct reading *readings = alloc_zeroed(count + 1, sizeof(*readings));
        const struct reading *parts = readings;

        counters_read(&region->counters, readings);
        readings_subtract(readings, region->at_reset, count);
        readings_record(readings, measurement, region->pid, region->tid, region->plan.recorder);
        for (size_t i = 0; values && i < measurement->events.count; i++) {
                const struct event *event = &measurement->events.items[i].event;

                values[i] = (int64_t)reading_estimate(event, parts).value;
                parts += event->part_count;
        }
}

void region_update(struct region *region, int64_t *values)
{
        if (region->plan.measurement.counting) {
                update_counts(region, values);
                return;
        }
        sampler_drain(&region->sampler);
        for (uint32_t i = 0; values && i < region->plan.measurement.events.count; i++)
                values[i] = (int64_t)recorder_totals(region->plan.recorder, i).samples;
}

void region_reset(struct region *region)
{
        const struct measurement *measurement = &region->plan.measurement;

        region->start_epoch_ns = clock_read_ns(CLOCK_REALTIME);
        if (measurement->counting) {
                memset(region->at_reset, 0, reading_count(measurement) * sizeof(struct reading));
                counters_read(&region->counters, region->at_reset);
        } else {
                sampler_drain(&region->sampler);
                recorder_reset(region->plan.recorder);
        }
}
