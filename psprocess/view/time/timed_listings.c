/* Links a timed index to a listing's instructions, source lines, line costs and call sites. */
#include "psprocess/view/time/timed_listings.h"

#include "psprocess/view/listings.h"
#include "psprocess/view/rows.h"
#include "psprocess/view/time/linker.h"

static struct linker start_part(struct timed_links *links, const struct listing *listing,
                                const char *part)
{
        return linker_start(links, names_printf(&links->report->profile->names, "%s/%td", part,
                                                listing - links->report->listings.items));
}

/* The function's samples that fall on no instruction count for a row after the last. */
static void link_instructions(struct timed_links *links, const struct listing *listing)
{
        const struct profile *profile = links->report->profile;
        LINKER own = start_part(links, listing, "instructions");
        LINKER called = start_part(links, listing, "called");

        vec_each(point, &links->index->points) {
                const struct location *location = timed_point_location(links, point);

                if (!listing_holds_location(profile, listing->function, location, false))
                        continue;

                uint32_t row = listing_find_instruction(listing, location->address);

                linker_add_point(&own, point,
                                 row == NO_INDEX ? (uint32_t)listing->instructions.count : row);
        }
        for (uint32_t node = 0; node < links->index->stacks.count; node++) {
                uint32_t parent = profile->stacks.items[links->index->stacks.items[node]].parent;

                linker_open_node(&called, node);
                if (parent == NO_INDEX)
                        continue;

                const struct location *call = stack_location(profile, parent);

                if (outermost_frame(profile, call)->function == listing->function)
                        linker_enter_row(&called, listing_find_instruction(listing, call->address));
        }
}

/* The lines of all its files are numbered in one run. */
static void link_sources(struct timed_links *links, const struct listing *listing)
{
        const struct report *report = links->report;
        LINKER lines = start_part(links, listing, "sources");
        size_t count = 0;

        vec_each(source, &listing->sources)
                vec_each(line, &source->lines)
                        linker_name_row(&lines, (struct row_key){source->file, 0, line->number},
                                        count++);
        vec_each(point, &links->index->points) {
                const struct location *location = timed_point_location(links, point);
                const struct frame *frame = innermost_frame(report->profile, location);
                struct row_key key = {frame->file, 0, frame->file ? frame->line : 0};

                if (listing_holds_location(report->profile, listing->function, location,
                                           report->request->innermost))
                        linker_add_point(&lines, point, linker_find_row(&lines, key));
        }
}

static uint32_t find_cost(const struct linker *costs, const struct frame *frame, uint32_t callee,
                          bool is_inlined)
{
        return linker_find_row(costs,
                               (struct row_key){frame->file, callee, frame->line, is_inlined});
}

/* The links of one function's lines and calls, and of the calls to it. */
struct cost_linkers {
        struct linker *costs;
        struct linker *sites;
        uint32_t subject;
};

/* From a frame of the location to the frame that it calls or inlines. */
static void enter_call(const struct cost_linkers *to, const struct location *location,
                       const struct frame *frame, const struct frame *callee, bool is_inlined)
{
        const struct report *report = to->costs->links->report;
        uint32_t caller = report->representatives[frame->function];
        uint32_t function = report->representatives[callee->function];
        bool is_recursion = to->costs->last.items[to->costs->last.count - 1];

        if (caller == to->subject)
                linker_enter_row(to->costs, find_cost(to->costs, frame, function, is_inlined));
        if (function != to->subject || is_recursion)
                return;

        const char *label = frame_label(report, report->short_labels[caller], location, frame);

        linker_enter_row(to->sites, linker_find_label(to->sites, label));
}

static void enter_stack(const struct cost_linkers *to, uint32_t stack)
{
        const struct report *report = to->costs->links->report;
        const struct profile *profile = report->profile;
        uint32_t parent = profile->stacks.items[stack].parent;
        const struct location *location = stack_location(profile, stack);
        const struct frame *frames = innermost_frame(profile, location);

        if (parent != NO_INDEX)
                enter_call(to, stack_location(profile, parent),
                           innermost_frame(profile, stack_location(profile, parent)),
                           outermost_frame(profile, location), false);
        for (uint32_t i = location->frame_count; i-- > 0;) {
                if (report->representatives[frames[i].function] == to->subject)
                        linker_enter_row(to->costs,
                                         find_cost(to->costs, &frames[i], NO_INDEX, false));
                if (i > 0)
                        enter_call(to, location, &frames[i], &frames[i - 1], true);
        }
}

static void link_costs(struct timed_links *links, const struct listing *listing,
                       const struct function_costs *measured)
{
        const struct report *report = links->report;
        LINKER own = start_part(links, listing, "own-costs");
        LINKER costs = start_part(links, listing, "line-costs");
        LINKER sites = start_part(links, listing, "call-sites");

        vec_each(cost, &measured->lines)
                linker_name_row(
                        &costs,
                        (struct row_key){cost->file, cost->callee, cost->line, cost->is_inlined},
                        (size_t)(cost - measured->lines.items));
        linker_name_labels(&sites, &measured->sites);
        for (uint32_t node = 0; node < links->index->stacks.count; node++) {
                linker_open_node(&costs, node);
                linker_open_node(&sites, node);
                enter_stack(&(struct cost_linkers){&costs, &sites, measured->function},
                            links->index->stacks.items[node]);
        }
        vec_each(point, &links->index->points) {
                const struct frame *frame =
                        innermost_frame(report->profile, timed_point_location(links, point));

                if (report->representatives[frame->function] == measured->function)
                        linker_add_point(&own, point, find_cost(&costs, frame, NO_INDEX, false));
        }
}

void timed_listing_link(struct timed_links *links, const struct listing *listing)
{
        const struct function_costs *costs = report_costs_shown_with(links->report, listing);

        link_instructions(links, listing);
        link_sources(links, listing);
        if (costs)
                link_costs(links, listing, costs);
}
