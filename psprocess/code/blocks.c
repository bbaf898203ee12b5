/* Splitting instructions into blocks, and finding loops by a depth-first walk of their graph. */
#include "psprocess/code/blocks.h"

#include <stdlib.h>

/* A block; or the last node, which stands between the indirect jumps and their targets. */
struct node {
        index_vec successors;
        index_vec predecessors;
        uint32_t order;  /* in the walk, from 1 */
        uint32_t last;   /* the highest order among its descendants */
        size_t followed; /* successors, during the walk */
        uint32_t loop;
};

struct graph {
        struct listing *listing;
        VEC(struct node) nodes;
        index_vec walked;
};

static bool ends_block(const struct instruction *instruction)
{
        return instruction->flow != FLOW_NEXT && instruction->flow != FLOW_CALL;
}

static bool falls_through(const struct instruction *instruction)
{
        return !ends_block(instruction) || instruction->flow == FLOW_BRANCH;
}

static uint32_t local_target(const struct listing *listing, const struct instruction *instruction)
{
        return ends_block(instruction) && instruction->target
                       ? listing_find_instruction(listing, instruction->target)
                       : NO_INDEX;
}

void listing_find_blocks(struct listing *listing)
{
        size_t count = listing->instructions.count;
        AUTO_FREE bool *leads = alloc_zeroed(count + 1, sizeof(*leads));
        bool in_padding = false;

        leads[0] = true;
        for (size_t i = 0; i < count; i++) {
                const struct instruction *instruction = &listing->instructions.items[i];
                uint32_t target = local_target(listing, instruction);

                if (target != NO_INDEX)
                        leads[target] = true;
                /* What follows the padding after a jump is reached from somewhere unseen. */
                leads[i] |= in_padding && !instruction->is_padding;
                leads[i + 1] |= ends_block(instruction);
                in_padding = !falls_through(instruction) || (in_padding && instruction->is_padding);
        }
        for (uint32_t i = 0; i < count; i++) {
                if (leads[i])
                        *vec_push(&listing->blocks) = (struct block){
                                .first = i, .loop = NO_INDEX, .next = {NO_INDEX, NO_INDEX}};
                listing->blocks.items[listing->blocks.count - 1].count++;
        }
}

static int compare_with_block(const void *key, const void *item)
{
        return COMPARE(*(const uint32_t *)key, ((const struct block *)item)->first);
}

static void add_edge(struct graph *graph, uint32_t from, uint32_t to)
{
        *vec_push(&graph->nodes.items[from].successors) = to;
        *vec_push(&graph->nodes.items[to].predecessors) = from;
}

static void add_edges(struct graph *graph, uint32_t index)
{
        const struct listing *listing = graph->listing;
        struct block *block = &listing->blocks.items[index];
        const struct instruction *last =
                &listing->instructions.items[block->first + block->count - 1];
        uint32_t target = local_target(listing, last);
        uint32_t count = (uint32_t)listing->blocks.count;

        if (falls_through(last) && index + 1 < count)
                add_edge(graph, index, block->next[0] = index + 1);
        if (last->flow == FLOW_INDIRECT_JUMP)
                add_edge(graph, index, count);
        if (target != NO_INDEX) {
                const struct block *to = bsearch(&target, listing->blocks.items, count, sizeof(*to),
                                                 compare_with_block);

                add_edge(graph, index, block->next[1] = (uint32_t)(to - listing->blocks.items));
        }
}

static bool is_padding(const struct listing *listing, uint32_t index)
{
        const struct block *block = &listing->blocks.items[index];
        const struct instruction *first = &listing->instructions.items[block->first];

        for (uint32_t i = 0; i < block->count; i++) {
                if (!first[i].is_padding)
                        return false;
        }
        return index > 0 && !falls_through(first - 1);
}

static void build_graph(struct graph *graph)
{
        uint32_t count = (uint32_t)graph->listing->blocks.count;

        vec_extend(&graph->nodes, count + 1);
        vec_each(node, &graph->nodes)
                node->loop = NO_INDEX;
        for (uint32_t i = 0; i < count; i++) {
                if (!is_padding(graph->listing, i))
                        add_edges(graph, i);
        }
        /* Padding that is jumped to does run. */
        for (uint32_t i = 0; i < count; i++) {
                if (is_padding(graph->listing, i) && graph->nodes.items[i].predecessors.count > 0)
                        add_edges(graph, i);
        }
        for (uint32_t i = 1; i < count; i++) {
                if (graph->nodes.items[i].predecessors.count == 0 && !is_padding(graph->listing, i))
                        add_edge(graph, count, i);
        }
}

static void walk_from(struct graph *graph, uint32_t root)
{
        AUTO_VEC index_vec path = {0};

        if (!graph->nodes.items[root].order)
                *vec_push(&path) = root;
        while (path.count > 0) {
                uint32_t index = path.items[path.count - 1];
                struct node *node = &graph->nodes.items[index];

                if (!node->order) {
                        *vec_push(&graph->walked) = index;
                        node->order = (uint32_t)graph->walked.count;
                }
                if (node->followed == node->successors.count) {
                        node->last = (uint32_t)graph->walked.count;
                        path.count--;
                        continue;
                }
                uint32_t next = node->successors.items[node->followed++];

                if (!graph->nodes.items[next].order)
                        *vec_push(&path) = next;
        }
}

/* A header's loop is those of its descendants that lead back to it. Headers come in the order of
 * the walk, so an inner loop takes its blocks from the one around it. */
static void add_loop(struct graph *graph, uint32_t header)
{
        struct listing *listing = graph->listing;
        const struct node *top = &graph->nodes.items[header];
        uint32_t index = (uint32_t)listing->loops.count;
        struct loop loop = {.header = header < listing->blocks.count ? header : NO_INDEX,
                            .first_block = NO_INDEX,
                            .parent = top->loop};
        AUTO_VEC index_vec pending = {0};

        for (*vec_push(&pending) = header; pending.count > 0;) {
                const struct node *reached = &graph->nodes.items[pending.items[--pending.count]];

                vec_each(from, &reached->predecessors) {
                        struct node *node = &graph->nodes.items[*from];

                        if (node->loop == index || node->order < top->order ||
                            node->order > top->last)
                                continue;
                        node->loop = index;
                        *vec_push(&pending) = *from;
                        if (*from == listing->blocks.count)
                                continue;
                        listing->blocks.items[*from].loop = index;
                        loop.block_count++;
                        loop.first_block = *from < loop.first_block ? *from : loop.first_block;
                        loop.last_block = *from > loop.last_block ? *from : loop.last_block;
                }
        }
        if (loop.block_count == 0)
                return;
        loop.depth = loop.parent == NO_INDEX ? 1 : listing->loops.items[loop.parent].depth + 1;
        *vec_push(&listing->loops) = loop;
}

void listing_find_loops(struct listing *listing)
{
        struct graph graph = {listing};

        build_graph(&graph);
        for (uint32_t i = 0; i < listing->blocks.count; i++)
                walk_from(&graph, i);
        vec_each(header, &graph.walked)
                add_loop(&graph, *header);
        vec_each(node, &graph.nodes) {
                vec_deinit(&node->successors);
                vec_deinit(&node->predecessors);
        }
        vec_deinit(&graph.nodes);
        vec_deinit(&graph.walked);
}
