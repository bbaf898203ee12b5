/* Induction variables and strides, by abstract interpretation of one iteration.
 *
 * A pass starts at the header with each cell's stride as far as that is known, and works out the
 * stride of every value. A cell that ends the iteration as its own first value plus something fixed
 * is an induction variable, which the next pass knows. Paths that disagree give an unknown value.
 */
#include "psprocess/code/strides.h"

/* For induction variables, for copies of them that lag behind, and for the result. */
#define PASSES 3
#define BLOCKS_MAX 4096

struct abstract_value {
        struct stride stride;
        bool is_known; /* the value is constant */
        uint64_t constant;
        uint32_t origin;      /* it is this cell's first value, or NO_INDEX, */
        struct stride offset; /* plus this */
};

static const struct abstract_value unknown_value = {{STRIDE_UNKNOWN}, .origin = NO_INDEX};

struct interpreter {
        const struct loop_body *body;
        struct abstract_value *cells; /* at the current instruction */
        struct stride *accesses;
};

static struct stride stride_add(struct stride sum, struct stride term, uint64_t factor)
{
        if (sum.kind != STRIDE_CONSTANT || term.kind != STRIDE_CONSTANT)
                return (struct stride){sum.kind > term.kind ? sum.kind : term.kind};
        return (struct stride){STRIDE_CONSTANT,
                               (int64_t)((uint64_t)sum.bytes + factor * (uint64_t)term.bytes)};
}

static struct stride stride_meet(struct stride a, struct stride b)
{
        if (a.kind == b.kind && a.bytes == b.bytes)
                return a;
        return stride_add((struct stride){STRIDE_UNKNOWN}, stride_add(a, b, 1), 1);
}

/* The result of any other operation on that input too. */
static void obscure(struct abstract_value *result, struct stride input)
{
        if (!stride_is_zero(input))
                result->stride =
                        stride_add(result->stride, stride_add(input, unknown_value.stride, 1), 1);
}

static struct abstract_value add_up(const struct linear_sum *sum,
                                    const struct abstract_value terms[2])
{
        struct abstract_value result = {.is_known = true,
                                        .constant = sum->constant,
                                        .origin = NO_INDEX,
                                        .offset = {STRIDE_CONSTANT, (int64_t)sum->constant}};

        for (size_t i = 0; i < 2; i++) {
                const struct abstract_value *term = &terms[i];
                struct stride addend =
                        term->is_known ? (struct stride){STRIDE_CONSTANT, (int64_t)term->constant}
                        : stride_is_zero(term->stride) ? (struct stride){STRIDE_VARIABLE}
                                                       : unknown_value.stride;

                result.stride = stride_add(result.stride, term->stride, sum->factors[i]);
                result.is_known &= term->is_known;
                result.constant += sum->factors[i] * term->constant;
                if (term->origin != NO_INDEX && result.origin == NO_INDEX && sum->factors[i] == 1) {
                        result.origin = term->origin;
                        addend = term->offset;
                }
                result.offset = stride_add(result.offset, addend, sum->factors[i]);
        }
        return result;
}

static struct abstract_value multiply(const struct abstract_value terms[2])
{
        struct abstract_value result = {.origin = NO_INDEX};

        for (size_t i = 0; i < 2; i++) {
                const struct abstract_value *fixed = &terms[i], *other = &terms[1 - i];

                if (!stride_is_zero(fixed->stride) || stride_is_zero(other->stride))
                        continue;
                result.stride = stride_add(
                        (struct stride){fixed->is_known ? STRIDE_CONSTANT : STRIDE_VARIABLE},
                        other->stride, fixed->constant);
                return result;
        }
        obscure(&result, terms[0].stride);
        obscure(&result, terms[1].stride);
        return result;
}

static struct abstract_value evaluate(const struct interpreter *interpreter,
                                      const struct formula *formula, struct abstract_value loaded)
{
        struct abstract_value terms[2];

        for (size_t i = 0; i < 2; i++) {
                unsigned number = formula->sum.registers[i];

                terms[i] = number < REGISTER_COUNT ? interpreter->cells[number]
                           : number == REGISTER_MEMORY
                                   ? loaded
                                   : (struct abstract_value){.is_known = true, .origin = NO_INDEX};
        }
        return formula->is_product ? multiply(terms) : add_up(&formula->sum, terms);
}

