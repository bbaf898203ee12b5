/* Thinning timed samples. The choice within a group is random, since taking every second sample
 * would lock onto work that repeats at the same pace. */
#include "psprof/timeline.h"

#define STRIDE_MAX (UINT64_C(1) << 62)

/* The members after the key are indexes into the timeline's samples, plus one, or 0. */
struct lane {
        uint32_t task;
        uint32_t event;
        uint32_t group;  /* the latest that began with less than a stride */
        uint32_t latest; /* if it stands for itself alone */
};

void thinner_init(struct thinner *thinner, struct timeline *timeline, uint64_t seed)
{
        *thinner = (struct thinner){timeline,
                                    table_empty(offsetof(struct lane, group), sizeof(struct lane)),
                                    seed, hash_bytes(&seed, sizeof(seed))};
}

void thinner_deinit(struct thinner *thinner)
{
        table_deinit(&thinner->lanes);
}

/* In [0, 1): the high bits of a linear congruential generator with Knuth's constants. */
static double next_random(struct thinner *thinner)
{
        thinner->random = thinner->random * 6364136223846793005U + 1442695040888963407U;
        return (double)(thinner->random >> 11) * 0x1p-53;
}

static void absorb(struct thinner *thinner, struct timed_sample *group, struct timed_sample sample)
{
        struct weight sum = group->weight;

        weight_add(&sum, sample.weight);
        if (next_random(thinner) * (double)sum.samples < (double)sample.weight.samples)
                *group = sample;
        group->weight = sum;
}

static void add_to_lane(struct thinner *thinner, struct lane *lane, struct timed_sample sample)
{
        timed_sample_vec *samples = &thinner->timeline->samples;
        uint64_t stride = thinner->timeline->stride;
        struct timed_sample *group = lane->group ? &samples->items[lane->group - 1] : NULL;

        if (group && group->weight.samples < stride && sample.weight.samples < stride) {
                absorb(thinner, group, sample);
                lane->latest = 0;
                return;
        }
        *vec_push(samples) = sample;
        lane->latest = (uint32_t)samples->count;
        if (sample.weight.samples < stride)
                lane->group = lane->latest;
}

static bool continues(const struct timed_sample *earlier, const struct timed_sample *later,
                      uint64_t slack_us)
{
        uint64_t end_us = earlier->start_us + earlier->span_us;

        return slack_us && later->sample == earlier->sample && earlier->span_us && later->span_us &&
               later->start_us <= end_us + slack_us && later->start_us + later->span_us >= end_us;
}

void thinner_add(struct thinner *thinner, struct timed_sample sample, uint64_t slack_us)
{
        struct lane *lane =
                table_insert(&thinner->lanes, &(struct lane){sample.task, sample.event}, NULL);
        struct timed_sample *latest =
                lane->latest ? &thinner->timeline->samples.items[lane->latest - 1] : NULL;

        if (!latest || !continues(latest, &sample, slack_us))
                return add_to_lane(thinner, lane, sample);
        latest->span_us = sample.start_us + sample.span_us - latest->start_us;
        weight_add(&latest->weight, sample.weight);
}

/* In place, since no sample moves to a later index. Each round draws its own numbers, so it does
 * not matter which thinner made the rounds before. */
static void regroup(struct thinner *thinner, bool across_tasks)
{
        timed_sample_vec *samples = &thinner->timeline->samples;
        size_t count = samples->count;
        uint64_t round[] = {thinner->seed, thinner->timeline->stride, count};
        struct lane *lane = NULL;

        thinner->random = hash_bytes(round, sizeof(round));
        table_deinit(&thinner->lanes);
        samples->count = 0;
        for (size_t i = 0; i < count; i++) {
                struct timed_sample sample = samples->items[i];
                struct lane key = {across_tasks ? UINT32_MAX : sample.task, sample.event};

                if (!lane || lane->task != key.task || lane->event != key.event)
                        lane = table_insert(&thinner->lanes, &key, NULL);
                add_to_lane(thinner, lane, sample);
                lane->latest = 0;
        }
}

/* As when most threads are too brief to fill a group. */
static bool is_mostly_light(const struct timeline *timeline)
{
        size_t light = 0;

        vec_each(sample, &timeline->samples)
                light += sample->weight.samples < timeline->stride;
        return 2 * light > timeline->samples.count;
}

void thinner_fit(struct thinner *thinner, size_t count)
{
        struct timeline *timeline = thinner->timeline;

        while (timeline->samples.count > count && timeline->stride < STRIDE_MAX) {
                size_t before = timeline->samples.count;

                if (is_mostly_light(timeline)) {
                        regroup(thinner, true);
                        if (timeline->samples.count == thinner->lanes.count)
                                return;
                }
                if (timeline->samples.count == before) {
                        timeline->stride *= 2;
                        regroup(thinner, false);
                }
        }
}
