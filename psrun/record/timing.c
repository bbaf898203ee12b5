/* The recorder's timed samples, and their budget. */
#include "psrun/record/timing.h"

#include <sys/param.h>

#include "psprof/clock.h"
#include "psprof/heap.h"

#define SAMPLES_A_THREAD 32768
#define BYTES_A_THREAD 256000
#define BYTES_MAX 4000000
/* A job's ranks share this, down to the least for a rank. */
#define JOB_BYTES 12000000
#define RANK_BYTES_MIN 10000
#define TYPICAL_SAMPLE_BYTES 4
/* With so many samples on a CPU, a thread adds to the budget. */
#define BUSY_SAMPLES 2048
/* A span of usage takes some 15 bytes, or 80 as a process's only one. */
#define BYTES_FOR_A_SPAN 200
#define SPANS_MAX 8192
/* Each of the heap's events has this part of the budget: out of one that the user set, and else on
 * top of it. */
#define HEAP_EVENT_PART 16

void timing_init(struct timing *timing, const struct measurement *measurement)
{
        *timing = (struct timing){measurement, {.stride = 1}};
        thinner_init(&timing->thinner, &timing->timeline, clock_now_ns());
}

void timing_deinit(struct timing *timing)
{
        thinner_deinit(&timing->thinner);
        timeline_deinit(&timing->timeline);
}

static size_t budget_bytes(const struct timing *timing, size_t busy_threads)
{
        size_t ranks = (size_t)MAX(timing->measurement->rank_count, 1);

        return MIN(MIN(MAX(busy_threads, 1) * BYTES_A_THREAD, BYTES_MAX),
                   MAX(JOB_BYTES / ranks, RANK_BYTES_MIN));
}

static size_t budget_samples(const struct timing *timing)
{
        size_t asked = (size_t)MAX(timing->measurement->timeline_samples, 0);

        if (asked)
                return asked - (timing->measurement->heap_interval
                                        ? HEAP_EVENT_COUNT * (asked / HEAP_EVENT_PART)
                                        : 0);
        return MIN(MIN(MAX(timing->busy_threads, 1), BYTES_MAX / BYTES_A_THREAD + 1) *
                           SAMPLES_A_THREAD,
                   budget_bytes(timing, timing->busy_threads) / TYPICAL_SAMPLE_BYTES);
}

size_t timing_heap_samples(const struct timing *timing)
{
        int64_t asked = timing->measurement->timeline_samples;

        return (asked < 0 ? budget_samples(timing) : (size_t)asked) / HEAP_EVENT_PART;
}

size_t timing_usage_spans(const struct timing *timing)
{
        return MIN(budget_bytes(timing, timing->busy_threads) / BYTES_FOR_A_SPAN, SPANS_MAX);
}

void timing_add(struct timing *timing, struct thread *thread, const struct sample *added,
                uint32_t index, struct sample_time when, bool is_running)
{
        const struct measured_event *measured = &timing->measurement->events.items[added->event];
        struct timed_sample sample = {
                when.end_ns / NS_PER_US, 0, index, added->event, thread->index, added->weight};
        bool is_clock =
                measured->event.kind == EVENT_CPU_CLOCK || measured->event.kind == EVENT_WALL_CLOCK;

        if (!timing->measurement->timeline_samples)
                return;
        if (is_running && thread->running_samples < BUSY_SAMPLES) {
                thread->running_samples += MIN(added->weight.samples, BUSY_SAMPLES);
                timing->busy_threads += thread->running_samples >= BUSY_SAMPLES;
        }
        /* A wait, or a timer's overruns, lasted until now. */
        if (is_clock && (!is_running || added->weight.samples > 1))
                sample.span_us = MIN(added->weight.amount / NS_PER_US, sample.start_us);
        if (when.since_ns && when.since_ns < when.end_ns)
                sample.span_us = MAX(sample.span_us, (when.end_ns - when.since_ns) / NS_PER_US);
        sample.start_us -= sample.span_us;
        thinner_add(&timing->thinner, sample,
                    when.since_ns ? 0 : 2 * (measured->period / NS_PER_US));
        if (timing->timeline.samples.count > budget_samples(timing))
                thinner_fit(&timing->thinner, budget_samples(timing));
}

/* Of a document that may have only some of the threads. */
static size_t count_busy_threads(const struct timing *timing, const struct timeline *timeline)
{
        GUARD(table_deinit) struct table tasks = table_of_keys(uint32_t);

        vec_each(sample, &timeline->samples)
                table_insert(&tasks, &(uint32_t){sample->task}, NULL);
        return MIN(tasks.count, timing->busy_threads);
}

/* The agent's times come from memory that the program can write. */
static struct timed_sample from_start(struct timed_sample sample, uint64_t start_us,
                                      uint64_t now_us)
{
        uint64_t end_us = MAX(MIN(sample.start_us + sample.span_us, now_us), start_us);

        sample.start_us = MIN(MAX(sample.start_us, start_us), end_us) - start_us;
        sample.span_us = end_us - start_us - sample.start_us;
        return sample;
}

void timing_add_copies(const timed_sample_vec *samples, uint64_t start_us,
                       struct timeline *timeline)
{
        uint64_t now_us = clock_now_ns() / NS_PER_US;

        vec_each(sample, samples)
                *vec_push(&timeline->samples) = from_start(*sample, start_us, now_us);
        if (samples->count)
                timeline_sort(timeline);
}

void timing_copy(const struct timing *timing, const index_vec *copies, uint64_t start_us,
                 struct timeline *timeline)
{
        GUARD(thinner_deinit) struct thinner thinner;
        uint64_t now_us = clock_now_ns() / NS_PER_US;

        timeline->stride = timing->timeline.stride;
        vec_each(sample, &timing->timeline.samples) {
                struct timed_sample copy = from_start(*sample, start_us, now_us);

                copy.sample = copies->items[sample->sample];
                if (copy.sample != NO_INDEX)
                        *vec_push(&timeline->samples) = copy;
        }
        timeline_sort(timeline);
        thinner_init(&thinner, timeline, start_us);

        size_t bytes = budget_bytes(timing, count_busy_threads(timing, timeline));

        for (size_t count = timeline->samples.count;
             timing->measurement->timeline_samples < 0 && count > 0 &&
             timeline_bytes(timeline, copies->count) > bytes;
             count = MIN(count, timeline->samples.count) * 3 / 4) {
                thinner_fit(&thinner, count);
                timeline_sort(timeline);
        }
}
