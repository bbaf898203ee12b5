/* The overview, as one screen of text. */
#include <math.h>

#include "psprocess/format/text/views.h"
#include "psprof/text.h"

#define SCREEN_LINES 50
#define SCREEN_COLUMNS 100
#define MARGIN 10
#define BAR_COLUMNS 20
#define NAME_COLUMNS 44

/* How much of the overview is shown. */
struct allowance {
        size_t limits, limit_lines, detail_lines, activities, hottest;
        bool phases;
        size_t owners, findings;
};

struct screen {
        text_buffer text;
        size_t lines;
};

/* A character of several bytes is never wider than that, so widths are counted in bytes. */
static size_t whole_characters(const char *text, size_t size)
{
        while (size && (text[size] & 0xc0) == 0x80)
                size--;
        return size;
}

/* Wraps the words into at most so many lines. The first starts with head, and the rest are
 * indented. */
static void add_wrapped(struct screen *screen, const char *head, int indent, size_t lines,
                        const char *words)
{
        AUTO_VEC text_buffer printable = {0};

        text_append_printable(&printable, words);
        for (const char *rest = text_string(&printable); *rest; head = NULL) {
                size_t start = screen->text.count;

                text_printf(&screen->text, "%-*s", head ? 0 : indent, head ?: "");

                size_t room = SCREEN_COLUMNS - (screen->text.count - start), size = strlen(rest);
                bool is_cut = --lines == 0 && size > room;

                if (size > room) {
                        const char *space = memrchr(rest, ' ', room + 1);

                        size = !is_cut && space && space > rest
                                       ? (size_t)(space - rest)
                                       : whole_characters(rest, room - (is_cut ? 3 : 0));
                }
                text_printf(&screen->text, "%.*s%s\n", (int)size, rest, is_cut ? "..." : "");
                screen->lines++;
                rest += is_cut ? strlen(rest) : size + strspn(rest + size, " ");
        }
}

PRINTF_LIKE(3)
static void add_row(struct screen *screen, const char *title, const char *format, ...)
{
        AUTO_FREE char *head = alloc_printf("%-*s", MARGIN, title);
        AUTO_VEC text_buffer row = {0};

        text_printf_rest(&row, format);
        while (row.count && row.items[row.count - 1] == ' ')
                row.count--;
        add_wrapped(screen, head, 0, 1, text_string(&row));
}

static void add_gap(struct screen *screen)
{
        text_printf(&screen->text, "\n");
        screen->lines++;
}

/* The caller frees the result. */
static char *shorten(const char *text, size_t columns)
{
        AUTO_VEC text_buffer printable = {0};

        text_append_printable(&printable, text);
        text = text_string(&printable);
        if (printable.count <= columns)
                return alloc_string(text);
        return alloc_printf("%.*s...", (int)whole_characters(text, columns - 3), text);
}

static void add_head(struct screen *screen, const struct overview *overview,
                     struct allowance allowance)
{
        AUTO_FREE char *shape = shorten(overview->shape, SCREEN_COLUMNS / 2);
        AUTO_FREE char *command = shorten(overview->command, SCREEN_COLUMNS - 4 - strlen(shape));

        text_printf(&screen->text, "%s    %s\n", command, shape);
        screen->lines++;
        for (size_t i = 0; i < overview->limits.count && i < allowance.limits; i++) {
                if (!i)
                        add_gap(screen);
                add_wrapped(screen, "! ", 2, allowance.limit_lines, overview->limits.items[i]);
        }
}

static void add_findings(struct screen *screen, const struct report *report,
                         struct allowance allowance)
{
        vec_each(finding, &report->findings) {
                if ((size_t)(finding - report->findings.items) == allowance.findings)
                        break;
                if (finding == report->findings.items || allowance.detail_lines > 2)
                        add_gap(screen);
                add_wrapped(screen, "", 2, 2, finding->headline);
                add_wrapped(screen, "  ", 2, allowance.detail_lines, finding->detail);
                /* A command that was cut would not run. */
                if (finding->command && strlen(finding->command) <= SCREEN_COLUMNS - 4)
                        add_wrapped(screen, "  $ ", 0, 1, finding->command);
        }
}

static void add_split(struct screen *screen, const struct overview *overview,
                      struct allowance allowance)
{
        size_t count = overview->activities.count < allowance.activities
                               ? overview->activities.count
                               : allowance.activities;
        int width = 0;

        for (size_t i = 0; i < count; i++)
                width = (int)fmax(
                        width,
                        (double)strlen(activity_words[overview->activities.items[i].activity]));
        for (size_t i = 0; i < count; i++) {
                const struct activity_share *part = &overview->activities.items[i];
                char bar[BAR_COLUMNS + 1] = {0};

                memset(bar, '#', (size_t)lround(fmin(part->share, 1) * BAR_COLUMNS));
                add_row(screen, i ? "" : "Activity", "%3.0f%%  %-*s  %-*s  %s", 100 * part->share,
                        width, activity_words[part->activity],
                        (int)lround(overview->activities.items[0].share * BAR_COLUMNS), bar,
                        part->remark ?: "");
        }
        if (overview->efficiency)
                add_row(screen, "Parallel", "%s", overview->efficiency);
        if (overview->transfers_text)
                add_row(screen, "I/O", "%s", overview->transfers_text);
}

