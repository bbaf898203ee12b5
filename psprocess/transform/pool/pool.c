/* Pooling the documents that are not extreme. include/psprof/pool.h says what is kept of them. */
#include <sys/param.h>

#include "psprocess/transform/pool/extremes.h"
#include "psprocess/transform/pool/restore.h"
#include "psprocess/transform/transform.h"
#include "psprof/progress.h"

/* A spread, by the ID of its row. */
struct spread_sum {
        uint32_t id;
        uint16_t activity;
        uint16_t event;
        uint64_t amount; /* of the document in hand */
        bool is_touched;
        struct pool_spread spread;
};

struct pooler {
        struct profile *profile;
        struct spread_rows rows;
        size_t timed_samples; /* for each pooled document */
        struct survey survey;
        TABLE(struct spread_sum) sums;
        index_vec touched;
};

static void pooler_deinit(struct pooler *pooler)
{
        survey_deinit(&pooler->survey);
        table_deinit(&pooler->sums.table);
        vec_deinit(&pooler->touched);
}

static uint32_t find_sum(struct pooler *pooler, struct pool_spread key)
{
        const uint32_t *ids = key.activity == SPREAD_OF_FUNCTION ? pooler->rows.functions
                                                                 : pooler->rows.call_sites;

        return table_intern(&pooler->sums.table,
                            &(struct spread_sum){ids[key.stack], key.activity, key.event,
                                                 .spread = {key.stack, key.activity, key.event}});
}

static void decide_fate(struct pooler *pooler, uint32_t index, struct sample_fate *fate)
{
        struct profile *profile = pooler->profile;
        struct sample key = profile->samples.items[index];
        struct label_set set = profile->label_sets.items[key.labels];
        struct pool_spread row = {key.stack, SPREAD_OF_FUNCTION, (uint16_t)key.event};
        bool is_work = USE_BIT(fate->class.use) & WORKING_USES ||
                       pooler->survey.ownerless.items[index].is_heap;

        set.values[LABEL_POOL] = profile_add_pool_label(profile, fate->kind);
        key.labels = table_intern(&profile->label_sets.table, &set);
        fate->pooled = table_index_of(&profile->samples.table, profile_add_sample(profile, key));
        fate->function_spread = is_work ? find_sum(pooler, row) : NO_INDEX;
        row.activity = fate->class.activity;
        fate->site_spread =
                CALLED_ACTIVITIES & 1U << row.activity ? find_sum(pooler, row) : NO_INDEX;
}

static inline const struct sample_fate *fate_of(struct pooler *pooler, uint32_t sample,
                                                uint32_t task)
{
        struct sample_fate *fate = survey_fate(&pooler->survey, sample, task);

        if (fate->pooled == NO_INDEX)
                decide_fate(pooler, sample, fate);
        return fate;
}

static inline void add_to_sum(struct pooler *pooler, uint32_t index, uint64_t amount)
{
        if (index == NO_INDEX)
                return;

        struct spread_sum *sum = &pooler->sums.items[index];

        if (!sum->is_touched)
                *vec_push(&pooler->touched) = index;
        sum->is_touched = true;
        sum->amount += amount;
}

static void pool_samples(struct pooler *pooler, int32_t rank)
{
        vec_each(sample, &pooler->survey.samples) {
                const struct sample_fate *fate = fate_of(pooler, sample->sample, sample->task);

                weight_add(&pooler->profile->samples.items[fate->pooled].weight, sample->weight);
                add_to_sum(pooler, fate->function_spread, sample->weight.amount);
                add_to_sum(pooler, fate->site_spread, sample->weight.amount);
        }
        vec_each(index, &pooler->touched) {
                struct spread_sum *sum = &pooler->sums.items[*index];

                pool_spread_add(&sum->spread,
                                &(struct pool_spread){.min = sum->amount, sum->amount, rank, 1});
                sum->amount = sum->is_touched = 0;
        }
        pooler->touched.count = 0;
}

