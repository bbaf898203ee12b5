/* Each document's samples by module, file, function and line: what a mapped profile holds. */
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

static void add_line(const struct report *report, const struct result_row *found, uint32_t event,
                     struct table *lines)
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
                .document = (uint32_t)profile_label(profile, found->labels, LABEL_DOCUMENT)->number,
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
        mapped_line_table *lines = &report->mapped_lines;
        GUARD(result_deinit)
        struct result result = query_run(
                report->profile, (struct query){BY_LOCATION, .labels = LABEL_BIT(LABEL_DOCUMENT)});

        (void)argument, (void)err;
        lines->table = table_empty(offsetof(struct mapped_line, kind), sizeof(struct mapped_line));
        result_each(found, &result)
                for (uint32_t event = 0; event < report_exported_events(report); event++)
                        if (found->weights[event].samples)
                                add_line(report, found, event, &lines->table);
        table_drop_index(&lines->table);
        vec_sort(lines, compare_lines);
        diagnose_losses(report->profile);
        return true;
}

const struct view mapped_lines_view = {
        .labels = LABEL_BIT(LABEL_STATE), .split = LABEL_DOCUMENT, .build = build};