static void interpret(struct interpreter *interpreter, uint32_t index)
{
        const struct loop_body *body = interpreter->body;
        const struct operation *operation = &body->code->operations[index];
        struct abstract_value *cells = interpreter->cells;
        struct stride address =
                evaluate(interpreter, &(struct formula){.sum = operation->address}, unknown_value)
                        .stride;
        uint32_t cell = loop_body_cell(body, operation);
        struct abstract_value loaded = {
                {stride_is_zero(address) ? STRIDE_CONSTANT : STRIDE_INDIRECT}, .origin = NO_INDEX};
        struct abstract_value other = {
                {operation->kind == OPERATION_CALL ? STRIDE_UNKNOWN : STRIDE_CONSTANT},
                .origin = NO_INDEX};

        interpreter->accesses[index] = address;
        if (cell != NO_INDEX)
                loaded = cells[cell];
        if (operation->loads)
                obscure(&other, loaded.stride);
        for (uint32_t i = 0; i < body->cell_count; i++)
                if (i < REGISTER_COUNT ? operation->reads & register_bit(i)
                                       : operation->loads && loop_body_touches(body, operation, i))
                        obscure(&other, cells[i].stride);

        struct abstract_value result = evaluate(interpreter, &operation->result, loaded);
        struct abstract_value step = evaluate(interpreter, &operation->step, loaded);

        for (uint32_t i = 0; i < body->cell_count; i++)
                if (i < REGISTER_COUNT ? operation->writes & register_bit(i)
                                       : operation->stores && loop_body_touches(body, operation, i))
                        cells[i] = other;
        if (operation->result.target < REGISTER_COUNT)
                cells[operation->result.target] = result;
        else if (operation->result.target == REGISTER_MEMORY && cell != NO_INDEX)
                cells[cell] = result;
        if (operation->step.target < REGISTER_COUNT)
                cells[operation->step.target] = step;
}

/* Takes the current values to a state, which is NULL until a first path reaches it. */
static void flow_into(const struct interpreter *interpreter, struct abstract_value **state)
{
        size_t count = interpreter->body->cell_count;

        if (!*state) {
                *state = memcpy(alloc_zeroed(count, sizeof(**state)), interpreter->cells,
                                count * sizeof(**state));
                return;
        }
        for (size_t i = 0; i < count; i++) {
                struct abstract_value *a = &(*state)[i];
                const struct abstract_value *b = &interpreter->cells[i];
                bool differs = a->is_known != b->is_known ||
                               (a->is_known && a->constant != b->constant) ||
                               a->origin != b->origin;

                a->stride = stride_meet(a->stride, b->stride);
                a->offset = stride_meet(a->offset, b->offset);
                if (differs)
                        *a = (struct abstract_value){stride_meet(a->stride, unknown_value.stride),
                                                     .origin = NO_INDEX};
        }
}

/* An inner loop runs an unknown number of times. */
static void forget_inner_loop(struct interpreter *interpreter, uint32_t inner)
{
        const struct loop_body *body = interpreter->body;
        const struct listing *listing = body->code->listing;

        vec_each(index, &body->order) {
                if (!listing_loop_holds(listing, inner, *index))
                        continue;
                block_each(i, &listing->blocks.items[*index])
                {
                        const struct operation *operation = &body->code->operations[i];
                        uint32_t cell =
                                operation->stores ? loop_body_cell(body, operation) : NO_INDEX;

                        for (uint64_t rest = operation->writes; rest; rest &= rest - 1)
                                interpreter->cells[__builtin_ctzll(rest)] = unknown_value;
                        if (cell != NO_INDEX)
                                interpreter->cells[cell] = unknown_value;
                }
        }
}

/* A loop that ends when its pointer equals a limit leaves the pointer there, and compilers go on
 * from it. Whichever of the two is unknown takes the other's value. */
