/* Surveying a document gives it the roles and activities that it would get whole. */
#include "psprocess/transform/pool/survey.h"

#include "psprof/heap.h"

/* How much of a function the document's workers ran, and how much its openers. */
struct function_parts {
        size_t turn; /* of the survey that these are from */
        double of_workers, of_openers;
};

static uint32_t waits_of(struct profile *profile, uint32_t labels)
{
        struct label_set waits = label_set_empty();

        waits.values[LABEL_FILE] = profile->label_sets.items[labels].values[LABEL_FILE];
        waits.values[LABEL_LOCK] = profile->label_sets.items[labels].values[LABEL_LOCK];
        return table_intern(&profile->label_sets.table, &waits);
}

void survey_init(struct survey *survey, struct profile *profile, const struct activity_rules *rules,
                 const uint32_t *functions)
{
        const struct stack_context *contexts = profile->contexts.items;
        AUTO_FREE uint32_t *zones = alloc_zeroed(profile->stacks.count, sizeof(*zones));

        *survey = (struct survey){profile, rules, functions};
        survey->subtotals.table = table_empty(sizeof(struct subtotal_key), sizeof(struct subtotal));
        sample_classifier_init(&survey->classifier, profile, rules);
        vec_extend(&survey->function_parts, profile->functions.count);
        for (uint32_t stack = 0; stack < profile->stacks.count; stack++) {
                uint32_t parent = profile->stacks.items[stack].parent;

                if (contexts[stack].region == NO_INDEX)
                        zones[stack] = SUBTOTAL_SERIAL;
                else if (parent != NO_INDEX && contexts[parent].region == contexts[stack].region)
                        zones[stack] = zones[parent];
                else
                        zones[stack] = stack;
        }
        vec_each(sample, &profile->samples)
                *vec_push(&survey->ownerless) = (struct ownerless_sample){
                        sample->stack,
                        waits_of(profile, sample->labels),
                        zones[sample->stack],
                        (uint8_t)sample->event,
                        event_is_heap(&profile->events.items[sample->event]),
                        profile_thread_state(profile, sample->labels) == THREAD_RUNNING,
                        {{NO_KIND}, {NO_KIND}}};
}

void survey_deinit(struct survey *survey)
{
        sample_classifier_deinit(&survey->classifier);
        vec_deinit(&survey->ownerless);
        vec_deinit(&survey->function_parts);
        vec_deinit(&survey->samples);
        timeline_deinit(&survey->timeline);
        vec_deinit(&survey->thread_of_task);
        vec_deinit(&survey->threads);
        vec_deinit(&survey->evidence);
        vec_deinit(&survey->uses);
        table_deinit(&survey->subtotals.table);
}

struct task_thread {
        uint32_t thread; /* a value of the label */
        uint32_t task;
};

static int compare_threads(const void *left, const void *right)
{
        const struct task_thread *a = left, *b = right;

        return COMPARE(a->thread, b->thread) ?: COMPARE(a->task, b->task);
}

static void list_threads(struct survey *survey, const struct document *document)
{
        const struct profile *profile = survey->profile;
        AUTO_VEC VEC(struct task_thread) tasks = {0};

        survey->thread_of_task.count = survey->threads.count = 0;
        vec_each(set, &document->task_labels) {
                if (*set != NO_INDEX)
                        *vec_push(&tasks) = (struct task_thread){
                                profile->label_sets.items[*set].values[LABEL_THREAD],
                                (uint32_t)survey->thread_of_task.count};
                *vec_push(&survey->thread_of_task) = NO_INDEX;
        }
        vec_sort(&tasks, compare_threads);
        vec_each(task, &tasks) {
                if (task == tasks.items || task->thread != task[-1].thread) {
                        struct label_value *thread = vec_push(&survey->threads);

                        *thread = profile->labels[LABEL_THREAD].items[task->thread];
                        thread->role = ROLE_PLAIN;
                }
                survey->thread_of_task.items[task->task] = (uint32_t)survey->threads.count - 1;
        }
        survey->evidence.count = survey->uses.count = 0;
        vec_extend(&survey->evidence, survey->threads.count);
        vec_extend(&survey->uses, survey->threads.count);
}

