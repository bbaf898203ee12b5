/* A profile's lifetime, and the interning of its locations, stacks, labels and samples. */
#include "psprof/profile.h"

void profile_init(struct profile *profile)
{
        *profile = (struct profile){0};
        profile->locations.table =
                table_empty(offsetof(struct location, first_frame), sizeof(struct location));
        profile->stacks.table = table_of_keys(struct stack);
        for (size_t label = 0; label < LABEL_COUNT; label++)
                profile->labels[label].table =
                        table_empty(offsetof(struct label_value, gone), sizeof(struct label_value));
        profile->label_sets.table = table_of_keys(struct label_set);
        profile->samples.table =
                table_empty(offsetof(struct sample, weight), sizeof(struct sample));
        pool_init(&profile->pool);
        packed_init(&profile->packed);
}

void profile_deinit(struct profile *profile)
{
        vec_each(document, &profile->documents) {
                vec_deinit(&document->arguments);
                vec_deinit(&document->tasks);
                vec_deinit(&document->remarks);
                vec_deinit(&document->task_labels);
                vec_deinit(&document->samplings);
                vec_deinit(&document->counts);
                timeline_deinit(&document->timeline);
        }
        vec_each(machine, &profile->machines)
                machine_deinit(machine);
        vec_each(module, &profile->modules)
                vec_deinit(&module->symbols);
        vec_deinit(&profile->documents);
        vec_deinit(&profile->runs);
        vec_deinit(&profile->machines);
        vec_deinit(&profile->events);
        vec_deinit(&profile->modules);
        table_deinit(&profile->locations.table);
        table_deinit(&profile->stacks.table);
        for (size_t label = 0; label < LABEL_COUNT; label++)
                table_deinit(&profile->labels[label].table);
        table_deinit(&profile->label_sets.table);
        table_deinit(&profile->samples.table);
        table_deinit(&profile->run_diagnostics.table);
        table_deinit(&profile->diagnostics.table);
        pool_deinit(&profile->pool);
        spool_deinit(&profile->spool);
        packed_deinit(&profile->packed);
        vec_deinit(&profile->functions);
        vec_deinit(&profile->frames);
        vec_deinit(&profile->contexts);
        names_deinit(&profile->names);
}

void document_thin(struct document *document, size_t count)
{
        GUARD(thinner_deinit) struct thinner thinner;

        thinner_init(&thinner, &document->timeline,
                     (uint64_t)document->pid << 32 ^ document->start_microseconds);
        thinner_fit(&thinner, count);
}

uint32_t profile_add_stack(struct profile *profile, uint32_t parent, uint32_t location)
{
        return table_intern(&profile->stacks.table, &(struct stack){parent, location});
}

uint32_t profile_add_location(struct profile *profile, struct location location)
{
        location.given_function = names_intern(&profile->names, location.given_function);
        location.given_file = names_intern(&profile->names, location.given_file);
        return table_intern(&profile->locations.table, &location);
}

uint32_t profile_add_label(struct profile *profile, enum label label, struct label_value value)
{
        value.text = names_intern(&profile->names, value.text);
        value.host = names_intern(&profile->names, value.host);
        return table_intern(&profile->labels[label].table, &value);
}

uint32_t profile_add_label_set(struct profile *profile, struct label_set base,
                               const char *const texts[LABEL_COUNT])
{
        for (enum label label = 0; label < LABEL_COUNT; label++)
                if (texts[label])
                        base.values[label] = profile_add_label(profile, label,
                                                               (struct label_value){texts[label]});
        return table_intern(&profile->label_sets.table, &base);
}

struct sample *profile_add_sample(struct profile *profile, struct sample key)
{
        return table_insert(&profile->samples.table, &key, NULL);
}

const struct label_value *profile_label(const struct profile *profile, uint32_t set,
                                        enum label label)
{
        uint32_t value = profile->label_sets.items[set].values[label];

        return value == NO_INDEX ? NULL : &profile->labels[label].items[value];
}

const char *profile_label_text(const struct profile *profile, uint32_t set, enum label label)
{
        const struct label_value *value = profile_label(profile, set, label);

        return value ? value->text : NULL;
}

const char *profile_owner_title(const struct profile *profile, uint32_t set, enum label label)
{
        const struct label_value *value = profile_label(profile, set, label);

        return value ? value->title : POOL_TITLE;
}

const struct label_value *profile_thread(const struct profile *profile, uint32_t set)
{
        return profile_label(profile, set, LABEL_THREAD) ?: profile_label(profile, set, LABEL_POOL);
}

uint32_t profile_add_pool_label(struct profile *profile, uint32_t kind)
{
        return profile_add_label(profile, LABEL_POOL,
                                 (struct label_value){.number = kind,
                                                      .role = thread_kind_role(kind),
                                                      .traits = thread_kind_traits(kind)});
}

void profile_mark_pooled(struct profile *profile, uint32_t set, uint32_t kind)
{
        const uint32_t *values = profile->label_sets.items[set].values;

        for (enum label label = 0; label < LABEL_COUNT; label++) {
                if (!(OWNER_LABELS & LABEL_BIT(label)) || values[label] == NO_INDEX)
                        continue;

                struct label_value *owner = &profile->labels[label].items[values[label]];

                owner->is_pooled = true;
                /* A thread that is in several documents gets the same in any order of them. */
                if (label == LABEL_THREAD && kind >= thread_kind(owner)) {
                        owner->role = thread_kind_role(kind);
                        owner->traits = thread_kind_traits(kind);
                }
        }
}

enum thread_state profile_thread_state(const struct profile *profile, uint32_t set)
{
        const char *word = profile_label_text(profile, set, LABEL_STATE);

        if (!word)
                return THREAD_RUNNING;
        return strcmp(word, thread_state_words[THREAD_BLOCKED]) == 0 ? THREAD_BLOCKED
                                                                     : THREAD_RUNNABLE;
}

double profile_cpu_seconds(const struct profile *profile)
{
        double seconds = 0;

        vec_each(document, &profile->documents)
                if (document->user_seconds >= 0)
                        seconds += document->user_seconds + document->system_seconds;
        return seconds;
}

static void extend_map(index_vec *map, size_t count)
{
        if (map->count < count)
                vec_extend(map, count - map->count);
}

uint32_t stack_copier_copy(struct stack_copier *copier, uint32_t stack)
{
        const struct profile *from = copier->from;
        AUTO_VEC index_vec missing = {0};

        extend_map(&copier->stacks, from->stacks.count);
        extend_map(&copier->locations, from->locations.count);
        for (; stack != NO_INDEX && !copier->stacks.items[stack];
             stack = from->stacks.items[stack].parent)
                *vec_push(&missing) = stack;

        uint32_t copy = stack == NO_INDEX ? NO_INDEX : copier->stacks.items[stack] - 1;

        while (missing.count) {
                stack = missing.items[--missing.count];
                uint32_t *location = &copier->locations.items[from->stacks.items[stack].location];

                if (!*location)
                        *location = copier->copy_location(copier->context,
                                                          stack_location(from, stack)) +
                                    1;
                copy = profile_add_stack(copier->to, copy, *location - 1);
                copier->stacks.items[stack] = copy + 1;
        }
        return copy;
}

void stack_copier_deinit(struct stack_copier *copier)
{
        vec_deinit(&copier->stacks);
        vec_deinit(&copier->locations);
}
