/* JSON: what was run and where, and what was counted. */
#include <math.h>

#include "psprocess/format/json/parts.h"

/* The model's negative numbers are unknown ones. */
static void write_if_known(struct json_writer *json, const char *key, double value)
{
        json_real(json, key, value < 0 ? NAN : value);
}

void json_report_section(const struct json_report *out, const char *key,
                         const struct section *section)
{
        struct json_writer *json = out->json;

        json_open_object(json, key);
        json_string(json, "title", section->title);
        json_objects(json, "fields", field, bounds_leading(out->bounds, &section->fields)) {
                json_string(json, "label", field->label);
                json_string(json, "value", field->value);
        }
        json_close_object(json);
}

static void write_document(struct json_writer *json, const struct profile *profile,
                           const struct document *document)
{
        bool has_status = document->ending == ENDING_EXITED || document->ending == ENDING_SIGNALED;

        json_open_object(json, NULL);
        json_string(json, "source", document->source);
        json_string(json, "job", profile->runs.items[document->run].job);
        write_if_known(json, "rank", document->rank);
        json_string(json, "host", document->host);
        json_signed(json, "pid", document->pid);
        json_string(json, "date", document->date);
        json_string(json, "executable",
                    document->executable ? document->executable : document->command);
        json_string(json, "command_line", document->command_line);
        json_string(json, "annotation", document->annotation);
        json_string(json, "ending", document->ending ? ending_words[document->ending] : NULL);
        write_if_known(json, "status", has_status ? document->status : -1);
        write_if_known(json, "wall_seconds", document->wall_seconds);
        write_if_known(json, "user_seconds", document->user_seconds);
        write_if_known(json, "system_seconds", document->system_seconds);
        json_close_object(json);
}

/* What the page would work out from all the documents. */
static void write_document_totals(struct json_writer *json, const struct profile *profile)
{
        GUARD(table_deinit) struct table ranks = table_of_keys(int64_t);
        GUARD(table_deinit) struct table hosts = table_of_keys(const char *);
        double longest = 0;

        vec_each(document, &profile->documents) {
                if (document->rank >= 0)
                        table_intern(&ranks, &(int64_t){document->rank});
                if (document->host)
                        table_intern(&hosts, &document->host);
                longest = fmax(longest, document->wall_seconds);
        }
        json_open_object(json, "document_totals");
        json_unsigned(json, "count", profile->documents.count);
        json_unsigned(json, "ranks", ranks.count);
        json_unsigned(json, "hosts", hosts.count);
        json_real(json, "seconds", longest);
        json_close_object(json);
}

static void write_documents(const struct json_report *out)
{
        const struct profile *profile = out->report->profile;
        size_t count = json_report_document_count(out);

        json_array(out->json, "documents")
                for (size_t i = 0; i < count; i++)
                        write_document(out->json, profile, &profile->documents.items[i]);
        if (count < profile->documents.count)
                write_document_totals(out->json, profile);
        bounds_take_rows(out->bounds, count);
}

void json_report_run(const struct json_report *out)
{
        const struct report *report = out->report;

        json_report_section(out, "header", &report->header);
        json_array(out->json, "sections")
                vec_each(section, bounds_leading(out->bounds, &report->sections))
                        json_report_section(out, NULL, section);
        json_array(out->json, "notes")
                vec_each(diagnostic, bounds_leading(out->bounds, &report->profile->diagnostics))
                        json_string(out->json, NULL, diagnostic->text);
        json_unsigned(out->json, "runs", report->profile->runs.count);
        write_documents(out);
}

static void write_statistic(struct json_writer *json, const struct statistic *value)
{
        json_unsigned(json, "documents", value->document_count);
        json_real(json, "min", value->document_count ? value->min : NAN);
        json_real(json, "mean", value->document_count ? value->mean : NAN);
        json_real(json, "max", value->document_count ? value->max : NAN);
        json_real(json, "deviation", value->document_count ? value->deviation : NAN);
}

static void write_count(struct json_writer *json, const struct count_row *row)
{
        json_open_object(json, NULL);
        json_string(json, "name", row->name);
        json_string(json, "description", row->description);
        write_statistic(json, &row->value);
        if (row->value.document_count)
                json_unsigned(json, "total", row->total);
        else
                json_null(json, "total");
        write_if_known(json, "min_counted_share", row->min_share);
        json_close_object(json);
}

void json_report_counts(const struct json_report *out)
{
        const struct count_summary *counts = out->report->counts;
        struct json_writer *json = out->json;

        json_open_object(json, "counts");
        json_string(json, "domain", counts->domain);
        json_bool(json, "multiplexed", counts->multiplexed);
        json_array(json, "events")
                vec_each(row, bounds_leading(out->bounds, &counts->events))
                        write_count(json, row);
        json_objects(json, "metrics", row, bounds_leading(out->bounds, &counts->metrics)) {
                json_string(json, "name", row->name);
                json_string(json, "description", row->description);
                write_statistic(json, &row->value);
        }
        json_close_object(json);
}
