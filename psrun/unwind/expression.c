/* The stack machine of DWARF expressions. */
#include "psrun/unwind/expression.h"

#include <dwarf.h>

#define STACK_DEPTH 32
#define STEPS_MAX 1000
#define BRANCH_BYTES 3

struct evaluation {
        struct machine_frame *frame;
        uint64_t cfa;
        uint64_t stack[STACK_DEPTH];
        size_t depth;
        bool failed;
};

static void push(struct evaluation *state, uint64_t value)
{
        if (state->depth == STACK_DEPTH)
                state->failed = true;
        else
                state->stack[state->depth++] = value;
}

static uint64_t peek(struct evaluation *state, uint64_t below_top)
{
        if (below_top < state->depth)
                return state->stack[state->depth - 1 - below_top];
        state->failed = true;
        return 0;
}

static uint64_t pop(struct evaluation *state)
{
        uint64_t value = peek(state, 0);

        state->depth -= state->depth > 0;
        return value;
}

static void push_register(struct evaluation *state, uint64_t number, uint64_t offset)
{
        const struct machine_frame *frame = state->frame;
        uint64_t value = frame->pc;

        if (number != frame->abi->return_address || frame->abi->has_link_register)
                state->failed |= !frame_get(frame, number, &value);
        push(state, value + offset);
}

static void push_memory(struct evaluation *state, uint64_t size)
{
        uint64_t value = 0;

        state->failed |= !frame_read(state->frame, pop(state), &value);
        push(state, size < sizeof(value) ? value & ((UINT64_C(1) << 8 * size) - 1) : value);
}

static uint64_t combine(struct evaluation *state, uint8_t code, uint64_t a, uint64_t b)
{
        switch (code) {
        case DW_OP_plus:
                return a + b;
        case DW_OP_minus:
                return a - b;
        case DW_OP_mul:
                return a * b;
        case DW_OP_div:
                if (b == 0)
                        break;
                return (int64_t)b == -1 ? -a : (uint64_t)((int64_t)a / (int64_t)b);
        case DW_OP_mod:
                if (b == 0)
                        break;
                return a % b;
        case DW_OP_and:
                return a & b;
        case DW_OP_or:
                return a | b;
        case DW_OP_xor:
                return a ^ b;
        case DW_OP_shl:
                return b < 64 ? a << b : 0;
        case DW_OP_shr:
                return b < 64 ? a >> b : 0;
        case DW_OP_shra:
                return (uint64_t)((int64_t)a >> (b < 64 ? b : 63));
        case DW_OP_eq:
                return a == b;
        case DW_OP_ne:
                return a != b;
        case DW_OP_lt:
                return (int64_t)a < (int64_t)b;
        case DW_OP_le:
                return (int64_t)a <= (int64_t)b;
        case DW_OP_gt:
                return (int64_t)a > (int64_t)b;
        case DW_OP_ge:
                return (int64_t)a >= (int64_t)b;
        default:
                break;
        }
        state->failed = true;
        return 0;
}

/* Moves the top of the stack below the count - 1 values under it. */
static void rotate(struct evaluation *state, size_t count)
{
        peek(state, count - 1);
        if (state->failed)
                return;

        uint64_t *lowest = &state->stack[state->depth - count];
        uint64_t top = lowest[count - 1];

        memmove(lowest + 1, lowest, (count - 1) * sizeof(*lowest));
        *lowest = top;
}

static void apply(struct evaluation *state, const struct dwarf_operation *operation)
{
        uint64_t operand = operation->operands[0];
        uint64_t value;

        switch (operation->code) {
        case DW_OP_lit0 ... DW_OP_lit31:
                return push(state, operation->code - DW_OP_lit0);
        case DW_OP_const1u ... DW_OP_consts:
                return push(state, operand);
        case DW_OP_breg0 ... DW_OP_breg31:
                return push_register(state, operation->code - DW_OP_breg0, operand);
        case DW_OP_bregx:
                return push_register(state, operand, operation->operands[1]);
        case DW_OP_call_frame_cfa:
                return push(state, state->cfa);
        case DW_OP_deref:
                return push_memory(state, sizeof(value));
        case DW_OP_deref_size:
                return push_memory(state, operand);
        case DW_OP_dup:
                return push(state, peek(state, 0));
        case DW_OP_over:
                return push(state, peek(state, 1));
        case DW_OP_pick:
                return push(state, peek(state, operand));
        case DW_OP_drop:
                return (void)pop(state);
        case DW_OP_swap:
                return rotate(state, 2);
        case DW_OP_rot:
                return rotate(state, 3);
        case DW_OP_plus_uconst:
                return push(state, pop(state) + operand);
        case DW_OP_neg:
                return push(state, -pop(state));
        case DW_OP_not:
                return push(state, ~pop(state));
        case DW_OP_abs:
                value = pop(state);
                return push(state, (int64_t)value < 0 ? -value : value);
        case DW_OP_nop:
                return;
        default:
                value = pop(state);
                return push(state, combine(state, operation->code, pop(state), value));
        }
}

static size_t branch_target(const struct dwarf_operation *operations, size_t count,
                            const struct dwarf_operation *branch)
{
        uint32_t offset = branch->offset + BRANCH_BYTES + (uint32_t)(int16_t)branch->operands[0];
        size_t index = 0;

        while (index < count && operations[index].offset != offset)
                index++;
        return index;
}

bool expression_evaluate(const struct dwarf_operation *operations, size_t count,
                         struct machine_frame *frame, uint64_t cfa, uint64_t *result)
{
        struct evaluation state = {.frame = frame, .cfa = cfa};

        for (size_t next = 0, steps = 0; next < count && !state.failed; steps++) {
                const struct dwarf_operation *operation = &operations[next++];

                if (steps == STEPS_MAX)
                        return false;
                if (operation->code != DW_OP_skip && operation->code != DW_OP_bra)
                        apply(&state, operation);
                else if (operation->code == DW_OP_skip || pop(&state) != 0)
                        next = branch_target(operations, count, operation);
        }
        *result = peek(&state, 0);
        return !state.failed;
}
