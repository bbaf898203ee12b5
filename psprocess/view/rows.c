/* Rows: their order and their limits. */
#include "psprocess/view/rows.h"

#include <stdlib.h>

struct row row_labelled(const char *label)
{
        return (struct row){.label = label, .module = NO_INDEX, .function = NO_INDEX};
}

struct row row_of_function(const struct report *report, uint32_t function)
{
        return (struct row){
                .label = report->function_labels[function],
                .module = report->profile->functions.items[function].module,
                .function = function,
        };
}

const char *frame_label(const struct report *report, const char *name, const struct location *call,
                        const struct frame *frame)
{
        struct profile *profile = report->profile;
        const struct function *holder =
                &profile->functions.items[outermost_frame(profile, call)->function];

        if (frame->line)
                return names_printf(&profile->names, "%s:%s:%" PRIu32, name, frame->file ?: "??",
                                    frame->line);
        if (call->cut)
                return name;
        /* By its return address. */
        if (holder->size && holder->symbol)
                return names_printf(&profile->names, "%s+0x%" PRIx64, name,
                                    call->address + 1 - holder->start);
        return names_printf(&profile->names, "%s at 0x%" PRIx64, name, call->address + 1);
}

struct row row_describe_function(struct report *report, const struct result_row *found)
{
        return row_of_function(report, found->id);
}

void rows_add(struct report *report, row_vec *rows, struct query query, row_describer *describe)
{
        const struct result *result = report_query(report, query);

        result_each(found, result) {
                struct row row = describe(report, found);

                row.self = found->weights;
                *vec_push(rows) = row;
        }
}

void breakdown_add(struct report *report, const char *kind, const char *title, const char *column,
                   struct query query, row_describer *describe)
{
        struct breakdown table = {kind, title, column, report->totals};

        rows_add(report, &table.rows, query, describe);
        rows_sort(report, &table.rows, false);
        rows_limit(report, &table.rows, report->totals, report->request->top, false);
        *vec_push(&report->breakdowns) = table;
}

bool weights_reach_threshold(const struct report *report, const struct weight *weights,
                             const struct weight *whole)
{
        for (size_t i = 0; i < report->profile->events.count; i++)
                if (percent_of((double)weights[i].amount, (double)whole[i].amount) >=
                    report->request->min_percent)
                        return true;
        return false;
}

struct row_order {
        const struct report *report;
        bool by_inclusive;
};

static int compare_rows(const void *left, const void *right, void *context)
{
        const struct row_order *by = context;
        const struct row *a = left;
        const struct row *b = right;

        int order = weights_compare(by->report->profile, by->by_inclusive ? a->inclusive : a->self,
                                    by->by_inclusive ? b->inclusive : b->self);

        return order ?: strcmp(a->label, b->label);
}

void rows_sort(const struct report *report, row_vec *rows, bool by_inclusive)
{
        struct row_order order = {report, by_inclusive};

        vec_sort_with(rows, compare_rows, &order);
}

void rows_limit(struct report *report, row_vec *rows, const struct weight *whole, uint64_t top,
                bool by_inclusive)
{
        struct row other = row_labelled(OTHER_LABEL);
        struct weight *hidden = report_new_weights(report, 1);
        size_t kept = 0;

        other.is_other = true;
        other.self = hidden;
        vec_each(row, rows) {
                if ((!top || kept < top) &&
                    weights_reach_threshold(report, by_inclusive ? row->inclusive : row->self,
                                            whole))
                        rows->items[kept++] = *row;
                else
                        weights_add(report->profile, hidden, row->self);
        }
        if (kept == rows->count)
                return;
        rows->items[kept] = other;
        rows->count = kept + 1;
}

struct table id_table(size_t key_size)
{
        return table_empty(key_size, key_size + sizeof(uint64_t));
}

uint32_t id_of_key(struct table *ids, const void *key, uint32_t index)
{
        bool added;
        uint32_t *first = (void *)((char *)table_insert(ids, key, &added) + ids->key_size);

        if (added)
                *first = index;
        return *first;
}
