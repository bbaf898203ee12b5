/* --loops: the hottest loops, each with its fields and its source lines. */
#include <math.h>

#include "psprocess/code/source_text.h"
#include "psprocess/view/fields.h"
#include "psprocess/view/loops/loops.h"
#include "psprocess/view/rows.h"
#include "psprof/text.h"

/* Without -t and --top. */
#define LOOP_SHARE 0.01
#define UNREAD_SHARE 0.1
#define LOOPS_SHOWN 10
#define LINES_SHOWN 12

struct counted_trait {
        enum loop_trait trait;
        const char *one, *many;
};

/* "2 divisions, 1 square root", or "none". traits end with one that has no words. */
static const char *count_up(struct report *report, const struct hot_loop *loop,
                            const struct counted_trait *traits)
{
        AUTO_VEC text_buffer text = {0};

        for (; traits->one; traits++) {
                uint32_t count = loop->facts.counts[traits->trait];

                if (count)
                        text_printf(&text, "%s%" PRIu32 " %s", text.count ? ", " : "", count,
                                    count == 1 ? traits->one : traits->many ?: traits->one);
                if (count && traits->trait == TRAIT_LONG_STRIDE)
                        text_printf(&text, " (%" PRId64 " bytes)", loop->facts.longest_stride);
        }
        return text.count ? names_intern(&report->profile->names, text_string(&text)) : "none";
}

static void describe_code(struct report *report, const struct hot_loop *loop,
                          struct section *section)
{
        static const struct counted_trait kinds[] = {
                {TRAIT_FLOAT, "floating-point"}, {TRAIT_INTEGER, "integer"},
                {TRAIT_MOVE, "move", "moves"},   {TRAIT_BRANCH, "branch", "branches"},
                {TRAIT_CALL, "call", "calls"},   {0}};
        static const struct counted_trait slow[] = {
                {TRAIT_DIVISION, "division", "divisions"},
                {TRAIT_ROOT, "square root", "square roots"},
                {TRAIT_CALL, "call", "calls"},
                {TRAIT_GATHER, "gather", "gathers"},
                {TRAIT_SPILL, "spill or reload", "spills and reloads"},
                {TRAIT_ATOMIC, "atomic operation", "atomic operations"},
                {0}};
        static const struct counted_trait accesses[] = {
                {TRAIT_LOAD, "load", "loads"}, {TRAIT_STORE, "store", "stores"}, {0}};
        static const struct counted_trait strides[] = {
                {TRAIT_SHORT_STRIDE, "short"},
                {TRAIT_LONG_STRIDE, "long"},
                {TRAIT_VARIABLE_STRIDE, "known only at run time"},
                {TRAIT_INDIRECT, "indirect"},
                {TRAIT_UNKNOWN_STRIDE, "unknown"},
                {TRAIT_FIXED, "fixed address", "fixed addresses"},
                {0}};
        struct names *names = &report->profile->names;
        unsigned cpu_bits = report->loops.cpu_vector_bits;

        section_add(report, section, "Instructions", "%" PRIu32 " at 0x%" PRIx64 "%s: %s",
                    loop->facts.counts[TRAIT_ANY], loop->address,
                    loop->has_inner_loops ? ", without its inner loops" : "",
                    count_up(report, loop, kinds));
        section_add(report, section, "Vectors", "%s%s", loop->width,
                    cpu_bits ? names_printf(names, "; the CPU has %u bits", cpu_bits) : "");
        section_add(report, section, "Costly Instructions", "%s", count_up(report, loop, slow));
        section_add(report, section, "Memory", "%s", count_up(report, loop, accesses));
        if (loop->facts.counts[TRAIT_LOAD] + loop->facts.counts[TRAIT_STORE])
                section_add(report, section, "Strides", "%s", count_up(report, loop, strides));
        if (loop->build.summary || loop->is_for_narrower_cpu)
                section_add(report, section, "Built With", "%s%s",
                            loop->build.summary ?: "(unknown)",
                            loop->is_for_narrower_cpu ? "; for a narrower CPU" : "");
}

static int compare_distances(const void *left, const void *right, void *context)
{
        const struct source_line *a = left, *b = right;
        int64_t line = *(const uint32_t *)context;

        return COMPARE(b->hot, a->hot) ?: COMPARE(llabs(a->number - line), llabs(b->number - line)) ?: COMPARE(a->number, b->number);
}

/* Of many lines, those with samples, and then those nearest to the hottest. */
static void read_lines(struct report *report, struct hot_loop *loop)
{
        struct profile *profile = report->profile;
        GUARD(source_text_deinit) struct source_text text = {0};

        if (!loop->source.file)
                return;
        loop->source.problem = source_text_read(
                profile, &profile->modules.items[profile->functions.items[loop->function].module],
                loop->source.file, &report->request->source_paths, &text);
        vec_sort_with(&loop->source.lines, compare_distances, &loop->line);
        if (loop->source.lines.count > LINES_SHOWN)
                loop->source.lines.count = LINES_SHOWN;
        vec_each(line, &loop->source.lines) {
                line->hot = line->number == loop->line;
                if (line->number <= text.lines.count)
                        line->text =
                                names_intern(&profile->names, text.lines.items[line->number - 1]);
        }
        vec_sort(&loop->source.lines, source_lines_compare);
}

static void describe(struct report *report, struct hot_loop *loop)
{
        struct section *section = vec_push(&report->loop_sections);

        section->title = names_printf(&report->profile->names, "Loop %zu: %s",
                                      report->loop_sections.count, loop->label);
        if (loop->limit.kind) {
                section_add(report, section, "Likely Limit", "It %s.", loop->limit.clause);
                section_add(report, section, "Evidence", "%s", loop->limit.evidence);
                section_add(report, section, "To Try", "%s", loop->limit.advice);
        }
        describe_code(report, loop, section);
        read_lines(report, loop);
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        const struct request *request = report->request;

        (void)err;
        if (!report->by_activity)
                return true;
        double min_share = request->min_percent > 0 ? request->min_percent / 100 : LOOP_SHARE;

        hot_loops_find(report, fmin(LOOP_SHARE, min_share));
        vec_each(loop, &report->loops.found)
                if (report->loop_sections.count < (request->top ?: LOOPS_SHOWN) &&
                    percent_of((double)loop->weights[0].amount, (double)report->totals[0].amount) >=
                            request->min_percent)
                        describe(report, loop);
        if (!argument)
                return true;
        if (report->loops.unread_share >= UNREAD_SHARE)
                diagnose(report->profile, DIAG_LOOPS_UNREAD,
                         share_text(&report->profile->names, report->loops.unread_share));
        if (!report->loop_sections.count && report->loops.unread_share <= 1 - min_share)
                diagnose(report->profile, DIAG_NO_LOOPS, 100 * min_share);
        if (report->loop_sections.count && !report->profile->has_stacks)
                diagnose(report->profile, DIAG_LOOPS_WITHOUT_STACKS);
        return true;
}

const struct view loops_view = {
        .flag = {.name = "loops", .help = "the hottest loops, and what limits each", .since = 1},
        .shows = SHOWS_LOOPS,
        .needs = NEEDS_TEAMS | NEEDS_WORKERS,
        .build = build,
};
