/* A run's phases and spikes: where the mix of call paths and activities changes, and their names.
 */
#include <math.h>

#include "psprocess/view/attribution.h"
#include "psprocess/view/time/segments.h"
#include "psprocess/view/time/stretches.h"

#define BINS_MAX 500
/* Lighter call paths count for their callers. */
#define PATH_SHARE 0.02
#define SAMPLES_MIN 200
/* Ranks move in step, so many of them are no more evidence than this. */
#define EVIDENCE_MAX 20000
/* A path names a stretch if it has so much more of that than of the rest of the run. Among those
 * that are nearly as telling, the outermost does. */
#define NAMING_SHARE 0.25
#define NAMING_SAMPLES 10
#define NEARLY 0.85
/* Of one thread: a stretch with less is idle. */
#define IDLE_SHARE 0.25

struct sample_kind {
        uint32_t node; /* of the tree, or NO_INDEX */
        uint32_t activity;
};

struct kind_count {
        uint32_t bin;
        struct sample_kind kind;
        uint32_t unused;
        double samples;
};

struct phase_search {
        struct report *report;
        const struct call_tree *tree;
        uint32_t *paths; /* by node: itself or its nearest caller that is heavy and the user's */
        TABLE(struct kind_count) counts;
        TABLE(struct sample_kind) kinds;
        stretch_vec bins;
        struct binned_counts binned;
};

static void phase_search_deinit(struct phase_search *search)
{
        free(search->paths);
        table_deinit(&search->counts.table);
        table_deinit(&search->kinds.table);
        vec_deinit(&search->bins);
        free(search->binned.times);
        free(search->binned.counts);
}

static void find_paths(struct phase_search *search)
{
        const struct profile *profile = search->report->profile;
        double heavy = PATH_SHARE * (double)profile->events.items[0].total.amount;
        AUTO_FREE bool *is_owner = alloc_zeroed(profile->functions.count, sizeof(*is_owner));

        for (size_t stack = 0; stack < profile->stacks.count; stack++)
                if (profile->contexts.items[stack].owner != NO_INDEX &&
                    search->report->owners[stack] != NO_INDEX)
                        is_owner[search->report->owners[stack]] = true;
        search->paths = alloc_zeroed(search->tree->nodes.count, sizeof(*search->paths));
        for (uint32_t i = 0; i < search->tree->nodes.count; i++) {
                const struct tree_node *node = &search->tree->nodes.items[i];

                if ((double)node->inclusive[0].amount >= heavy && is_owner[node->function])
                        search->paths[i] = i;
                else
                        search->paths[i] =
                                node->parent == NO_INDEX ? NO_INDEX : search->paths[node->parent];
        }
}

static void count_part(void *context, size_t bin, const struct sample *sample, struct weight weight,
                       uint64_t stride)
{
        struct phase_search *search = context;
        const struct profile *profile = search->report->profile;
        uint32_t activity = label_value_of(profile, sample->labels, LABEL_ACTIVITY);
        /* Whether a thread has a CPU is the machine's doing, not the program's. */
        struct kind_count key = {(uint32_t)bin,
                                 {search->paths[search->tree->node_of_stack[sample->stack]],
                                  activity == ACTIVITY_RUNNABLE
                                          ? profile->contexts.items[sample->stack].activity
                                          : activity}};

        ((struct kind_count *)table_insert(&search->counts.table, &key, NULL))->samples +=
                (double)weight.samples / (double)stride;
}

/* False if there are too few samples to tell anything. */
static bool count_bins(struct phase_search *search)
{
        struct binned_counts *binned = &search->binned;
        double total = 0;

        stretches_divide(&search->report->axis, BINS_MAX, &search->bins);
        stretches_visit(search->report, &search->bins, count_part, search);
        vec_each(count, &search->counts) {
                table_insert(&search->kinds.table, &count->kind, NULL);
                total += count->samples;
        }
        *binned = (struct binned_counts){search->bins.count, search->kinds.count};
        binned->times = alloc_zeroed(binned->bin_count + 1, sizeof(double));
        binned->counts = alloc_zeroed((binned->bin_count + 1) * binned->kind_count, sizeof(double));
        vec_each(count, &search->counts)
                binned->counts[(count->bin + 1) * binned->kind_count +
                               table_intern(&search->kinds.table, &count->kind)] =
                        count->samples * fmin(1, EVIDENCE_MAX / total);
        for (size_t bin = 0; bin < binned->bin_count; bin++) {
                double *row = &binned->counts[bin * binned->kind_count];

                binned->times[bin + 1] =
                        binned->times[bin] + stretch_seconds(&search->bins.items[bin]);
                for (size_t kind = 0; kind < binned->kind_count; kind++)
                        row[binned->kind_count + kind] += row[kind];
        }
        return total >= SAMPLES_MIN;
}

static bool calls(const struct call_tree *tree, uint32_t caller, uint32_t node)
{
        while (node != NO_INDEX && node != caller)
                node = tree->nodes.items[node].parent;
        return node == caller;
}

