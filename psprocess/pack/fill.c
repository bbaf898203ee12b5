/* From a profile to a pack's tables. Modules, locations, stacks, events and runs keep their
 * indexes. */
#include "psprocess/pack/pack.h"

struct filler {
        struct pack *pack;
        const struct profile *profile;
        struct table labels; /* the label sets that have a row, without their owners */
        index_vec rows; /* for each of the profile's samples, its row in its document or pool */
};

/* A location whose binary was not there may yet be named by whoever reads the pack. */
static bool is_named_from_binary(const struct profile *profile, const struct location *location)
{
        return !location->cut && !location->given_function &&
               profile->modules.items[location->module].binary &&
               (!location->unknown || location->unknown == UNKNOWN_NO_SYMBOL);
}

static void fill_code(struct pack *pack, const struct profile *profile)
{
        vec_append(&pack->modules, &profile->modules);
        vec_each(module, &pack->modules)
                module->packed_binary = module->binary;
        vec_append(&pack->functions, &profile->functions);
        vec_append(&pack->stacks, &profile->stacks);
        vec_each(location, &profile->locations) {
                struct location *row = vec_push(&pack->locations);

                *row = *location;
                row->first_frame = (uint32_t)pack->frames.count;
                row->frame_count =
                        is_named_from_binary(profile, location) ? location->frame_count : 0;
                for (uint32_t i = 0; i < row->frame_count; i++)
                        *vec_push(&pack->frames) = innermost_frame(profile, location)[i];
        }
        vec_append(&pack->errors, &profile->packed.errors);
        vec_append(&pack->listings, &profile->packed.listings);
        vec_append(&pack->instructions, &profile->packed.instructions);
        vec_append(&pack->sources, &profile->packed.sources);
        vec_append(&pack->variables, &profile->packed.variables);
}

static uint32_t number_of(const struct profile *profile, uint32_t set, enum label label)
{
        const struct label_value *value = profile_label(profile, set, label);

        return value ? (uint32_t)value->number : 0;
}

static uint32_t add_labels(struct filler *filler, uint32_t set)
{
        const struct profile *profile = filler->profile;
        struct label_set plain = profile->label_sets.items[set];

        for (enum label label = 0; label < LABEL_COUNT; label++)
                if (OWNER_LABELS & LABEL_BIT(label) || label >= LABEL_ACTIVITY)
                        plain.values[label] = NO_INDEX;

        uint32_t index = table_intern(&filler->labels, &plain);

        if (index < filler->pack->labels.count)
                return index;

        struct pack_labels *row = vec_push(&filler->pack->labels);

        row->run = number_of(profile, set, LABEL_RUN);
        row->kind = number_of(profile, set, LABEL_POOL);
        for (enum label label = 0; label < LABEL_COUNT; label++) {
                if (label_kinds[label].attribute)
                        row->texts[label] = profile_label_text(profile, set, label);
                if (label_kinds[label].image_attribute)
                        row->modules[label] = number_of(profile, set, label);
        }
        return index;
}

static struct pack_sample row_of(struct filler *filler, const struct sample *sample)
{
        return (struct pack_sample){number_of(filler->profile, sample->labels, LABEL_TASK),
                                    add_labels(filler, sample->labels), (uint32_t)sample->event,
                                    sample->stack, sample->weight};
}

/* A sample or a subtotal. */
struct placed_sample {
        uint32_t document; /* NO_INDEX for the pool */
        const struct sample *sample;
};

typedef VEC(struct placed_sample) placed_vec;

/* Neighbours that are alike make for short columns. */
static int compare_placed(const void *left, const void *right)
{
        const struct placed_sample *a = left, *b = right;

        return COMPARE(a->document, b->document) ?: COMPARE(a->sample->event, b->sample->event)
               ?: COMPARE(a->sample->labels, b->sample->labels) ?: COMPARE(a->sample->stack, b->sample->stack)
               ?: COMPARE(a->sample - b->sample, 0);
}

static void place(const struct profile *profile, const struct sample *samples, size_t count,
                  placed_vec *placed)
{
        for (size_t i = 0; i < count; i++)
                *vec_push(placed) = (struct placed_sample){
                        profile_is_pooled(profile, samples[i].labels)
                                ? NO_INDEX
                                : number_of(profile, samples[i].labels, LABEL_DOCUMENT),
                        &samples[i]};
        vec_sort(placed, compare_placed);
}

