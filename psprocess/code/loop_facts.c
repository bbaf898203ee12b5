/* Gives each instruction of a loop its traits, and adds them up. */
#include "psprocess/code/loop_facts.h"

#include "psprocess/code/strides.h"

/* A long stride skips whole cache lines, and the loop uses at most a part of what it skips. An
 * unrolled loop has a large stride too, but uses it all. */
#define LONG_STRIDE_BYTES 128
#define LONG_STRIDE_SPARSENESS 4
#define CACHE_LINE_BYTES 64

const char *const loop_trait_words[TRAIT_COUNT] = {
        [TRAIT_ANY] = "instructions",
        [TRAIT_FLOAT] = "floating_point",
        [TRAIT_INTEGER] = "integer",
        [TRAIT_MOVE] = "moves",
        [TRAIT_BRANCH] = "branches",
        [TRAIT_CALL] = "calls",
        [TRAIT_SCALAR_FLOAT] = "scalar_floating_point",
        [TRAIT_VECTOR] = "vector",
        [TRAIT_DIVISION] = "divisions",
        [TRAIT_ROOT] = "square_roots",
        [TRAIT_ATOMIC] = "atomics",
        [TRAIT_GATHER] = "gathers",
        [TRAIT_LOAD] = "loads",
        [TRAIT_STORE] = "stores",
        [TRAIT_SPILL] = "spills",
        [TRAIT_FIXED] = "fixed_addresses",
        [TRAIT_SHORT_STRIDE] = "short_strides",
        [TRAIT_LONG_STRIDE] = "long_strides",
        [TRAIT_VARIABLE_STRIDE] = "variable_strides",
        [TRAIT_INDIRECT] = "indirect",
        [TRAIT_UNKNOWN_STRIDE] = "unknown_strides",
};

struct loop_survey {
        const struct loop_body *body;
        index_vec instructions; /* of its own blocks */
        const struct stride *strides;
        const struct stride *outer_strides; /* in the loop around it, or NULL */
};

static uint64_t magnitude(struct stride stride)
{
        return stride.bytes < 0 ? -(uint64_t)stride.bytes : (uint64_t)stride.bytes;
}

static bool accesses_memory(const struct operation *operation)
{
        return operation->loads || operation->stores;
}

static bool is_long(const struct loop_survey *survey, struct stride stride)
{
        uint64_t used = 0;

        if (magnitude(stride) < LONG_STRIDE_BYTES)
                return false;
        vec_each(i, &survey->instructions)
                if (accesses_memory(&survey->body->code->operations[*i]) &&
                    survey->strides[*i].bytes == stride.bytes)
                        used += survey->body->code->operations[*i].bytes;
        return magnitude(stride) >= LONG_STRIDE_SPARSENESS * used;
}

static enum loop_trait stride_trait(const struct loop_survey *survey, uint32_t index)
{
        struct stride stride = survey->strides[index];

        if (operation_uses_stack(survey->body, &survey->body->code->operations[index]))
                return TRAIT_SPILL;
        if (stride.kind != STRIDE_CONSTANT)
                return stride.kind == STRIDE_VARIABLE   ? TRAIT_VARIABLE_STRIDE
                       : stride.kind == STRIDE_INDIRECT ? TRAIT_INDIRECT
                                                        : TRAIT_UNKNOWN_STRIDE;
        return !stride.bytes             ? TRAIT_FIXED
               : is_long(survey, stride) ? TRAIT_LONG_STRIDE
                                         : TRAIT_SHORT_STRIDE;
}

static bool is_updated(const struct loop_survey *survey, const struct linear_sum *address)
{
        bool is_loaded = false, is_stored = false;

        vec_each(i, &survey->instructions) {
                const struct operation *operation = &survey->body->code->operations[*i];

                if (!stride_is_zero(survey->strides[*i]) ||
                    !linear_sums_are_equal(&operation->address, address))
                        continue;
                is_loaded |= operation->loads;
                is_stored |= operation->stores;
        }
        return is_loaded && is_stored;
}

static unsigned access_traits(const struct loop_survey *survey, uint32_t index)
{
        const struct operation *operation = &survey->body->code->operations[index];
        enum loop_trait trait = stride_trait(survey, index);
        struct stride outer =
                survey->outer_strides ? survey->outer_strides[index] : (struct stride){0};
        unsigned traits = TRAIT_BIT(trait) | operation->loads << TRAIT_LOAD |
                          operation->stores << TRAIT_STORE;

        if ((trait == TRAIT_LONG_STRIDE || trait == TRAIT_VARIABLE_STRIDE) && magnitude(outer) &&
            magnitude(outer) <= CACHE_LINE_BYTES)
                traits |= TRAIT_BIT(TRAIT_CROSSES);
        if (trait == TRAIT_SHORT_STRIDE &&
            (outer.kind != STRIDE_CONSTANT || magnitude(outer) > CACHE_LINE_BYTES))
                traits |= TRAIT_BIT(TRAIT_FOLLOWS);
        if (trait == TRAIT_FIXED && is_updated(survey, &operation->address))
                traits |= TRAIT_BIT(TRAIT_FIXED_UPDATE);
        if (operation->vector_bits && trait != TRAIT_SPILL && trait != TRAIT_FIXED)
                traits |= TRAIT_BIT(TRAIT_VECTOR);
        return traits;
}

