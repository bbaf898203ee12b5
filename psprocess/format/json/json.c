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
        json_objects(out->json, "findings", finding, &out->report->findings) {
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

/* Only the page has these. */
static void write_frame_changes(const struct json_report *out)
{
        if (!out->report->frame_changes.count)
                return;
        json_objects(out->json, "frame_changes", change, &out->report->frame_changes) {
                json_unsigned(out->json, "event", change->event);
                json_string(out->json, "name", change->name);
                json_signed(out->json, "self", change->self);
                json_signed(out->json, "inclusive", change->inclusive);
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
                vec_each(difference, &first->machine_differences)
                        json_string(out->json, NULL, *difference);
}

static void write_members(struct json_writer *json, const struct report *report)
{
        struct json_report out = {json, report};

        json_report_run(&out);
        if (report->counts) {
                json_report_counts(&out);
                return;
        }
        write_findings(&out);
        write_frame_changes(&out);
        json_report_overview(&out);
        json_report_tables(&out);
        json_report_figures(&out);
        json_report_tree(&out);
        json_report_balances(&out);
        json_report_listings(&out);
        json_report_loops(&out);
        json_report_timeline(&out);
        write_comparisons(&out);
}

static bool write_json(const struct report *report, FILE *stream, struct error *err)
{
        struct json_writer json = {.stream = stream, .indented_depth = INDENTED_DEPTH};

        (void)err;
        json_open_object(&json, NULL);
        json_string(&json, "format", "psprof-report");
        json_unsigned(&json, "version", JSON_REPORT_VERSION);
        json_string(&json, "generator", "psprocess " PSPROF_VERSION);
        json_string(&json, "kind",
                    report->counts              ? "counts"
                    : report->comparisons.items ? "comparison"
                                                : "profile");
        write_members(&json, report);
        if (report->comparisons.items) {
                json_open_object(&json, "base");
                write_members(&json, report->base);
                json_close_object(&json);
        }
        json_close_object(&json);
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
