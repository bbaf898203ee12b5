/* Labelling each sample with its activity and its use. */
#include "psprocess/transform/classify.h"
#include "psprocess/transform/contexts.h"
#include "psprocess/transform/roles.h"
#include "psprocess/transform/transform.h"
#include "psprof/heap.h"

static void add_values(struct profile *profile)
{
        for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
                profile_add_label(profile, LABEL_ACTIVITY,
                                  (struct label_value){activity_words[activity],
                                                       .title = activity_words[activity]});
        for (int use = 0; use < USE_COUNT; use++)
                profile_add_label(profile, LABEL_USE, (struct label_value){.number = use});
        vec_each(thread, &profile->labels[LABEL_THREAD])
                if (thread->role == ROLE_HELPER)
                        thread->title = names_printf(&profile->names, "%s (helper)", thread->title);
}

/* The labels follow from the stack and the other labels, so samples stay distinct. */
static void label_samples(struct profile *profile, const struct activity_rules *rules)
{
        GUARD(sample_classifier_deinit) struct sample_classifier classifier;
        struct label_set last = label_set_empty();
        uint32_t last_index = NO_INDEX;

        sample_classifier_init(&classifier, profile, rules);
        add_values(profile);
        table_drop_index(&profile->samples.table);
        vec_each(sample, &profile->samples) {
                struct label_set set = profile->label_sets.items[sample->labels];
                struct sample_class class = sample_classify(
                        &classifier, sample, profile_thread(profile, sample->labels));

                set.values[LABEL_ACTIVITY] = class.activity;
                set.values[LABEL_USE] = class.use;
                if (memcmp(&set, &last, sizeof(set)) != 0)
                        last_index = table_intern(&profile->label_sets.table, &set);
                last = set;
                sample->labels = last_index;
        }
}

/* A block belongs to the caller of operator new, whether or not that went through malloc. */
static void leave_allocator(struct profile *profile, uint32_t event)
{
        table_drop_index(&profile->samples.table);
        vec_each(sample, &profile->samples)
                while (sample->event == event &&
                       profile->contexts.items[sample->stack].activity == ACTIVITY_ALLOCATION) {
                        uint32_t parent = profile->stacks.items[sample->stack].parent;

                        if (parent == NO_INDEX || stack_location(profile, parent)->cut)
                                break;
                        sample->stack = parent;
                }
}

void stacks_prepare(struct profile *profile, const struct activity_rules *rules)
{
        contexts_extend(profile, rules);
        vec_each(event, &profile->events)
                if (event_is_heap(event))
                        leave_allocator(profile, (uint32_t)(event - profile->events.items));
}

void activities_assign(struct profile *profile, const struct activity_rules *rules, bool labels)
{
        if (labels)
                roles_assign(profile, rules);
        if (openmp_join(profile))
                contexts_extend(profile, rules);
        if (labels)
                label_samples(profile, rules);
}
