/* Folded stacks, as flamegraph.pl and speedscope read them: a line for each stack. */
#include <inttypes.h>
#include <math.h>

#include "psprocess/format/format.h"
#include "psprof/text.h"

/* Stacks are matched by their names as printed. */
struct stack_key {
        size_t parent; /* NO_INDEX at a root */
        const char *name;
};

struct folded_stack {
        struct stack_key key;
        uint64_t values[SIDE_COUNT];
};

struct folding {
        struct names names;
        struct table stacks;
};

static void folding_deinit(struct folding *folding)
{
        names_deinit(&folding->names);
        table_deinit(&folding->stacks);
}

/* The format has no way to quote its separator, which Rust's array types hold. */
static const char *frame_name(struct folding *folding, const char *label)
{
        AUTO_VEC text_buffer name = {0};

        text_append_printable(&name, label);
        vec_each(byte, &name)
                if (*byte == ';')
                        *byte = ':';
        return names_intern(&folding->names, text_string(&name));
}

/* Gives each node's stack, and the caller frees that. */
static uint32_t *add_tree(struct folding *folding, const struct report *report,
                          const char *const *labels, enum side side, uint32_t event, bool amounts)
{
        const tree_vec *nodes = &report_shown_tree(report)->nodes;
        AUTO_FREE const char **names =
                alloc_zeroed(report->profile->functions.count, sizeof(*names));
        uint32_t *stack_of = alloc_zeroed(nodes->count, sizeof(*stack_of));

        for (size_t i = 0; i < nodes->count; i++) {
                const struct tree_node *node = &nodes->items[i];
                const char **name = &names[node->function];

                if (!*name)
                        *name = frame_name(folding, labels[node->function]);

                struct stack_key key = {
                        node->parent == NO_INDEX ? NO_INDEX : stack_of[node->parent], *name};
                struct folded_stack *stack = table_insert(&folding->stacks, &key, NULL);

                stack->values[side] +=
                        amounts ? node->self[event].amount : node->self[event].samples;
                stack_of[i] = table_index_of(&folding->stacks, stack);
        }
        return stack_of;
}

static void put_path(const struct folding *folding, size_t index, FILE *stream)
{
        AUTO_VEC string_vec path = {0};

        while (index != NO_INDEX) {
                const struct folded_stack *stack = table_at(&folding->stacks, index);

                *vec_push(&path) = stack->key.name;
                index = stack->key.parent;
        }
        while (path.count > 0) {
                fputs(path.items[--path.count], stream);
                putc(path.count > 0 ? ';' : ' ', stream);
        }
}

static double per_run(uint64_t amount, uint32_t runs)
{
        return round((double)amount / runs);
}

struct group_stack {
        uint32_t group;
        uint32_t stack;
        uint64_t value;
};

static int compare_group_stacks(const void *left, const void *right)
{
        const struct group_stack *a = left, *b = right;

        return COMPARE(a->group, b->group) ?: COMPARE(a->stack, b->stack);
}

/* A group is the first frame of its stacks. */
static void put_groups(struct folding *folding, const struct report *report,
                       const uint32_t *stack_of, FILE *stream)
{
        TABLE(struct group_stack) lines = {
                table_empty(offsetof(struct group_stack, value), sizeof(struct group_stack))};

        result_each(row, report->group_stacks) {
                uint32_t group =
                        report->profile->label_sets.items[row->labels].values[report->split];
                struct group_stack *line = table_insert(
                        &lines.table, &(struct group_stack){group, stack_of[row->id]}, NULL);

                line->value += request_shows_amounts(report->request, report->profile->events.items)
                                       ? row->weights[0].amount
                                       : row->weights[0].samples;
        }
        vec_sort(&lines, compare_group_stacks);
        vec_each(line, &lines) {
                if (!line->value)
                        continue;
                fprintf(stream, "%s;",
                        frame_name(folding,
                                   line->group == NO_INDEX
                                           ? POOL_TITLE
                                           : report_groups(report)->items[line->group].title));
                put_path(folding, line->stack, stream);
                fprintf(stream, "%" PRIu64 "\n", line->value);
        }
        table_deinit(&lines.table);
}

static void put_stacks(const struct folding *folding, const struct comparison *comparison,
                       FILE *stream)
{
        for (size_t i = 0; i < folding->stacks.count; i++) {
                const struct folded_stack *stack = table_at(&folding->stacks, i);

                if (!stack->values[SIDE_BASE] && !stack->values[SIDE_CURRENT])
                        continue;
                put_path(folding, i, stream);
                if (comparison)
                        fprintf(stream, "%.0f %.0f\n",
                                per_run(stack->values[SIDE_BASE], comparison->base_runs),
                                per_run(stack->values[SIDE_CURRENT], comparison->runs));
                else
                        fprintf(stream, "%" PRIu64 "\n", stack->values[SIDE_CURRENT]);
        }
}

static bool write_folded(const struct report *report, FILE *stream, struct error *err)
{
        const struct comparison *comparison = report->comparisons.items;
        GUARD(folding_deinit)
        struct folding folding = {
                .stacks = table_empty(sizeof(struct stack_key), sizeof(struct folded_stack))};
        AUTO_FREE uint32_t *stack_of =
                comparison ? add_tree(&folding, report, report->paired_names[SIDE_CURRENT],
                                      SIDE_CURRENT, comparison->event, true)
                           : add_tree(&folding, report, report->function_labels, SIDE_CURRENT, 0,
                                      request_shows_amounts(report->request,
                                                            report->profile->events.items));

        (void)err;
        if (comparison)
                free(add_tree(&folding, report->base, report->paired_names[SIDE_BASE], SIDE_BASE,
                              comparison->base_event, true));
        if (report->group_stacks)
                put_groups(&folding, report, stack_of, stream);
        else
                put_stacks(&folding, comparison, stream);
        return true;
}

const struct format folded_format = {
        .name = "folded",
        .includes = {&group_stacks_view},
        .shows = SHOWS_GROUPS,
        .takes_comparison = true,
        .write = write_folded,
};
