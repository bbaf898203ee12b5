/* Links a timed index to the tree, the tables and the listings. Each rule here mirrors the query
 * of the view that made the table, and tests/cli/test_html_timeline.py compares the two. */
#include "psprocess/view/time/timed_links.h"

#include <inttypes.h>

#include "psprocess/query/noise.h"
#include "psprocess/view/attribution.h"
#include "psprocess/view/call_sites.h"
#include "psprocess/view/states.h"
#include "psprocess/view/time/linker.h"
#include "psprocess/view/time/timed_listings.h"
#include "psprocess/view/wait_rows.h"
#include "psprocess/view/zones.h"
#include "psprof/text.h"

static uint32_t row_id(const struct report *report, enum summary_kind kind,
                       const struct location *location)
{
        return report->row_ids[kind][location - report->profile->locations.items];
}

static void link_summaries(struct timed_links *links)
{
        const struct report *report = links->report;
        LINKER tree = linker_start(links, "tree");
        LINKER modules = linker_start(links, "module");
        LINKER functions = linker_start(links, "function");
        LINKER files = linker_start(links, "file");
        LINKER lines = linker_start(links, "line");
        const row_vec *file_rows = &report->summaries[SUMMARY_FILE];
        const row_vec *line_rows = &report->summaries[SUMMARY_LINE];

        vec_each(row, file_rows)
                if (row->is_other)
                        files.other = (uint32_t)(row - file_rows->items);
                else
                        linker_name_row(&files, (struct row_key){row->file},
                                        row - file_rows->items);
        vec_each(row, line_rows)
                if (row->is_other)
                        lines.other = (uint32_t)(row - line_rows->items);
                else
                        linker_name_row(&lines,
                                        (struct row_key){row->file, row->function, row->line},
                                        row - line_rows->items);
        vec_each(point, &links->index->points) {
                const struct location *location = timed_point_location(links, point);
                const struct frame *frame = innermost_frame(report->profile, location);
                uint32_t function = row_id(report, SUMMARY_FUNCTION, location);

                linker_add_point(&tree, point, report->tree.node_of_stack[point->stack]);
                linker_add_point(&modules, point,
                                 number_of(&report->numbers.modules,
                                           row_id(report, SUMMARY_MODULE, location)));
                linker_add_point(&functions, point,
                                 number_of(&report->numbers.functions, function));
                linker_add_point(&files, point,
                                 linker_find_row(&files, (struct row_key){frame->file}));
                linker_add_point(&lines, point,
                                 linker_find_row(&lines, (struct row_key){frame->file, function,
                                                                          frame->line}));
        }
}

static void link_inclusive(struct timed_links *links)
{
        const struct report *report = links->report;
        LINKER modules = linker_start(links, "inclusive-module");
        LINKER functions = linker_start(links, "inclusive-function");

        for (uint32_t node = 0; node < links->index->stacks.count; node++) {
                const struct location *location =
                        stack_location(report->profile, links->index->stacks.items[node]);
                const struct frame *frames = innermost_frame(report->profile, location);

                linker_open_node(&modules, node);
                linker_enter_row(&modules, number_of(&report->numbers.modules,
                                                     row_id(report, SUMMARY_MODULE, location)));
                linker_open_node(&functions, node);
                for (uint32_t i = report->request->innermost ? 0 : location->frame_count - 1;
                     i < location->frame_count; i++)
                        linker_enter_row(&functions,
                                         number_of(&report->numbers.functions, frames[i].function));
        }
}

static void link_spots(struct timed_links *links)
{
        const struct report *report = links->report;
        LINKER spots = linker_start(links, "spot");

        vec_each(point, &links->index->points) {
                uint32_t stack = point->stack;
                const struct frame *frame = own_frame(report, stack);
                struct timed_spot spot = {
                        frame->file && frame->line
                                ? names_printf(&report->profile->names, "%s:%" PRIu32,
                                               text_base_name(frame->file), frame->line)
                                : NULL,
                        number_of(&report->numbers.functions, report->owners[stack])};

                linker_add_point(&spots, point, table_intern(&links->spots.table, &spot));
        }
}

/* The OpenMP regions in which a sleeping opener's time is made up for. Row 0 is any region. */
static void link_regions(struct timed_links *links)
{
        struct report scratch = *links->report;
        LINKER regions = linker_start(links, "region");
        GUARD(table_deinit) struct table seen = table_of_keys(uint64_t);
        struct sampled_event event = scratch.profile->events.items[0];
        struct zones zones;

        event.thinning = (double)links->index->stride;
        links->quantum = noise_quantum(&event);
        memset(&scratch.parallel.regions, 0, sizeof(scratch.parallel.regions));
        zones_init(&zones, &scratch);
        table_intern(&seen, &(uint64_t){ZONE_ANY_REGION});
        vec_each(point, &links->index->points) {
                uint64_t zone = zones.of_stack[point->stack];

                if (zone != ZONE_SERIAL &&
                    (zones.has_opener.items[zone] || !scratch.profile->has_stacks))
                        linker_add_point(&regions, point, table_intern(&seen, &zone));
        }
        zones_deinit(&zones);
        vec_deinit(&scratch.parallel.regions);
}

