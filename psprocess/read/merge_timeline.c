/* Merging timelines, and lining up a run's documents by the wall clock. */
#include <math.h>
#include <sys/param.h>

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

                /* Only a pack states a timed sample's amount. */
                unsigned __int128 amount = timed->weight.amount
                                                   ?: (unsigned __int128)linked.weight.amount *
                                                              timed->weight.samples /
                                                              linked.weight.samples;

                if (amount > UINT64_MAX - total->amount ||
                    timed->weight.samples > UINT64_MAX - total->samples)
                        return error_set(err, "the sum of the timed samples overflows 64 bits");
                linked.start_us = timed->start_us;
                linked.span_us = timed->span_us;
                linked.weight = (struct weight){timed->weight.samples, (uint64_t)amount};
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

/* The fewest that the profile will have. */
static size_t least_documents(const struct merge *merge)
{
        return MAX(merge->profile->documents.count,
                   merge->selects_tasks ? 0 : merge->expected_documents);
}

bool merge_wants_times(const struct merge *merge, const struct parsed_report *report)
{
        return merge->options->times != TIMES_FOR_JOINING ||
               (report->profile.has_stacks && report->document->tasks.count > 2 &&
                least_documents(merge) <= POOL_FROM_DOCUMENTS && !report->document->is_pooled);
}

/* This leaves at least as many timed samples as the document will keep in the end. */
static bool trim_timeline(struct merge *merge, struct document *stated, struct error *err)
{
        struct timeline *timeline = &stated->timeline;

        if (!merge->keeps_times || !timeline->stride) {
                timeline->stride = timeline->samples.count = timeline->usage.count = 0;
                return true;
        }
        if (!link_samples(merge, &timeline->samples, err))
                return false;
        vec_each(task, &stated->tasks)
                *vec_push(&timeline->tasks) = (struct task_ids){task->pid, task->tid};
        keep_usage(merge, timeline);
        if (merge->options->times == TIMES_FOR_JOINING)
                timeline->usage.count = 0;
        if (merge->options->times != TIMES_ALL && !stated->is_pooled)
                document_thin(stated,
                              MAX(read_timed_samples(least_documents(merge)),
                                  read_spools(merge->options) ? POOL_WHOLE_TIMED_SAMPLES : 0));
        return true;
}

bool merge_timeline(struct merge *merge, struct parsed_report *report, struct error *err)
{
        if (!trim_timeline(merge, report->document, err))
                return false;

        struct spool *spool = &merge->profile->spool;
        struct document *document = &merge->profile->documents.items[merge->document];
        struct timeline *timeline = &document->timeline;
        struct timeline stated = report->document->timeline;

        if (read_spools(merge->options) && !document->is_pooled) {
                document->spool_offset = spool_size(spool);
                if (!spool_write(spool, &merge->spooled, &stated, err))
                        return false;
                document->spool_bytes = spool_size(spool) - document->spool_offset;
                stated.samples.count = stated.usage.count = 0;
        }
        /* Copies, which have no room to spare. */
        *timeline = stated;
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
                if (merge->options->times != TIMES_ALL && !document->is_pooled)
                        document_thin(document, read_timed_samples(profile->documents.count));
                if (document + 1 < end && document[1].run == document->run)
                        continue;
                if (merge->options->times != TIMES_FOR_JOINING)
                        diagnose_clocks(profile, first, document + 1);
                first = document + 1;
        }
}
