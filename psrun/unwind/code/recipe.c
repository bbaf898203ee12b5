/* Working recipes out backwards, and following them. */
#include "psrun/unwind/code/recipe.h"

static const struct stack_term unknown = {NO_REGISTER, NO_REGISTER};

static struct stack_term register_plus(unsigned number, int32_t offset)
{
        return (struct stack_term){(uint8_t)number, NO_REGISTER, .offsets = {offset}};
}

/* The register of the term at that index, from TERM_PRESERVED on; or NO_REGISTER. */
static unsigned preserved_register(const struct abi *abi, size_t index)
{
        uint64_t rest = abi->preserved;

        for (; index > TERM_PRESERVED; index--)
                rest &= rest - 1;
        return rest ? (unsigned)__builtin_ctzll(rest) : NO_REGISTER;
}

static void note_used(struct recipe *recipe)
{
        recipe->used = recipe->untouched;
        for (size_t i = 0; i < TERM_COUNT; i++)
                recipe->used |=
                        register_bit(recipe->terms[i].base) | register_bit(recipe->terms[i].index);
}

struct recipe recipe_of_jump(const struct abi *abi, unsigned via)
{
        struct recipe recipe = {
                {register_plus(via, 0), register_plus(abi->stack_pointer, 0)},
                ~((uint32_t)abi->preserved | register_bit(abi->stack_pointer)),
        };

        for (size_t i = TERM_PRESERVED; i < TERM_COUNT; i++)
                recipe.terms[i] = register_plus(preserved_register(abi, i), 0);
        note_used(&recipe);
        return recipe;
}

struct recipe recipe_of_return(const struct abi *abi, unsigned via, int32_t popped)
{
        struct recipe recipe = recipe_of_jump(abi, via);

        if (!abi->has_link_register) {
                recipe.terms[TERM_PC] = register_plus(abi->stack_pointer, 0);
                recipe.terms[TERM_PC].loads = 1;
                recipe.terms[TERM_STACK_POINTER].offsets[0] = (int32_t)abi->word_bytes + popped;
        }
        recipe.untouched &= ~register_bit(abi->return_address);
        note_used(&recipe);
        return recipe;
}

static struct stack_term shifted(struct stack_term term, int32_t offset)
{
        return __builtin_add_overflow(term.offsets[0], offset, &term.offsets[0]) ? unknown : term;
}

static struct stack_term before_sum(struct stack_term term, const struct effect *sum)
{
        bool adds = sum->kind == EFFECT_ADD;

        if (term.index == sum->target) {
                if (!adds || sum->index != NO_REGISTER || term.base == sum->target)
                        return unknown;
                term.index = sum->source;
                return shifted(term, sum->offset);
        }
        if (sum->source == NO_REGISTER)
                return unknown;
        term.base = sum->source;
        if (sum->index == NO_REGISTER)
                return shifted(term, sum->offset);
        /* A frame whose size is in a register: what the epilogue adds, the prologue subtracted. */
        if (term.index != (adds ? NO_REGISTER : sum->index))
                return unknown;
        term.index = adds ? sum->index : NO_REGISTER;
        return term;
}

static struct stack_term before_load(struct stack_term term, const struct effect *load)
{
        if (term.index != NO_REGISTER || term.loads == TERM_LOADS_MAX)
                return unknown;
        memmove(term.offsets + 1, term.offsets, TERM_LOADS_MAX * sizeof(*term.offsets));
        term.offsets[0] = load->offset;
        term.base = load->source;
        term.loads++;
        return term;
}

static struct stack_term before_store(struct stack_term term, const struct effect *store)
{
        if (term.loads == 0 || term.base != store->target || term.index != NO_REGISTER ||
            term.offsets[0] != store->offset)
                return term;
        if (store->source == NO_REGISTER)
                return unknown;
        memmove(term.offsets, term.offsets + 1, TERM_LOADS_MAX * sizeof(*term.offsets));
        term.offsets[TERM_LOADS_MAX] = 0;
        term.base = store->source;
        term.loads--;
        term.awaits_push = false;
        return term;
}

static struct stack_term before_effect(struct stack_term term, const struct effect *effect)
{
        if (term.base == NO_REGISTER)
                return term;
        if (effect->kind == EFFECT_STORE)
                return before_store(term, effect);
        if (term.base != effect->target && term.index != effect->target)
                return term;
        return effect->kind == EFFECT_LOAD ? before_load(term, effect) : before_sum(term, effect);
}

/* A prologue may save a register through the stack pointer, and the epilogue fetch it through the
 * frame pointer, and then before_store cannot match the two. */
