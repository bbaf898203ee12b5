/* Merging timelines, and lining up a run's documents by the wall clock. */
#include <math.h>

#include "psprocess/read/merge.h"

/* Hosts are taken to disagree if their ranks both begin and end further apart than this. */
#define CLOCK_SKEW_MIN_SECONDS 0.5

/* When a host's ranks began and ended, in seconds from their run's start. */
struct host_times {
        const char *host;
        double start;
        double end;
};

static bool link_samples(struct merge *merge, timed_sample_vec *samples, struct error *err)
{
        size_t kept = 0;

        vec_each(timed, samples) {
                struct timed_sample linked = merge->elements.items[timed->sample];
                struct weight *total = &merge->timed_totals[linked.event];

                if (linked.sample == NO_INDEX)
                        continue;
                if ((unsigned __int128)linked.weight.amount * timed->weight.samples /
                                    linked.weight.samples >
                            UINT64_MAX - total->amount ||
                    timed->weight.samples > UINT64_MAX - total->samples)
                        return error_set(err, "the sum of the timed samples overflows 64 bits");
                linked.start_us = timed->start_us;
                linked.span_us = timed->span_us;
                linked.weight = weight_of_samples(linked.weight, timed->weight.samples);
                weight_add(total, linked.weight);
                samples->items[kept++] = linked;
        }
        samples->count = kept;
        return true;
}

static void keep_usage(const struct merge *merge, struct timeline *timeline)
{
        GUARD(table_deinit) struct table pids = table_of_keys(uint32_t);
        bool keeps_all = true;
        size_t kept = 0;

        for (size_t task = WHOLE_TASK + 1; task < timeline->tasks.count; task++) {
                keeps_all &= merge->tasks.items[task].kept;
                if (merge->tasks.items[task].kept)
                        table_insert(&pids, &timeline->tasks.items[task].pid, NULL);
        }
        vec_each(span, &timeline->usage)
                if (keeps_all || table_find(&pids, &span->pid))
                        timeline->usage.items[kept++] = *span;
        timeline->usage.count = kept;
}

bool merge_timeline(struct merge *merge, struct parsed_report *report, struct error *err)
{
        struct timeline *stated = &report->document->timeline;

        if (!merge->keeps_times || !stated->stride)
                return true;
        if (!link_samples(merge, &stated->samples, err))
                return false;
        vec_each(task, &report->document->tasks)
                *vec_push(&stated->tasks) = (struct task_ids){task->pid, task->tid};
        keep_usage(merge, stated);
        if (merge->options->times == TIMES_FOR_JOINING)
                stated->usage.count = 0;
        if (merge->options->times != TIMES_ALL)
                document_thin(report->document, READ_TIMED_SAMPLES / merge->file_count);

        /* Copies, which have no room to spare. */
        struct timeline *timeline = &merge->profile->documents.items[merge->document].timeline;

        *timeline = *stated;
        vec_unshare(&timeline->samples);
        vec_unshare(&timeline->usage);
        vec_unshare(&timeline->tasks);
        return true;
}

/* The ranks of a job end together, and mostly begin together. */
static void diagnose_clocks(struct profile *profile, const struct document *first,
                            const struct document *end)
{
        TABLE(struct host_times) hosts = {table_empty(sizeof(char *), sizeof(struct host_times))};

        for (const struct document *document = first; document < end; document++) {
                double start = seconds_of(document->timeline.offset_us);
                bool added;

                if (document->rank < 0 || !document->timeline.stride)
                        continue;

                struct host_times *times = table_insert(&hosts.table, &document->host, &added);

                times->start = added ? start : fmin(times->start, start);
                times->end = fmax(times->end, start + document->wall_seconds);
        }

        const struct host_times *early = hosts.items, *late = hosts.items;

        vec_each(times, &hosts) {
                early = times->start + times->end < early->start + early->end ? times : early;
                late = times->start + times->end > late->start + late->end ? times : late;
        }
        if (early &&
            fmin(late->start - early->start, late->end - early->end) > CLOCK_SKEW_MIN_SECONDS)
                diagnose(profile, DIAG_CLOCKS_DIFFER, late->host, late->end - early->end,
                         early->host);
        table_deinit(&hosts.table);
}

void merge_align_timelines(struct merge *merge)
{
        struct profile *profile = merge->profile;
        const struct document *first = profile->documents.items;
        const struct document *end = first + profile->documents.count;

        vec_each(document, &profile->documents) {
                const struct run_facts *facts =
                        table_find(&merge->runs, &profile->runs.items[document->run].job);
                double offset_us =
                        (double)(document->start_epoch - facts->start_epoch) * US_PER_SECOND +
                        document->start_microseconds - facts->start_microseconds;

                document->timeline.offset_us = (uint64_t)fmin(offset_us, TIMELINE_US_MAX);
                if (document + 1 < end && document[1].run == document->run)
                        continue;
                if (merge->options->times != TIMES_FOR_JOINING)
                        diagnose_clocks(profile, first, document + 1);
                first = document + 1;
        }
}