static void infer_roles(struct survey *survey)
{
        vec_each(sample, &survey->samples) {
                const struct ownerless_sample *shared = &survey->ownerless.items[sample->sample];

                evidence_add(&survey->evidence.items[survey->thread_of_task.items[sample->task]],
                             &survey->profile->contexts.items[shared->stack], shared->is_heap,
                             shared->is_running, sample->weight.samples);
        }
        roles_infer(survey->threads.items, survey->evidence.items, survey->threads.count,
                    survey->rules);
}

static struct function_parts *parts_of(struct survey *survey, uint32_t stack)
{
        struct function_parts *parts = &survey->function_parts.items[survey->functions[stack]];

        if (parts->turn != survey->turn)
                *parts = (struct function_parts){survey->turn};
        return parts;
}

/* Only an opener's stacks that are not whole leave it in doubt whether they lie in a region. */
static bool has_doubtful_stacks(const struct survey *survey)
{
        for (size_t i = 0; i < survey->threads.count; i++)
                if (survey->threads.items[i].role == ROLE_OPENER &&
                    survey->evidence.items[i].whole < survey->evidence.items[i].all)
                        return true;
        return false;
}

static void weigh_functions(struct survey *survey)
{
        vec_each(sample, &survey->samples) {
                const struct ownerless_sample *shared = &survey->ownerless.items[sample->sample];
                enum thread_role role = survey_thread(survey, sample->task)->role;
                enum time_use use = survey_fate(survey, sample->sample, sample->task)->class.use;
                struct function_parts *parts = parts_of(survey, shared->stack);

                if (shared->event || !(USE_BIT(use) & (WORKING_USES | USE_BIT(USE_OPENMP))))
                        continue;
                parts->of_workers += role == ROLE_WORKER ? (double)sample->weight.amount : 0;
                parts->of_openers += role == ROLE_OPENER ? (double)sample->weight.amount : 0;
        }
}

static uint32_t guess_zone(struct survey *survey, uint32_t stack)
{
        const struct function_parts *parts = parts_of(survey, stack);

        return context_seems_parallel(&survey->profile->contexts.items[stack], parts->of_workers,
                                      parts->of_openers)
                       ? SUBTOTAL_ANY_REGION
                       : SUBTOTAL_SERIAL;
}

static void add_up(struct survey *survey, bool guesses)
{
        struct subtotal *latest = NULL;

        table_deinit(&survey->subtotals.table);
        vec_each(sample, &survey->samples) {
                const struct ownerless_sample *shared = &survey->ownerless.items[sample->sample];
                struct subtotal_key key = {sample->task, shared->waits, shared->zone,
                                           survey_fate(survey, sample->sample, sample->task)->class,
                                           shared->event};

                if (guesses && key.zone == SUBTOTAL_SERIAL)
                        key.zone = guess_zone(survey, shared->stack);
                if (!latest || memcmp(&latest->key, &key, sizeof(key)) != 0)
                        latest = table_insert(&survey->subtotals.table, &key, NULL);
                weight_add(&latest->weight, sample->weight);
        }
        vec_each(subtotal, &survey->subtotals)
                if (subtotal->key.event == 0)
                        survey->uses.items[survey->thread_of_task.items[subtotal->key.task]]
                                .uses[subtotal->key.class.use] += (double)subtotal->weight.amount;
}

bool survey_take(struct survey *survey, const struct document *document, struct error *err)
{
        if (!spool_read(&survey->profile->spool, document->spool_offset, document->spool_bytes,
                        &survey->samples, &survey->timeline, err))
                return false;
        list_threads(survey, document);
        infer_roles(survey);

        bool guesses = has_doubtful_stacks(survey);

        survey->turn++;
        if (guesses)
                weigh_functions(survey);
        add_up(survey, guesses);
        return true;
}
