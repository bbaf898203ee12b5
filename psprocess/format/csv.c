/* CSV after RFC 4180: every table of the report in one, with a record for each row and event. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "psprocess/format/format.h"
#include "psprocess/format/keywords.h"
#include "psprof/text.h"

#define END_OF_RECORD "\r\n"

/* Always quoted, since some spreadsheets split at semicolons too. An apostrophe keeps them from
 * running a formula; text that begins with one gets another, so that it can be taken off. */
static void put_text(FILE *stream, const char *string)
{
        AUTO_VEC text_buffer printable = {0};

        if (!string)
                return;
        text_append_printable(&printable, string);

        const char *text = text_string(&printable);
        char first = text[strspn(text, " ")];

        fputs(first && strchr("=+-@'", first) ? "\"'" : "\"", stream);
        for (; *text; text++) {
                if (*text == '"')
                        putc('"', stream);
                putc(*text, stream);
        }
        putc('"', stream);
}

/* The functions named add_ write a field that follows another. */
static void add_text(FILE *stream, const char *string)
{
        putc(',', stream);
        put_text(stream, string);
}

static void add_real(FILE *stream, double value)
{
        putc(',', stream);
        if (isfinite(value))
                fprintf(stream, "%.15g", value);
}

static void add_weight(FILE *stream, const struct weight *weights, size_t event,
                       const struct weight *whole)
{
        if (weights)
                fprintf(stream, ",%" PRIu64 ",%" PRIu64 ",%.4f", weights[event].samples,
                        weights[event].amount,
                        percent_of((double)weights[event].amount, (double)whole[event].amount));
        else
                fputs(",,,", stream);
}

static void add_event(FILE *stream, const struct report *report, size_t event)
{
        add_text(stream, report->event_labels[event]);
        add_text(stream, unit_keyword(&report->profile->events.items[event]));
}

static void put_rows(FILE *stream, const struct report *report, const struct breakdown *table)
{
        const struct profile *profile = report->profile;

        vec_each(row, &table->rows) {
                for (size_t event = 0; event < profile->events.count; event++) {
                        put_text(stream, table->kind);
                        add_text(stream, row->label);
                        add_event(stream, report, event);
                        add_weight(stream, row->self, event, table->whole);
                        add_weight(stream, row->inclusive, event, table->whole);
                        add_text(stream, row->module == NO_INDEX
                                                 ? NULL
                                                 : profile->modules.items[row->module].path);
                        add_text(stream, row->file);
                        add_real(stream, row->line ? (double)row->line : NAN);
                        add_text(stream, table->title);
                        fputs(END_OF_RECORD, stream);
                }
        }
}

/* A record with only an amount. */
static void put_figure(FILE *stream, const char *table, const char *name, const char *event,
                       const char *unit, double amount, const char *title)
{
        put_text(stream, table);
        add_text(stream, name);
        add_text(stream, event);
        add_text(stream, unit);
        putc(',', stream);
        add_real(stream, amount);
        fputs(",,,,,,,", stream);
        add_text(stream, title);
        fputs(END_OF_RECORD, stream);
}

static void put_spreads(FILE *stream, const struct report *report, const struct breakdown *table)
{
        static const char *const titles[] = {"min", "mean", "max"};
        AUTO_FREE char *kind = alloc_printf("%s-spread", table->kind);

        vec_each(row, &table->rows) {
                double amounts[] = {(double)row->spread.min, row->spread.mean,
                                    (double)row->spread.max};

                for (size_t i = 0; table->has_spreads && !row->is_other && i < ARRAY_COUNT(titles);
                     i++)
                        put_figure(stream, kind, row->label, report->event_labels[0],
                                   unit_keyword(report->profile->events.items), amounts[i],
                                   titles[i]);
        }
}

static void put_efficiency(FILE *stream, const struct report *report)
{
        const struct efficiency *efficiency = &report->parallel.efficiency;
        const struct {
                const char *name;
                double value;
        } factors[] = {{"parallel", efficiency->parallel},
                       {"load_balance", efficiency->load_balance},
                       {"communication", efficiency->communication},
                       {"openmp", efficiency->openmp},
                       {"openmp_serial", efficiency->serial},
                       {"openmp_regions", efficiency->regions}};

        for (size_t i = 0; i < ARRAY_COUNT(factors); i++)
                put_figure(stream, "efficiency", factors[i].name, report->event_labels[0],
                           figure_unit_words[FIGURE_RATIO], factors[i].value, NULL);
}

