/* Decoding a function's graph forwards, and spreading recipes through it backwards. */
#include "psrun/unwind/code/paths.h"

#include <string.h>

#include "psprof/table.h"
#include "psrun/unwind/code/arch_decoder.h"

/* Bounds on the time of one question, and on the memory of all answers. */
#define GRAPH_NODES_MAX 65536
#define CALLEE_DEPTH_MAX 4
#define ANSWERS_MAX (1 << 20)
#define RECIPES_MAX (1 << 17)
#define DEAD_END_INSTRUCTIONS 8
#define PROLOGUE_INSTRUCTIONS 32

/* Recipes go by their index plus one, so 0 is none. */
struct code_answer {
        uint64_t address;
        uint64_t head; /* the code's first bytes, where it may change */
        uint32_t recipes[WAY_COUNT];
};

struct code_paths {
        const struct abi *abi;
        struct code_source source;
        struct effects_decoder *decoder;
        struct table answers;
        TABLE(struct recipe) recipes;
        unsigned depth; /* of questions about callees */
        size_t budget;  /* the instructions that the current question may still decode */
};

/* An edge is twice the index of the node that it leaves, plus its place there. */
enum { EDGE_ON, EDGE_AWAY, EDGES_PER_NODE };

struct code_node {
        struct code_answer answer;
        struct effects effects;
        bool is_settled; /* by an earlier question */
        bool is_doubted;
        uint32_t first_edge_in; /* a list through next_edges, ended by NO_INDEX */
        uint32_t next_edges[EDGES_PER_NODE];
        uint32_t heir; /* the node from whose recipe this one's came */
};

struct code_graph {
        struct code_paths *paths;
        TABLE(struct code_node) nodes;
        index_vec queue;
};

struct code_paths *code_paths_create(const struct abi *abi, struct code_source source)
{
        struct code_paths *paths = alloc_zeroed(1, sizeof(*paths));

        *paths = (struct code_paths){abi, source, effects_decoder_create(abi),
                                     table_empty(sizeof(uint64_t), sizeof(struct code_answer))};
        paths->recipes.table = table_of_keys(struct recipe);
        return paths;
}

static void forget_answers(struct code_paths *paths)
{
        table_deinit(&paths->answers);
        table_deinit(&paths->recipes.table);
}

void code_paths_destroy(struct code_paths *paths)
{
        if (!paths)
                return;
        forget_answers(paths);
        effects_decoder_destroy(paths->decoder);
        free(paths);
}

static uint64_t head_of(const struct code_paths *paths, uint64_t address)
{
        uint64_t head = 0;

        if (paths->source.may_change)
                paths->source.read(paths->source.owner, address, (unsigned char *)&head,
                                   sizeof(head));
        return head;
}

static const struct code_answer *recall(const struct code_paths *paths, uint64_t address)
{
        const struct code_answer *answer = table_find(&paths->answers, &address);

        return answer && answer->head == head_of(paths, address) ? answer : NULL;
}

static struct effects decode_at(struct code_paths *paths, uint64_t address)
{
        unsigned char code[DECODER_BYTES_MAX];
        size_t size = paths->source.read(paths->source.owner, address, code, sizeof(code));

        /* Zeroes are valid on x86, and would lead through all of a JIT's unused memory. */
        if (size >= sizeof(uint32_t) && memcmp(code, &(uint32_t){0}, sizeof(uint32_t)) == 0)
                size = 0;
        return effects_decode(paths->decoder, code, size, address);
}

static void add_edge(struct code_graph *graph, uint32_t from, unsigned place, uint64_t address)
{
        bool added;
        struct code_node *to = table_insert(&graph->nodes.table, &address, &added);

        graph->nodes.items[from].next_edges[place] = added ? NO_INDEX : to->first_edge_in;
        to->first_edge_in = from * EDGES_PER_NODE + place;
        if (added)
                *vec_push(&graph->queue) = table_index_of(&graph->nodes.table, to);
}