static bool may_fill(const struct abi *abi, const struct effect *effect, size_t index,
                     const struct stack_term *term)
{
        return effect->kind == EFFECT_STORE && effect->target == abi->stack_pointer &&
               effect->offset < 0 && index >= TERM_PRESERVED && term->loads > 0 &&
               effect->source == preserved_register(abi, index);
}

static bool is_call(const struct effects *effects)
{
        return effects->transfer == TRANSFER_CALL || effects->transfer == TRANSFER_COMPUTED_CALL;
}

static uint32_t written_by(const struct effects *effects)
{
        uint32_t written = effects->clobbered;

        for (size_t i = 0; i < effects->count; i++)
                if (effects->list[i].kind != EFFECT_STORE)
                        written |= register_bit(effects->list[i].target);
        return written;
}

bool recipe_may_change(const struct recipe *recipe, const struct effects *effects)
{
        uint32_t involved = effects->clobbered;

        for (size_t i = 0; i < effects->count; i++)
                involved |= register_bit(effects->list[i].target);
        return (involved & recipe->used) || is_call(effects);
}

bool recipe_step_back(struct recipe *recipe, const struct abi *abi, const struct effects *effects)
{
        /* Register 0 has a callee's result, on both processors. */
        if (is_call(effects) && recipe->terms[TERM_PC].base == 0 && !recipe->terms[TERM_PC].loads)
                return false;
        for (size_t i = 0; i < TERM_COUNT; i++) {
                struct stack_term *term = &recipe->terms[i];

                if ((register_bit(term->base) | register_bit(term->index)) & effects->clobbered)
                        *term = unknown;
                for (size_t n = effects->count; n-- > 0;) {
                        *term = before_effect(*term, &effects->list[n]);
                        term->awaits_push |= may_fill(abi, &effects->list[n], i, term);
                }
        }
        recipe->untouched &= ~written_by(effects);
        note_used(recipe);
        return recipe->terms[TERM_PC].base != NO_REGISTER &&
               recipe->terms[TERM_STACK_POINTER].base != NO_REGISTER;
}

bool recipe_is_frameless(const struct recipe *recipe, const struct abi *abi)
{
        struct recipe at_start = recipe_of_return(abi, abi->return_address, 0);

        return memcmp(&recipe->terms[TERM_PC], &at_start.terms[TERM_PC],
                      sizeof(struct stack_term)) == 0;
}

static bool terms_conflict(const struct stack_term *a, const struct stack_term *b)
{
        if (a->base != b->base || a->index != b->index || a->loads != b->loads)
                return false;
        return memcmp(a->offsets, b->offsets, sizeof(a->offsets)) != 0;
}

bool recipes_conflict(const struct recipe *first, const struct recipe *second)
{
        size_t index = first->terms[TERM_PC].loads ? TERM_PC : TERM_STACK_POINTER;

        return terms_conflict(&first->terms[index], &second->terms[index]);
}

/* own is the register that the term restores, or NO_REGISTER. */
static bool term_value(const struct stack_term *term, unsigned own, struct machine_frame *frame,
                       uint64_t *value)
{
        uint64_t index = 0;
        uint64_t stack_pointer = 0;

        if (!frame_get(frame, term->base, value) ||
            (term->index != NO_REGISTER && !frame_get(frame, term->index, &index)))
                return false;
        *value += index + (uint64_t)term->offsets[0];
        frame_get(frame, frame->abi->stack_pointer, &stack_pointer);
        for (size_t i = 1; i <= term->loads; i++) {
                if (i == term->loads && term->awaits_push && *value < stack_pointer)
                        return frame_get(frame, own, value);
                if (!frame_read(frame, *value, value))
                        return false;
                *value += (uint64_t)term->offsets[i];
        }
        return true;
}

bool recipe_apply(const struct recipe *recipe, struct machine_frame *frame)
{
        const struct abi *abi = frame->abi;
        uint64_t stack_pointer;
        uint64_t pc;

        if (!term_value(&recipe->terms[TERM_STACK_POINTER], NO_REGISTER, frame, &stack_pointer) ||
            !term_value(&recipe->terms[TERM_PC], NO_REGISTER, frame, &pc))
                return false;

        struct machine_frame now = *frame;

        frame->known &= recipe->untouched;
        for (size_t i = TERM_PRESERVED; i < TERM_COUNT; i++) {
                unsigned number = preserved_register(abi, i);
                uint64_t value;

                if (number != NO_REGISTER && term_value(&recipe->terms[i], number, &now, &value))
                        frame_set(frame, number, value);
        }
        frame_set(frame, abi->stack_pointer, stack_pointer);
        frame->pc = pc & abi->code_mask;
        return true;
}
