/* Each document's samples by module, file, function and line: what a mapped profile holds. */
#include <math.h>

#include "psprocess/view/report.h"

static int compare_lines(const void *left, const void *right)
{
        const struct mapped_line *a = left;
        const struct mapped_line *b = right;

        return COMPARE(a->document, b->document) ?: COMPARE(a->event, b->event)
               ?: names_compare(a->path, b->path) ?: names_compare(a->build_id, b->build_id)
               ?: names_compare(a->file, b->file) ?: names_compare(a->function, b->function)
               ?: COMPARE(a->number, b->number);
}

static void add_sampling(struct document *sum, const struct sampling *added)
{
        vec_each(known, &sum->samplings)
                if (known->event == added->event) {
                        known->interrupts = saturating_add(known->interrupts, added->interrupts);
                        known->lost = saturating_add(known->lost, added->lost);
                        known->variance += added->variance;
                        return;
                }
        *vec_push(&sum->samplings) = *added;
}

/* The first pooled document of each run comes to stand for all of them, with no rank or host, and
 * the others lose their events. Gives each run's, which the caller frees. */
static uint32_t *sum_pooled_documents(struct profile *profile)
{
        uint32_t *sums = memset(alloc_zeroed(profile->runs.count, sizeof(*sums)), 0xff,
                                profile->runs.count * sizeof(*sums));

        vec_each(document, &profile->documents) {
                if (document->is_pooled && sums[document->run] == NO_INDEX) {
                        sums[document->run] = (uint32_t)(document - profile->documents.items);
                        document->host = POOL_TITLE;
                        document->rank = -1;
                        document->pid = document->thread = 0;
                        document->resources.present = false;
                } else if (document->is_pooled) {
                        struct document *sum = &profile->documents.items[sums[document->run]];

                        sum->wall_seconds = fmax(sum->wall_seconds, document->wall_seconds);
                        if (sum->user_seconds >= 0 && document->user_seconds >= 0) {
                                sum->user_seconds += document->user_seconds;
                                sum->system_seconds += document->system_seconds;
                        }
                        vec_each(sampling, &document->samplings)
                                add_sampling(sum, sampling);
                        document->samplings.count = 0;
                }
        }
        return sums;
}

static void add_line(const struct report *report, const struct result_row *found, uint32_t document,
                     uint32_t event, struct table *lines)
{
        const struct profile *profile = report->profile;
        const struct location *location = &profile->locations.items[found->id];
        const struct module *module = &profile->modules.items[location->module];
        const struct frame *place = innermost_frame(profile, location);
        struct mapped_line key = {
                .path = module->path,
                .build_id = module->build_id,
                .file = place->file,
                .function = report->function_labels[report->row_ids[SUMMARY_FUNCTION][found->id]],
                .document = document,
                .event = event,
                .number = place->line,
        };
        struct mapped_line *line = table_insert(lines, &key, NULL);

        weight_add(&line->weight, found->weights[event]);
        line->kind = module->kind > line->kind ? module->kind : line->kind;
        line->unknown = location->unknown > line->unknown ? location->unknown : line->unknown;
}

static void diagnose_losses(struct profile *profile)
{
        size_t threads = 0;
        AUTO_VEC text_buffer lost = {0};

        vec_each(document, &profile->documents)
                threads += document->thread_count;
        if (profile->has_stacks)
                text_printf(&lost, "the call stacks, ");
        if (threads > profile->documents.count)
                text_printf(&lost, "the split among %zu threads, ", threads);
        if (profile->labels[LABEL_STATE].count)
                text_printf(&lost, "the threads' states, ");
        if (lost.count)
                diagnose(profile, DIAG_MAPPED_LOSES, text_string(&lost));
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        struct profile *profile = report->profile;
        mapped_line_table *lines = &report->mapped_lines;
        AUTO_FREE uint32_t *pooled = sum_pooled_documents(profile);
        GUARD(result_deinit)
        struct result result =
                query_run(profile, (struct query){BY_LOCATION, .labels = LABEL_BIT(LABEL_DOCUMENT) |
                                                                         LABEL_BIT(LABEL_RUN)});

        (void)argument, (void)err;
        lines->table = table_empty(offsetof(struct mapped_line, kind), sizeof(struct mapped_line));
        result_each(found, &result) {
                const struct label_value *document =
                        profile_label(profile, found->labels, LABEL_DOCUMENT);

                for (uint32_t event = 0; event < report_exported_events(report); event++)
                        if (found->weights[event].samples)
                                add_line(report, found,
                                         document ? (uint32_t)document->number
                                                  : pooled[profile_label(profile, found->labels,
                                                                         LABEL_RUN)
                                                                   ->number],
                                         event, &lines->table);
        }
        table_drop_index(&lines->table);
        vec_sort(lines, compare_lines);
        diagnose_losses(profile);
        return true;
}

const struct view mapped_lines_view = {.labels = LABEL_BIT(LABEL_STATE) | LABEL_BIT(LABEL_RUN),
                                       .split = LABEL_DOCUMENT,
                                       .build = build};
