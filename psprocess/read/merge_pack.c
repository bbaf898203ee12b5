/* Merging a pack: first its pool, and then each document as a report of its own. */
#include <sys/param.h>

#include "psprocess/read/merge_code.h"

struct pack_merge {
        struct merge *merge;
        const struct pack *pack;
        struct code_merge code;
        bool keeps_pool;
        index_vec events;        /* the profile's, for each of the pack's */
        index_vec runs;          /* the same, for those that have a pool */
        index_vec machines;      /* the same plus one, or 0 */
        VEC(bool) kept_modules;  /* by --only */
        timed_sample_vec pooled; /* what each sample of the pool became */
        size_t next[PART_COUNT]; /* the rows of the document in hand */
};

static void pack_merge_deinit(struct pack_merge *merging)
{
        code_merge_deinit(&merging->code);
        vec_deinit(&merging->events);
        vec_deinit(&merging->runs);
        vec_deinit(&merging->machines);
        vec_deinit(&merging->kept_modules);
        vec_deinit(&merging->pooled);
}

static bool refuse_part_of_pool(const struct pack_merge *merging, struct error *err)
{
        AUTO_VEC rank_set whole = {0};
        AUTO_VEC text_buffer text = {0};

        selection_print(&merging->merge->selection, &text);
        error_set(err, "%s asks for a part of the ranks whose stacks the pack has pooled",
                  text_string(&text));
        vec_each(row, &merging->pack->documents)
                if (!row->document.is_pooled && row->document.rank >= 0)
                        ranks_add(&whole, row->document.rank, row->document.rank);
        ranks_tidy(&whole);
        text.count = 0;
        ranks_print(&whole, &text);
        return whole.count ? error_advise(err,
                                          "give psrun's documents, or choose among the ranks that "
                                          "are whole: %s",
                                          text_string(&text))
                           : error_advise(err, "give psrun's documents");
}

/* The pool can only be kept or left out as one. */
static bool select_pool(struct pack_merge *merging, struct error *err)
{
        const struct pack_task *tasks = merging->pack->tasks.items;
        bool leaves_out = false;

        vec_each(row, &merging->pack->documents) {
                uint32_t count = row->rows[PART_TASKS];

                for (uint32_t i = count > 1; row->document.is_pooled && i < count; i++)
                        *(selection_keeps_task(&merging->merge->selection, &row->document,
                                               &tasks[i].task)
                                  ? &merging->keeps_pool
                                  : &leaves_out) = true;
                tasks += count;
        }
        return !(merging->keeps_pool && leaves_out) || refuse_part_of_pool(merging, err);
}

static uint32_t need_label_module(void *code, uint32_t stated)
{
        return code_merge_module(code, stated);
}

static uint32_t merge_labels(struct pack_merge *merging, struct label_set set, uint32_t index)
{
        const struct pack_labels *row = &merging->pack->labels.items[index];

        return merge_plain_labels(merging->merge, set, row->texts, row->modules, need_label_module,
                                  &merging->code);
}

static uint32_t merge_pool_labels(struct pack_merge *merging, uint32_t index)
{
        struct profile *profile = merging->merge->profile;
        const struct pack_labels *row = &merging->pack->labels.items[index];
        struct label_set set = label_set_empty();

        set.values[LABEL_POOL] = profile_add_pool_label(profile, row->kind);
        if (merging->merge->options->labels & LABEL_BIT(LABEL_RUN))
                set.values[LABEL_RUN] = profile_add_label(
                        profile, LABEL_RUN,
                        (struct label_value){.number = merging->runs.items[row->run]});
        return merge_labels(merging, set, index);
}

/* Of the pool, or else of the document in hand. elements gets what each became, unless it is NULL.
 */
static bool merge_rows(struct pack_merge *merging, const struct pack_sample *rows, size_t count,
                       bool is_pool, timed_sample_vec *elements, struct error *err)
{
        struct merge *merge = merging->merge;
        struct profile *profile = merge->profile;
        const struct pack *pack = merging->pack;
        const struct pack_sample *labelled = NULL;
        struct sample key = {0};

        for (size_t i = 0; i < count; i++) {
                const struct pack_sample *row = &rows[i];
                const struct location *leaf =
                        &pack->locations.items[pack->stacks.items[row->stack].location];
                bool kept =
                        selection_keeps_state(&merge->selection,
                                              pack->labels.items[row->labels].texts[LABEL_STATE]) &&
                        (is_pool ? merging->keeps_pool : merge->tasks.items[row->task].kept) &&
                        merging->kept_modules.items[leaf->module];
                struct timed_sample element = {
                        0,         0,
                        NO_INDEX,  key.event = merging->events.items[row->event],
                        row->task, row->weight};

                if (!merge_add_to_total(&profile->events.items[key.event], kept, row->weight, err))
                        return false;
                if (kept &&
                    (!labelled || labelled->labels != row->labels || labelled->task != row->task)) {
                        key.labels = is_pool ? merge_pool_labels(merging, row->labels)
                                             : merge_labels(merging,
                                                            merge_sample_labels(merge, row->task),
                                                            row->labels);
                        labelled = row;
                }
                if (kept) {
                        key.stack = code_merge_stack(&merging->code, row->stack);

                        struct sample *sample = profile_add_sample(profile, key);

                        if (is_pool)
                                weight_add(&sample->weight, row->weight);
                        else
                                merge_add_weight(merge, sample, row->task, row->weight);
                        element.sample = (uint32_t)(sample - profile->samples.items);
                }
                if (elements)
                        *vec_push(elements) = element;
        }
        return true;
}

