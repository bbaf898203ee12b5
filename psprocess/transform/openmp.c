/* Joining OpenMP workers' stacks to the code that opened their region.
 *
 * A worker's stack ends in the run-time, below the region's body. The thread that opened the region
 * runs the same body under its full stack, and the part of that stack above the body is an anchor.
 * A worker's sample goes under the anchors of the openers that shared the longest path of functions
 * with it, from the body inward. Where there are several, a timed sample goes under the one that
 * its process was seen in nearest in time, and the other samples are shared in proportion to the
 * openers' samples on that path. A large job keeps too few timed samples for that, so all of its
 * samples are shared. */
#include <math.h>
#include <sys/param.h>

#include "psprocess/transform/contexts.h"
#include "psprocess/transform/sightings.h"
#include "psprocess/transform/transform.h"
#include "psprof/text.h"

#define NOTED_PERCENT 1.0
/* An anchor is certain if every other was seen further away by this, and by half. */
#define MARGIN_US 1000

/* A node of the tree of functions that begins at each body. */
struct body_path {
        uint32_t parent;
        uint32_t function;
};

struct anchor_weight {
        uint32_t path;
        uint32_t event; /* or the number of events, for the samples of all */
        uint32_t anchor;
        uint32_t unused;
        double samples;
};

struct join {
        struct profile *profile;
        TABLE(struct body_path) paths;
        TABLE(struct anchor_weight) anchors; /* once weighed: by path, event and content */
        uint64_t *hashes;                    /* by stack; they don't follow the order of reading */
        uint32_t *anchor_of;                 /* by stack: of an opener's in a body, else NO_INDEX */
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

static void hash_stacks(struct join *join)
{
        const struct profile *profile = join->profile;

        join->hashes = alloc_zeroed(profile->stacks.count, sizeof(*join->hashes));
        vec_each(stack, &profile->stacks) {
                const struct location *location = &profile->locations.items[stack->location];
                const char *name =
                        profile->functions.items[outermost_frame(profile, location)->function].name;
                uint64_t parts[] = {stack->parent == NO_INDEX ? 0 : join->hashes[stack->parent],
                                    location->address, hash_bytes(name, strlen(name))};

                join->hashes[stack - profile->stacks.items] = hash_bytes(parts, sizeof(parts));
        }
}

static void weigh_anchor(struct join *join, uint32_t path, uint32_t anchor, const double *samples)
{
        uint32_t events = (uint32_t)join->profile->events.count;

        for (uint32_t event = 0; event < events; event++) {
                struct anchor_weight keys[] = {{path, event, anchor}, {path, events, anchor}};

                for (size_t i = 0; samples[event] > 0 && i < ARRAY_COUNT(keys); i++)
                        ((struct anchor_weight *)table_insert(&join->anchors.table, &keys[i], NULL))
                                ->samples += samples[event];
        }
}

/* For each stack and event, the samples in and below it. The caller frees them. */
static double *count_inclusively(const struct profile *profile)
{
        size_t events = profile->events.count;
        double *samples = alloc_zeroed(profile->stacks.count * events, sizeof(*samples));

        vec_each(sample, &profile->samples)
                samples[sample->stack * events + sample->event] += (double)sample->weight.samples;
        for (size_t stack = profile->stacks.count; stack-- > 0;) {
                uint32_t parent = profile->stacks.items[stack].parent;

                for (size_t event = 0; parent != NO_INDEX && event < events; event++)
                        samples[parent * events + event] += samples[stack * events + event];
        }
        return samples;
}

/* Whether the body is named after the function, as "relax._omp_fn.0" is after "relax". */
static bool is_named_after(const struct function *body, const struct function *function)
{
        const char *rest = body->name + strlen(function->name);

        return body->module == function->module && text_starts_with(body->name, function->name) &&
               (*rest == '.' || text_starts_with(rest, " [clone ."));
}

/* An opener that gets no share of a region's work is seen only while it waits there. Such a region
 * belongs to the forks in the function that it is named after, which were seen with no other body.
 */
static void weigh_idle_openers(struct join *join, const double *samples, const bool *has_body)
{
        const struct profile *profile = join->profile;
        const struct function *functions = profile->functions.items;
        AUTO_VEC index_vec forks = {0};

        for (uint32_t stack = 0; stack < profile->stacks.count; stack++) {
                const struct stack_context *context = context_of(join, stack);
                uint32_t parent = profile->stacks.items[stack].parent;

                if (context->is_whole && !context->is_worker && context->region == parent &&
                    !has_body[profile->stacks.items[parent].location])
                        *vec_push(&forks) = stack;
        }
        for (uint32_t stack = 0; forks.count && stack < profile->stacks.count; stack++) {
                struct body_path body = {NO_INDEX, stack_function(profile, stack)};

                if (context_of(join, stack)->region != stack ||
                    table_find(&join->paths.table, &body))
                        continue;

                uint32_t path = table_intern(&join->paths.table, &body);

                vec_each(fork, &forks) {
                        uint32_t site = profile->stacks.items[*fork].parent;

                        if (is_named_after(&functions[body.function],
                                           &functions[stack_function(profile, site)]))
                                weigh_anchor(join, path, site,
                                             &samples[*fork * profile->events.count]);
                }
        }
}

static int compare_anchors(const void *left, const void *right, void *context)
{
        const struct join *join = context;
        const struct anchor_weight *a = left, *b = right;

        return COMPARE(a->path, b->path)     ?: COMPARE(a->event, b->event)
               ?: COMPARE(join->hashes[a->anchor], join->hashes[b->anchor]);
}

static void weigh_anchors(struct join *join)
{
        const struct profile *profile = join->profile;
        AUTO_FREE double *samples = count_inclusively(profile);
        AUTO_FREE uint32_t *paths = alloc_zeroed(profile->stacks.count, sizeof(*paths));
        uint32_t *anchors = join->anchor_of = alloc_zeroed(profile->stacks.count, sizeof(*anchors));
        AUTO_FREE bool *has_body = alloc_zeroed(profile->locations.count, sizeof(*has_body));

        for (uint32_t stack = 0; stack < profile->stacks.count; stack++) {
                const struct stack_context *context = context_of(join, stack);
                uint32_t parent = profile->stacks.items[stack].parent;

                paths[stack] = anchors[stack] = NO_INDEX;
                if (!context->is_whole || context->is_worker || context->region == NO_INDEX ||
                    (!context->is_body && paths[parent] == NO_INDEX))
                        continue;
                has_body[profile->stacks.items[context->region].location] = true;
                anchors[stack] = context->is_body ? parent : anchors[parent];
                paths[stack] = table_intern(
                        &join->paths.table,
                        &(struct body_path){context->is_body ? NO_INDEX : paths[parent],
                                            stack_function(profile, stack)});
                weigh_anchor(join, paths[stack], anchors[stack],
                             &samples[stack * profile->events.count]);
        }
        weigh_idle_openers(join, samples, has_body);
        table_drop_index(&join->anchors.table);
        vec_sort_with(&join->anchors, compare_anchors, join);
}

struct anchor_range {
        const struct anchor_weight *first;
        size_t count;
        double samples;
};

static struct anchor_range anchors_of(const struct join *join, uint32_t path, uint32_t event)
{
        const struct anchor_weight *items = join->anchors.items;
        size_t low = 0, high = join->anchors.count;
        struct anchor_range range = {0};

