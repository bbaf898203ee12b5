/* JSON: the overview, the efficiencies and the tables of figures. */
#include "psprocess/format/json/parts.h"

static void write_strings(struct json_writer *json, const char *key, const string_vec *strings)
{
        json_array(json, key)
                vec_each(string, strings)
                        json_string(json, NULL, *string);
}

static void write_efficiency(struct json_writer *json, const struct efficiency *efficiency)
{
        json_open_object(json, "efficiency");
        json_string(json, "problem", efficiency->obstacle);
        json_real(json, "parallel", efficiency->parallel);
        json_real(json, "load_balance", efficiency->load_balance);
        json_real(json, "communication", efficiency->communication);
        json_real(json, "openmp", efficiency->openmp);
        json_real(json, "openmp_serial", efficiency->serial);
        json_real(json, "openmp_regions", efficiency->regions);
        json_close_object(json);
}

static void write_transfers(struct json_writer *json, const struct overview *overview)
{
        json_open_object(json, "transfers");
        json_string(json, "text", overview->transfers_text);
        json_unsigned(json, usage_kind_words[USAGE_READ_CALLS], overview->transfers.reads);
        json_unsigned(json, usage_kind_words[USAGE_READ_BYTES], overview->transfers.read_bytes);
        json_unsigned(json, usage_kind_words[USAGE_WRITE_CALLS], overview->transfers.writes);
        json_unsigned(json, usage_kind_words[USAGE_WRITTEN_BYTES],
                      overview->transfers.written_bytes);
        json_close_object(json);
}

static void write_heap(const struct json_report *out, const struct heap_summary *heap)
{
        struct json_writer *json = out->json;

        json_open_object(json, "heap");
        json_open_object(json, "totals");
        for (enum heap_event event = 0; event < HEAP_EVENT_COUNT; event++) {
                json_open_object(json, heap_events[event].name);
                json_real(json, "amount", heap->totals[event].amount);
                json_real(json, "error", heap->totals[event].error);
                json_close_object(json);
        }
        json_close_object(json);
        write_strings(json, "summary", &heap->sentences);
        json_string(json, "title", heap_owner_titles[heap->owned]);
        json_objects(json, "owners", site, &heap->owners) {
                json_report_function(out, site->function);
                json_string(json, "name", site->name);
                json_real(json, "share", site->share);
                json_string(json, "place", site->place);
                json_string(json, "remark", site->size);
                json_real(json, "amount", site->figures[heap->owned].amount);
                json_real(json, "error", site->figures[heap->owned].error);
        }
        json_close_object(json);
}

void json_report_overview(const struct json_report *out)
{
        const struct overview *overview = &out->report->overview;
        struct json_writer *json = out->json;

        if (!overview->command)
                return;
        json_open_object(json, "overview");
        json_string(json, "shape", overview->shape);
        write_strings(json, "limits", &overview->limits);
        json_string(json, "whole", overview->whole);
        json_objects(json, "activities", part, &overview->activities) {
                json_string(json, "name", activity_words[part->activity]);
                json_unsigned(json, "samples", part->weight.samples);
                json_unsigned(json, "amount", part->weight.amount);
                json_real(json, "share", part->share);
                json_string(json, "remark", part->remark);
        }
        json_string(json, "parallel", overview->efficiency);
        write_efficiency(json, &out->report->parallel.efficiency);
        if (overview->transfers_text)
                write_transfers(json, overview);
        json_objects(json, "hottest", spot, &overview->hottest) {
                json_report_function(out, spot->function);
                json_string(json, "name", spot->name);
                json_real(json, "share", spot->share);
                json_string(json, "place", spot->place);
                json_string(json, "remark", spot->remark);
        }
        if (out->report->heap.is_known)
                write_heap(out, &out->report->heap);
        write_strings(json, "hints", &overview->hints);
        json_close_object(json);
}

static void write_figures(const struct json_report *out, const struct figure_table *table,
                          const struct figure_row *row)
{
        json_string(out->json, "label", row->label);
        json_report_function(out, row->function);
        json_array(out->json, "values")
                for (size_t i = 0; i < table->columns.count; i++) {
                        if (table->columns.items[i].unit == FIGURE_TEXT)
                                json_string(out->json, NULL, row->figures[i].text);
                        else
                                json_real(out->json, NULL, row->figures[i].number);
                }
}

static void write_table(const struct json_report *out, const struct figure_table *table)
{
        struct json_writer *json = out->json;

        json_string(json, "kind", table->kind);
        json_string(json, "title", table->title);
        json_string(json, "column", table->column);
        json_objects(json, "columns", column, &table->columns) {
                json_string(json, "key", column->key);
                json_string(json, "title", column->title);
                json_string(json, "unit", figure_unit_words[column->unit]);
        }
        json_objects(json, "rows", row, bounds_leading(out->bounds, &table->rows))
                write_figures(out, table, row);
}

void json_report_figures(const struct json_report *out)
{
        json_objects(out->json, "figures", table,
                     bounds_leading(out->bounds, &out->report->figure_tables))
                write_table(out, table);
}
