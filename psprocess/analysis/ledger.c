/* Rows: their sums, their order and their limits. */
#include "psprocess/analysis/ledger.h"

#include <stdlib.h>
#include <string.h>

struct entry {
        struct row row; /* its label is the key */
        struct weight self[];
};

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

void ledger_init(struct ledger *ledger, struct report *report)
{
        ledger->report = report;
        table_init(&ledger->entries, sizeof(const char *),
                   sizeof(struct entry) + report->profile->events.count * sizeof(struct weight));
}

void ledger_deinit(struct ledger *ledger)
{
        table_deinit(&ledger->entries);
}

struct weight *ledger_row(struct ledger *ledger, const struct row *row)
{
        bool added;
        struct entry *entry = table_insert(&ledger->entries, &row->label, &added);

        if (added)
                entry->row = *row;
        return entry->self;
}

struct weight *ledger_label(struct ledger *ledger, const char *label)
{
        struct row row = row_labelled(names_intern(&ledger->report->profile->names, label));

        return ledger_row(ledger, &row);
}

struct weight *ledger_function(struct ledger *ledger, uint32_t function)
{
        struct row row = row_of_function(ledger->report, function);

        return ledger_row(ledger, &row);
}

void ledger_close(struct ledger *ledger, const struct weight *whole, uint64_t top, row_vec *rows)
{
        struct report *report = ledger->report;
        struct weight *self = report_new_weights(report, ledger->entries.count);

        for (size_t i = 0; i < ledger->entries.count; i++) {
                struct entry *entry = table_at(&ledger->entries, i);

                if (weights_are_empty(report, entry->self))
                        continue;
                weights_add(report, self, entry->self);
                entry->row.self = self;
                *vec_push(rows) = entry->row;
                self += report->profile->events.count;
        }
        table_deinit(&ledger->entries);
        rows_sort(report, rows, false);
        rows_limit(report, rows, whole, top, false);
}

void ledger_close_breakdown(struct ledger *ledger, const char *kind, const char *title,
                            const char *column)
{
        struct report *report = ledger->report;
        struct breakdown *breakdown = vec_push(&report->breakdowns);

        *breakdown = (struct breakdown){kind, title, column, report->totals};
        ledger_close(ledger, report->totals, report->request->top, &breakdown->rows);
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
        int order = by->by_inclusive ? weights_compare(by->report, a->inclusive, b->inclusive)
                                     : weights_compare(by->report, a->self, b->self);

        return order ? order : strcmp(a->label, b->label);
}

void rows_sort(const struct report *report, row_vec *rows, bool by_inclusive)
{
        struct row_order order = {report, by_inclusive};

        if (rows->count)
                qsort_r(rows->items, rows->count, sizeof(struct row), compare_rows, &order);
}

void rows_limit(struct report *report, row_vec *rows, const struct weight *whole, uint64_t top,
                bool by_inclusive)
{
        struct row other = row_labelled(OTHER_LABEL);
        size_t kept = 0;

        other.is_other = true;
        other.self = report_new_weights(report, 1);
        vec_each(row, rows) {
                if ((!top || kept < top) &&
                    weights_reach_threshold(report, by_inclusive ? row->inclusive : row->self,
                                            whole))
                        rows->items[kept++] = *row;
                else
                        weights_add(report, other.self, row->self);
        }
        if (kept == rows->count)
                return;
        rows->items[kept] = other;
        rows->count = kept + 1;
}
