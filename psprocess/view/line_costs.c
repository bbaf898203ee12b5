/* A stack node has several frames, and so may count for several lines and calls. All the functions
 * are therefore measured on a tree of their own, with a node for each such item on a stack, where
 * one inclusive query counts recursion once. */
#include "psprocess/view/line_costs.h"

#include "psprocess/view/rows.h"

enum cost_item_kind { ITEM_LINE, ITEM_CALL, ITEM_INLINED_CALL, ITEM_SITE };

struct cost_item {
        const char *file;
        uint32_t line;
        uint32_t kind;
        uint32_t subject; /* among the report's function costs */
        uint32_t other;   /* the callee, or for a site the caller */
        uint64_t address; /* of a site without a line */
        /* The key ends here. Of a site: */
        const struct location *location;
        const struct frame *frame;
};

struct cost_step {
        uint32_t parent;
        uint32_t item;
        uint32_t id; /* the item, or NO_INDEX for a site within a recursion */
};

struct cost_tree {
        struct report *report;
        uint32_t *subjects; /* by representative: its place among the function costs, or NO_INDEX */
        TABLE(struct cost_item) items;
        TABLE(struct cost_step) steps; /* the first is the root above all */
        uint32_t *own_items;           /* by stack: the line whose own code its leaf is */
};

static bool is_within(const struct cost_tree *tree, uint32_t step, uint32_t subject)
{
        for (; step; step = tree->steps.items[step].parent)
                if (tree->items.items[tree->steps.items[step].item].subject == subject)
                        return true;
        return false;
}

static uint32_t add_step(struct cost_tree *tree, uint32_t parent, struct cost_item item)
{
        struct cost_step key = {parent, table_intern(&tree->items.table, &item)};
        bool added;
        struct cost_step *step = table_insert(&tree->steps.table, &key, &added);

        if (added)
                step->id = item.kind == ITEM_SITE && is_within(tree, parent, item.subject)
                                   ? NO_INDEX
                                   : key.item;
        return table_index_of(&tree->steps.table, step);
}

/* From a frame of the location to the function that it calls or inlines. */
static uint32_t add_call(struct cost_tree *tree, uint32_t step, const struct location *location,
                         const struct frame *frame, uint32_t function, enum cost_item_kind kind)
{
        uint32_t caller = tree->report->representatives[frame->function];

        if (tree->subjects[caller] != NO_INDEX)
                step = add_step(tree, step,
                                (struct cost_item){frame->file, frame->line, kind,
                                                   tree->subjects[caller], function});
        if (tree->subjects[function] != NO_INDEX)
                step = add_step(tree, step,
                                (struct cost_item){frame->file, frame->line, ITEM_SITE,
                                                   tree->subjects[function], caller,
                                                   frame->line ? 0 : location->address, location,
                                                   frame});
        return step;
}

static uint32_t add_stack(struct cost_tree *tree, uint32_t stack, const uint32_t *step_of_stack)
{
        const struct profile *profile = tree->report->profile;
        const struct location *location = stack_location(profile, stack);
        uint32_t parent = profile->stacks.items[stack].parent;
        const struct location *call = parent == NO_INDEX ? NULL : stack_location(profile, parent);
        const struct frame *caller = parent == NO_INDEX ? NULL : innermost_frame(profile, call);
        uint32_t step = parent != NO_INDEX ? step_of_stack[parent] : 0;

        for (uint32_t i = location->frame_count; i-- > 0;) {
                const struct frame *frame = innermost_frame(profile, location) + i;
                uint32_t function = tree->report->representatives[frame->function];
                uint32_t subject = tree->subjects[function];

                if (parent != NO_INDEX || i + 1 < location->frame_count)
                        step = add_call(tree, step, call, caller, function,
                                        i + 1 < location->frame_count ? ITEM_INLINED_CALL
                                                                      : ITEM_CALL);
                if (subject != NO_INDEX)
                        step = add_step(tree, step,
                                        (struct cost_item){frame->file, frame->line, ITEM_LINE,
                                                           subject, NO_INDEX});
                tree->own_items[stack] =
                        subject == NO_INDEX ? NO_INDEX : tree->steps.items[step].item;
                call = location;
                caller = frame;
        }
        return step;
}

