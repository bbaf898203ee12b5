/* Weighing the anchors by the openers' samples under them. */
#include "psprocess/transform/anchors.h"

#include "psprocess/transform/contexts.h"
#include "psprof/text.h"

/* A node of the tree of functions that begins at each body. */
struct body_path {
        uint32_t parent;
        uint32_t function;
};

static void hash_stacks(struct anchor_table *anchors)
{
        const struct profile *profile = anchors->profile;

        anchors->hashes = alloc_zeroed(profile->stacks.count, sizeof(*anchors->hashes));
        vec_each(stack, &profile->stacks) {
                const struct location *location = &profile->locations.items[stack->location];
                const char *name =
                        profile->functions.items[outermost_frame(profile, location)->function].name;
                uint64_t parts[] = {stack->parent == NO_INDEX ? 0 : anchors->hashes[stack->parent],
                                    location->address, hash_bytes(name, strlen(name))};

                anchors->hashes[stack - profile->stacks.items] = hash_bytes(parts, sizeof(parts));
        }
}

static void weigh_anchor(struct anchor_table *anchors, uint32_t path, uint32_t anchor,
                         const double *samples)
{
        uint32_t events = (uint32_t)anchors->profile->events.count;

        for (uint32_t event = 0; event < events; event++) {
                struct anchor_weight keys[] = {{path, event, anchor}, {path, events, anchor}};

                for (size_t i = 0; samples[event] > 0 && i < ARRAY_COUNT(keys); i++)
                        ((struct anchor_weight *)table_insert(&anchors->weights.table, &keys[i],
                                                              NULL))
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
static void weigh_idle_openers(struct anchor_table *anchors, const double *samples,
                               const bool *has_body)
{
        const struct profile *profile = anchors->profile;
        const struct function *functions = profile->functions.items;
        AUTO_VEC index_vec forks = {0};

        for (uint32_t stack = 0; stack < profile->stacks.count; stack++) {
                const struct stack_context *context = &profile->contexts.items[stack];
                uint32_t parent = profile->stacks.items[stack].parent;

                if (context->is_whole && !context->is_worker && context->region == parent &&
                    !has_body[profile->stacks.items[parent].location])
                        *vec_push(&forks) = stack;
        }
        for (uint32_t stack = 0; forks.count && stack < profile->stacks.count; stack++) {
                struct body_path body = {NO_INDEX, stack_function(profile, stack)};

                if (anchors->profile->contexts.items[stack].region != stack ||
                    table_find(&anchors->paths, &body))
                        continue;

                uint32_t path = table_intern(&anchors->paths, &body);

                vec_each(fork, &forks) {
                        uint32_t site = profile->stacks.items[*fork].parent;

                        if (is_named_after(&functions[body.function],
                                           &functions[stack_function(profile, site)]))
                                weigh_anchor(anchors, path, site,
                                             &samples[*fork * profile->events.count]);
                }
        }
}

static int compare_anchors(const void *left, const void *right, void *context)
{
        const struct anchor_table *anchors = context;
        const struct anchor_weight *a = left, *b = right;

        return COMPARE(a->path, b->path)     ?: COMPARE(a->event, b->event)
               ?: COMPARE(anchors->hashes[a->anchor], anchors->hashes[b->anchor]);
}

static void weigh_anchors(struct anchor_table *anchors)
{
        const struct profile *profile = anchors->profile;
        AUTO_FREE double *samples = count_inclusively(profile);
        AUTO_FREE uint32_t *paths = alloc_zeroed(profile->stacks.count, sizeof(*paths));
        uint32_t *of_stack = anchors->of_stack =
                alloc_zeroed(profile->stacks.count, sizeof(*of_stack));
        AUTO_FREE bool *has_body = alloc_zeroed(profile->locations.count, sizeof(*has_body));

        for (uint32_t stack = 0; stack < profile->stacks.count; stack++) {
                const struct stack_context *context = &profile->contexts.items[stack];
                uint32_t parent = profile->stacks.items[stack].parent;

                paths[stack] = of_stack[stack] = NO_INDEX;
                if (!context->is_whole || context->is_worker || context->region == NO_INDEX ||
                    (!context->is_body && paths[parent] == NO_INDEX))
                        continue;
                has_body[profile->stacks.items[context->region].location] = true;
                of_stack[stack] = context->is_body ? parent : of_stack[parent];
                paths[stack] = table_intern(
                        &anchors->paths,
                        &(struct body_path){context->is_body ? NO_INDEX : paths[parent],
                                            stack_function(profile, stack)});
                weigh_anchor(anchors, paths[stack], of_stack[stack],
                             &samples[stack * profile->events.count]);
        }
        weigh_idle_openers(anchors, samples, has_body);
        table_drop_index(&anchors->weights.table);
        vec_sort_with(&anchors->weights, compare_anchors, anchors);
}

static struct anchor_range anchors_of(const struct anchor_table *anchors, uint32_t path,
                                      uint32_t event)
{
        const struct anchor_weight *items = anchors->weights.items;
        size_t low = 0, high = anchors->weights.count;
        struct anchor_range range = {0};

        while (low < high) {
                size_t middle = (low + high) / 2;

                if ((COMPARE(items[middle].path, path) ?: COMPARE(items[middle].event, event)) < 0)
                        low = middle + 1;
                else
                        high = middle;
        }
        for (; low < anchors->weights.count && items[low].path == path && items[low].event == event;
             low++) {
                range.first = range.first ?: &items[low];
                range.count++;
                range.samples += items[low].samples;
        }
        return range;
}

struct anchor_range anchors_find(const struct anchor_table *anchors, const struct sample *sample,
                                 index_vec *nodes)
{
        const struct stack *stacks = anchors->profile->stacks.items;
        uint32_t above = stacks[anchors->profile->contexts.items[sample->stack].region].parent;
        uint32_t event = (uint32_t)sample->event;
        struct anchor_range best = {0};
        uint32_t path = NO_INDEX;

        nodes->count = 0;
        for (uint32_t at = sample->stack; at != above; at = stacks[at].parent)
                *vec_push(nodes) = at;
        for (size_t i = nodes->count; i-- > 0;) {
                const void *known =
                        table_find(&anchors->paths,
                                   &(struct body_path){path, stack_function(anchors->profile,
                                                                            nodes->items[i])});

                if (!known)
                        break;
                path = table_index_of(&anchors->paths, known);

                struct anchor_range range = anchors_of(anchors, path, event);

                if (range.count || !best.count)
                        best = range.count ? range
                                           : anchors_of(anchors, path,
                                                        (uint32_t)anchors->profile->events.count);
        }
        return best;
}

void anchors_init(struct anchor_table *anchors, const struct profile *profile)
{
        *anchors = (struct anchor_table){profile};
        anchors->paths = table_of_keys(struct body_path);
        anchors->weights.table =
                table_empty(offsetof(struct anchor_weight, samples), sizeof(struct anchor_weight));
        hash_stacks(anchors);
        weigh_anchors(anchors);
}

void anchors_deinit(struct anchor_table *anchors)
{
        table_deinit(&anchors->paths);
        table_deinit(&anchors->weights.table);
        free(anchors->hashes);
        free(anchors->of_stack);
}
