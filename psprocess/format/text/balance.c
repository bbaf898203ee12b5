/* The imbalance between threads, processes, ranks or hosts, as text. */
#include <string.h>

#include "psprocess/format/text/layout.h"
#include "psprocess/format/text/views.h"
#include "psprof/text.h"

/* Without --top. */
#define FUNCTIONS_SHOWN 20
#define MIN_AMOUNT_WIDTH 9

struct balance_table {
        const struct report *report;
        const struct balance *balance;
        const struct sampled_event *event;
        FILE *stream;
        int amount_width;
        int holder_width;
};

static const char *holder_of(const struct report *report, const struct spread *spread)
{
        return report_groups(report)->items[spread->max_group].title;
}

static void put_amount(const struct balance_table *table, double amount)
{
        fprintf(table->stream, "%*s ", table->amount_width,
                layout_amount(table->report, table->event, amount).text);
}

static void put_spread(const struct balance_table *table, const struct spread *spread,
                       const char *label)
{
        const char *holder = holder_of(table->report, spread);
        double saving = (double)spread->max - spread->mean;

        put_amount(table, (double)spread->min);
        put_amount(table, spread->mean);
        put_amount(table, (double)spread->max);
        put_amount(table, saving);
        layout_line(table->stream, "%7.2f%%  %-*s  %s",
                    percent_of(saving, (double)table->balance->most_work), table->holder_width,
                    holder, label);
}

static void put_overview(const struct balance_table *table)
{
        const label_value_table *groups = report_groups(table->report);
        const struct balance *balance = table->balance;
        const struct spread *whole = &balance->whole;
        const struct label_value *heaviest = &groups->items[whole->max_group];
        size_t count = balance->heaviest_groups.count;
        uint32_t lightest = balance->heaviest_groups.items[count - 1];
        const char *unit = layout_unit(table->event);
        double saving = (double)whole->max - whole->mean;
        FILE *stream = table->stream;

        if (balance->event)
                layout_section(stream, "Balance (%s)", table->report->event_labels[balance->event]);
        else
                layout_section(stream, "Balance");
        layout_field(stream, "By", "%s (%zu)", label_kinds[table->report->split].name, count);
        if (balance->leaves_out)
                layout_field(stream, "Of", "%s",
                             balance->is_outside_mpi ? "the time outside MPI"
                                                     : "useful work, without waiting");
        if (count < groups->count)
                layout_field(stream, "Helper Threads", "%zu, which are set apart",
                             groups->count - count);
        layout_field(stream, "Minimum", "%s (%s), in %s",
                     layout_amount(table->report, table->event, (double)whole->min).text, unit,
                     groups->items[lightest].title);
        layout_field(stream, "Mean", "%s (%s)",
                     layout_amount(table->report, table->event, whole->mean).text, unit);
        layout_field(stream, "Maximum", "%s (%s), in %s",
                     layout_amount(table->report, table->event, (double)whole->max).text, unit,
                     heaviest->title);
        layout_field(stream, "Balance Would Save", "%s (%s), %.2f%% of the maximum",
                     layout_amount(table->report, table->event, saving).text, unit,
                     percent_of(saving, (double)whole->max));
        if (heaviest->selector)
                layout_field(stream, "To See the Heaviest", "--only %s", heaviest->selector);
}

static void put_balance(const struct report *report, const struct balance *balance, FILE *stream)
{
        const struct request *request = report->request;
        struct balance_table table = {
                report, balance,          &report->profile->events.items[balance->event],
                stream, MIN_AMOUNT_WIDTH, (int)strlen("Max in")};
        AUTO_VEC VEC(const struct spread *) shown = {0};

        layout_widen(&table.amount_width,
                     strlen(layout_amount(report, table.event, (double)balance->most_work).text));
        vec_each(spread, &balance->functions) {
                if (shown.count == (request->top ? request->top : FUNCTIONS_SHOWN))
                        break;
                if (percent_of((double)spread->max, (double)balance->most_work) <
                    request->min_percent)
                        continue;
                *vec_push(&shown) = spread;
                layout_widen(&table.holder_width, strlen(holder_of(report, spread)));
        }
        put_overview(&table);
        if (!report_knows_spreads(report))
                return;
        layout_table(stream, "Function Balance (%s of %s a %s)", layout_unit(table.event),
                     report->event_labels[balance->event], label_kinds[report->split].name);
        fprintf(stream, "%*s %*s %*s %*s %8s  %-*s  Function\n\n", table.amount_width, "Min",
                table.amount_width, "Mean", table.amount_width, "Max", table.amount_width, "Saving",
                "Saving %", table.holder_width, "Max in");
        vec_each(spread, &shown)
                put_spread(&table, *spread, report->function_labels[(*spread)->function]);
        if (shown.count < balance->functions.count)
                fprintf(stream, "%*s(%zu more)\n", 4 * table.amount_width + 16 + table.holder_width,
                        "", balance->functions.count - shown.count);
}

void text_write_balance(const struct report *report, FILE *stream)
{
        /* Programs do different jobs, which no balance would even out. */
        if (report->split == LABEL_PROGRAM)
                return;
        vec_each(each, &report->balances)
                put_balance(report, each, stream);
}
