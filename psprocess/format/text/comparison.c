/* The comparison of two sets of runs, as text. */
#include <math.h>
#include <string.h>

#include "psprocess/format/text/layout.h"
#include "psprocess/format/text/views.h"

#define MIN_AMOUNT_WIDTH 10

struct change_table {
        const struct report *report;
        const struct sampled_event *event;
        const char *event_label;
        FILE *stream;
        int width;
};

static struct cell relative_change(const struct change *change)
{
        struct cell cell = {"new"};

        if (change->base > 0 || change->current <= 0)
                snprintf(cell.text, sizeof(cell.text), "%+.1f%%",
                         percent_of(change->current - change->base, change->base));
        return cell;
}

static void put_change(const struct change_table *table, const struct change *change)
{
        double growth = change->current - change->base;
        struct cell size = layout_amount(table->report, table->event, fabs(growth));
        const char *verdict = change->is_other ? "" : change->real ? "real" : "noise";

        fprintf(table->stream, "%*s %*s %*c%s %9s  %-7s  ", table->width,
                layout_amount(table->report, table->event, change->base).text, table->width,
                layout_amount(table->report, table->event, change->current).text,
                table->width - (int)strlen(size.text), growth < 0 ? '-' : '+', size.text,
                relative_change(change).text, verdict);
        layout_indent(table->stream, change->depth);
        layout_line(table->stream, "%s", change->label);
}

static void put_titles(const struct change_table *table, const char *title, const char *column)
{
        layout_table(table->stream, "%s (%s of %s a run)", title, layout_unit(table->event),
                     table->event_label);
        fprintf(table->stream, "%*s %*s %*s  Change %%  Verdict  %s\n\n", table->width, "Base",
                table->width, "New", table->width, "Change", column);
}

static int column_width(const struct report *report, const struct sampled_event *event,
                        const struct change *total)
{
        int width =
                (int)strlen(layout_amount(report, event, fmax(total->base, total->current)).text) +
                1;

        return width < MIN_AMOUNT_WIDTH ? MIN_AMOUNT_WIDTH : width;
}

static void put_event(const struct report *report, const struct comparison *comparison, bool brief,
                      FILE *stream)
{
        struct change_table table = {report, &report->profile->events.items[comparison->event],
                                     report->event_labels[comparison->event], stream};

        table.width = column_width(report, table.event, &comparison->total);
        put_titles(&table, "Total Change", "Program");
        put_change(&table, &comparison->total);
        if (comparison->regressions.count)
                put_titles(&table, "Above the Limit", "Function");
        vec_each(change, &comparison->regressions)
                put_change(&table, change);
        for (enum summary_kind kind = 0; kind < SUMMARY_COUNT && !brief; kind++) {
                AUTO_FREE char *title = alloc_printf("%s Changes", summary_name(kind));

                put_titles(&table, title, summary_name(kind));
                vec_each(change, &comparison->changes[kind])
                        put_change(&table, change);
        }
        vec_each(calls, &comparison->calls) {
                put_titles(&table, calls->title, "Function");
                vec_each(change, &calls->changes)
                        put_change(&table, change);
        }
}

static void put_cpu_time(const struct report *report, FILE *stream)
{
        const struct cpu_comparison *cpu = &report->cpu_time;
        const struct sampled_event clock = {.unit = UNIT_CPU_NS};
        struct change_table table = {report, &clock, "CPU time", stream,
                                     column_width(report, &clock, &cpu->total)};

        put_titles(&table, cpu->regressed ? "Charged Time Above the Limit" : "Charged Time Change",
                   "Time");
        put_change(&table, &cpu->total);
        put_change(&table, &cpu->user);
        put_change(&table, &cpu->system);
}

void text_write_comparison(const struct report *report, bool brief, FILE *stream)
{
        const struct comparison *first = report->comparisons.items;

        layout_section(stream, "Machine Differences");
        if (!first->machine_differences.count)
                fputs("(none)\n", stream);
        vec_each(difference, &first->machine_differences)
                layout_line(stream, "%s", *difference);
        if (report->cpu_time.is_unseen || report->cpu_time.regressed)
                put_cpu_time(report, stream);
        vec_each(each, &report->comparisons)
                put_event(report, each, brief, stream);
}
