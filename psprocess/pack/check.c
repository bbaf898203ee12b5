/* What must hold between a pack's tables, for every later stage to trust them. */
#include "psprocess/pack/pack.h"
#include "psprof/ranks.h"
#include "psprof/read_limits.h"

/* Of one event. */
struct event_sums {
        struct weight pooled, subtotals;
};

struct pack_checker {
        const struct pack *pack;
        struct event_sums sums[READ_SAMPLED_EVENTS_MAX];
        size_t next[PART_COUNT]; /* the rows of the documents so far */
};

static bool lies_within(uint64_t first, uint64_t count, size_t size)
{
        return first <= size && count <= size - first;
}

/* Each of these gives what is wrong, or NULL. */

static const char *check_origin(const struct pack *pack)
{
        if (pack->header.count != 1)
                return "it has no header";
        if (pack->events.count > READ_SAMPLED_EVENTS_MAX)
                return "it has too many events";
        vec_each(part, &pack->parts)
                if (part->first_file > part->end_file || part->end_file > part->list_files ||
                    part->number >= part->part_count)
                        return "a part lies outside its list of files";
        vec_each(run, &pack->runs) {
                AUTO_VEC rank_set sampled = {0};

                if (run->sampled_ranks && !ranks_parse(run->sampled_ranks, &sampled, ERROR_IGNORED))
                        return "a run's sampled ranks are no list of ranks";
        }
        vec_each(labels, &pack->labels)
                for (enum label label = 0; label < LABEL_COUNT; label++)
                        if (labels->modules[label] > pack->modules.count)
                                return "a lock lies in no module";
        return NULL;
}

static const char *check_stacks(const struct pack *pack)
{
        AUTO_VEC index_vec depths = {0};

        vec_each(location, &pack->locations) {
                if (!location->cut != (location->module != NO_INDEX))
                        return "a location needs either a module or a cut";
                if (!lies_within(location->first_frame, location->frame_count, pack->frames.count))
                        return "a location's frames are missing";
                if (location->frame_count && (location->cut || location->given_function ||
                                              !pack->modules.items[location->module].packed_binary))
                        return "a location has frames from no binary";
        }
        vec_each(stack, &pack->stacks) {
                if (stack->parent != NO_INDEX && stack->parent >= depths.count)
                        return "a stack comes before its caller";

                uint32_t depth = stack->parent == NO_INDEX ? 1 : depths.items[stack->parent] + 1;

                if (depth > READ_STACK_DEPTH_MAX + 1)
                        return "a stack is too deep";
                *vec_push(&depths) = depth;
        }
        return NULL;
}

static const char *check_listings(const struct pack *pack)
{
        vec_each(listing, &pack->listings) {
                uint64_t next = listing->start;

                if (!lies_within(listing->first_instruction, listing->instruction_count,
                                 pack->instructions.count))
                        return "a function's instructions are missing";
                for (uint32_t i = 0; i < listing->instruction_count; i++) {
                        const struct instruction *instruction =
                                &pack->instructions.items[listing->first_instruction + i];

                        if (instruction->address < next || !instruction->size)
                                return "a function's instructions are out of order";
                        next = instruction->address + instruction->size;
                }
        }
        return NULL;
}

static bool add_weight(struct weight *sum, struct weight added)
{
        return added.samples &&
               !__builtin_add_overflow(sum->samples, added.samples, &sum->samples) &&
               !__builtin_add_overflow(sum->amount, added.amount, &sum->amount);
}

static bool is_sampled_code(const struct pack *pack, uint32_t stack)
{
        return !pack->locations.items[pack->stacks.items[stack].location].cut;
}

/* events gets a bit for each that the document sampled. */
static const char *check_samplings(const struct pack *pack, const size_t *first,
                                   const uint32_t *rows, uint64_t *events)
{
        for (size_t i = first[PART_SAMPLINGS]; i < first[PART_SAMPLINGS] + rows[PART_SAMPLINGS];
             i++) {
                const struct sampling *sampling = &pack->samplings.items[i];

                if (*events >> sampling->event & 1 || !sampling->period)
                        return "a document has an event twice, or without a period";
                *events |= UINT64_C(1) << sampling->event;
        }
        if (pack->header.items->is_counting ? rows[PART_SAMPLINGS] : rows[PART_COUNTS])
                return "it holds both samples and counts";
        return rows[PART_COUNTS] > READ_COUNTED_EVENTS_MAX ? "a document has too many counts"
                                                           : NULL;
}

