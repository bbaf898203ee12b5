/* Folded stacks, as flamegraph.pl and speedscope read them: a line for each stack. */
#include <inttypes.h>
#include <math.h>

#include "psprocess/format/format.h"
#include "psprocess/symbols/function_name.h"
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
        bool compares;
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

/* A label depends on which namesakes were sampled, so it may differ between two reports. */
static const char *spelling(struct folding *folding, const struct report *report, uint32_t function)
{
        const char *name = report->profile->functions.items[function].name;

        return folding->compares ? function_source_name(&folding->names, name)
                                 : report->function_labels[function];
}

static void add_tree(struct folding *folding, const struct report *report, enum side side,
                     uint32_t event, bool amounts)
{
        AUTO_FREE const char **names =
                alloc_zeroed(report->profile->functions.count, sizeof(*names));
        AUTO_FREE uint32_t *stack_of = alloc_zeroed(report->tree.nodes.count, sizeof(*stack_of));

        for (size_t i = 0; i < report->tree.nodes.count; i++) {
                const struct tree_node *node = &report->tree.nodes.items[i];
                const char **name = &names[node->function];

                if (!*name)
                        *name = frame_name(folding, spelling(folding, report, node->function));

                struct stack_key key = {
                        node->parent == NO_INDEX ? NO_INDEX : stack_of[node->parent], *name};
                struct folded_stack *stack = table_insert(&folding->stacks, &key, NULL);

                stack->values[side] +=
                        amounts ? node->self[event].amount : node->self[event].samples;
                stack_of[i] = table_index_of(&folding->stacks, stack);
        }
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

static bool write_folded(const struct report *report, FILE *stream, struct error *err)
{
        const struct comparison *comparison = report->comparisons.items;
        GUARD(folding_deinit) struct folding folding = {.compares = comparison != NULL};

        (void)err;
        folding.stacks = table_empty(sizeof(struct stack_key), sizeof(struct folded_stack));
        if (comparison) {
                add_tree(&folding, report, SIDE_CURRENT, comparison->event, true);
                add_tree(&folding, report->base, SIDE_BASE, comparison->base_event, true);
        } else {
                add_tree(&folding, report, SIDE_CURRENT, 0, report->request->show_amounts);
        }
        for (size_t i = 0; i < folding.stacks.count; i++) {
                const struct folded_stack *stack = table_at(&folding.stacks, i);

                if (!stack->values[SIDE_BASE] && !stack->values[SIDE_CURRENT])
                        continue;
                put_path(&folding, i, stream);
                if (comparison)
                        fprintf(stream, "%.0f %.0f\n",
                                per_run(stack->values[SIDE_BASE], comparison->base_runs),
                                per_run(stack->values[SIDE_CURRENT], comparison->runs));
                else
                        fprintf(stream, "%" PRIu64 "\n", stack->values[SIDE_CURRENT]);
        }
        return true;
}

const struct format folded_format = {
        .name = "folded",
        .includes = {&whole_tree_view},
        .takes_comparison = true,
        .write = write_folded,
};