static void add_hottest(struct screen *screen, const struct overview *overview,
                        struct allowance allowance)
{
        size_t count = overview->hottest.count < allowance.hottest ? overview->hottest.count
                                                                   : allowance.hottest;
        int width = 0;

        for (size_t i = 0; i < count; i++)
                width = (int)fmin(NAME_COLUMNS,
                                  fmax(width, (double)strlen(overview->hottest.items[i].name)));
        for (size_t i = 0; i < count; i++) {
                const struct hot_spot *spot = &overview->hottest.items[i];
                AUTO_FREE char *name = shorten(spot->name, NAME_COLUMNS);

                if (!i)
                        add_gap(screen);
                add_row(screen, i ? "" : "Hottest", "%3.0f%%  %-*s  %s%s%s", 100 * spot->share,
                        width, name, spot->place ?: "", spot->place && spot->remark ? ", " : "",
                        spot->remark ?: "");
        }
}

static void add_heap(struct screen *screen, const struct heap_summary *heap,
                     struct allowance allowance)
{
        size_t count =
                heap->owners.count < allowance.owners ? heap->owners.count : allowance.owners;
        const char *title = heap_owner_titles[heap->owned];
        int width = 0;

        if (heap->is_known)
                add_gap(screen);
        vec_each(sentence, &heap->sentences)
                add_row(screen, sentence == heap->sentences.items ? "Heap" : "", "%s", *sentence);
        for (size_t i = 0; i < count; i++)
                width = (int)fmin(NAME_COLUMNS,
                                  fmax(width, (double)strlen(heap->owners.items[i].name)));
        for (size_t i = 0; i < count; i++) {
                const struct heap_site *site = &heap->owners.items[i];
                AUTO_FREE char *name = shorten(site->name, NAME_COLUMNS);

                add_row(screen, i ? "" : title, "%3.0f%%  %-*s  %s, %s", 100 * site->share, width,
                        name, site->place, site->size);
        }
}

static void add_stretches(struct screen *screen, const char *title, const stretch_vec *stretches,
                          const struct time_axis *axis)
{
        int flags_width = 0;

        vec_each(stretch, stretches)
                flags_width = (int)fmax(flags_width, (double)strlen(stretch->flags));
        vec_each(stretch, stretches) {
                AUTO_FREE char *name = shorten(stretch->name, NAME_COLUMNS);

                add_row(screen, stretch == stretches->items ? title : "", "%3.0f%%  %-*s  %s%s%s",
                        percent_of((double)(stretch->to_us - stretch->from_us),
                                   (double)(axis->to_us - axis->from_us)),
                        flags_width, stretch->flags, name, *stretch->summary ? ": " : "",
                        stretch->summary);
        }
}

static void add_phases(struct screen *screen, const struct time_axis *axis,
                       struct allowance allowance)
{
        if (!allowance.phases || !(axis->phases.count + axis->spikes.count))
                return;
        add_gap(screen);
        add_stretches(screen, "Phases", &axis->phases, axis);
        add_stretches(screen, "Spikes", &axis->spikes, axis);
}

static void fill(struct screen *screen, const struct report *report, struct allowance allowance)
{
        const struct overview *overview = &report->overview;
        size_t notes = report->profile->diagnostics.count;

        add_head(screen, overview, allowance);
        add_findings(screen, report, allowance);
        add_heap(screen, &report->heap, allowance);
        if (overview->activities.count) {
                add_gap(screen);
                add_split(screen, overview, allowance);
                add_hottest(screen, overview, allowance);
                add_phases(screen, &report->axis, allowance);
                add_gap(screen);
                add_wrapped(screen, "", 0, 1, overview->whole);
        } else if (!report->heap.is_known && notes <= overview->limits.count &&
                   notes <= allowance.limits) {
                /* The head has shown all the notes. */
                return;
        } else if (notes) {
                add_gap(screen);
        }
        vec_each(hint, &overview->hints)
                add_wrapped(screen, "", 0, 1, *hint);
        if (notes) {
                AUTO_FREE char *line =
                        alloc_printf("The full report ends with %zu note%s: %s", notes,
                                     text_plural(notes), overview->notes_command);

                add_wrapped(screen, "", 0, 1, line);
        }
}

void text_write_overview(const struct report *report, FILE *stream)
{
        /* The last fits whatever the report holds. */
        static const struct allowance allowances[] = {
                {4, 3, 4, ACTIVITY_COUNT, 5, true, 4, SIZE_MAX},
                {3, 2, 2, 7, 5, true, 4, SIZE_MAX},
                {3, 2, 2, 5, 3, true, 3, SIZE_MAX},
                {3, 2, 1, 5, 3, true, 3, SIZE_MAX},
                {3, 2, 1, 5, 3, false, 2, SIZE_MAX},
                {3, 2, 1, 4, 2, false, 2, SIZE_MAX},
                {3, 2, 1, 4, 2, false, 2, 3}};
        struct screen screen = {0};

        for (size_t i = 0; i < ARRAY_COUNT(allowances) && (!i || screen.lines > SCREEN_LINES);
             i++) {
                screen.text.count = screen.lines = 0;
                fill(&screen, report, allowances[i]);
        }
        fputs(text_string(&screen.text), stream);
        vec_deinit(&screen.text);
}
