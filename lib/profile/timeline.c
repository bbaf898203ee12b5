/* A timeline's lifetime and order, and the parts of its samples. */
#include "psprof/timeline.h"

#include <math.h>

const char *const usage_kind_words[USAGE_KIND_COUNT] = {
        "resident_kb", "cpu_ms",      "read_bytes", "written_bytes",
        "read_calls",  "write_calls", "heap_kb"};

void timeline_deinit(struct timeline *timeline)
{
        vec_deinit(&timeline->samples);
        vec_deinit(&timeline->usage);
        vec_deinit(&timeline->tasks);
}

/* The HTML report does the same sums, in doubles too, to get the same figures. */
static struct weight weight_before(const struct timed_sample *sample, uint64_t start_us,
                                   uint64_t time_us)
{
        struct weight whole = sample->weight;

        if (time_us <= start_us)
                return (struct weight){0};
        if (time_us - start_us >= sample->span_us)
                return whole;

        double share = (double)(time_us - start_us) / (double)sample->span_us;
        double samples = floor((double)whole.samples * share + 0.5);

        if (samples >= (double)whole.samples)
                return whole;
        return (struct weight){
                (uint64_t)samples,
                (uint64_t)floor((double)whole.amount * (samples / (double)whole.samples) + 0.5)};
}

struct weight timed_sample_part(const struct timed_sample *sample, uint64_t offset_us,
                                uint64_t from_us, uint64_t to_us)
{
        struct weight earlier = weight_before(sample, offset_us + sample->start_us, from_us);
        struct weight later = weight_before(sample, offset_us + sample->start_us, to_us);

        return (struct weight){later.samples - earlier.samples, later.amount - earlier.amount};
}

double timed_share_error(double count)
{
        return 100 * 1.96 * sqrt(0.5 * 0.5 / count);
}

static int compare_samples(const void *left, const void *right)
{
        const struct timed_sample *a = left, *b = right;

        return COMPARE(a->start_us, b->start_us) ?: COMPARE((int)a->task, (int)b->task)
               ?: COMPARE(a->sample, b->sample) ?: COMPARE(a->span_us, b->span_us)
               ?: COMPARE(a->weight.samples, b->weight.samples);
}

void timeline_sort(struct timeline *timeline)
{
        vec_sort(&timeline->samples, compare_samples);
}