static const char *check_samples(struct pack_checker *checker, const struct pack_document *row)
{
        const struct pack *pack = checker->pack;
        const size_t *first = checker->next;
        const uint32_t *rows = row->rows;
        uint64_t events = 0;
        const char *fault = check_samplings(pack, first, rows, &events);

        if (fault)
                return fault;
        if (row->document.is_pooled ? rows[PART_SAMPLES] || rows[PART_SPANS] || !events
                                    : rows[PART_SUBTOTALS])
                return "a document is both whole and pooled";
        for (size_t i = first[PART_SAMPLES]; i < first[PART_SAMPLES] + rows[PART_SAMPLES]; i++) {
                const struct pack_sample *sample = &pack->samples.items[i];

                if (sample->task >= rows[PART_TASKS] || !(events >> sample->event & 1) ||
                    !sample->weight.samples || !is_sampled_code(pack, sample->stack))
                        return "a sample has no task, event, weight or place";
        }
        for (size_t i = first[PART_SUBTOTALS]; i < first[PART_SUBTOTALS] + rows[PART_SUBTOTALS];
             i++) {
                const struct pack_sample *subtotal = &pack->subtotals.items[i].sample;

                if (subtotal->task >= rows[PART_TASKS] || !(events >> subtotal->event & 1) ||
                    !add_weight(&checker->sums[subtotal->event].subtotals, subtotal->weight))
                        return "a subtotal has no task, event or weight";
        }
        return NULL;
}

static const char *check_times(const struct pack_checker *checker, const struct pack_document *row)
{
        const struct pack *pack = checker->pack;
        const size_t *first = checker->next;
        const uint32_t *rows = row->rows;
        size_t samples = row->document.is_pooled ? pack->pooled.count : rows[PART_SAMPLES];

        if (!row->document.timeline.stride && (rows[PART_MOMENTS] || rows[PART_SPANS]))
                return "a timeline has no stride";
        for (size_t i = first[PART_MOMENTS]; i < first[PART_MOMENTS] + rows[PART_MOMENTS]; i++) {
                const struct pack_moment *moment = &pack->moments.items[i];

                if (moment->task >= rows[PART_TASKS] || moment->sample >= samples ||
                    !moment->weight.samples ||
                    moment->start_us + moment->span_us > TIMELINE_US_MAX ||
                    (!row->document.is_pooled &&
                     pack->samples.items[first[PART_SAMPLES] + moment->sample].task !=
                             moment->task))
                        return "a timed sample has no task, sample or weight";
        }
        for (size_t i = first[PART_SPANS]; i < first[PART_SPANS] + rows[PART_SPANS]; i++)
                if (pack->spans.items[i].end_us < pack->spans.items[i].start_us)
                        return "a span ends before it begins";
        return NULL;
}

static const char *check_documents(struct pack_checker *checker)
{
        const struct pack *pack = checker->pack;
        const size_t sizes[PART_COUNT] = {
                pack->arguments.count, pack->remarks.count, pack->tasks.count,
                pack->samplings.count, pack->counts.count,  pack->samples.count,
                pack->subtotals.count, pack->moments.count, pack->spans.count};

        vec_each(row, &pack->documents) {
                for (int part = 0; part < PART_COUNT; part++)
                        if (!lies_within(checker->next[part], row->rows[part], sizes[part]))
                                return "a part of a document is missing";

                const char *fault = !row->rows[PART_TASKS] ? "a document has no task"
                                    : check_samples(checker, row) ?: check_times(checker, row);

                if (fault)
                        return fault;
                for (int part = 0; part < PART_COUNT; part++)
                        checker->next[part] += row->rows[part];
        }
        return memcmp(checker->next, sizes, sizeof(sizes)) != 0 ? "some rows are of no document"
                                                                : NULL;
}

static const char *check_pool(struct pack_checker *checker)
{
        const struct pack *pack = checker->pack;
        AUTO_FREE bool *has_pool = alloc_zeroed(pack->runs.count, sizeof(*has_pool));
        GUARD(table_deinit) struct table ranks = table_of_keys(int32_t);

        vec_each(row, &pack->documents) {
                has_pool[row->document.run] |= row->document.is_pooled;
                if (row->document.is_pooled)
                        table_insert(&ranks, &row->document.rank, NULL);
        }
        vec_each(sample, &pack->pooled)
                if (!has_pool[pack->labels.items[sample->labels].run] ||
                    !is_sampled_code(pack, sample->stack) ||
                    !add_weight(&checker->sums[sample->event].pooled, sample->weight))
                        return "a pooled sample has no run, place or weight";
        for (size_t event = 0; event < pack->events.count; event++)
                if (memcmp(&checker->sums[event].pooled, &checker->sums[event].subtotals,
                           sizeof(struct weight)) != 0)
                        return "the pooled samples and their subtotals differ";
        vec_each(spread, &pack->spreads)
                if (!table_find(&ranks, &spread->max_rank) || !spread->rank_count ||
                    !checker->sums[spread->event].pooled.samples ||
                    !is_sampled_code(pack, spread->stack))
                        return "a spread is of no pooled rank";
        vec_each(bin, &pack->usage)
                if (!has_pool[bin->run])
                        return "some usage is of no pooled rank";
        return NULL;
}

bool pack_check(const struct pack *pack, struct error *err)
{
        struct pack_checker checker = {pack};
        const char *fault = check_origin(pack) ?: check_stacks(pack) ?: check_listings(pack)
                            ?: check_documents(&checker) ?: check_pool(&checker);

        return !fault || error_set(err, "the pack is damaged: %s", fault);
}
