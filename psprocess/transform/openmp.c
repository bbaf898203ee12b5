/* Joining OpenMP workers' stacks to the code that opened their region.
 *
 * A worker's sample goes under its anchors. Where there are several, a timed sample goes under the
 * one that its process was seen in nearest in time, and the other samples are shared in proportion
 * to the openers' samples on that path. A large job keeps too few timed samples for that, so all of
 * its samples are shared. */
#include <math.h>
#include <sys/param.h>

#include "psprocess/transform/anchors.h"
#include "psprocess/transform/sightings.h"
#include "psprocess/transform/transform.h"

#define NOTED_PERCENT 1.0
/* An anchor is certain if every other was seen further away by this, and by half. */
#define MARGIN_US 1000

struct join {
        struct profile *profile;
        struct anchor_table anchors;
        VEC(struct sample) moved;
        uint64_t shared, unjoined; /* samples of the first event */
};

static const struct stack_context *context_of(const struct join *join, uint32_t stack)
{
        return &join->profile->contexts.items[stack];
}

/* Whether the stack's region is known only by its body. */
static bool is_loose(const struct join *join, uint32_t stack)
{
        return context_of(join, stack)->is_worker && context_of(join, stack)->region != NO_INDEX;
}

static uint32_t graft(struct profile *profile, uint32_t anchor, const index_vec *nodes)
{
        for (size_t i = nodes->count; i-- > 0;)
                anchor = profile_add_stack(profile, anchor,
                                           profile->stacks.items[nodes->items[i]].location);
        return anchor;
}

/* Systematic sampling: how many of the first count samples go to an anchor with this share. */
static uint64_t dealt(uint64_t count, double share, double offset)
{
        return share >= 1 ? count : (uint64_t)(offset + (double)count * share);
}

/* The samples of one stack and event are numbered, whatever their labels, and this one's begin at
 * start. So an anchor's total is the same whichever labels the reader kept. */
static void deal_out(struct join *join, struct sample sample, uint64_t start,
                     const index_vec *nodes, struct anchor_range anchors)
{
        uint64_t end = start + sample.weight.samples;
        uint64_t seed = join->anchors.hashes[sample.stack];

        for (size_t i = 0; i < anchors.count && start < end; i++) {
                double share =
                        i + 1 == anchors.count ? 1 : anchors.first[i].samples / anchors.samples;
                double offset =
                        ldexp((double)(uint32_t)(seed = hash_bytes(&seed, sizeof(seed))), -32);
                uint64_t before = dealt(start, share, offset), after = dealt(end, share, offset);
                struct weight part = {after - before < end - start ? after - before : end - start};

                part.amount = (uint64_t)((unsigned __int128)sample.weight.amount * part.samples /
                                         (end - start));
                if (part.samples) {
                        sample.stack = graft(join->profile, anchors.first[i].anchor, nodes);
                        weight_add(&profile_add_sample(join->profile, sample)->weight, part);
                }
                sample.weight.amount -= part.amount;
                anchors.samples -= anchors.first[i].samples;
                end -= before + part.samples;
                start -= before;
        }
}

static int compare_moved(const void *left, const void *right, void *context)
{
        const struct profile *profile = context;
        const struct sample *a = left, *b = right;
        int order = COMPARE(a->stack, b->stack) ?: COMPARE(a->event, b->event);

        for (enum label label = 0; !order && label < LABEL_COUNT; label++)
                order = COMPARE(profile->label_sets.items[a->labels].values[label],
                                profile->label_sets.items[b->labels].values[label]);
        return order;
}

static void move_samples(struct join *join)
{
        struct profile *profile = join->profile;
        AUTO_VEC index_vec nodes = {0};
        struct anchor_range anchors = {0};
        uint64_t start = 0;

        vec_sort_with(&join->moved, compare_moved, profile);
        vec_each(sample, &join->moved) {
                if (sample == join->moved.items || sample->stack != sample[-1].stack ||
                    sample->event != sample[-1].event) {
                        start = 0;
                        anchors = anchors_find(&join->anchors, sample, &nodes);
                }
                if (anchors.count)
                        deal_out(join, *sample, start, &nodes, anchors);
                else
                        weight_add(&profile_add_sample(profile, *sample)->weight, sample->weight);
                start += sample->weight.samples;
                if (sample->event == 0 && anchors.count != 1)
                        *(anchors.count ? &join->shared : &join->unjoined) +=
                                sample->weight.samples;
        }
}

/* Without a sighting, by lot. False unless the choice is certain. */
static bool choose_anchor(struct anchor_range anchors, const sighting_vec *sightings,
                          struct opener_sighting *wanted)
{
        uint64_t nearest = UINT64_MAX, second = UINT64_MAX;
        double lot = ldexp((double)(uint32_t)hash_bytes(&wanted->time_us, sizeof(uint64_t)), -32) *
                     anchors.samples;
        struct opener_sighting probe = *wanted;

        for (size_t i = 0; i < anchors.count; i++) {
                probe.anchor = anchors.first[i].anchor;

                uint64_t distance = sightings_distance(sightings, probe);

                if (distance < nearest || (nearest == UINT64_MAX && lot >= 0))
                        wanted->anchor = probe.anchor;
                second = MIN(second, MAX(nearest, distance));
                nearest = MIN(nearest, distance);
                lot -= anchors.first[i].samples;
        }
        return anchors.count == 1 ||
               (nearest != UINT64_MAX && second > nearest + nearest / 2 + MARGIN_US);
}