/* Of the samples on the user's paths: the node's share of the range, less its share of the rest. */
static double excess_share(const struct phase_search *search, struct bin_range range, uint32_t node)
{
        double within[2] = {0}, outside[2] = {0};

        for (size_t kind = 0; kind < search->kinds.count; kind++) {
                bool is_below = calls(search->tree, node, search->kinds.items[kind].node);
                double count = binned_count(&search->binned, range, kind);

                if (search->kinds.items[kind].node == NO_INDEX)
                        continue;
                within[is_below] += count;
                outside[is_below] += binned_count(&search->binned,
                                                  (struct bin_range){0, search->bins.count}, kind) -
                                     count;
        }
        if (within[1] < NAMING_SAMPLES)
                return 0;
        return (percent_of(within[1], within[0] + within[1]) -
                percent_of(outside[1], outside[0] + outside[1])) /
               100;
}

/* NULL if no call path sets the range apart. */
static const char *name_by_path(const struct phase_search *search, struct bin_range range)
{
        double most = 0;

        for (uint32_t node = 0; node < search->tree->nodes.count; node++)
                if (search->paths[node] == node)
                        most = fmax(most, excess_share(search, range, node));
        for (uint32_t node = 0; most >= NAMING_SHARE && node < search->tree->nodes.count; node++)
                if (search->paths[node] == node &&
                    excess_share(search, range, node) >= NEARLY * most)
                        return search->report
                                ->short_labels[search->tree->nodes.items[node].function];
        return NULL;
}

/* Idle workers, and the wait for a CPU, only follow what the program does. */
static enum activity leading_activity(const struct stretch *stretch)
{
        enum activity leading = ACTIVITY_COMPUTE;

        for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
                if (activity != ACTIVITY_OPENMP && activity != ACTIVITY_RUNNABLE &&
                    stretch->activities[activity] > stretch->activities[leading])
                        leading = activity;
        return leading;
}

static void describe(const struct phase_search *search, struct bin_range range,
                     struct stretch *stretch, bool tells_threads)
{
        struct profile *profile = search->report->profile;
        const struct time_axis *axis = &search->report->axis;
        bool is_wall = profile->events.items[0].unit == UNIT_WALL_NS;
        bool is_selection = profile->events.items[0].left_out.samples;
        AUTO_VEC text_buffer summary = {0};

        stretch->flags =
                range_flags(&profile->names, stretch->from_us,
                            stretch->to_us < axis->to_us || axis->flags ? stretch->to_us : 0);
        if (!stretch->weight.samples || stretch->threads < IDLE_SHARE) {
                bool is_off_cpu = !is_wall && !is_selection && !isnan(stretch->threads) &&
                                  names_compare(profile->events.items[0].domain, "kernel") != 0;
                bool sees_kernel = names_compare(profile->events.items[0].domain, "all") == 0;

                stretch->name = !is_off_cpu   ? "few samples"
                                : sees_kernel ? "off the CPU"
                                              : "not running";
                stretch->summary = !is_off_cpu ? ""
                                   : sees_kernel
                                           ? "psrun --wall shows where it waits"
                                           : "waiting, or in the kernel; psrun --wall shows where";
                if (is_off_cpu || !stretch->weight.samples)
                        return;
        }
        stretch->name = name_by_path(search, range);
        if (!stretch->name)
                stretch->name = leading_activity(stretch) == ACTIVITY_COMPUTE
                                        ? stretch->leaders[0].name
                                        : activity_words[leading_activity(stretch)];
        for (size_t i = 0; i < stretch->leader_count; i++)
                text_printf(&summary, "%s%.0f%% %s", i ? ", " : "", 100 * stretch->leaders[i].share,
                            stretch->leaders[i].name);
        if (tells_threads)
                text_printf(&summary, "; %.1f threads", stretch->threads);
        stretch->summary = names_intern(&profile->names, text_string(&summary));
}

static void add_stretches(const struct phase_search *search, const bin_range_vec *ranges,
                          stretch_vec *stretches)
{
        const double uneven = 1.3;
        double least = INFINITY, most = 0;

        vec_each(range, ranges)
                *vec_push(stretches) = (struct stretch){search->bins.items[range->first].from_us,
                                                        search->bins.items[range->end - 1].to_us};
        stretches_measure(search->report, stretches);
        vec_each(stretch, stretches)
                if (stretch->threads >= IDLE_SHARE) {
                        least = fmin(least, stretch->threads);
                        most = fmax(most, stretch->threads);
                }
        for (size_t i = 0; i < ranges->count; i++)
                describe(search, ranges->items[i], &stretches->items[i], most > uneven * least);
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        GUARD(phase_search_deinit) struct phase_search search = {report};
        AUTO_VEC bin_range_vec phases = {0};
        AUTO_VEC bin_range_vec spikes = {0};

        (void)argument, (void)err;
        /* Different runs have their phases at different times. */
        if (!report->axis.has_times || !report->by_activity || report->profile->runs.count > 1)
                return true;
        search.tree = report_tree(report);
        search.counts.table =
                table_empty(offsetof(struct kind_count, samples), sizeof(struct kind_count));
        search.kinds.table = table_of_keys(struct sample_kind);
        find_paths(&search);
        if (!count_bins(&search))
                return true;
        segments_find(&search.binned, &phases, &spikes);
        add_stretches(&search, &phases, &report->axis.phases);
        add_stretches(&search, &spikes, &report->axis.spikes);
        return true;
}

const struct view phases_view = {.needs = NEEDS_TIMES | NEEDS_TEAMS, .build = build};