static void fill_samples(struct filler *filler)
{
        const struct profile *profile = filler->profile;
        struct pack *pack = filler->pack;
        AUTO_VEC placed_vec samples = {0};

        place(profile, profile->samples.items, profile->samples.count, &samples);
        vec_extend(&filler->rows, profile->samples.count);
        vec_each(each, &samples) {
                uint32_t *row = &filler->rows.items[each->sample - profile->samples.items];

                if (each->document == NO_INDEX) {
                        *row = (uint32_t)pack->pooled.count;
                        *vec_push(&pack->pooled) = row_of(filler, each->sample);
                } else {
                        *row = pack->documents.items[each->document].rows[PART_SAMPLES]++;
                        *vec_push(&pack->samples) = row_of(filler, each->sample);
                }
        }
}

static void fill_subtotals(struct filler *filler)
{
        const struct profile *profile = filler->profile;
        AUTO_VEC placed_vec subtotals = {0};

        place(profile, profile->pool.subtotals.items, profile->pool.subtotals.count, &subtotals);
        vec_each(each, &subtotals) {
                const uint32_t *values = profile->label_sets.items[each->sample->labels].values;
                struct pack_subtotal row = {row_of(filler, each->sample),
                                            each->sample->stack == SUBTOTAL_ANY_REGION,
                                            values[LABEL_ACTIVITY], values[LABEL_USE]};

                row.sample.stack = row.seems_parallel ? NO_INDEX : row.sample.stack;
                *vec_push(&filler->pack->subtotals) = row;
                filler->pack->documents.items[each->document].rows[PART_SUBTOTALS]++;
        }
}

static void fill_parts(struct filler *filler, const struct document *document, uint32_t *rows)
{
        struct pack *pack = filler->pack;

        vec_append(&pack->arguments, &document->arguments);
        vec_append(&pack->remarks, &document->remarks);
        vec_append(&pack->samplings, &document->samplings);
        vec_append(&pack->counts, &document->counts);
        vec_append(&pack->spans, &document->timeline.usage);
        for (size_t i = 0; i < document->tasks.count; i++) {
                uint32_t set = document->is_pooled ? document->task_labels.items[i] : NO_INDEX;

                *vec_push(&pack->tasks) = (struct pack_task){
                        document->tasks.items[i],
                        set == NO_INDEX ? 0 : thread_kind(profile_thread(filler->profile, set))};
        }
        vec_each(timed, &document->timeline.samples)
                *vec_push(&pack->moments) =
                        (struct pack_moment){timed->task, filler->rows.items[timed->sample],
                                             timed->start_us, timed->span_us, timed->weight};
        rows[PART_ARGUMENTS] = (uint32_t)document->arguments.count;
        rows[PART_REMARKS] = (uint32_t)document->remarks.count;
        rows[PART_TASKS] = (uint32_t)document->tasks.count;
        rows[PART_SAMPLINGS] = (uint32_t)document->samplings.count;
        rows[PART_COUNTS] = (uint32_t)document->counts.count;
        rows[PART_MOMENTS] = (uint32_t)document->timeline.samples.count;
        rows[PART_SPANS] = (uint32_t)document->timeline.usage.count;
}

void pack_fill(struct pack *pack, const struct profile *profile)
{
        struct filler filler = {pack, profile, table_of_keys(struct label_set)};

        *vec_push(&pack->header) =
                (struct pack_header){profile->packed.flags, profile->is_counting};
        vec_each(machine, &profile->machines)
                machine_copy(vec_push(&pack->machines), machine);
        vec_append(&pack->parts, &profile->packed.parts);
        vec_append(&pack->skipped, &profile->packed.skipped);
        vec_append(&pack->runs, &profile->runs);
        vec_append(&pack->events, &profile->events);
        vec_append(&pack->spreads, &profile->pool.spreads);
        vec_append(&pack->usage, &profile->pool.usage);
        fill_code(pack, profile);
        vec_each(document, &profile->documents)
                vec_push(&pack->documents)->document = *document;
        fill_samples(&filler);
        fill_subtotals(&filler);
        for (size_t i = 0; i < pack->documents.count; i++)
                fill_parts(&filler, &profile->documents.items[i], pack->documents.items[i].rows);
        table_deinit(&filler.labels);
        vec_deinit(&filler.rows);
}