static bool merge_pool(struct pack_merge *merging, struct error *err)
{
        const struct pack *pack = merging->pack;
        struct merge *merge = merging->merge;
        struct pool *pool = &merge->profile->pool;

        vec_extend(&merging->runs, pack->runs.count);
        vec_each(row, &pack->documents)
                if (row->document.is_pooled && !merging->runs.items[row->document.run])
                        merging->runs.items[row->document.run] =
                                merge_run(merge, &row->document,
                                          &pack->runs.items[row->document.run]) +
                                1;
        vec_each(run, &merging->runs)
                --*run;
        if (!merge_rows(merging, pack->pooled.items, pack->pooled.count, true, &merging->pooled,
                        err))
                return false;
        vec_each(stated, &pack->usage) {
                struct pool_usage key = {stated->bin, stated->shift,
                                         merging->runs.items[stated->run]};
                struct pool_usage *bin =
                        merging->keeps_pool ? table_insert(&pool->usage.table, &key, NULL) : &key;

                for (int kind = 0; kind < USAGE_KIND_COUNT; kind++)
                        bin->values[kind] = saturating_add(bin->values[kind], stated->values[kind]);
        }
        /* With a filter on samples they are of no use, and would bring in stacks that it left out.
         */
        if (!merging->keeps_pool || !read_spools(merge->options) || merge->cuts_samples)
                return true;
        vec_each(stated, &pack->spreads) {
                struct pool_spread key = {code_merge_stack(&merging->code, stated->stack),
                                          stated->activity,
                                          (uint16_t)merging->events.items[stated->event]};

                pool_spread_add(table_insert(&pool->spreads.table, &key, NULL), stated);
        }
        return true;
}

static void merge_subtotals(struct pack_merge *merging, const struct pack_document *row)
{
        struct merge *merge = merging->merge;
        struct profile *profile = merge->profile;

        for (uint32_t i = 0; read_spools(merge->options) && i < row->rows[PART_SUBTOTALS]; i++) {
                const struct pack_subtotal *stated =
                        &merging->pack->subtotals.items[merging->next[PART_SUBTOTALS] + i];
                struct label_set set = merge_task_labels(merge, stated->sample.task);
                uint32_t stack = stated->seems_parallel ? SUBTOTAL_ANY_REGION
                                 : merge->cuts_samples
                                         ? SUBTOTAL_SERIAL
                                         : code_merge_stack(&merging->code, stated->sample.stack);

                set.values[LABEL_ACTIVITY] = stated->activity;
                set.values[LABEL_USE] = stated->use;
                *vec_push(&profile->pool.subtotals) = (struct sample){
                        stack, merge_labels(merging, set, stated->sample.labels),
                        merging->events.items[stated->sample.event], stated->sample.weight};
        }
        for (uint32_t i = 0; i < merge->tasks.count; i++)
                if (merge->tasks.items[i].is_labelled)
                        profile_mark_pooled(
                                profile,
                                table_intern(&profile->label_sets.table,
                                             &merge->tasks.items[i].labels),
                                merging->pack->tasks.items[merging->next[PART_TASKS] + i].kind);
        profile->pool.document_count++;
        profile->pool.is_packed = true;
}

/* A pooled document's timed samples each get an element of their own, with their task. */
static void state_times(struct pack_merge *merging, const struct pack_document *row,
                        struct timeline *timeline)
{
        struct merge *merge = merging->merge;

        for (uint32_t i = 0; i < row->rows[PART_MOMENTS]; i++) {
                const struct pack_moment *moment =
                        &merging->pack->moments.items[merging->next[PART_MOMENTS] + i];

                *vec_push(&timeline->samples) = (struct timed_sample){
                        moment->start_us, moment->span_us,
                        row->document.is_pooled ? i : moment->sample, .weight = moment->weight};
                if (!row->document.is_pooled)
                        continue;
                merge_task_labels(merge, moment->task);
                *vec_push(&merge->elements) = merging->pooled.items[moment->sample];
                merge->elements.items[i].task = moment->task;
        }
        for (uint32_t i = 0; i < row->rows[PART_SPANS]; i++)
                *vec_push(&timeline->usage) =
                        merging->pack->spans.items[merging->next[PART_SPANS] + i];
}