/* Each of these gives the label of a point's row in one kind of breakdown, or NULL. */
typedef const char *point_labeller(const struct report *report, const struct timed_point *point);

static const char *label_activity(const struct report *report, const struct timed_point *point)
{
        (void)report;
        return activity_words[point->activity];
}

static const char *label_call_site(const struct report *report, const struct timed_point *point)
{
        return CALLED_ACTIVITIES & 1U << point->activity
                       ? call_sites_label(report, point->stack, point->activity)
                       : NULL;
}

static const char *label_state(const struct report *report, const struct timed_point *point)
{
        (void)report;
        return state_label(point->state);
}

static const char *label_system_call(const struct report *report, const struct timed_point *point)
{
        return state_call_label(report, point->state, point->system_call);
}

static const char *label_function_state(const struct report *report,
                                        const struct timed_point *point)
{
        uint32_t function =
                row_id(report, SUMMARY_FUNCTION, stack_location(report->profile, point->stack));

        return state_function_label(report, function, point->state, point->system_call);
}

static void link_breakdown(struct timed_links *links, const struct breakdown *breakdown,
                           point_labeller *label_of)
{
        LINKER rows = linker_start(links, breakdown->kind);

        linker_name_labels(&rows, &breakdown->rows);
        vec_each(point, &links->index->points) {
                const char *label = label_of(links->report, point);

                if (label)
                        linker_add_point(&rows, point, linker_find_label(&rows, label));
        }
}

static void link_waits(struct timed_links *links, const struct breakdown *breakdown,
                       const struct wait_table *table)
{
        LINKER rows = linker_start(links, breakdown->kind);

        linker_name_labels(&rows, &breakdown->rows);
        vec_each(point, &links->index->points) {
                const char *label =
                        wait_row_label(links->report, table, point->labels, point->stack);

                if (label)
                        linker_add_point(&rows, point, linker_find_label(&rows, label));
        }
}

void timed_links_init(struct timed_links *links, const struct report *report,
                      const struct timed_index *index)
{
        static const struct {
                const char *kind;
                point_labeller *label_of;
        } labellers[] = {{"activity", label_activity},
                         {"call-site", label_call_site},
                         {"state", label_state},
                         {"system-call", label_system_call},
                         {"function-state", label_function_state}};

        *links = (struct timed_links){report, index,
                                      .spots.table = table_of_keys(struct timed_spot)};
        link_summaries(links);
        if (report->profile->has_stacks)
                link_inclusive(links);
        link_spots(links);
        link_regions(links);
        vec_each(breakdown, &report->breakdowns)
                for (size_t i = 0; i < ARRAY_COUNT(labellers); i++)
                        if (strcmp(breakdown->kind, labellers[i].kind) == 0)
                                link_breakdown(links, breakdown, labellers[i].label_of);
        vec_each(breakdown, &report->breakdowns)
                for (size_t i = 0; i < WAIT_TABLE_COUNT; i++)
                        if (strcmp(breakdown->kind, wait_tables[i].kind) == 0)
                                link_waits(links, breakdown, &wait_tables[i]);
        vec_each(listing, &report->listings)
                timed_listing_link(links, listing);
}

void timed_links_contract(struct timed_links *links, struct timed_index *index)
{
        size_t before = index->stacks.count;
        AUTO_FREE bool *counts = alloc_zeroed(before, sizeof(*counts));
        /* For each stack, its new node, or else that of the nearest caller that has one. */
        AUTO_FREE uint32_t *nodes = alloc_zeroed(before, sizeof(*nodes));
        uint32_t kept = 0;

        vec_each(link, &links->links)
                vec_each(pair, &link->pairs)
                        if (pair->node < before)
                                counts[pair->node] = true;
        for (size_t i = 0; i < before; i++) {
                uint32_t parent = index->parents.items[i];

                nodes[i] = parent == NO_INDEX ? NO_INDEX : nodes[parent];
                if (!counts[i])
                        continue;
                index->parents.items[kept] = nodes[i];
                index->stacks.items[kept] = index->stacks.items[i];
                nodes[i] = kept++;
        }
        index->stacks.count = index->parents.count = kept;
        table_drop_index(&index->points.table);
        vec_each(point, &index->points)
                point->parent = nodes[point->parent];
        vec_each(link, &links->links)
                vec_each(pair, &link->pairs)
                        pair->node = pair->node < before ? nodes[pair->node]
                                                         : (uint32_t)(pair->node - before + kept);
}

void timed_links_deinit(struct timed_links *links)
{
        vec_each(link, &links->links)
                vec_deinit(&link->pairs);
        vec_deinit(&links->links);
        table_deinit(&links->spots.table);
}
