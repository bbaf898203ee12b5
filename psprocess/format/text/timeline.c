/* The timeline as text: a row for each slice, and then the phases and spikes. */
#include <inttypes.h>
#include <math.h>

#include "psprocess/format/text/layout.h"
#include "psprocess/format/text/views.h"

#define BAR_COLUMNS 20
/* The first leader is shown whatever its length. */
#define LEADERS_COLUMNS 90

static const char marks[ACTIVITY_COUNT] = {
        [ACTIVITY_COMPUTE] = '#', [ACTIVITY_MPI] = 'M',    [ACTIVITY_MPI_STARTUP] = 'm',
        [ACTIVITY_OPENMP] = 'O',  [ACTIVITY_IO] = 'I',     [ACTIVITY_ALLOCATION] = 'A',
        [ACTIVITY_LOCKS] = 'L',   [ACTIVITY_SLEEP] = 'z',  [ACTIVITY_RUNNABLE] = '.',
        [ACTIVITY_KERNEL] = 'K',  [ACTIVITY_HELPER] = 'h',
};

static double rate_of(const struct stretch *slice)
{
        return (double)slice->weight.amount / (double)(slice->to_us - slice->from_us);
}

static struct size_text size_cell(bool is_known, double bytes)
{
        return is_known && bytes >= 0.5 ? number_size_text(bytes) : (struct size_text){"-"};
}

static void put_bar(const struct stretch *slice, double full_rate, FILE *stream)
{
        double length = full_rate > 0 ? BAR_COLUMNS * fmin(1, rate_of(slice) / full_rate) : 0;
        double end = 0;
        int column = 0;

        for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
                for (end += length * slice->activities[activity]; column < lround(end); column++)
                        putc(marks[activity], stream);
        layout_spaces(stream, BAR_COLUMNS - column);
}

static bool has_spike(const struct time_axis *axis, const struct stretch *slice)
{
        vec_each(spike, &axis->spikes)
                if (spike->from_us < slice->to_us && slice->from_us < spike->to_us)
                        return true;
        return false;
}

static bool has_heap(const struct report *report)
{
        return usage_kinds_of(report->profile) > USAGE_HEAP_KB;
}

static void put_slice(const struct report *report, const struct stretch *slice, int decimals,
                      double full_rate, FILE *stream)
{
        const struct time_axis *axis = &report->axis;
        AUTO_VEC text_buffer leaders = {0};

        for (size_t i = 0;
             i < slice->leader_count &&
             (!i || leaders.count + strlen(slice->leaders[i].name) <= LEADERS_COLUMNS);
             i++)
                text_printf(&leaders, "%s%.0f%% %s", i ? ", " : "  ", 100 * slice->leaders[i].share,
                            slice->leaders[i].name);
        fprintf(stream, "%8.*f %c ", decimals, seconds_of(slice->from_us),
                has_spike(axis, slice) ? '!' : ' ');
        if (isnan(slice->threads))
                fprintf(stream, "%7" PRIu64 "  ", slice->weight.samples);
        else
                fprintf(stream, "%7.1f  ", slice->threads);
        put_bar(slice, full_rate, stream);
        if (has_heap(report))
                fprintf(stream, " %7s",
                        size_cell(slice->has_usage, slice->usage[USAGE_HEAP_KB] * 1024).text);
        layout_line(stream, " %7s %7s %7s%s",
                    size_cell(slice->has_usage, slice->usage[USAGE_RESIDENT_KB] * 1024).text,
                    size_cell(slice->has_usage, slice->usage[USAGE_READ_BYTES]).text,
                    size_cell(slice->has_usage, slice->usage[USAGE_WRITTEN_BYTES]).text,
                    text_string(&leaders));
}

static void put_legend(const stretch_vec *slices, FILE *stream)
{
        const char *separator = "\n";

        for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
                vec_each(slice, slices)
                        if (slice->activities[activity] > 0) {
                                fprintf(stream, "%s%c %s", separator, marks[activity],
                                        activity_words[activity]);
                                separator = "   ";
                                break;
                        }
        putc('\n', stream);
}

static void put_stretches(const char *title, const stretch_vec *stretches, FILE *stream)
{
        int width = 0;

        if (stretches->count)
                layout_table(stream, "%s", title);
        vec_each(stretch, stretches)
                width = (int)fmax(width, (double)strlen(stretch->flags));
        vec_each(stretch, stretches)
                layout_line(stream, "%8.3f s  %-*s  %s%s%s",
                            seconds_of(stretch->to_us - stretch->from_us), width, stretch->flags,
                            stretch->name, *stretch->summary ? ": " : "", stretch->summary);
}

void text_write_timeline(const struct report *report, FILE *stream)
{
        const struct time_axis *axis = &report->axis;
        uint64_t longest_us = 0;
        double full_rate = 0;
        int decimals = 0;

        vec_each(slice, &axis->slices) {
                while (decimals < 6 && slice->from_us % (uint64_t)pow(10, 6 - decimals))
                        decimals++;
                if (slice->to_us - slice->from_us > longest_us)
                        longest_us = slice->to_us - slice->from_us;
        }
        /* A sliver at either end has too few samples to set the scale. */
        vec_each(slice, &axis->slices)
                if (2 * (slice->to_us - slice->from_us) >= longest_us)
                        full_rate = fmax(full_rate, rate_of(slice));
        layout_table(stream, "Timeline");
        fprintf(stream, "%8s   %7s  %-*s%s %7s %7s %7s  %s\n\n", "Seconds",
                report->parallel.unit_seconds > 0 ? "Threads" : "Samples", BAR_COLUMNS, "Activity",
                has_heap(report) ? "    Heap" : "", "Memory", "Read", "Written",
                "Leading functions");
        vec_each(slice, &axis->slices)
                put_slice(report, slice, decimals, full_rate, stream);
        put_legend(&axis->slices, stream);
        put_stretches("Phases", &axis->phases, stream);
        put_stretches("Spikes (!)", &axis->spikes, stream);
}
