/* The JSON report: its outline, its findings and its comparisons. */
#include <math.h>

#include "psprocess/format/format.h"
#include "psprocess/format/json/parts.h"
#include "psprocess/format/keywords.h"
#include "psprof/version.h"

/* Raised when a member is removed or changes its meaning; not when one is added. */
#define JSON_REPORT_VERSION 1
/* Deep enough to give each row of a summary a line. */
#define INDENTED_DEPTH 3

static void write_findings(const struct json_report *out)
{
        json_objects(out->json, "findings", finding,
                     bounds_leading(out->bounds, &out->report->findings)) {
                json_string(out->json, "kind", finding->kind);
                json_string(out->json, "headline", finding->headline);
                json_string(out->json, "detail", finding->detail);
                json_real(out->json, "value", finding->value);
                json_report_function(out, finding->function);
                json_string(out->json, "command", finding->command);
                json_string(out->json, "selector", finding->selector);
                json_real(out->json, "saving_seconds",
                          finding->saving_seconds > 0 ? finding->saving_seconds : NAN);
        }
}

static void write_change(const struct json_report *out, const char *key,
                         const struct change *change)
{
        struct json_writer *json = out->json;

        json_open_object(json, key);
        json_string(json, "label", change->label);
        json_real(json, "base", change->base);
        json_real(json, "new", change->current);
        json_bool(json, "real", change->real);
        if (change->function != NO_INDEX)
                json_report_function(out, change->function);
        if (change->depth)
                json_unsigned(json, "depth", change->depth);
        if (change->is_other)
                json_bool(json, "other", true);
        json_close_object(json);
}

static void write_changes(const struct json_report *out, const char *key, const change_vec *changes)
{
        json_array(out->json, key)
                vec_each(change, changes)
                        write_change(out, NULL, change);
}

static void write_comparison(const struct json_report *out, const struct comparison *comparison)
{
        struct json_writer *json = out->json;

        json_open_object(json, NULL);
        json_unsigned(json, "event", comparison->event);
        json_unsigned(json, "base_event", comparison->base_event);
        json_unsigned(json, "runs", comparison->runs);
        json_unsigned(json, "base_runs", comparison->base_runs);
        write_change(out, "total", &comparison->total);
        json_real(json, "smallest_real", comparison->least_real);
        json_real(json, "smallest_failing", comparison->least_failing);
        json_open_object(json, "changes");
        for (int kind = 0; kind < SUMMARY_COUNT; kind++)
                write_changes(out, summary_keyword(kind), &comparison->changes[kind]);
        json_close_object(json);
        write_changes(out, "regressions", &comparison->regressions);
        json_objects(json, "calls", table, &comparison->calls) {
                json_string(json, "kind", table->kind);
                json_string(json, "title", table->title);
                write_changes(out, "rows", &table->changes);
        }
        json_close_object(json);
}

static void write_cpu_time(const struct json_report *out, const struct cpu_comparison *cpu)
{
        json_open_object(out->json, "cpu_time");
        write_change(out, "total", &cpu->total);
        write_change(out, "user", &cpu->user);
        write_change(out, "system", &cpu->system);
        json_bool(out->json, "regressed", cpu->regressed);
        json_close_object(out->json);
}

static void write_comparisons(const struct json_report *out)
{
        const struct comparison *first = out->report->comparisons.items;

        if (!first)
                return;
        json_array(out->json, "comparisons")
                vec_each(each, &out->report->comparisons)
                        write_comparison(out, each);
        if (out->report->cpu_time.is_known)
                write_cpu_time(out, &out->report->cpu_time);
        json_array(out->json, "machine_differences")
                vec_each(difference, bounds_leading(out->bounds, &first->machine_differences))
                        json_string(out->json, NULL, *difference);
}

/* Counts what the writer writes toward a part's bytes. */
static void write_part(const struct json_report *out, enum page_part part,
                       void (*write)(const struct json_report *out))
{
        off_t start = out->bounds ? ftello(out->json->stream) : 0;

        write(out);
        if (!out->bounds)
                return;

        size_t *bytes = part == PART_COUNT ? &out->bounds->name_bytes : &out->bounds->bytes[part];

        *bytes += (size_t)(ftello(out->json->stream) - start);
}

static void write_names(const struct json_report *out)
{
        write_part(out, PART_COUNT, json_report_names);
}

static void write_members(const struct json_report *out)
{
        const struct json_bounds *bounds = out->bounds;
        /* Then it is only known at the end which are referred to. */
        bool renumbers = bounds && (bounds->functions.new_of || bounds->modules.new_of);

        write_part(out, PART_ROWS, json_report_run);
        if (out->report->counts) {
                write_part(out, PART_ROWS, json_report_counts);
                return;
        }
        write_part(out, PART_ROWS, write_findings);
        write_part(out, PART_ROWS, json_report_overview);
        json_report_events(out);
        if (!renumbers)
                write_names(out);
        write_part(out, PART_ROWS, json_report_tables);
        write_part(out, PART_ROWS, json_report_figures);
        write_part(out, PART_TREE, json_report_tree);
        write_part(out, PART_ROWS, json_report_balances);
        write_part(out, PART_CODE, json_report_listings);
        write_part(out, PART_CODE, json_report_loops);
        write_part(out, PART_TIMES, json_report_timeline);
        write_part(out, PART_ROWS, write_comparisons);
        if (renumbers)
                write_names(out);
}

void json_report_write(struct json_writer *json, const struct report *report,
                       struct json_bounds *bounds, struct json_bounds *base_bounds)
{
        json->indented_depth = INDENTED_DEPTH;
        json_open_object(json, NULL);
        json_string(json, "format", "psprof-report");
        json_unsigned(json, "version", JSON_REPORT_VERSION);
        json_string(json, "generator", "psprocess " PSPROF_VERSION);
        json_string(json, "kind",
                    report->counts              ? "counts"
                    : report->comparisons.items ? "comparison"
                                                : "profile");
        write_members(&(struct json_report){json, report, bounds});
        if (report->comparisons.items) {
                json_open_object(json, "base");
                write_members(&(struct json_report){json, report->base, base_bounds});
                json_close_object(json);
        }
        json_close_object(json);
}

static bool write_json(const struct report *report, FILE *stream, struct error *err)
{
        (void)err;
        json_report_write(&(struct json_writer){.stream = stream}, report, NULL, NULL);
        return true;
}

const struct format json_format = {
        .name = "json",
        .includes = {&whole_tree_view, &overview_view, &numbers_view},
        .shows = SHOWS_ALL,
        .takes_counts = true,
        .takes_comparison = true,
        .holds_notes = true,
        .write = write_json,
};