static void add_item(struct report *report, const struct cost_item *item,
                     const struct weight *inclusive, const struct weight *self)
{
        struct function_costs *costs = &report->function_costs.items[item->subject];

        if (item->kind != ITEM_SITE) {
                *vec_push(&costs->lines) = (struct line_cost){
                        item->file, item->line, item->other, item->kind == ITEM_INLINED_CALL,
                        self,       inclusive};
                costs->has_calls |= item->kind != ITEM_LINE;
                return;
        }

        struct row row = row_of_function(report, item->other);

        row.label =
                frame_label(report, report->short_labels[item->other], item->location, item->frame);
        row.file = item->file;
        row.line = item->line;
        row.self = inclusive;
        *vec_push(&costs->sites) = row;
}

static int compare_costs(const void *left, const void *right, void *context)
{
        const struct report *report = context;
        const struct line_cost *a = left, *b = right;

        return names_compare(a->file, b->file) ?: COMPARE(a->line, b->line) ?: COMPARE(!a->self, !b->self)
               ?: weights_compare(report->profile, a->inclusive, b->inclusive)
               ?: (a->self ? 0 : strcmp(report->short_labels[a->callee], report->short_labels[b->callee]))
               ?: COMPARE(a->is_inlined, b->is_inlined);
}

static void weigh(struct cost_tree *tree, uint32_t *step_of_stack)
{
        struct report *report = tree->report;
        struct call_tree shape = {.node_of_stack = step_of_stack};
        AUTO_VEC index_vec ids = {0};

        vec_each(step, &tree->steps) {
                vec_push(&shape.nodes)->parent = step->parent;
                *vec_push(&ids) = step->id;
        }

        const struct result *inclusive =
                report_query(report, (struct query){BY_TREE_NODE, ids.items, &shape, true});
        const struct result *self = report_query(report, (struct query){BY_STACK, tree->own_items});

        result_each(row, inclusive) {
                const struct cost_item *item = &tree->items.items[row->id];

                add_item(report, item, row->weights,
                         item->kind == ITEM_LINE ? report_weights_of(report, self, row->id) : NULL);
        }
        vec_deinit(&shape.nodes);
}

void line_costs_measure(struct report *report, const index_vec *functions)
{
        const struct profile *profile = report->profile;
        AUTO_FREE uint32_t *subjects = alloc_zeroed(profile->functions.count, sizeof(uint32_t));
        AUTO_FREE uint32_t *step_of_stack = alloc_zeroed(profile->stacks.count, sizeof(uint32_t));
        AUTO_FREE uint32_t *own_items = alloc_zeroed(profile->stacks.count, sizeof(uint32_t));
        struct cost_tree tree = {
                report,
                subjects,
                {table_empty(offsetof(struct cost_item, location), sizeof(struct cost_item))},
                {table_empty(offsetof(struct cost_step, id), sizeof(struct cost_step))},
                own_items};

        memset(subjects, 0xff, profile->functions.count * sizeof(*subjects));
        vec_each(function, functions) {
                if (report_costs_of(report, *function))
                        continue;
                subjects[*function] = (uint32_t)report->function_costs.count;
                vec_push(&report->function_costs)->function = *function;
        }
        table_intern(&tree.steps.table, &(struct cost_step){NO_INDEX, NO_INDEX, NO_INDEX});
        for (uint32_t stack = 0; stack < profile->stacks.count; stack++)
                step_of_stack[stack] = add_stack(&tree, stack, step_of_stack);
        weigh(&tree, step_of_stack);
        vec_each(costs, &report->function_costs) {
                vec_sort_with(&costs->lines, compare_costs, report);
                rows_sort(report, &costs->sites, false);
        }
        table_deinit(&tree.items.table);
        table_deinit(&tree.steps.table);
}
