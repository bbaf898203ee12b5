/* Labelling each sample with its activity and its use. */
#include "psprocess/transform/contexts.h"
#include "psprocess/transform/roles.h"
#include "psprocess/transform/transform.h"
#include "psprof/heap.h"

/* Of a thread's time in the kernel: with so many yields, that time may be theirs. */
#define YIELD_SHARE 0.02

struct call_class {
        unsigned section;
        unsigned waits_for;
};

struct labeller {
        struct profile *profile;
        struct thread_evidence *threads;
        struct call_class *system_calls;
};

/* Of the run-times that wait in this way, the one that the thread was seen in most. */
static enum activity find_waiter(const struct thread_evidence *thread, enum thread_role role,
                                 unsigned waits_for, enum activity otherwise)
{
        bool in_mpi = waits_for & (1U << ACTIVITY_MPI) && thread->mpi;
        bool in_openmp =
                waits_for & (1U << ACTIVITY_OPENMP) && (role == ROLE_OPENER || role == ROLE_WORKER);

        if (in_mpi && (!in_openmp || thread->mpi > thread->openmp))
                return ACTIVITY_MPI;
        return in_openmp ? ACTIVITY_OPENMP : otherwise;
}

static enum activity activity_of_place(const struct labeller *labeller, const struct sample *sample)
{
        const struct profile *profile = labeller->profile;
        const struct stack_context *context = &profile->contexts.items[sample->stack];
        const uint32_t *values = profile->label_sets.items[sample->labels].values;
        enum activity activity = context->activity;
        struct call_class call = {SECTION_NONE};

        if (values[LABEL_SYSTEM_CALL] != NO_INDEX)
                call = labeller->system_calls[values[LABEL_SYSTEM_CALL]];
        if (call.section == ACTIVITY_LOCKS &&
            names_compare(profile_label_text(profile, sample->labels, LABEL_LOCK), NOT_A_LOCK) == 0)
                call.section = ACTIVITY_SLEEP;
        /* The loader runs the libraries' constructors and destructors. */
        if (activity == ACTIVITY_MPI && context->is_whole && context->owner == NO_INDEX)
                return ACTIVITY_MPI_STARTUP;
        if (activity == ACTIVITY_MPI || activity == ACTIVITY_MPI_STARTUP ||
            activity == ACTIVITY_OPENMP)
                return activity;
        if (activity == ACTIVITY_COMPUTE && call.section < SECTION_SYSTEM)
                activity = call.section;
        else if (activity == ACTIVITY_COMPUTE &&
                 (context->in_kernel ||
                  profile_thread_state(profile, sample->labels) == THREAD_BLOCKED))
                activity = ACTIVITY_KERNEL;
        if (context->is_whole || context->owner != NO_INDEX)
                return activity;
        return find_waiter(&labeller->threads[values[LABEL_THREAD]],
                           profile_label(profile, sample->labels, LABEL_THREAD)->role,
                           context->waits_for | call.waits_for, activity);
}

static enum time_use use_of(enum activity activity, const struct stack_context *context,
                            const struct thread_evidence *thread)
{
        switch (activity) {
        case ACTIVITY_MPI:
                return USE_MPI;
        case ACTIVITY_MPI_STARTUP:
                return USE_STARTUP;
        case ACTIVITY_OPENMP:
                return USE_OPENMP;
        case ACTIVITY_HELPER:
                return USE_HELPER;
        case ACTIVITY_LOCKS:
                return USE_STALL;
        case ACTIVITY_SLEEP: /* in a region, the rest of the team waits for it as for work */
                return context->region == NO_INDEX ? USE_STALL : USE_WORK;
        case ACTIVITY_KERNEL:
                return context_is_kernel_alone(context) &&
                                       (double)thread->yields >
                                               YIELD_SHARE * (double)thread->in_kernel
                               ? USE_UNKNOWN
                               : USE_WORK;
        default:
                return USE_WORK;
        }
}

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
static void label_samples(struct labeller *labeller)
{
        struct profile *profile = labeller->profile;
        struct label_set last = label_set_empty();
        uint32_t last_index = NO_INDEX;

        add_values(profile);
        table_drop_index(&profile->samples.table);
        vec_each(sample, &profile->samples) {
                struct label_set set = profile->label_sets.items[sample->labels];
                uint32_t thread = set.values[LABEL_THREAD];
                bool is_helper = profile->labels[LABEL_THREAD].items[thread].role == ROLE_HELPER;
                enum activity activity =
                        is_helper ? ACTIVITY_HELPER : activity_of_place(labeller, sample);

                set.values[LABEL_USE] = use_of(activity, &profile->contexts.items[sample->stack],
                                               &labeller->threads[thread]);
                set.values[LABEL_ACTIVITY] =
                        !is_helper && profile_thread_state(profile, sample->labels) ==
                                                THREAD_RUNNABLE
                                ? ACTIVITY_RUNNABLE
                                : activity;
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

void activities_assign(struct profile *profile, const struct activity_rules *rules, bool labels)
{
        struct labeller labeller = {profile};

        contexts_extend(profile, rules);
        vec_each(event, &profile->events)
                if (event_is_heap(event))
                        leave_allocator(profile, (uint32_t)(event - profile->events.items));
        if (labels)
                labeller.threads = roles_assign(profile, rules);
        if (openmp_join(profile))
                contexts_extend(profile, rules);
        if (!labels)
                return;

        const label_value_table *calls = &profile->labels[LABEL_SYSTEM_CALL];

        labeller.system_calls = alloc_zeroed(calls->count, sizeof(*labeller.system_calls));
        vec_each(call, calls) {
                const struct activity_rule *rule =
                        activity_rules_find(rules, RULE_BIT(RULE_SYSTEM_CALL), call->text);

                labeller.system_calls[call - calls->items] =
                        (struct call_class){rule ? rule->section : SECTION_NONE,
                                            activity_rules_waits(rules, call->text)};
        }
        label_samples(&labeller);
        free(labeller.threads);
        free(labeller.system_calls);
}