static void keep_subtotals(struct pooler *pooler, const struct document *document)
{
        struct profile *profile = pooler->profile;
        const index_vec *owners = &document->task_labels;

        for (uint32_t task = 0; task < owners->count; task++)
                if (owners->items[task] != NO_INDEX)
                        profile_mark_pooled(profile, owners->items[task],
                                            thread_kind(survey_thread(&pooler->survey, task)));
        vec_each(subtotal, &pooler->survey.subtotals) {
                struct subtotal_key key = subtotal->key;
                struct label_set set = labels_join(profile, owners->items[key.task], key.waits);

                set.values[LABEL_ACTIVITY] = key.class.activity;
                set.values[LABEL_USE] = key.class.use;
                *vec_push(&profile->pool.subtotals) =
                        (struct sample){key.zone, table_intern(&profile->label_sets.table, &set),
                                        key.event, subtotal->weight};
        }
}

/* The one that has just been surveyed. */
static void pool_document(struct pooler *pooler, struct document *document)
{
        struct profile *profile = pooler->profile;

        pool_samples(pooler, document->rank);
        keep_subtotals(pooler, document);
        restore_times(profile, document, &pooler->survey.timeline, pooler->timed_samples);
        vec_each(timed, &document->timeline.samples)
                timed->sample = fate_of(pooler, timed->sample, timed->task)->pooled;
        pool_add_usage(&profile->pool, document->run, document_start_us(document),
                       &pooler->survey.timeline.usage);
        document->is_pooled = true;
        profile->pool.document_count++;
}

/* Those that lead a ranking for a while wait until all have been seen. */
static bool pool_documents(struct pooler *pooler, struct error *err)
{
        struct profile *profile = pooler->profile;
        GUARD(extremes_deinit) struct extremes extremes = {0};
        AUTO_VEC index_vec waiting = {0};

        for (uint32_t i = 0; i < profile->documents.count; i++) {
                struct document *document = &profile->documents.items[i];

                progress_show("pooling document %" PRIu32 " of %zu", i + 1,
                              profile->documents.count);
                if (document->is_pooled)
                        document_thin(document, pooler->timed_samples);
                else if (!survey_take(&pooler->survey, document, err))
                        return false;
                else if (extremes_offer(&extremes, &pooler->survey, i))
                        *vec_push(&waiting) = i;
                else
                        pool_document(pooler, document);
        }
        vec_each(index, &waiting) {
                struct document *document = &profile->documents.items[*index];
                bool stays = extremes_hold(&extremes, *index);

                if (stays ? !restore_document(profile, document, POOL_WHOLE_TIMED_SAMPLES, err)
                          : !survey_take(&pooler->survey, document, err))
                        return false;
                if (!stays)
                        pool_document(pooler, document);
        }
        return true;
}

bool spool_pool(struct profile *profile, const struct activity_rules *rules,
                struct spread_rows rows, size_t job_documents, struct error *err)
{
        GUARD(pooler_deinit)
        struct pooler pooler = {profile, rows, POOL_TIMED_SAMPLES / job_documents};
        struct pool *pool = &profile->pool;

        pooler.sums.table =
                table_empty(offsetof(struct spread_sum, amount), sizeof(struct spread_sum));
        survey_init(&pooler.survey, profile, rules, rows.functions);
        vec_each(spread, &pool->spreads) {
                uint32_t sum = find_sum(&pooler, *spread);

                pool_spread_add(&pooler.sums.items[sum].spread, spread);
        }
        restore_begin(profile);
        if (!pool_documents(&pooler, err))
                return false;
        restore_end(profile);
        table_deinit(&pool->spreads.table);
        vec_each(sum, &pooler.sums)
                if (sum->spread.rank_count)
                        *(struct pool_spread *)table_append(&pool->spreads.table) = sum->spread;
        return true;
}
