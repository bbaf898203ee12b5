/* A sample's activity and use follow from its stack, its plain labels and its thread's kind. */
#include "psprocess/transform/classify.h"

#include "psprocess/transform/roles.h"

struct call_class {
        unsigned section;
        unsigned waits_for;
};

void sample_classifier_init(struct sample_classifier *classifier, const struct profile *profile,
                            const struct activity_rules *rules)
{
        const label_value_table *calls = &profile->labels[LABEL_SYSTEM_CALL];

        *classifier = (struct sample_classifier){
                profile, alloc_zeroed(calls->count, sizeof(*classifier->system_calls))};
        vec_each(call, calls) {
                const struct activity_rule *rule =
                        activity_rules_find(rules, RULE_BIT(RULE_SYSTEM_CALL), call->text);

                classifier->system_calls[call - calls->items] =
                        (struct call_class){rule ? rule->section : SECTION_NONE,
                                            activity_rules_waits(rules, call->text)};
        }
}

void sample_classifier_deinit(struct sample_classifier *classifier)
{
        free(classifier->system_calls);
}

/* Of the run-times that wait in this way, the one that the thread was seen in most. */
static enum activity find_waiter(const struct label_value *thread, unsigned waits_for,
                                 enum activity otherwise)
{
        enum thread_role role = thread->role;
        bool in_mpi = waits_for & (1U << ACTIVITY_MPI) && thread->traits & TRAIT_CALLS_MPI;
        bool in_openmp =
                waits_for & (1U << ACTIVITY_OPENMP) && (role == ROLE_OPENER || role == ROLE_WORKER);

        if (in_mpi && (!in_openmp || thread->traits & TRAIT_MOSTLY_MPI))
                return ACTIVITY_MPI;
        return in_openmp ? ACTIVITY_OPENMP : otherwise;
}

static enum activity activity_of_place(const struct sample_classifier *classifier,
                                       const struct sample *sample,
                                       const struct label_value *thread)
{
        const struct profile *profile = classifier->profile;
        const struct stack_context *context = &profile->contexts.items[sample->stack];
        const uint32_t *values = profile->label_sets.items[sample->labels].values;
        enum activity activity = context->activity;
        struct call_class call = {SECTION_NONE};

        if (values[LABEL_SYSTEM_CALL] != NO_INDEX)
                call = classifier->system_calls[values[LABEL_SYSTEM_CALL]];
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
        return find_waiter(thread, context->waits_for | call.waits_for, activity);
}

static enum time_use use_of(enum activity activity, const struct stack_context *context,
                            const struct label_value *thread)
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
                return context_is_kernel_alone(context) && thread->traits & TRAIT_YIELDS
                               ? USE_UNKNOWN
                               : USE_WORK;
        default:
                return USE_WORK;
        }
}

struct sample_class sample_classify(const struct sample_classifier *classifier,
                                    const struct sample *sample, const struct label_value *thread)
{
        const struct profile *profile = classifier->profile;

        if (thread->role == ROLE_HELPER)
                return (struct sample_class){ACTIVITY_HELPER, USE_HELPER};

        enum activity activity = activity_of_place(classifier, sample, thread);
        bool is_runnable = profile_thread_state(profile, sample->labels) == THREAD_RUNNABLE;

        return (struct sample_class){
                is_runnable ? ACTIVITY_RUNNABLE : activity,
                use_of(activity, &profile->contexts.items[sample->stack], thread)};
}
