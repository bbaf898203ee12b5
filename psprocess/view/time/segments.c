/* Optimal partitioning (Jackson et al., 2005) under a Poisson likelihood finds every change of rate
 * that chance does not explain. Then segments are joined until those that are left would matter to
 * a reader. */
#include "psprocess/view/time/segments.h"

#include <math.h>
#include <string.h>

/* The log-likelihood that a cut must gain, beside 1 for each kind. */
#define CUT_PENALTY 10.0
/* As distance measures it. */
#define DISTINCT 0.4
/* Shares of the whole time: */
#define PHASE_MIN 0.03
#define PHASE_MIN_LIMIT 0.15
#define SPIKE_MAX 0.10
#define SPIKE_MIN_SECONDS 0.02 /* briefer ones are mostly the scheduler's */
#define PHASES_MAX 6
#define SPIKES_MAX 3
/* More interruptions than this are the run's habit. */
#define HABIT_COUNT 8

static double duration(const struct binned_counts *bins, struct bin_range range)
{
        return bins->times[range.end] - bins->times[range.first];
}

static double time_share(const struct binned_counts *bins, struct bin_range range)
{
        return duration(bins, range) / duration(bins, (struct bin_range){0, bins->bin_count});
}

static double rate(const struct binned_counts *bins, struct bin_range range, size_t kind)
{
        return binned_count(bins, range, kind) / duration(bins, range);
}

static double likelihood(const struct binned_counts *bins, struct bin_range range)
{
        double sum = 0;

        for (size_t kind = 0; kind < bins->kind_count; kind++) {
                double count = binned_count(bins, range, kind);

                if (count > 0)
                        sum += count * log(count / duration(bins, range));
        }
        return sum;
}

static void partition(const struct binned_counts *bins, bin_range_vec *segments)
{
        AUTO_FREE double *best = alloc_zeroed(bins->bin_count + 1, sizeof(*best));
        AUTO_FREE size_t *firsts = alloc_zeroed(bins->bin_count + 1, sizeof(*firsts));
        size_t count = 0;

        for (size_t end = 1; end <= bins->bin_count; end++) {
                best[end] = -INFINITY;
                for (size_t first = 0; first < end; first++) {
                        double gain = best[first] +
                                      likelihood(bins, (struct bin_range){first, end}) -
                                      CUT_PENALTY - (double)bins->kind_count;

                        if (gain > best[end]) {
                                best[end] = gain;
                                firsts[end] = first;
                        }
                }
        }
        for (size_t end = bins->bin_count; end > 0; end = firsts[end])
                count++;
        vec_extend(segments, count);
        for (size_t end = bins->bin_count; end > 0; end = firsts[end])
                segments->items[--count] = (struct bin_range){firsts[end], end};
}

/* How far the rates of one range lie outside those of two others, from 0 to 1. It is 1 for wholly
 * other kinds, or for none at all. */
static double distance_from_both(const struct binned_counts *bins, struct bin_range range,
                                 struct bin_range before, struct bin_range after)
{
        double above = 0, below = 0, own = 0, others = 0;

        for (size_t kind = 0; kind < bins->kind_count; kind++) {
                double a = rate(bins, before, kind), b = rate(bins, after, kind);

                above += fmax(0, rate(bins, range, kind) - fmax(a, b));
                below += fmax(0, fmin(a, b) - rate(bins, range, kind));
                own += rate(bins, range, kind);
                others += (a + b) / 2;
        }
        return own + others > 0 ? fmax(above, below) / fmax(own, others) : 0;
}

static double distance(const struct binned_counts *bins, const struct bin_range *pair)
{
        return distance_from_both(bins, pair[0], pair[1], pair[1]);
}

static void join_with_next(bin_range_vec *segments, size_t index)
{
        segments->items[index + 1].first = segments->items[index].first;
        memmove(&segments->items[index], &segments->items[index + 1],
                (--segments->count - index) * sizeof(*segments->items));
}

static void join_alike(const struct binned_counts *bins, bin_range_vec *segments)
{
        while (segments->count > 1) {
                size_t closest = 0;
                double least = INFINITY;

                for (size_t i = 0; i + 1 < segments->count; i++)
                        if (distance(bins, &segments->items[i]) < least)
                                least = distance(bins, &segments->items[closest = i]);
                if (least >= DISTINCT)
                        return;
                join_with_next(segments, closest);
        }
}

/* Brief ones join each other first, so that work that alternates becomes a phase of its own. */
static void join_brief(const struct binned_counts *bins, bin_range_vec *segments, double min_share)
{
        while (segments->count > 1) {
                const struct bin_range *brief = segments->items;

                vec_each(segment, segments)
                        brief = duration(bins, *segment) < duration(bins, *brief) ? segment : brief;
                if (time_share(bins, *brief) >= min_share)
                        break;

                size_t index = (size_t)(brief - segments->items);
                bool goes_back = index + 1 == segments->count;

                if (index > 0 && !goes_back) {
                        double before = time_share(bins, brief[-1]),
                               after = time_share(bins, brief[1]);

                        goes_back = fmin(before, after) < min_share
                                            ? before < after
                                            : distance(bins, brief - 1) < distance(bins, brief);
                }
                join_with_next(segments, index - goes_back);
        }
        join_alike(bins, segments);
}

static void find_spikes(const struct binned_counts *bins, const bin_range_vec *segments,
                        bin_range_vec *spikes)
{
        const struct bin_range *lasting = NULL;

        vec_each(segment, segments) {
                if (time_share(bins, *segment) < PHASE_MIN)
                        continue;

                struct bin_range between = {lasting ? lasting->end : segment->first,
                                            segment->first};

                if (lasting && duration(bins, between) >= SPIKE_MIN_SECONDS &&
                    time_share(bins, between) < SPIKE_MAX &&
                    distance_from_both(bins, between, *lasting, *segment) >= DISTINCT)
                        *vec_push(spikes) = between;
                lasting = segment;
        }
        if (spikes->count > HABIT_COUNT)
                spikes->count = 0;
        while (spikes->count > SPIKES_MAX) {
                struct bin_range *briefest = spikes->items;

                vec_each(spike, spikes)
                        briefest = duration(bins, *spike) < duration(bins, *briefest) ? spike
                                                                                      : briefest;
                memmove(briefest, briefest + 1,
                        (size_t)(spikes->items + --spikes->count - briefest) * sizeof(*briefest));
        }
}

void segments_find(const struct binned_counts *bins, bin_range_vec *phases, bin_range_vec *spikes)
{
        double min_share = PHASE_MIN;

        partition(bins, phases);
        join_alike(bins, phases);
        find_spikes(bins, phases, spikes);
        do
                join_brief(bins, phases, min_share);
        while (phases->count > PHASES_MAX && (min_share *= 2) < PHASE_MIN_LIMIT);
        if (phases->count < 2 || phases->count > PHASES_MAX)
                phases->count = 0;
}
