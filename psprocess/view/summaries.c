/* Samples by module, file, function and line. */
#include "psprocess/view/summaries.h"

#include <inttypes.h>
#include <string.h>

#include "psprocess/analysis/inclusive.h"
#include "psprocess/analysis/ledger.h"
#include "psprof/text.h"

struct path_use {
        const char *path;
        bool has_several_builds;
};

/* A module's label is its path, and its build ID too where the path had several builds. */
static const char **label_modules(struct profile *profile)
{
        const char **labels = alloc_zeroed(profile->modules.count, sizeof(*labels));
        GUARD(table_deinit) struct table paths;

        table_init(&paths, sizeof(const char *), sizeof(struct path_use));
        vec_each(module, &profile->modules) {
                bool added;
                struct path_use *use = table_insert(&paths, &module->path, &added);

                use->has_several_builds = !added;
        }
        for (size_t i = 0; i < profile->modules.count; i++) {
                const struct module *module = &profile->modules.items[i];
                const struct path_use *use = table_find(&paths, &module->path);

                labels[i] = use->has_several_builds && module->build_id
                                    ? names_printf(&profile->names, "%s (build %.8s)", module->path,
                                                   module->build_id)
                                    : names_intern(&profile->names, module->path);
        }
        return labels;
}

static const char *line_label(struct names *names, const char *function, const char *file,
                              uint32_t line, text_buffer *scratch)
{
        scratch->count = 0;
        text_append(scratch, function, strlen(function));
        text_append(scratch, ":", 1);
        text_append(scratch, file, strlen(file));
        if (line)
                text_printf(scratch, ":%" PRIu32, line);
        else
                text_append(scratch, ":0", 2);
        return names_intern_bytes(names, scratch->items, scratch->count);
}

static void describe_site(const struct report *report, const struct site *site,
                          const char *module_label, const char *no_file,
                          struct row rows[SUMMARY_COUNT], text_buffer *scratch)
{
        struct names *names = &report->profile->names;
        const struct frame *place = site_innermost(report->profile, site);
        const char *file = place->file ? place->file : no_file;
        struct row function = row_of_function(report, report_function_of(report, site));

        rows[SUMMARY_MODULE] = row_labelled(module_label);
        rows[SUMMARY_MODULE].module = site->module;
        rows[SUMMARY_FILE] = row_labelled(file);
        rows[SUMMARY_FILE].file = place->file;
        rows[SUMMARY_FUNCTION] = function;
        rows[SUMMARY_LINE] = function;
        rows[SUMMARY_LINE].label = line_label(names, function.label, file, place->line, scratch);
        rows[SUMMARY_LINE].file = place->file;
        rows[SUMMARY_LINE].line = place->line;
}

const struct weight *summaries_of_group(struct report *report, uint32_t group, uint64_t top,
                                        row_vec summaries[SUMMARY_COUNT])
{
        struct profile *profile = report->profile;
        size_t events = profile->events.count;
        AUTO_FREE struct weight *of_site =
                alloc_zeroed(profile->sites.count * events, sizeof(*of_site));
        AUTO_FREE const char **module_labels = label_modules(profile);
        struct weight *whole = report_new_weights(report, 1);
        const char *no_file = names_intern(&profile->names, "??");
        struct ledger ledgers[SUMMARY_COUNT];
        AUTO_VEC text_buffer scratch = {0};

        vec_each(tally, &profile->tallies)
                if (group == NO_INDEX || tally->group == group)
                        weight_add(&of_site[tally->site * events + tally->event], tally->weight);
        for (size_t kind = 0; kind < SUMMARY_COUNT; kind++)
                ledger_init(&ledgers[kind], report);
        for (size_t i = 0; i < profile->sites.count; i++) {
                const struct site *site = &profile->sites.items[i];
                const struct weight *weights = &of_site[i * events];
                struct row rows[SUMMARY_COUNT];

                if (weights_are_empty(report, weights))
                        continue;
                describe_site(report, site, module_labels[site->module], no_file, rows, &scratch);
                for (size_t kind = 0; kind < SUMMARY_COUNT; kind++)
                        weights_add(report, ledger_row(&ledgers[kind], &rows[kind]), weights);
                weights_add(report, whole, weights);
        }
        for (size_t kind = 0; kind < SUMMARY_COUNT; kind++)
                ledger_close(&ledgers[kind], whole, top, &summaries[kind]);
        return whole;
}

static void list_inclusive(struct report *report, struct weight *inclusive)
{
        const struct profile *profile = report->profile;
        size_t events = profile->events.count;
        struct weight *self = report_new_weights(report, profile->functions.count);

        vec_each(tally, &profile->tallies) {
                uint32_t function = report_function_of(report, &profile->sites.items[tally->site]);

                weight_add(&self[function * events + tally->event], tally->weight);
        }
        for (uint32_t i = 0; i < profile->functions.count; i++) {
                struct row row = row_of_function(report, i);

                row.self = &self[i * events];
                row.inclusive = &inclusive[i * events];
                if (!weights_are_empty(report, row.inclusive))
                        *vec_push(&report->inclusive) = row;
        }
        rows_sort(report, &report->inclusive, true);
        rows_limit(report, &report->inclusive, report->totals, report->request->top, true);
}

void summaries_add(struct report *report)
{
        size_t events = report->profile->events.count;

        summaries_of_group(report, NO_INDEX, report->request->top, report->summaries);
        if (!report->profile->has_stacks)
                return;

        struct inclusive inclusive = inclusive_count(report);

        vec_each(row, &report->summaries[SUMMARY_MODULE])
                if (!row->is_other)
                        row->inclusive = &inclusive.of_module[row->module * events];
        vec_each(row, &report->summaries[SUMMARY_FUNCTION])
                if (!row->is_other)
                        row->inclusive = &inclusive.of_function[row->function * events];
        list_inclusive(report, inclusive.of_function);
}