/* A stretch is named by its start, in seconds. */
static void put_stretch(FILE *stream, const struct report *report, const char *table,
                        const struct stretch *stretch)
{
        const char *event = report->event_labels[0];
        const char *count = figure_unit_words[FIGURE_COUNT],
                   *share = figure_unit_words[FIGURE_SHARE];
        AUTO_FREE char *name = alloc_printf("%.6f", seconds_of(stretch->from_us));
        AUTO_FREE char *activities = alloc_printf("%s-activity", table);
        AUTO_FREE char *functions = alloc_printf("%s-function", table);

        put_figure(stream, table, name, event, figure_unit_words[FIGURE_SECONDS],
                   seconds_of(stretch->to_us), "to");
        put_figure(stream, table, name, event, unit_keyword(report->profile->events.items),
                   (double)stretch->weight.amount, "amount");
        for (int kind = 0; stretch->has_usage && kind < usage_kinds_of(report->profile); kind++)
                put_figure(stream, table, name, event, count, stretch->usage[kind],
                           usage_kind_words[kind]);
        for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
                if (stretch->activities[activity] > 0)
                        put_figure(stream, activities, name, event, share,
                                   stretch->activities[activity], activity_words[activity]);
        for (size_t i = 0; i < stretch->leader_count; i++)
                put_figure(stream, functions, name, event, share, stretch->leaders[i].share,
                           stretch->leaders[i].name);
}

static void put_timeline(FILE *stream, const struct report *report)
{
        vec_each(slice, &report->axis.slices)
                put_stretch(stream, report, "slice", slice);
        vec_each(phase, &report->axis.phases)
                put_stretch(stream, report, "phase", phase);
        vec_each(spike, &report->axis.spikes)
                put_stretch(stream, report, "spike", spike);
}

static void put_figures(FILE *stream, const struct report *report, const struct figure_table *table)
{
        vec_each(row, &table->rows)
                for (size_t i = 0; i < table->columns.count; i++)
                        if (table->columns.items[i].unit != FIGURE_TEXT)
                                put_figure(stream, table->kind, row->label, report->event_labels[0],
                                           figure_unit_words[table->columns.items[i].unit],
                                           row->figures[i].number, table->columns.items[i].key);
}

/* A loop's title is its limit. */
static void put_loop(FILE *stream, const struct report *report, const struct hot_loop *loop)
{
        struct row row = {loop->label,    report->profile->functions.items[loop->function].module,
                          loop->function, loop->source.file,
                          loop->line,     .self = loop->weights};
        const char *count = figure_unit_words[FIGURE_COUNT];

        put_rows(stream, report,
                 &(struct breakdown){"loop", loop->limit.kind, NULL, report->totals, {&row, 1}});
        put_figure(stream, "loop-count", loop->label, report->event_labels[0], count,
                   loop->facts.vector_bits == VECTOR_SCALABLE ? NAN
                                                              : (double)loop->facts.vector_bits,
                   "vector_bits");
        for (size_t trait = 0; trait < TRAIT_COUNT; trait++)
                if (loop_trait_words[trait])
                        put_figure(stream, "loop-count", loop->label, report->event_labels[0],
                                   count, loop->facts.counts[trait], loop_trait_words[trait]);
}

static void put_profile(FILE *stream, const struct report *report)
{
        fputs("table,name,event,unit,samples,amount,percent,inclusive_samples,inclusive_amount,"
              "inclusive_percent,module,file,line,title" END_OF_RECORD,
              stream);
        for (int kind = 0; kind < SUMMARY_COUNT; kind++)
                put_rows(stream, report,
                         &(struct breakdown){.kind = summary_keyword(kind),
                                             .whole = report->totals,
                                             .rows = report->summaries[kind]});
        put_rows(stream, report,
                 &(struct breakdown){
                         .kind = "inclusive", .whole = report->totals, .rows = report->inclusive});
        vec_each(table, &report->breakdowns) {
                put_rows(stream, report, table);
                put_spreads(stream, report, table);
        }
        vec_each(table, &report->group_summaries)
                put_rows(stream, report, table);
        if (report->request->is_built[view_index(&activity_view)])
                put_efficiency(stream, report);
        vec_each(table, &report->figure_tables)
                put_figures(stream, report, table);
        put_timeline(stream, report);
        for (size_t i = 0; i < report->loop_sections.count; i++)
                put_loop(stream, report, &report->loops.found.items[i]);
}

