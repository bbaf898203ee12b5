/* Puts the documents' spans of usage into bins. */
#include "psprocess/view/usage_curve.h"

#include <math.h>

/* Where the processes' resident memory changes. */
struct resident_step {
        double at; /* in bins from the start of the axis */
        double change_kb;
};

typedef VEC(struct resident_step) resident_step_vec;

static size_t bin_at(double at)
{
        return (size_t)fmin(fmax(at, 0), USAGE_CURVE_BINS - 1);
}

static void add_sums(struct usage_curve *curve, const struct usage_span *span, double start,
                     double end)
{
        if (end < 0 || start > USAGE_CURVE_BINS)
                return;
        for (size_t bin = bin_at(start); bin <= bin_at(end); bin++) {
                double overlap = fmin(end, (double)bin + 1) - fmax(start, (double)bin);
                double share = end > start ? overlap / (end - start) : 1;

                for (int kind = USAGE_RESIDENT_KB + 1; kind < USAGE_KIND_COUNT; kind++)
                        curve->values[kind][bin] += share * (double)span->values[kind];
        }
}

static int compare_steps(const void *left, const void *right)
{
        const struct resident_step *a = left, *b = right;

        return COMPARE(a->at, b->at) ?: COMPARE(a->change_kb, b->change_kb);
}

static void add_resident(double *bins, resident_step_vec *steps)
{
        double kb = 0;

        vec_sort(steps, compare_steps);
        for (size_t i = 0; i + 1 < steps->count; i++) {
                double start = fmax(steps->items[i].at, 0);
                double end = fmin(steps->items[i + 1].at, USAGE_CURVE_BINS);

                kb += steps->items[i].change_kb;
                for (size_t bin = bin_at(start); start < end && (double)bin < end; bin++)
                        bins[bin] = fmax(bins[bin], kb);
        }
}

struct usage_curve *usage_curve_create(const struct profile *profile, const struct time_axis *axis)
{
        struct usage_curve *curve = alloc_zeroed(1, sizeof(*curve));
        double bin_us = fmax(1, (double)(axis->to_us - axis->from_us)) / USAGE_CURVE_BINS;
        AUTO_VEC resident_step_vec steps = {0};

        vec_each(document, &profile->documents) {
                double origin_us = (double)document->timeline.offset_us - (double)axis->from_us;

                vec_each(span, &document->timeline.usage) {
                        double start = (origin_us + (double)span->start_us) / bin_us;
                        double end = (origin_us + (double)span->end_us) / bin_us;
                        double kb = (double)span->values[USAGE_RESIDENT_KB];

                        curve->has_usage = true;
                        add_sums(curve, span, start, end);
                        *vec_push(&steps) = (struct resident_step){start, kb};
                        *vec_push(&steps) = (struct resident_step){end, -kb};
                }
        }
        add_resident(curve->values[USAGE_RESIDENT_KB], &steps);
        for (int kind = 0; kind < USAGE_KIND_COUNT; kind++)
                for (size_t bin = 0; bin < USAGE_CURVE_BINS; bin++)
                        curve->values[kind][bin] /= (double)profile->runs.count;
        return curve;
}