static void apply_equality(struct interpreter *interpreter, const struct block *block, size_t edge)
{
        const struct operation *last =
                &interpreter->body->code->operations[block->first + block->count - 1];
        struct abstract_value *cells = interpreter->cells;

        if (block->count < 2 || last->edge_if_equal != edge + 1 ||
            last[-1].comparison.target >= REGISTER_COUNT)
                return;

        const struct formula *comparison = &last[-1].comparison;
        struct abstract_value other = evaluate(interpreter, comparison, unknown_value);
        unsigned number = comparison->sum.registers[0];

        if (cells[comparison->target].origin == NO_INDEX &&
            cells[comparison->target].stride.kind == STRIDE_UNKNOWN)
                cells[comparison->target] = other;
        else if (number < REGISTER_COUNT && comparison->sum.factors[0] == 1 &&
                 other.origin == NO_INDEX && other.stride.kind == STRIDE_UNKNOWN)
                cells[number] = cells[comparison->target];
}

/* It takes over first, the values at the header, and gives those at the end of the iteration. */
static struct abstract_value *run_pass(struct interpreter *interpreter,
                                       struct abstract_value *first)
{
        const struct loop_body *body = interpreter->body;
        const struct listing *listing = body->code->listing;
        AUTO_FREE struct abstract_value **states = alloc_zeroed(body->order.count, sizeof(void *));
        struct abstract_value *last = NULL;

        states[0] = first;
        for (uint32_t place = 0; place < body->order.count; place++) {
                const struct block *block = &listing->blocks.items[body->order.items[place]];
                AUTO_FREE struct abstract_value *cells = states[place];

                if (!(interpreter->cells = cells))
                        continue;
                block_each(i, block) interpret(interpreter, i);
                /* The edges that stay in the block's own loop come first. */
                for (size_t turn = 0; turn < 2 * ARRAY_COUNT(block->next); turn++) {
                        uint32_t next = block->next[turn % 2];

                        if (next == NO_INDEX || body->places[next] == NO_INDEX ||
                            listing_loop_holds(listing, block->loop, next) != (turn < 2))
                                continue;
                        for (uint32_t left = block->loop; !listing_loop_holds(listing, left, next);
                             left = listing->loops.items[left].parent)
                                forget_inner_loop(interpreter, left);
                        if (turn >= 2)
                                apply_equality(interpreter, block, turn % 2);
                        if (body->places[next] == 0 || body->places[next] > place)
                                flow_into(interpreter,
                                          body->places[next] ? &states[body->places[next]] : &last);
                }
        }
        interpreter->cells = NULL;
        return last;
}

static bool is_induction(const struct abstract_value *last, uint32_t cell)
{
        return last && last[cell].origin == cell && last[cell].offset.kind <= STRIDE_VARIABLE;
}

/* last is the previous pass's result, or NULL. */
static struct abstract_value *start_values(const struct loop_body *body,
                                           const struct abstract_value *last)
{
        const struct register_constants *constants = &body->code->constants[body->order.items[0]];
        struct abstract_value *values = alloc_zeroed(body->cell_count, sizeof(*values));

        for (uint32_t i = 0; i < body->cell_count; i++) {
                values[i].origin = body->is_written[i] ? i : NO_INDEX;
                if (body->is_written[i])
                        values[i].stride = is_induction(last, i) ? last[i].offset
                                           : last                ? last[i].stride
                                                                 : unknown_value.stride;
                else if (constants->known & register_bit(i))
                        values[i] = (struct abstract_value){.is_known = true,
                                                            .constant = constants->values[i],
                                                            .origin = NO_INDEX};
        }
        return values;
}

struct loop_strides strides_find(const struct loop_body *body)
{
        size_t count = body->code->listing->instructions.count;
        struct loop_strides strides = {alloc_zeroed(count, sizeof(struct stride))};
        struct interpreter interpreter = {body, NULL, strides.accesses};
        AUTO_FREE struct abstract_value *last = NULL;

        for (size_t i = 0; i < count; i++)
                strides.accesses[i].kind = STRIDE_UNKNOWN;
        if (body->has_unknown_jump || body->order.count > BLOCKS_MAX)
                return strides;
        for (int pass = 0; pass < PASSES; pass++) {
                struct abstract_value *first = start_values(body, last);

                free(last);
                last = run_pass(&interpreter, first);
        }
        for (uint32_t i = 0; i < body->cell_count; i++) {
                if (!is_induction(last, i) || stride_is_zero(last[i].offset))
                        continue;
                if (i < REGISTER_COUNT)
                        strides.counts_in_register = true;
                else if (register_bit(body->memory[i - REGISTER_COUNT].address.registers[0]) &
                         body->code->stack_registers)
                        strides.counts_on_stack = true;
        }
        return strides;
}
