/* Samples by module, file, function and line. */
#include "psprocess/view/summaries.h"

#include "psprocess/view/functions.h"

static bool states_build(const struct module *module)
{
        return module->build_id || (module->kind == MODULE_FILE && module->size_bytes);
}

/* A module's label is its path, and its build too where the path had several builds. Modules
 * that nothing tells apart share a row: this gives each one's first, and the caller frees that. */
static uint32_t *label_modules(struct report *report)
{
        struct profile *profile = report->profile;
        size_t count = profile->modules.count;
        uint32_t *firsts = alloc_zeroed(count, sizeof(*firsts));
        AUTO_FREE uint32_t *builds = alloc_zeroed(count, sizeof(*builds));
        GUARD(table_deinit) struct table paths = id_table(sizeof(char *));
        GUARD(table_deinit) struct table labels = id_table(sizeof(char *));

        report->module_labels = alloc_zeroed(count, sizeof(*report->module_labels));
        for (uint32_t i = 0; i < count; i++)
                builds[id_of_key(&paths, &profile->modules.items[i].path, i)]++;
        for (uint32_t i = 0; i < count; i++) {
                const struct module *module = &profile->modules.items[i];

                report->module_labels[i] =
                        states_build(module) && builds[id_of_key(&paths, &module->path, i)] > 1
                                ? names_printf(&profile->names, "%s (build %s)", module->path,
                                               module_build_label(&profile->names, module))
                                : module->path;
                firsts[i] = id_of_key(&labels, &report->module_labels[i], i);
        }
        return firsts;
}

void summaries_assign_row_ids(struct report *report)
{
        const struct profile *profile = report->profile;
        AUTO_FREE uint32_t *modules = label_modules(report);
        uint32_t **ids = report->row_ids;
        GUARD(table_deinit) struct table files = id_table(sizeof(char *));
        GUARD(table_deinit) struct table lines = id_table(2 * sizeof(uint64_t));

        for (size_t kind = 0; kind < SUMMARY_COUNT; kind++)
                ids[kind] = alloc_zeroed(profile->locations.count, sizeof(uint32_t));
        for (uint32_t i = 0; i < profile->locations.count; i++) {
                const struct location *location = &profile->locations.items[i];
                const struct frame *place = innermost_frame(profile, location);
                const struct frame *named =
                        report->request->innermost ? place : outermost_frame(profile, location);
                uint32_t function = report->representatives[named->function];
                uint64_t line[] = {(uintptr_t)place->file, (uint64_t)function << 32 | place->line};

                ids[SUMMARY_MODULE][i] = location->cut ? NO_INDEX : modules[location->module];
                ids[SUMMARY_FILE][i] = id_of_key(&files, &place->file, i);
                ids[SUMMARY_FUNCTION][i] = function;
                ids[SUMMARY_LINE][i] = id_of_key(&lines, line, i);
        }
}

static struct row describe_module(struct report *report, const struct result_row *found)
{
        return (struct row){report->module_labels[found->id], found->id, NO_INDEX};
}

static struct row describe_file(struct report *report, const struct result_row *found)
{
        const struct profile *profile = report->profile;
        const char *file = innermost_frame(profile, &profile->locations.items[found->id])->file;

        return (struct row){file ?: "??", NO_INDEX, NO_INDEX, file};
}

static struct row describe_line(struct report *report, const struct result_row *found)
{
        struct profile *profile = report->profile;
        const struct frame *place = innermost_frame(profile, &profile->locations.items[found->id]);
        struct row row = row_of_function(report, report->row_ids[SUMMARY_FUNCTION][found->id]);

        row.file = place->file;
        row.line = place->line;
        row.label = names_printf(&profile->names, "%s:%s:%" PRIu32, row.label, row.file ?: "??",
                                 row.line);
        return row;
}

void summary_add_rows(struct report *report, enum summary_kind kind, struct query filter,
                      row_vec *rows)
{
        static row_describer *const describers[] = {describe_module, describe_file,
                                                    row_describe_function, describe_line};

        filter.by = BY_LOCATION;
        filter.ids = report->row_ids[kind];
        rows_add(report, rows, filter, describers[kind]);
        rows_sort(report, rows, false);
}

/* Inlined functions count only under --inline. */
static const struct result *count_functions_inclusively(struct report *report)
{
        struct query query = {BY_LOCATION, report->row_ids[SUMMARY_FUNCTION], .inclusive = true};
        AUTO_VEC index_vec functions = {0};

        if (report->request->innermost) {
                const struct call_tree *tree = report_tree(report);

                vec_each(node, &tree->nodes)
                        *vec_push(&functions) = node->function;
                query = (struct query){BY_TREE_NODE, functions.items, tree, true};
        }
        return report_query(report, query);
}

static void add_inclusive(struct report *report)
{
        const struct result *of_function = count_functions_inclusively(report);
        const struct result *of_module =
                report_query(report, (struct query){BY_LOCATION, report->row_ids[SUMMARY_MODULE],
                                                    .inclusive = true});
        const struct result *self = report_query(
                report, (struct query){BY_LOCATION, report->row_ids[SUMMARY_FUNCTION]});

        vec_each(row, &report->summaries[SUMMARY_MODULE])
                row->inclusive = result_find(of_module, row->module);
        vec_each(row, &report->summaries[SUMMARY_FUNCTION])
                row->inclusive = result_find(of_function, row->function);
        result_each(found, of_function) {
                struct row row = row_of_function(report, found->id);

                row.self = report_weights_of(report, self, found->id);
                row.inclusive = found->weights;
                *vec_push(&report->inclusive) = row;
        }
        rows_sort(report, &report->inclusive, true);
        rows_limit(report, &report->inclusive, report->totals, report->request->top, true);
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        const struct profile *profile = report->profile;

        (void)argument, (void)err;
        report->totals = report_new_weights(report, 1);
        for (size_t i = 0; i < profile->events.count; i++)
                report->totals[i] = profile->events.items[i].total;
        events_label(report);
        if (!report->module_labels)
                summaries_assign_row_ids(report);
        report->by_location = report_query(report, (struct query){BY_LOCATION});
        report->unknown = report_new_weights(report, 1);
        result_each(found, report->by_location)
                if (profile->locations.items[found->id].unknown)
                        weights_add(profile, report->unknown, found->weights);
        for (enum summary_kind kind = 0; kind < SUMMARY_COUNT; kind++) {
                summary_add_rows(report, kind, (struct query){0}, &report->summaries[kind]);
                rows_limit(report, &report->summaries[kind], report->totals, report->request->top,
                           false);
        }
        if (profile->has_stacks)
                add_inclusive(report);
        return true;
}

const struct view summaries_view = {.always = true, .build = build};
