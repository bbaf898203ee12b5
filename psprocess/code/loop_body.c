/* The constants of a function, and the order and the cells of a loop. */
#include "psprocess/code/loop_body.h"

static bool find_constant(const struct register_constants *state, const struct formula *formula,
                          uint64_t *value)
{
        *value = formula->sum.constant;
        for (size_t i = 0; i < 2; i++) {
                unsigned number = formula->sum.registers[i];

                if (number == REGISTER_NONE)
                        continue;
                if (!(state->known & register_bit(number)))
                        return false;
                *value += formula->sum.factors[i] * state->values[number];
        }
        return formula->target < REGISTER_FIRST_VECTOR && !formula->is_product;
}

/* It tells whether that changed what is known there. */
static bool meet_constants(struct register_constants *there, const struct register_constants *state)
{
        uint32_t before = there->known;

        if (!there->is_reached) {
                *there = *state;
                return true;
        }
        there->known &= state->known;
        for (unsigned i = 0; i < REGISTER_FIRST_VECTOR; i++)
                if (there->values[i] != state->values[i])
                        there->known &= ~register_bit(i);
        return there->known != before;
}

static void spread_constants(struct routine_code *code, uint32_t root)
{
        AUTO_VEC index_vec pending = {0};

        code->constants[root].is_reached = true;
        for (*vec_push(&pending) = root; pending.count;) {
                uint32_t index = pending.items[--pending.count];
                const struct block *block = &code->listing->blocks.items[index];
                struct register_constants state = code->constants[index];

                block_each(i, block)
                {
                        const struct operation *operation = &code->operations[i];
                        uint64_t value;
                        bool is_known = find_constant(&state, &operation->result, &value);

                        state.known &= ~operation->writes;
                        if (is_known) {
                                state.known |= register_bit(operation->result.target);
                                state.values[operation->result.target] = value;
                        }
                }
                for (size_t i = 0; i < ARRAY_COUNT(block->next); i++)
                        if (block->next[i] != NO_INDEX &&
                            meet_constants(&code->constants[block->next[i]], &state))
                                *vec_push(&pending) = block->next[i];
        }
}

void routine_code_init(struct routine_code *code, const struct listing *listing)
{
        unsigned frame_pointer = listing->instruction_set == INSTRUCTIONS_X86_64 ? 5 : 29;

        *code = (struct routine_code){
                listing, alloc_zeroed(listing->instructions.count, sizeof(struct operation)),
                register_bit(REGISTER_STACK),
                alloc_zeroed(listing->blocks.count, sizeof(*code->constants))};
        for (size_t i = 0; i < listing->instructions.count; i++) {
                const struct formula *result = &code->operations[i].result;

                code->operations[i] =
                        operation_of(listing->instruction_set, &listing->instructions.items[i]);
                if (result->target == frame_pointer && result->sum.registers[0] == REGISTER_STACK &&
                    !result->sum.constant)
                        code->stack_registers |= register_bit(frame_pointer);
        }
        /* What no jump is seen to reach, and is not padding, is a case of a switch. */
        for (uint32_t i = 0; i < listing->blocks.count; i++) {
                const struct block *block = &listing->blocks.items[i];

                if (!code->constants[i].is_reached &&
                    (i == 0 ||
                     !listing->instructions.items[block->first + block->count - 1].is_padding))
                        spread_constants(code, i);
        }
}

void routine_code_deinit(struct routine_code *code)
{
        free(code->operations);
        free(code->constants);
}

/* The reverse of a depth-first walk's postorder. */
static void order_blocks(struct loop_body *body)
{
        const struct listing *listing = body->code->listing;
        AUTO_FREE uint8_t *followed = alloc_zeroed(listing->blocks.count, sizeof(*followed));
        AUTO_VEC index_vec path = {0};
        AUTO_VEC index_vec finished = {0};

        for (*vec_push(&path) = listing->loops.items[body->loop].header; path.count;) {
                uint32_t index = path.items[path.count - 1];
                const struct block *block = &listing->blocks.items[index];

                if (followed[index] == ARRAY_COUNT(block->next)) {
                        *vec_push(&finished) = path.items[--path.count];
                        continue;
                }

                uint32_t next = block->next[followed[index]++];

                if (next != NO_INDEX && !followed[next] &&
                    listing_loop_holds(listing, body->loop, next))
                        *vec_push(&path) = next;
        }
        memset(body->places, 0xff, listing->blocks.count * sizeof(*body->places));
        while (finished.count) {
                body->places[finished.items[--finished.count]] = (uint32_t)body->order.count;
                *vec_push(&body->order) = finished.items[finished.count];
        }
}

uint32_t loop_body_cell(const struct loop_body *body, const struct operation *operation)
{
        for (uint32_t cell = REGISTER_COUNT;
             (operation->loads || operation->stores) && cell < body->cell_count; cell++) {
                const struct linear_sum *address = &body->memory[cell - REGISTER_COUNT].address;

                if (linear_sums_are_equal(address, &operation->address))
                        return cell;
        }
        return NO_INDEX;
}

bool loop_body_touches(const struct loop_body *body, const struct operation *operation,
                       uint32_t cell)
{
        const struct memory_cell *memory = &body->memory[cell - REGISTER_COUNT];

        return linear_sums_share_terms(&memory->address, &operation->address) &&
               (memory->address.constant - operation->address.constant < operation->bytes ||
                operation->address.constant - memory->address.constant < memory->bytes);
}

static void find_cells(struct loop_body *body, const index_vec *instructions)
{
        const struct operation *operations = body->code->operations;
        uint64_t written = 0;

        vec_each(i, instructions)
                written |= operations[*i].writes;
        for (unsigned i = 0; i < REGISTER_COUNT; i++)
                body->is_written[i] = written & register_bit(i);
        vec_each(i, instructions) {
                const struct operation *operation = &operations[*i];
                const uint8_t *registers = operation->address.registers;

                if ((operation->loads || operation->stores) && !operation->is_gather &&
                    !(written & (register_bit(registers[0]) | register_bit(registers[1]))) &&
                    body->cell_count < CELLS_MAX && loop_body_cell(body, operation) == NO_INDEX)
                        body->memory[body->cell_count++ - REGISTER_COUNT] =
                                (struct memory_cell){operation->address, operation->bytes};
        }
        vec_each(i, instructions)
                for (uint32_t cell = REGISTER_COUNT;
                     operations[*i].stores && cell < body->cell_count; cell++)
                        body->is_written[cell] |= loop_body_touches(body, &operations[*i], cell);
}

void loop_body_init(struct loop_body *body, const struct routine_code *code, uint32_t loop)
{
        const struct listing *listing = code->listing;
        AUTO_VEC index_vec instructions = {0};

        *body = (struct loop_body){
                code, loop, .places = alloc_zeroed(listing->blocks.count, sizeof(uint32_t)),
                .has_unknown_jump = listing->loops.items[loop].header == NO_INDEX,
                .cell_count = REGISTER_COUNT};
        if (body->has_unknown_jump)
                return;
        order_blocks(body);
        vec_each(index, &body->order)
                block_each(i, &listing->blocks.items[*index])
                {
                        *vec_push(&instructions) = i;
                        body->has_unknown_jump |=
                                listing->instructions.items[i].flow == FLOW_INDIRECT_JUMP;
                }
        find_cells(body, &instructions);
}

void loop_body_deinit(struct loop_body *body)
{
        vec_deinit(&body->order);
        free(body->places);
}
