/* The calling-context tree. */
#include "psrun/record/calls.h"

void calls_init(struct calls *calls)
{
        *calls = (struct calls){0};
        table_init(&calls->nodes, sizeof(struct call), sizeof(struct call));
}

void calls_deinit(struct calls *calls)
{
        table_deinit(&calls->nodes);
        vec_deinit(&calls->last_path);
}

/* Most of a stack is as it was at the sample before, which saves hashing it. */
static uint32_t find_node(struct calls *calls, size_t depth, const struct call *call)
{
        if (depth < calls->last_path.count) {
                const struct call *last = table_at(&calls->nodes, calls->last_path.items[depth]);

                if (last->place.address == call->place.address &&
                    last->place.image == call->place.image && last->parent == call->parent &&
                    last->cut == call->cut)
                        return calls->last_path.items[depth];
        } else {
                vec_push(&calls->last_path);
        }
        calls->last_path.items[depth] =
                table_index_of(&calls->nodes, table_insert(&calls->nodes, call, NULL));
        return calls->last_path.items[depth];
}

uint32_t calls_add(struct calls *calls, const place_vec *callers, enum stack_cut cut)
{
        uint32_t node = NO_CALL;
        size_t depth = 0;

        if (cut != CUT_NONE)
                node = find_node(calls, depth++, &(struct call){.parent = NO_CALL, .cut = cut});
        for (size_t i = callers->count; i-- > 0;)
                node = find_node(calls, depth++, &(struct call){callers->items[i], node});
        return node;
}
