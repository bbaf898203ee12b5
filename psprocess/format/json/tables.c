/* JSON: the events, the tables and the tree. */
#include "psprocess/format/json/parts.h"
#include "psprocess/format/keywords.h"

static void write_weights(const struct json_report *out, const char *samples_key,
                          const char *amount_key, const struct weight *weights)
{
        size_t count = out->report->profile->events.count;

        json_array(out->json, samples_key)
                for (size_t i = 0; i < count; i++)
                        json_unsigned(out->json, NULL, weights[i].samples);
        json_array(out->json, amount_key)
                for (size_t i = 0; i < count; i++)
                        json_unsigned(out->json, NULL, weights[i].amount);
}

void json_report_weights(const struct json_report *out, const struct weight *weights)
{
        write_weights(out, "samples", "amount", weights);
}

void json_report_inclusive(const struct json_report *out, const struct weight *weights)
{
        write_weights(out, "inclusive_samples", "inclusive_amount", weights);
}

static void write_events(const struct json_report *out)
{
        const struct profile *profile = out->report->profile;
        struct json_writer *json = out->json;

        json_objects(json, "events", event, &profile->events) {
                json_string(json, "label",
                            out->report->event_labels[event - profile->events.items]);
                json_string(json, "name", event->name);
                json_string(json, "description", event->description);
                json_string(json, "class", event->class_name);
                json_string(json, "domain", event->domain);
                json_string(json, "unit", unit_keyword(event));
                json_bool(json, "wall_clock", event->unit == UNIT_WALL_NS);
                json_unsigned(json, "min_period", event->min_period);
                json_unsigned(json, "max_period", event->max_period);
                json_unsigned(json, "samples", event->total.samples);
                json_unsigned(json, "amount", event->total.amount);
                json_unsigned(json, "lost_samples", event->lost);
                json_unsigned(json, "left_out_samples", event->left_out.samples);
        }
}

static void write_ratios(const struct json_report *out)
{
        json_objects(out->json, "ratios", ratio, &out->report->ratios) {
                json_string(out->json, "label", ratio->label);
                json_string(out->json, "description", ratio->description);
                json_unsigned(out->json, "numerator", ratio->numerator);
                json_unsigned(out->json, "denominator", ratio->denominator);
                json_real(out->json, "scale", ratio->scale);
        }
}

void json_report_range(const struct json_report *out, const struct spread *spread)
{
        json_unsigned(out->json, "min", spread->min);
        json_real(out->json, "mean", spread->mean);
        json_unsigned(out->json, "max", spread->max);
}

static void write_row(const struct json_report *out, const struct row *row, bool has_spread)
{
        json_open_object(out->json, NULL);
        json_string(out->json, "label", row->label);
        json_report_weights(out, row->self);
        if (row->inclusive)
                json_report_inclusive(out, row->inclusive);
        if (row->module != NO_INDEX)
                json_report_module(out, row->module);
        if (row->function != NO_INDEX)
                json_report_function(out, row->function);
        if (row->file)
                json_string(out->json, "file", row->file);
        if (row->line)
                json_unsigned(out->json, "line", row->line);
        if (has_spread && !row->is_other) {
                json_report_range(out, &row->spread);
                json_string(out->json, "max_in",
                            report_groups(out->report)->items[row->spread.max_group].title);
        }
        if (row->is_other)
                json_bool(out->json, "other", true);
        json_close_object(out->json);
}

void json_report_rows(const struct json_report *out, const char *key, const row_vec *rows)
{
        json_array(out->json, key)
                vec_each(row, rows)
                        write_row(out, row, false);
}

static void write_breakdown(const struct json_report *out, const struct breakdown *breakdown)
{
        json_open_object(out->json, NULL);
        json_string(out->json, "kind", breakdown->kind);
        json_string(out->json, "title", breakdown->title);
        json_string(out->json, "column", breakdown->column);
        json_report_weights(out, breakdown->whole);
        json_array(out->json, "rows")
                vec_each(row, &breakdown->rows)
                        write_row(out, row, breakdown->has_spreads);
        if (breakdown->closing.title)
                json_report_section(out, "section", &breakdown->closing);
        json_close_object(out->json);
}

void json_report_events(const struct json_report *out)
{
        json_bool(out->json, "has_stacks", out->report->profile->has_stacks);
        write_events(out);
        write_ratios(out);
}

void json_report_tables(const struct json_report *out)
{
        const struct report *report = out->report;

        json_open_object(out->json, "summaries");
        for (int kind = 0; kind < SUMMARY_COUNT; kind++)
                json_report_rows(out, summary_keyword(kind), &report->summaries[kind]);
        json_report_rows(out, "inclusive", &report->inclusive);
        json_close_object(out->json);
        json_open_array(out->json, "breakdowns");
        vec_each(breakdown, &report->breakdowns)
                write_breakdown(out, breakdown);
        vec_each(breakdown, &report->group_summaries)
                write_breakdown(out, breakdown);
        json_close_array(out->json);
}

static void write_tree_weights(const struct json_report *out, const tree_vec *tree, const char *key,
                               bool amounts)
{
        json_open_array(out->json, key);
        for (size_t event = 0; event < out->report->profile->events.count; event++) {
                json_array(out->json, NULL)
                        vec_each(node, tree)
                                json_unsigned(out->json, NULL,
                                              amounts ? node->self[event].amount
                                                      : node->self[event].samples);
        }
        json_close_array(out->json);
}

/* By column, a line each: an object for each node would take four times the bytes. */
static void write_tree(const struct json_report *out, const char *key, const tree_vec *tree)
{
        struct json_writer *json = out->json;
        unsigned indented_depth = json->indented_depth;

        json_open_object(json, key);
        json->indented_depth = json->depth;
        json_array(json, "parent")
                vec_each(node, tree)
                        json_report_index(out, NULL, node->parent);
        json_array(json, "function")
                vec_each(node, tree)
                        json_unsigned(json, NULL,
                                      node->function == NO_INDEX
                                              ? OTHER_NUMBER
                                              : json_report_function_number(out, node->function));
        json_array(json, "inlined")
                vec_each(node, tree)
                        json_unsigned(json, NULL, node->inlined);
        write_tree_weights(out, tree, "samples", false);
        write_tree_weights(out, tree, "amount", true);
        json_close_object(json);
        json->indented_depth = indented_depth;
}

void json_report_tree(const struct json_report *out)
{
        write_tree(out, "tree", &out->report->tree.nodes);
        if (out->report->inverted_tree.weights)
                write_tree(out, "inverted_tree", &out->report->inverted_tree.nodes);
}