static unsigned traits_of(const struct loop_survey *survey, uint32_t index)
{
        static const enum loop_trait kinds[] = {[OPERATION_INTEGER] = TRAIT_INTEGER,
                                                [OPERATION_FLOAT] = TRAIT_FLOAT,
                                                [OPERATION_MOVE] = TRAIT_MOVE,
                                                [OPERATION_BRANCH] = TRAIT_BRANCH,
                                                [OPERATION_CALL] = TRAIT_CALL};
        const struct operation *operation = &survey->body->code->operations[index];

        return TRAIT_BIT(TRAIT_ANY) | TRAIT_BIT(kinds[operation->kind]) |
               (operation->kind == OPERATION_FLOAT && !operation->vector_bits && !operation->is_x87)
                       << TRAIT_SCALAR_FLOAT |
               (operation->kind != OPERATION_MOVE && operation->vector_bits) << TRAIT_VECTOR |
               operation->is_division << TRAIT_DIVISION | operation->is_root << TRAIT_ROOT |
               (operation->is_division || operation->is_root) << TRAIT_DIVIDER |
               operation->is_atomic << TRAIT_ATOMIC | operation->is_gather << TRAIT_GATHER |
               (accesses_memory(operation) ? access_traits(survey, index) : 0);
}

static void count_traits(const struct loop_survey *survey, struct loop_facts *facts)
{
        const struct routine_code *code = survey->body->code;
        unsigned before = 0;
        bool has_baseline = false, has_other = false;

        vec_each(i, &survey->instructions) {
                const struct operation *operation = &code->operations[*i];
                unsigned traits = traits_of(survey, *i);

                for (size_t trait = 0; trait < TRAIT_COUNT; trait++) {
                        facts->counts[trait] += traits >> trait & 1;
                        facts->bytes[trait] +=
                                traits & TRAIT_BIT(trait) && accesses_memory(operation)
                                        ? operation->bytes
                                        : 0;
                        if (!((traits | before) & TRAIT_BIT(trait)))
                                continue;
                        facts->sample_shares[trait] +=
                                (double)code->listing->instructions.items[*i].weights[0].amount;
                        facts->code_shares[trait]++;
                }
                before = traits;
                if (traits & TRAIT_BIT(TRAIT_VECTOR) && operation->vector_bits > facts->vector_bits)
                        facts->vector_bits = operation->vector_bits;
                if (traits & (TRAIT_BIT(TRAIT_VECTOR) | TRAIT_BIT(TRAIT_FLOAT)))
                        *(operation->is_baseline ? &has_baseline : &has_other) = true;
                if (traits & TRAIT_BIT(TRAIT_LONG_STRIDE) &&
                    magnitude(survey->strides[*i]) >
                            magnitude((struct stride){.bytes = facts->longest_stride}))
                        facts->longest_stride = survey->strides[*i].bytes;
        }
        facts->is_baseline = has_baseline && !has_other;
        for (size_t trait = TRAIT_COUNT; trait-- > 0;) {
                facts->sample_shares[trait] /= facts->sample_shares[TRAIT_ANY] ?: 1;
                facts->code_shares[trait] /= facts->code_shares[TRAIT_ANY] ?: 1;
        }
}

/* The caller frees the result. */
static struct stride *find_outer_strides(const struct routine_code *code, uint32_t loop)
{
        uint32_t parent = code->listing->loops.items[loop].parent;

        if (parent == NO_INDEX)
                return NULL;

        GUARD(loop_body_deinit) struct loop_body outer;

        loop_body_init(&outer, code, parent);
        return strides_find(&outer).accesses;
}

struct loop_facts loop_facts_find(const struct routine_code *code, uint32_t loop)
{
        GUARD(loop_body_deinit) struct loop_body body;

        loop_body_init(&body, code, loop);

        struct loop_strides strides = strides_find(&body);
        AUTO_FREE struct stride *outer_strides = find_outer_strides(code, loop);
        struct loop_survey survey = {&body, {0}, strides.accesses, outer_strides};
        struct loop_facts facts = {.counts_on_stack =
                                           strides.counts_on_stack && !strides.counts_in_register,
                                   .chain = chain_find(&body)};

        vec_each(block, &code->listing->blocks)
                block_each(i, block)
                {
                        if (block->loop != loop || code->operations[i].kind == OPERATION_NOTHING)
                                continue;
                        *vec_push(&survey.instructions) = i;
                        facts.has_sampled_call |= code->operations[i].kind == OPERATION_CALL &&
                                                  block->weights[0].samples;
                }
        count_traits(&survey, &facts);
        vec_deinit(&survey.instructions);
        free(strides.accesses);
        return facts;
}