static void explore(struct code_graph *graph, uint32_t index)
{
        struct code_paths *paths = graph->paths;
        struct code_node *node = &graph->nodes.items[index];
        uint64_t address = node->answer.address;
        const struct code_answer *known = recall(paths, address);

        node->is_settled = known || paths->budget == 0;
        if (known)
                node->answer = *known;
        if (node->is_settled)
                return;
        paths->budget--;

        struct effects effects = node->effects = decode_at(paths, address);
        enum transfer transfer = effects.transfer;

        node->answer.head = head_of(paths, address);
        if (transfer == TRANSFER_BRANCH || transfer == TRANSFER_JUMP)
                add_edge(graph, index, EDGE_AWAY, effects.destination);
        if (transfer != TRANSFER_JUMP && transfer != TRANSFER_RETURN && transfer != TRANSFER_TRAP &&
            transfer != TRANSFER_UNKNOWN)
                add_edge(graph, index, EDGE_ON, address + effects.size);
}

static uint32_t number_of(struct code_paths *paths, struct recipe recipe)
{
        return table_intern(&paths->recipes.table, &recipe) + 1;
}

/* The recipe of a node at which paths of that way end, or 0. */
static uint32_t recipe_at_end(struct code_paths *paths, const struct code_node *node, enum way way)
{
        const struct abi *abi = paths->abi;
        const struct effects *effects = &node->effects;

        if (node->answer.recipes[WAY_RETURN])
                return way == WAY_RETURN || way == WAY_NEXT_BLOCK ? node->answer.recipes[WAY_RETURN]
                                                                  : 0;
        if (node->is_settled)
                return node->answer.recipes[way];
        if (way == WAY_RETURN && effects->transfer == TRANSFER_RETURN)
                return number_of(paths, recipe_of_return(abi, effects->via, effects->popped));
        if (effects->transfer != TRANSFER_COMPUTED_JUMP)
                return 0;
        if (way == WAY_JUMP && effects->via != NO_REGISTER)
                return number_of(paths, recipe_of_jump(abi, effects->via));
        return way == WAY_TAIL_CALL
                       ? number_of(paths, recipe_of_return(abi, abi->return_address, 0))
                       : 0;
}

static struct code_answer answer_for(struct code_paths *paths, uint64_t address);

/* A call that never returns is followed by the next function, whose first instruction has no frame.
 * So a call from code with no frame counts only if the callee is seen to return. A PLT's entry
 * shows nothing. */
static bool is_seen_to_return(struct code_paths *paths, const struct effects *call)
{
        if (call->transfer != TRANSFER_CALL || paths->depth == CALLEE_DEPTH_MAX)
                return false;

        struct effects first = decode_at(paths, call->destination);

        if (first.transfer == TRANSFER_NONE && !first.count && !first.clobbered)
                first = decode_at(paths, call->destination + first.size);
        if (first.transfer == TRANSFER_RETURN && first.has_destination)
                return false;
        paths->depth++;

        bool returns = answer_for(paths, call->destination).recipes[WAY_RETURN];

        paths->depth--;
        return returns;
}

/* The recipe before a node, given that after it; or 0. */
static uint32_t carry_back(struct code_paths *paths, const struct effects *effects, uint32_t after,
                           enum way way)
{
        bool calls =
                effects->transfer == TRANSFER_CALL || effects->transfer == TRANSFER_COMPUTED_CALL;

        if (effects->transfer == TRANSFER_COMPUTED_JUMP)
                return way == WAY_NEXT_BLOCK ? after : 0;
        if (!recipe_may_change(&paths->recipes.items[after - 1], effects))
                return after;

        struct recipe recipe = paths->recipes.items[after - 1];

        if (!recipe_step_back(&recipe, paths->abi, effects) ||
            (calls && way == WAY_RETURN && recipe_is_frameless(&recipe, paths->abi) &&
             !is_seen_to_return(paths, effects)))
                return 0;
        return number_of(paths, recipe);
}

static void spread_from(struct code_graph *graph, uint32_t index, enum way way)
{
        struct code_paths *paths = graph->paths;
        struct code_node *nodes = graph->nodes.items;

        for (uint32_t edge = nodes[index].first_edge_in; edge != NO_INDEX;
             edge = nodes[edge / EDGES_PER_NODE].next_edges[edge % EDGES_PER_NODE]) {
                struct code_node *node = &nodes[edge / EDGES_PER_NODE];
                uint32_t *held = &node->answer.recipes[way];

                if (way != WAY_RETURN && node->answer.recipes[WAY_RETURN])
                        continue;

                uint32_t found =
                        carry_back(paths, &node->effects, nodes[index].answer.recipes[way], way);

                if (found && *held) {
                        node->is_doubted |= recipes_conflict(&paths->recipes.items[found - 1],
                                                             &paths->recipes.items[*held - 1]);
                } else if (found) {
                        *held = found;
                        node->heir = index;
                        *vec_push(&graph->queue) = edge / EDGES_PER_NODE;
                }
        }
}