/* It takes along the samples that are known to be its own: only one, if it stands for others. */
static void move_timed_sample(struct join *join, const struct timeline *timeline,
                              const sighting_vec *sightings, struct timed_sample *timed)
{
        struct profile *profile = join->profile;
        struct sample *source = &profile->samples.items[timed->sample], moved = *source;
        struct opener_sighting wanted = sighting_of(timeline, timed);
        AUTO_VEC index_vec nodes = {0};
        struct anchor_range anchors = anchors_find(&join->anchors, source, &nodes);

        if (!anchors.count || !source->weight.samples) {
                timed->sample =
                        table_index_of(&profile->samples.table, profile_add_sample(profile, moved));
                return;
        }
        moved.weight = weight_of_samples(
                source->weight,
                timeline->stride > 1 ? 1 : MIN(timed->weight.samples, source->weight.samples));
        source->weight.samples -= moved.weight.samples;
        source->weight.amount -= moved.weight.amount;
        if (!choose_anchor(anchors, sightings, &wanted) && moved.event == 0)
                join->shared += moved.weight.samples;
        moved.stack = graft(profile, wanted.anchor, &nodes);

        struct sample *target = profile_add_sample(profile, moved);

        weight_add(&target->weight, moved.weight);
        timed->sample = table_index_of(&profile->samples.table, target);
}

/* Once the samples have been shared out: to the chosen anchor, or else to any that got some. */
static void follow_sample(struct join *join, const struct timeline *timeline,
                          const sighting_vec *sightings, struct timed_sample *timed)
{
        struct profile *profile = join->profile;
        struct sample moved = profile->samples.items[timed->sample];
        struct opener_sighting wanted = sighting_of(timeline, timed);
        AUTO_VEC index_vec nodes = {0};
        struct anchor_range anchors = anchors_find(&join->anchors, &moved, &nodes);

        choose_anchor(anchors, sightings, &wanted);
        for (size_t i = 0; anchors.count && i <= anchors.count; i++) {
                moved.stack =
                        graft(profile, i ? anchors.first[i - 1].anchor : wanted.anchor, &nodes);

                const struct sample *target = profile_add_sample(profile, moved);

                timed->sample = table_index_of(&profile->samples.table, target);
                if (target->weight.samples)
                        return;
        }
}

static void move_timed_samples(struct join *join, struct timeline *timeline, bool is_large)
{
        const struct profile *profile = join->profile;
        AUTO_VEC sighting_vec sightings = {0};

        vec_each(timed, &timeline->samples) {
                struct opener_sighting sighting = sighting_of(timeline, timed);

                sighting.anchor =
                        join->anchors.of_stack[profile->samples.items[timed->sample].stack];
                if (sighting.anchor != NO_INDEX)
                        *vec_push(&sightings) = sighting;
        }
        sightings_sort(&sightings);
        vec_each(timed, &timeline->samples)
                if (is_loose(join, profile->samples.items[timed->sample].stack))
                        (is_large ? follow_sample : move_timed_sample)(join, timeline, &sightings,
                                                                       timed);
}

/* They stay in the table with no weight, which those without an anchor get back. */
static void take_loose_samples(struct join *join, size_t count)
{
        for (size_t i = 0; i < count; i++) {
                struct sample *sample = &join->profile->samples.items[i];

                if (!is_loose(join, sample->stack) || !sample->weight.samples)
                        continue;
                *vec_push(&join->moved) = *sample;
                sample->weight = (struct weight){0};
        }
}

/* A subtotal only tells its region, which all the anchors of a body share. */
static void move_subtotals(struct join *join)
{
        AUTO_VEC index_vec nodes = {0};

        vec_each(subtotal, &join->profile->pool.subtotals) {
                if (subtotal->stack >= SUBTOTAL_ANY_REGION || !is_loose(join, subtotal->stack))
                        continue;

                struct anchor_range anchors = anchors_find(&join->anchors, subtotal, &nodes);

                if (anchors.count)
                        subtotal->stack = graft(join->profile, anchors.first->anchor, &nodes);
        }
}

bool openmp_join(struct profile *profile)
{
        struct join join = {profile};
        double all = (double)profile->events.items[0].total.samples;
        size_t sample_count = profile->samples.count;
        bool is_large =
                profile->documents.count > POOL_FROM_DOCUMENTS || profile->pool.document_count;
        bool has_loose = false;

        for (uint32_t stack = 0; stack < profile->stacks.count; stack++)
                has_loose |= is_loose(&join, stack);
        if (!has_loose)
                return false;
        anchors_init(&join.anchors, profile);
        vec_each(document, &profile->documents)
                if (!is_large)
                        move_timed_samples(&join, &document->timeline, false);
        take_loose_samples(&join, sample_count);
        move_samples(&join);
        vec_each(document, &profile->documents)
                if (is_large)
                        move_timed_samples(&join, &document->timeline, true);
        move_subtotals(&join);
        samples_drop_empty(profile);
        if (join.shared && 100 * (double)join.shared >= NOTED_PERCENT * all)
                diagnose(profile, DIAG_WORKERS_SHARED, join.shared,
                         100 * (double)join.shared / all);
        if (join.unjoined && 100 * (double)join.unjoined >= NOTED_PERCENT * all)
                diagnose(profile, DIAG_WORKERS_UNJOINED, join.unjoined,
                         100 * (double)join.unjoined / all);
        anchors_deinit(&join.anchors);
        vec_deinit(&join.moved);
        return true;
}