/* All but its machine, samples and times, as the parser would have given it. */
static void state_report(const struct pack_merge *merging, const struct pack_document *row,
                         struct parsed_report *report)
{
        const struct pack *pack = merging->pack;
        const size_t *next = merging->next;
        struct profile *stated = &report->profile;
        struct document *document = report->document = vec_push(&stated->documents);

        *document = row->document;
        *vec_push(&stated->runs) = pack->runs.items[document->run];
        stated->is_counting = pack->header.items->is_counting;
        stated->has_stacks = document->has_stacks;
        stated->run_diagnostics.table = table_empty(sizeof(char *), sizeof(struct diagnostic));
        for (uint32_t i = 0; i < row->rows[PART_ARGUMENTS]; i++)
                *vec_push(&document->arguments) = pack->arguments.items[next[PART_ARGUMENTS] + i];
        for (uint32_t i = 0; i < row->rows[PART_REMARKS]; i++)
                table_intern(&stated->run_diagnostics.table,
                             &pack->remarks.items[next[PART_REMARKS] + i]);
        for (uint32_t i = 0; i < row->rows[PART_TASKS]; i++)
                *vec_push(&document->tasks) = pack->tasks.items[next[PART_TASKS] + i].task;
        for (uint32_t i = 0; i < row->rows[PART_COUNTS]; i++)
                *vec_push(&document->counts) = pack->counts.items[next[PART_COUNTS] + i];
        for (uint32_t i = 0; i < row->rows[PART_SAMPLINGS]; i++) {
                const struct sampling *sampling = &pack->samplings.items[next[PART_SAMPLINGS] + i];
                struct sampled_event *event = vec_push(&stated->events);

                *event = pack->events.items[sampling->event];
                event->total.samples = sampling->samples;
                *vec_push(&document->samplings) = *sampling;
        }
}

static uint32_t need_machine(struct pack_merge *merging, uint32_t stated)
{
        uint32_t *known = &merging->machines.items[stated];

        if (!*known)
                *known = merge_machine(merging->merge, &merging->pack->machines.items[stated]) + 1;
        return *known - 1;
}

static bool merge_document(struct pack_merge *merging, const struct pack_document *row,
                           struct error *err)
{
        struct merge *merge = merging->merge;
        GUARD(parsed_report_deinit) struct parsed_report report = {0};
        const struct pack_sample *samples = merging->pack->samples.items;

        state_report(merging, row, &report);
        if (!merge_report(merge, merge->source, &report, false, err) ||
            (row->rows[PART_SAMPLES] &&
             !merge_rows(merging, samples + merging->next[PART_SAMPLES], row->rows[PART_SAMPLES],
                         false, merge->keeps_times ? &merge->elements : NULL, err)))
                return false;
        if (merge->document != NO_INDEX)
                merge->profile->documents.items[merge->document].machine =
                        need_machine(merging, row->document.machine);
        if (merge->keeps_times)
                state_times(merging, row, &report.document->timeline);
        if (row->document.is_pooled && merge->document != NO_INDEX)
                merge_subtotals(merging, row);
        for (int part = 0; part < PART_COUNT; part++)
                merging->next[part] += row->rows[part];
        return merge_report(merge, merge->source, &report, true, err);
}

static bool merge_origin(struct merge *merge, const struct pack *pack, struct error *err)
{
        struct profile *profile = merge->profile;

        profile->packed.pack_count++;
        profile->packed.flags |= pack->header.items->flags;
        merge->expected_documents =
                MAX(merge->expected_documents, merge->report_count + pack->documents.count);
        vec_each(skipped, &pack->skipped)
                *vec_push(&profile->packed.skipped) =
                        (struct skipped_file){names_intern(&profile->names, skipped->file),
                                              names_intern(&profile->names, skipped->cause)};
        vec_each(stated, &pack->parts) {
                struct packed_part part = *stated;

                part.pack = names_intern(&profile->names, merge->source);
                if (!merge_part(merge, part, err))
                        return false;
        }
        return true;
}

bool merge_pack(struct merge *merge, const char *source, const struct pack *pack, struct error *err)
{
        GUARD(pack_merge_deinit) struct pack_merge merging = {merge, pack};

        merge->source = source;
        code_merge_init(&merging.code, merge, pack);
        vec_extend(&merging.machines, pack->machines.count);
        vec_each(module, &pack->modules)
                *vec_push(&merging.kept_modules) =
                        selection_keeps_module(&merge->selection, module->path);
        vec_each(event, &pack->events)
                if ((*vec_push(&merging.events) = merge_find_event(merge, event, err)) == NO_INDEX)
                        return false;
        if (!merge_origin(merge, pack, err) || !select_pool(&merging, err) ||
            !merge_pool(&merging, err))
                return false;
        vec_each(row, &pack->documents)
                if (!merge_document(&merging, row, err))
                        return false;
        code_merge_finish(&merging.code);
        return true;
}