/* Ends the record. */
static void add_change(FILE *stream, const struct change *change)
{
        add_real(stream, change->base);
        add_real(stream, change->current);
        add_real(stream, change->current - change->base);
        putc(',', stream);
        if (change->base > 0)
                fprintf(stream, "%.4f", percent_of(change->current - change->base, change->base));
        fputs(change->real ? ",true" END_OF_RECORD : ",false" END_OF_RECORD, stream);
}

static void put_change(FILE *stream, const struct report *report, uint32_t event, const char *table,
                       const struct change *change)
{
        put_text(stream, table);
        add_text(stream, change->label);
        add_event(stream, report, event);
        add_change(stream, change);
}

static void put_cpu_time(FILE *stream, const struct cpu_comparison *cpu)
{
        const struct change *changes[] = {&cpu->total, &cpu->user, &cpu->system};

        for (size_t i = 0; i < ARRAY_COUNT(changes); i++) {
                put_text(stream, "cpu-time");
                add_text(stream, changes[i]->label);
                add_text(stream, "CPU time");
                add_text(stream, unit_keyword(&(struct sampled_event){.unit = UNIT_CPU_NS}));
                add_change(stream, changes[i]);
        }
}

static void put_comparisons(FILE *stream, const struct report *report)
{
        fputs("table,name,event,unit,base,new,change,change_percent,real" END_OF_RECORD, stream);
        vec_each(each, &report->comparisons) {
                put_change(stream, report, each->event, "total", &each->total);
                for (int kind = 0; kind < SUMMARY_COUNT; kind++)
                        vec_each(change, &each->changes[kind])
                                put_change(stream, report, each->event, summary_keyword(kind),
                                           change);
                vec_each(table, &each->calls)
                        vec_each(change, &table->changes)
                                put_change(stream, report, each->event, table->title, change);
        }
        if (report->cpu_time.is_unseen || report->cpu_time.regressed)
                put_cpu_time(stream, &report->cpu_time);
}

static void add_statistic(FILE *stream, const struct statistic *value)
{
        fprintf(stream, ",%" PRIu32, value->document_count);
        add_real(stream, value->document_count ? value->min : NAN);
        add_real(stream, value->document_count ? value->mean : NAN);
        add_real(stream, value->document_count ? value->max : NAN);
        add_real(stream, value->document_count ? value->deviation : NAN);
}

static void put_counts(FILE *stream, const struct count_summary *counts)
{
        fputs("table,name,description,documents,min,mean,max,deviation,total,"
              "min_counted_share" END_OF_RECORD,
              stream);
        vec_each(row, &counts->events) {
                put_text(stream, "event");
                add_text(stream, row->name);
                add_text(stream, row->description);
                add_statistic(stream, &row->value);
                putc(',', stream);
                if (row->value.document_count)
                        fprintf(stream, "%" PRIu64, row->total);
                add_real(stream, row->min_share < 0 ? NAN : row->min_share);
                fputs(END_OF_RECORD, stream);
        }
        vec_each(row, &counts->metrics) {
                put_text(stream, "metric");
                add_text(stream, row->name);
                add_text(stream, row->description);
                add_statistic(stream, &row->value);
                fputs(",," END_OF_RECORD, stream);
        }
}

static bool write_csv(const struct report *report, FILE *stream, struct error *err)
{
        (void)err;
        if (report->counts)
                put_counts(stream, report->counts);
        else if (report->comparisons.items)
                put_comparisons(stream, report);
        else
                put_profile(stream, report);
        return true;
}

const struct format csv_format = {
        .name = "csv",
        .shows = SHOWS_GROUPS | SHOWS_BREAKDOWNS | SHOWS_LOOPS | SHOWS_TIMELINE,
        .takes_counts = true,
        .takes_comparison = true,
        .write = write_csv,
};
