/* A loop laid out for following values through one iteration. */
#ifndef PSPROCESS_CODE_LOOP_BODY_H
#define PSPROCESS_CODE_LOOP_BODY_H

#include "psprocess/code/operation.h"

/* A listing's operations, and what is known of its registers. */
struct routine_code {
        const struct listing *listing;
        struct operation *operations; /* one for each instruction */
        uint64_t stack_registers;     /* the stack pointer, and the frame pointer if it has one */
        struct register_constants {
                bool is_reached;
                uint32_t known; /* a bit for each general register */
                uint64_t values[REGISTER_FIRST_VECTOR];
        } * constants; /* at the start of each block */
};

void routine_code_init(struct routine_code *code, const struct listing *listing);
void routine_code_deinit(struct routine_code *code);

#define CELLS_MAX (REGISTER_COUNT + 192)

/* A cell holds a value: it is a register, or memory at an address that the loop does not change. */
struct loop_body {
        const struct routine_code *code;
        uint32_t loop;
        index_vec
                order; /* its blocks, with those of inner loops: each before all that it leads to */
        uint32_t *places; /* by block: its place in order, or NO_INDEX */
        bool has_unknown_jump;
        struct memory_cell {
                struct linear_sum address;
                uint16_t bytes;
        } memory[CELLS_MAX - REGISTER_COUNT];
        uint32_t cell_count;
        bool is_written[CELLS_MAX];
};

void loop_body_init(struct loop_body *body, const struct routine_code *code, uint32_t loop);
void loop_body_deinit(struct loop_body *body);

/* The cell that the operation loads or stores, or NO_INDEX. */
uint32_t loop_body_cell(const struct loop_body *body, const struct operation *operation);
/* Whether the operation's memory operand holds any of the cell. */
bool loop_body_touches(const struct loop_body *body, const struct operation *operation,
                       uint32_t cell);

/* A frame pointer that the loop changes is an ordinary pointer, which began at a local array. */
static inline bool operation_uses_stack(const struct loop_body *body,
                                        const struct operation *operation)
{
        unsigned base = operation->address.registers[0];

        return (operation->loads || operation->stores) &&
               operation->address.registers[1] == REGISTER_NONE &&
               register_bit(base) & body->code->stack_registers &&
               (base == REGISTER_STACK || !body->is_written[base]);
}

/* Declares index for each instruction of a block. */
#define block_each(index, block)                                                                   \
        for (uint32_t(index) = (block)->first; (index) < (block)->first + (block)->count; (index)++)

#endif
