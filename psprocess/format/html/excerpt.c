/* Shortening a report's tables, tree, listings and groups for a page. */
#include "psprocess/format/html/excerpt.h"

#include <math.h>

#include "psprocess/format/html/fold.h"
#include "psprocess/format/html/heaviest.h"
#include "psprocess/view/rows.h"

/* Of too many groups, so many keep their names: few enough for a lane of the timeline each. */
#define NAMED_GROUPS 48

static void *own(struct excerpt_side *side, void *memory)
{
        return *vec_push(&side->owned) = memory;
}

/* Gives a VEC items of its own, which the side frees. */
#define own_items(side, vec) (vec_unshare(vec), (void)own(side, (vec)->items))

static void shorten_rows(struct excerpt_side *side, row_vec *rows, bool by_inclusive)
{
        size_t limit = bounds_take_rows(&side->bounds, rows->count), count = 0;
        AUTO_VEC weighed_item_vec weighed = {0};

        if (limit == rows->count)
                return;
        vec_each(row, rows)
                vec_push(&weighed)->share =
                        row->is_other ? -1
                                      : heaviest_share(&side->report,
                                                       by_inclusive ? row->inclusive : row->self);

        AUTO_FREE bool *is_kept = heaviest_choose(&weighed, limit);
        struct weight *rest =
                own(side, alloc_zeroed(side->report.profile->events.count, sizeof(*rest)));
        struct row *kept = own(side, alloc_zeroed(limit + 1, sizeof(*kept)));

        vec_each(row, rows)
                if (is_kept[row - rows->items])
                        kept[count++] = *row;
                else
                        weights_add(side->report.profile, rest, row->self);
        kept[count] = row_labelled(OTHER_LABEL);
        kept[count].is_other = true;
        kept[count].self = rest;
        *rows = (row_vec){kept, count + 1};
}

static void shorten_breakdowns(struct excerpt_side *side, breakdown_vec *breakdowns)
{
        breakdowns->count = bounds_take_rows(&side->bounds, breakdowns->count);
        own_items(side, breakdowns);
        vec_each(breakdown, breakdowns)
                shorten_rows(side, &breakdown->rows, false);
}

/* A table that adds up keeps its largest changes, and gets a row for the rest. One of calls keeps
 * its heaviest rows, and with them their callers. */
static void shorten_changes(struct excerpt_side *side, change_vec *changes, bool adds_up)
{
        size_t limit = bounds_take_rows(&side->bounds, changes->count), count = 0;
        AUTO_VEC weighed_item_vec weighed = {0};

        if (limit == changes->count)
                return;
        vec_each(change, changes)
                vec_push(&weighed)->share =
                        adds_up ? 0 : (float)fmax(change->base, change->current);

        AUTO_FREE bool *is_kept = heaviest_choose(&weighed, limit);
        struct change *kept = own(side, alloc_zeroed(limit + 1, sizeof(*kept)));

        kept[limit] = (struct change){OTHER_LABEL, NO_INDEX, .is_other = true};
        vec_each(change, changes) {
                if (is_kept[change - changes->items]) {
                        kept[count++] = *change;
                        continue;
                }
                kept[limit].base += change->base;
                kept[limit].current += change->current;
        }
        *changes = (change_vec){kept, limit + adds_up};
}

static void shorten_tables(struct excerpt_side *side)
{
        struct report *report = &side->report;

        for (int kind = 0; kind < SUMMARY_COUNT; kind++)
                shorten_rows(side, &report->summaries[kind], false);
        shorten_rows(side, &report->inclusive, true);
        shorten_breakdowns(side, &report->breakdowns);
        shorten_breakdowns(side, &report->group_summaries);
        if (report->comparisons.count)
                own_items(side, &report->comparisons);
        vec_each(comparison, &report->comparisons) {
                for (int kind = 0; kind < SUMMARY_COUNT; kind++)
                        shorten_changes(side, &comparison->changes[kind], true);
                comparison->regressions = *bounds_leading(&side->bounds, &comparison->regressions);
                comparison->calls = *bounds_leading(&side->bounds, &comparison->calls);
                own_items(side, &comparison->calls);
                vec_each(table, &comparison->calls)
                        shorten_changes(side, &table->changes, false);
        }
}

static size_t listing_size(const struct report *report, const struct listing *listing)
{
        size_t size = 1 + listing->instructions.count + listing->pairs.count;

        vec_each(source, &listing->sources)
                size += source->lines.count;
        vec_each(costs, &report->function_costs)
                if (costs->function == report->representatives[listing->function])
                        size += costs->lines.count + costs->sites.count;
        return size;
}

static size_t loop_size(const struct report *report, size_t loop)
{
        return 1 + report->loops.found.items[loop].source.lines.count;
}

static size_t code_size(const struct report *report)
{
        size_t size = 0;

        vec_each(listing, &report->listings)
                size += listing_size(report, listing);
        for (size_t i = 0; i < report->loop_sections.count; i++)
                size += loop_size(report, i);
        return size;
}

/* A listing is kept whole or not at all. They come with the hottest first, after those that were
 * asked for. The page shows no pairs of instructions, nor any code of a base. */