        while (low < high) {
                size_t middle = (low + high) / 2;

                if ((COMPARE(items[middle].path, path) ?: COMPARE(items[middle].event, event)) < 0)
                        low = middle + 1;
                else
                        high = middle;
        }
        for (; low < join->anchors.count && items[low].path == path && items[low].event == event;
             low++) {
                range.first = range.first ?: &items[low];
                range.count++;
                range.samples += items[low].samples;
        }
        return range;
}

/* Fills nodes with those of a worker's sample, from its leaf to its body. */
static struct anchor_range find_anchors(const struct join *join, const struct sample *sample,
                                        index_vec *nodes)
{
        const struct stack *stacks = join->profile->stacks.items;
        uint32_t above = stacks[context_of(join, sample->stack)->region].parent;
        uint32_t event = (uint32_t)sample->event;
        struct anchor_range best = {0};
        uint32_t path = NO_INDEX;

        nodes->count = 0;
        for (uint32_t at = sample->stack; at != above; at = stacks[at].parent)
                *vec_push(nodes) = at;
        for (size_t i = nodes->count; i-- > 0;) {
                const void *known = table_find(
                        &join->paths.table,
                        &(struct body_path){path, stack_function(join->profile, nodes->items[i])});

                if (!known)
                        break;
                path = table_index_of(&join->paths.table, known);

                struct anchor_range range = anchors_of(join, path, event);

                if (range.count || !best.count)
                        best = range.count ? range
                                           : anchors_of(join, path,
                                                        (uint32_t)join->profile->events.count);
        }
        return best;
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
        uint64_t seed = join->hashes[sample.stack];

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
                        anchors = find_anchors(join, sample, &nodes);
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
        struct anchor_range anchors = find_anchors(join, source, &nodes);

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
        struct anchor_range anchors = find_anchors(join, &moved, &nodes);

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

                sighting.anchor = join->anchor_of[profile->samples.items[timed->sample].stack];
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

                struct anchor_range anchors = find_anchors(join, subtotal, &nodes);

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
        join.paths.table = table_of_keys(struct body_path);
        join.anchors.table =
                table_empty(offsetof(struct anchor_weight, samples), sizeof(struct anchor_weight));
        hash_stacks(&join);
        weigh_anchors(&join);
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
        table_deinit(&join.paths.table);
        table_deinit(&join.anchors.table);
        free(join.hashes);
        free(join.anchor_of);
        vec_deinit(&join.moved);
        return true;
}
