/* Runs a few iterations on a CPU of unlimited width, and sees how fast each cell falls behind. */
#include "psprocess/code/chain.h"

#define LOAD_CYCLES 5
#define ITERATIONS 8

static bool has_one_path(const struct loop_body *body)
{
        vec_each(index, &body->order) {
                const struct block *block = &body->code->listing->blocks.items[*index];

                if (block->loop != body->loop ||
                    (block->next[0] != NO_INDEX && body->places[block->next[0]] != NO_INDEX &&
                     block->next[1] != NO_INDEX && body->places[block->next[1]] != NO_INDEX))
                        return false;
        }
        return !body->has_unknown_jump;
}

static unsigned latest(const unsigned *ready, uint64_t registers, unsigned time)
{
        for (; registers; registers &= registers - 1)
                time = ready[__builtin_ctzll(registers)] > time ? ready[__builtin_ctzll(registers)]
                                                                : time;
        return time;
}

static uint64_t registers_of(const struct linear_sum *sum)
{
        return register_bit(sum->registers[0]) | register_bit(sum->registers[1]);
}

/* ready has the time at which each cell gets its value. */
static void run(const struct loop_body *body, const struct operation *operation, bool times_floats,
                unsigned *ready)
{
        uint32_t cell = loop_body_cell(body, operation);
        unsigned stepped = latest(ready, registers_of(&operation->step.sum), 0) + 1;
        unsigned loaded = latest(ready, registers_of(&operation->address),
                                 cell == NO_INDEX ? 0 : ready[cell]);
        unsigned done =
                latest(ready, operation->reads, operation->loads ? loaded + LOAD_CYCLES : 0) +
                (times_floats || operation->kind != OPERATION_FLOAT ? operation->latency : 0);

        for (uint64_t rest = operation->writes; rest; rest &= rest - 1)
                ready[__builtin_ctzll(rest)] = done;
        if (operation->step.target < REGISTER_COUNT)
                ready[operation->step.target] = stepped;
        if (operation->stores && cell != NO_INDEX)
                ready[cell] = done;
}

/* Of the slowest chain, for one iteration. */
static unsigned chain_cycles(const struct loop_body *body, bool times_floats)
{
        unsigned ready[CELLS_MAX] = {0}, halfway[CELLS_MAX] = {0};
        unsigned most = 0;

        for (int iteration = 0; iteration < 2 * ITERATIONS; iteration++) {
                if (iteration == ITERATIONS)
                        memcpy(halfway, ready, sizeof(ready));
                vec_each(index, &body->order)
                        block_each(i, &body->code->listing->blocks.items[*index])
                                run(body, &body->code->operations[i], times_floats, ready);
        }
        for (uint32_t cell = 0; cell < body->cell_count; cell++) {
                unsigned cycles = (ready[cell] - halfway[cell]) / ITERATIONS;

                most = cycles > most ? cycles : most;
        }
        return most;
}

/* A chain is of floating-point operations if the loop would be faster without their latency. */
struct dependency_chain chain_find(const struct loop_body *body)
{
        if (!has_one_path(body))
                return (struct dependency_chain){0};

        unsigned cycles = chain_cycles(body, true);

        return (struct dependency_chain){.cycles = cycles,
                                         .is_float = chain_cycles(body, false) < cycles};
}