static void shorten_code(struct excerpt_side *side, struct excerpt_side *base)
{
        struct report *report = &side->report;
        size_t limit = side->bounds.limits[PART_CODE], *used = &side->bounds.counts[PART_CODE];
        size_t loops = 0, listings = 0;

        *used = code_size(report) + code_size(&base->report);
        if (*used <= limit)
                return;
        base->report.listings.count = base->report.loop_sections.count = *used = 0;
        while (loops < report->loop_sections.count && *used + loop_size(report, loops) <= limit / 2)
                *used += loop_size(report, loops++);
        own_items(side, &report->listings);
        vec_each(listing, &report->listings) {
                listing->pairs.count = 0;

                size_t size = listing_size(report, listing);

                if (*used + size > limit)
                        continue;
                *used += size;
                report->listings.items[listings++] = *listing;
        }
        side->dropped_code =
                report->loop_sections.count - loops + report->listings.count - listings;
        report->loop_sections.count = loops;
        report->listings.count = listings;
}

/* The heaviest and the lightest, of each event. */
static void name_groups(struct excerpt_side *side)
{
        const struct report *report = &side->report;

        if (report->split == LABEL_NONE ||
            report_groups(report)->count <= bounds_groups(&side->bounds))
                return;

        size_t count = MIN(NAMED_GROUPS, bounds_groups(&side->bounds));
        bool *is_named = own(side, alloc_zeroed(report_groups(report)->count, sizeof(*is_named)));

        vec_each(balance, &report->balances) {
                const index_vec *order = &balance->heaviest_groups;
                size_t each = MIN(MAX(count / report->balances.count, 1), order->count);

                for (size_t i = 0; i < each; i++)
                        is_named[order->items[i < each / 3 ? order->count - 1 - i : i - each / 3]] =
                                true;
                if (balance->whole.max_group != NO_INDEX)
                        is_named[balance->whole.max_group] = true;
        }
        side->bounds.is_named = is_named;
}

static void replace_tree(struct excerpt_side *side, struct call_tree *tree, const bool *is_kept)
{
        *tree = fold_tree(side->report.profile, tree, is_kept);
        side->has_other_node = true;
        own(side, tree->nodes.items);
        own(side, tree->node_of_stack);
        own(side, tree->weights);
}

/* The page turns the tree around by itself, and only looks whether there is an inverted one. So
 * that goes first. */
static void shorten_trees(struct excerpt *excerpt, const struct report *report,
                          const struct frame_keys *keys)
{
        struct json_bounds *bounds = &excerpt->sides[SIDE_CURRENT].bounds;
        size_t limit = bounds->limits[PART_TREE], nodes = 0, inverted = 0;
        bool *is_kept[SIDE_COUNT] = {0};

        for (enum side i = 0; i < SIDE_COUNT; i++) {
                nodes += excerpt->sides[i].report.tree.nodes.count;
                inverted += excerpt->sides[i].report.inverted_tree.nodes.count;
        }
        bounds->counts[PART_TREE] = MIN(nodes + inverted, limit);
        if (nodes + inverted <= limit)
                return;
        if (nodes > limit)
                fold_choose(report, keys, keys ? MAX(limit / SIDE_COUNT, 1) : limit, is_kept);
        for (enum side i = 0; i < SIDE_COUNT; i++) {
                struct excerpt_side *side = &excerpt->sides[i];

                if (side->report.inverted_tree.weights)
                        replace_tree(side, &side->report.inverted_tree, NULL);
                if (!is_kept[i])
                        continue;
                for (size_t node = 0; node < side->report.tree.nodes.count; node++)
                        side->folded_nodes += !is_kept[i][node];
                replace_tree(side, &side->report.tree, is_kept[i]);
                free(is_kept[i]);
        }
}

static void start_renumbering(struct excerpt_side *side)
{
        const struct numberings *numbers = &side->report.numbers;
        struct json_bounds *bounds = &side->bounds;
        size_t limit = bounds->limits[PART_ROWS];

        if (numbers->functions.count > limit || side->has_other_node)
                bounds->functions.new_of =
                        own(side, alloc_zeroed(numbers->functions.count, sizeof(uint32_t)));
        if (numbers->modules.count > limit)
                bounds->modules.new_of =
                        own(side, alloc_zeroed(numbers->modules.count, sizeof(uint32_t)));
}

void excerpt_init(struct excerpt *excerpt, const struct report *report,
                  const struct frame_keys *keys, const size_t limits[PART_COUNT])
{
        struct excerpt_side *current = &excerpt->sides[SIDE_CURRENT];
        struct excerpt_side *base = &excerpt->sides[SIDE_BASE];

        *excerpt = (struct excerpt){0};
        current->report = *report;
        if (keys) {
                base->report = *report->base;
                current->report.base = &base->report;
        }
        for (struct excerpt_side *side = keys ? base : current; side <= current; side++) {
                memcpy(side->bounds.limits, limits, sizeof(side->bounds.limits));
                shorten_tables(side);
                name_groups(side);
        }
        shorten_trees(excerpt, report, keys);
        shorten_code(current, base);
        for (struct excerpt_side *side = keys ? base : current; side <= current; side++)
                start_renumbering(side);
}

void excerpt_deinit(struct excerpt *excerpt)
{
        for (enum side i = 0; i < SIDE_COUNT; i++) {
                struct excerpt_side *side = &excerpt->sides[i];

                vec_each(memory, &side->owned)
                        free(*memory);
                vec_deinit(&side->owned);
                vec_deinit(&side->bounds.functions.old_of);
                vec_deinit(&side->bounds.modules.old_of);
        }
}
