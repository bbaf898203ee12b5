/* --source: the lines that have its code or samples, with those around them. */
#include <stdlib.h>
#include <string.h>

#include "psprocess/code/source_text.h"
#include "psprocess/view/line_costs.h"
#include "psprocess/view/listings.h"

#define CONTEXT_LINES 2
#define GAP_LINES_MAX 12 /* a shorter gap is shown too */

/* A line that must be shown. */
struct line_mark {
        const char *file;
        uint64_t line;
        size_t row; /* of its weights */
        int rank;   /* of its file: the function's own, any other, none */
};

static int compare_marks(const void *left, const void *right)
{
        const struct line_mark *a = left;
        const struct line_mark *b = right;

        return COMPARE(a->rank, b->rank) ?: names_compare(a->file, b->file) ?:
               COMPARE(a->line, b->line);
}

static struct line_mark *add_mark(struct table *marks, const struct function *function,
                                  const char *file, uint32_t line)
{
        struct line_mark *mark =
                table_insert(marks, &(struct line_mark){file, file ? line : 0}, NULL);

        mark->row = table_index_of(marks, mark);
        mark->rank = !file ? 2 : file != function->file;
        return mark;
}

/* Gives the marks' weights, side by side. */
static struct weight *mark_lines(struct report *report, const struct listing *listing,
                                 struct table *marks)
{
        const struct profile *profile = report->profile;
        const struct function *function = &profile->functions.items[listing->function];
        AUTO_FREE uint32_t *rows = alloc_zeroed(profile->locations.count, sizeof(*rows));

        if (function->file && function->line)
                add_mark(marks, function, function->file, function->line);
        vec_each(instruction, &listing->instructions) {
                if (instruction->line && instruction->file == function->file)
                        add_mark(marks, function, instruction->file, instruction->line);
        }
        vec_each(cost, &report_costs_of(report, listing->function)->lines)
                if (cost->file && cost->line && cost->callee != NO_INDEX &&
                    !listing->instructions.count)
                        add_mark(marks, function, cost->file, cost->line);
        result_each(sampled, report->by_location) {
                const struct location *location = &profile->locations.items[sampled->id];
                const struct frame *frame = innermost_frame(profile, location);

                rows[sampled->id] =
                        listing_holds_location(profile, listing->function, location,
                                               report->request->innermost)
                                ? (uint32_t)add_mark(marks, function, frame->file, frame->line)->row
                                : NO_INDEX;
        }
        GUARD(result_deinit)
        struct result lines = query_run(profile, (struct query){BY_LOCATION, rows});
        struct weight *weights = report_new_weights(report, marks->count);

        result_each(line, &lines)
                weights_add(profile, &weights[line->id * profile->events.count], line->weights);
        return weights;
}

static struct source_line *add_line(struct report *report, struct source_excerpt *excerpt,
                                    const struct source_text *source, uint64_t number)
{
        struct source_line *line = vec_push(&excerpt->lines);

        line->number = (uint32_t)number;
        line->weights = report_new_weights(report, 1);
        if (number >= 1 && number <= source->lines.count)
                line->text = names_intern(&report->profile->names, source->lines.items[number - 1]);
        return line;
}

/* Adds the lines after the excerpt's last and before stop, as far as the file has them. */
static void add_context(struct report *report, struct source_excerpt *excerpt,
                        const struct source_text *source, uint64_t stop)
{
        uint64_t last =
                excerpt->lines.count ? excerpt->lines.items[excerpt->lines.count - 1].number : 0;

        for (uint64_t number = last + 1; number < stop && number <= source->lines.count; number++) {
                if ((last && (number <= last + CONTEXT_LINES || stop - last <= GAP_LINES_MAX)) ||
                    number + CONTEXT_LINES >= stop)
                        add_line(report, excerpt, source, number);
        }
}

static void add_sources(struct report *report, struct listing *listing, const string_vec *folders)
{
        struct profile *profile = report->profile;
        uint32_t module = profile->functions.items[listing->function].module;
        GUARD(table_deinit)
        struct table marks = table_empty(offsetof(struct line_mark, row), sizeof(struct line_mark));

        struct weight *weights = mark_lines(report, listing, &marks);
        struct heat heat = heat_of(report, weights, marks.count);
        AUTO_VEC VEC(struct line_mark) sorted = {0};

        for (size_t i = 0; i < marks.count; i++)
                *vec_push(&sorted) = *(struct line_mark *)table_at(&marks, i);
        vec_sort(&sorted, compare_marks);
        for (size_t i = 0; i < sorted.count;) {
                struct source_excerpt *excerpt = vec_push(&listing->sources);
                struct source_text source = {0};

                excerpt->file = sorted.items[i].file;
                if (excerpt->file && module != NO_INDEX)
                        excerpt->problem =
                                source_text_read(profile, &profile->modules.items[module],
                                                 excerpt->file, folders, &source);
                for (; i < sorted.count && sorted.items[i].file == excerpt->file; i++) {
                        const struct line_mark *mark = &sorted.items[i];

                        add_context(report, excerpt, &source, mark->line);
                        struct source_line *line = add_line(report, excerpt, &source, mark->line);

                        line->weights = &weights[mark->row * profile->events.count];
                        line->hot = line->weights[heat.event].amount >= heat.amount;
                }
                add_context(report, excerpt, &source, sorted.items[i - 1].line + CONTEXT_LINES + 1);
                source_text_deinit(&source);
        }
}

static bool build(struct report *report, const char *name, struct error *err)
{
        (void)name;
        if (!listings_prepare(report, err))
                return false;
        vec_each(listing, &report->listings)
                if (!report->is_base && !listing->sources.count)
                        add_sources(report, listing, &report->request->source_paths);
        return true;
}

const struct view source_view = {
        .flag = {.name = "source",
                 .value = "FUNC",
                 .set = cli_add_string,
                 .help = "its source, with samples"},
        .shows = SHOWS_SOURCE,
        .needs = NEEDS_INLINE_CHAINS,
        .build = build,
};

/* The same for the hottest functions, without a flag. */
const struct view hot_code_view = {.needs = NEEDS_OWN_CODE | NEEDS_HOT_CODE, .build = build};