/* Where two paths disagree, as around a loop that pushes, neither is believed. */
static void solve(struct code_graph *graph, enum way way)
{
        struct code_node *nodes = graph->nodes.items;

        graph->queue.count = 0;
        for (uint32_t i = 0; i < graph->nodes.count; i++) {
                nodes[i].answer.recipes[way] = recipe_at_end(graph->paths, &nodes[i], way);
                nodes[i].heir = i;
                nodes[i].is_doubted = false;
                if (nodes[i].answer.recipes[way])
                        *vec_push(&graph->queue) = i;
        }
        for (size_t i = 0; i < graph->queue.count; i++)
                spread_from(graph, graph->queue.items[i], way);
        vec_each(index, &graph->queue) {
                struct code_node *node = &nodes[*index];

                node->is_doubted |= nodes[node->heir].is_doubted;
                if (node->is_doubted)
                        node->answer.recipes[way] = 0;
        }
}

static struct code_answer answer_for(struct code_paths *paths, uint64_t address)
{
        const struct code_answer *known = recall(paths, address);
        struct code_graph graph = {paths};

        if (known)
                return *known;
        graph.nodes.table = table_empty(sizeof(address), sizeof(struct code_node));
        ((struct code_node *)table_insert(&graph.nodes.table, &address, NULL))->first_edge_in =
                NO_INDEX;
        for (vec_push(&graph.queue); graph.queue.count > 0;)
                explore(&graph, graph.queue.items[--graph.queue.count]);
        for (enum way way = 0; way < WAY_COUNT; way++)
                solve(&graph, way);

        struct code_answer answer = graph.nodes.items[0].answer;

        vec_each(node, &graph.nodes)
                if (!node->is_settled)
                        *(struct code_answer *)table_insert(&paths->answers, node, NULL) =
                                node->answer;
        table_deinit(&graph.nodes.table);
        vec_deinit(&graph.queue);
        return answer;
}

const struct recipe *code_paths_find(struct code_paths *paths, uint64_t address, enum way way)
{
        if (!paths->decoder)
                return NULL;
        if (paths->answers.count > ANSWERS_MAX || paths->recipes.count > RECIPES_MAX)
                forget_answers(paths);
        paths->budget = GRAPH_NODES_MAX;

        uint32_t number = answer_for(paths, address).recipes[way];

        return number ? &paths->recipes.items[number - 1] : NULL;
}

bool code_paths_frame_bytes(struct code_paths *paths, uint64_t start, uint64_t *bytes)
{
        const struct abi *abi = paths->abi;
        bool is_set = false;

        *bytes = 0;
        for (int i = 0; i < PROLOGUE_INSTRUCTIONS && paths->decoder; i++) {
                struct effects effects = decode_at(paths, start);

                if (effects.transfer != TRANSFER_NONE && effects.transfer != TRANSFER_BRANCH)
                        break;
                for (const struct effect *sum = effects.list; sum < effects.list + effects.count;
                     sum++) {
                        if (sum->kind != EFFECT_ADD || sum->source != abi->stack_pointer)
                                continue;
                        /* A branch may have passed over an early return. */
                        if (sum->target == abi->stack_pointer && is_set && sum->offset > 0)
                                return true;
                        if (sum->target == abi->stack_pointer && is_set)
                                *bytes -= (uint64_t)sum->offset;
                        is_set |= sum->target == abi->frame_pointer && sum->offset == 0;
                }
                start += effects.size;
        }
        return is_set;
}

bool code_paths_is_dead_end(struct code_paths *paths, uint64_t address)
{
        const struct recipe *recipe = code_paths_find(paths, address, WAY_RETURN);

        for (int i = 0; i < DEAD_END_INSTRUCTIONS && paths->decoder && !recipe; i++) {
                struct effects effects = decode_at(paths, address);

                if (effects.transfer != TRANSFER_NONE)
                        return effects.transfer == TRANSFER_TRAP ||
                               effects.transfer == TRANSFER_CALL ||
                               effects.transfer == TRANSFER_COMPUTED_CALL;
                address += effects.size;
        }
        return false;
}
