/* Choosing among the means of unwinding without rules, and checking what they give. */
#include "psrun/unwind/ruleless.h"

#include "psprof/text.h"
#include "psrun/space/jit.h"
#include "psrun/unwind/call_site.h"
#include "psrun/unwind/frame_pointer.h"
#include "psrun/unwind/rules.h"

/* Both ABIs have the stack pointer a multiple of this at a call. */
#define STACK_ALIGNMENT 16
#define JUMPS_MAX 4

/* A frame, with the address of its next instruction as its image's paths know it. */
struct code_position {
        const struct process *process;
        struct image *image;
        uint64_t address;
        struct machine_frame frame;
};

static struct code_position position_of(const struct process *process, struct place place,
                                        const struct machine_frame *frame)
{
        return (struct code_position){process, place.image,
                                      place.image->kind == IMAGE_ANONYMOUS
                                              ? frame->pc
                                              : place.address + !frame->interrupted,
                                      *frame};
}

static const struct recipe *recipe_at(const struct code_position *at, enum way way)
{
        struct code_paths *paths = rules_code_paths(at->image, at->frame.abi);

        return paths ? code_paths_find(paths, at->address, way) : NULL;
}

static bool is_aligned(const struct machine_frame *caller)
{
        return caller->registers[caller->abi->stack_pointer] % STACK_ALIGNMENT == 0;
}

static enum step_result follow(const struct code_position *at, const struct recipe *recipe,
                               struct machine_frame *caller)
{
        const struct abi *abi = at->frame.abi;

        *caller = at->frame;
        if (!recipe)
                return STEP_LACKS_RULES;
        if (!recipe_apply(recipe, caller))
                return STEP_LACKS_VALUE;
        if (!frame_may_return_to(&at->frame, caller->registers[abi->stack_pointer]))
                return STEP_LACKS_RULES;
        caller->interrupted = false;
        caller->callee_returns = true;
        return STEP_TAKEN;
}

static enum step_result step_to_return(const struct code_position *at, struct machine_frame *caller)
{
        const struct machine_frame *frame = &at->frame;
        const struct recipe *recipe = recipe_at(at, WAY_RETURN);
        /* What follows a call that never returns is another function's start. */
        bool may_be_next_function = recipe && !frame->interrupted && !frame->callee_returns &&
                                    recipe_is_frameless(recipe, frame->abi);
        enum step_result result = follow(at, recipe, caller);

        if (result != STEP_TAKEN)
                return result;
        if (may_be_next_function && !is_aligned(caller))
                return STEP_LACKS_RULES;
        if (caller->pc == 0)
                return is_aligned(caller) ? STEP_AT_START : STEP_LACKS_RULES;

        struct call_seen call = call_site_read(at->process, caller->pc);

        if (call.form != CALL_NONE || call_site_ends_handler(frame->abi, call))
                return STEP_TAKEN;
        return call_site_begins_fiber(frame->abi, call) ? STEP_TO_FIBER_END : STEP_LACKS_RULES;
}

/* Moves on to the destination of a computed jump, if that is more of the same code. */
static bool take_jump(struct code_position *at)
{
        const struct recipe *recipe = recipe_at(at, WAY_JUMP);
        struct machine_frame there = at->frame;

        if (!recipe || at->image->kind == IMAGE_ANONYMOUS || !recipe_apply(recipe, &there))
                return false;

        struct call_seen call = call_site_read(at->process, there.pc);

        /* A jump to the instruction after a call may be a return. */
        if (call.site.image != at->image || call.form != CALL_NONE)
                return false;
        there.interrupted = true;
        at->frame = there;
        at->address = call.site.address + 1;
        return true;
}

static bool supposition_holds(const struct code_position *at, enum way way,
                              struct machine_frame *caller)
{
        return follow(at, recipe_at(at, way), caller) == STEP_TAKEN && is_aligned(caller) &&
               call_site_may_call_ruleless(caller->abi, call_site_read(at->process, caller->pc));
}

/* A computed jump goes to a case of a switch, or leaves the function. Where both would fit and they
 * differ, the frame stays unknown. */
static bool step_past_jump(const struct code_position *start, struct machine_frame *caller)
{
        const unsigned stack_pointer = start->frame.abi->stack_pointer;
        struct code_position at = *start;
        struct machine_frame other;

        for (int i = 0; i < JUMPS_MAX && take_jump(&at); i++)
                if (step_to_return(&at, caller) == STEP_TAKEN)
                        return true;
        if (!supposition_holds(start, WAY_NEXT_BLOCK, caller))
                return supposition_holds(start, WAY_TAIL_CALL, caller);
        return !supposition_holds(start, WAY_TAIL_CALL, &other) ||
               (other.pc == caller->pc &&
                other.registers[stack_pointer] == caller->registers[stack_pointer]);
}

/* For when the process has ended, or its memory is closed to psrun. Python's trampolines that set
 * no frame pointer move the stack pointer by one word, and leave the rest alone. */
static bool step_past_trampoline(const struct code_position *at, struct machine_frame *caller)
{
        const struct abi *abi = at->frame.abi;
        uint64_t frame_pointer = 0;
        struct effects epilogue = {0};

        frame_get(&at->frame, abi->frame_pointer, &frame_pointer);
        if (at->image->kind != IMAGE_ANONYMOUS || abi->has_link_register || at->frame.interrupted ||
            frame_pointer == at->frame.registers[abi->stack_pointer] ||
            !text_starts_with(jit_name_at(at->image->jit, at->address) ?: "", PYTHON_NAME_PREFIX))
                return false;

        struct recipe recipe = recipe_of_return(abi, NO_REGISTER, 0);

        effects_add(&epilogue, EFFECT_ADD, abi->stack_pointer, abi->stack_pointer, abi->word_bytes);
        recipe_step_back(&recipe, abi, &epilogue);
        return follow(at, &recipe, caller) == STEP_TAKEN &&
               call_site_read(at->process, caller->pc).form == CALL_INDIRECT;
}

static bool step_by_other_means(const struct code_position *at, struct machine_frame *caller)
{
        bool is_generated = at->image->kind == IMAGE_ANONYMOUS;

        /* Generated code follows no ABI, which the checks on a supposition rely on. */
        if (step_past_trampoline(at, caller) ||
            (!at->process->anonymous && step_past_jump(at, caller)))
                return true;
        *caller = at->frame;
        if (frame_pointer_follow(at->process, caller, is_generated))
                return true;
        return at->process->anonymous && !is_generated && step_past_jump(at, caller);
}

static bool lies_on_same_stack(const struct machine_frame *frame)
{
        return frame->left_copy && frame->wanted - frame->context->stack_address <= UINT32_MAX;
}

enum step_result ruleless_step(const struct process *process, struct place place,
                               struct machine_frame *frame)
{
        struct code_position at = position_of(process, place, frame);
        enum step_result result = step_to_return(&at, frame);
        struct machine_frame other;

        if (result == STEP_TAKEN || result == STEP_AT_START ||
            (result == STEP_TO_FIBER_END && !process->anonymous) ||
            (result == STEP_LACKS_VALUE && lies_on_same_stack(frame)))
                return result;
        if (step_by_other_means(&at, &other)) {
                *frame = other;
                return STEP_TAKEN;
        }
        if (result != STEP_LACKS_RULES)
                return result;
        if (ruleless_is_fiber_stub(process, place, &at.frame))
                return STEP_AT_START;
        *frame = other;
        /* Elsewhere, a register that leads out of the copy is likely no frame pointer. */
        return place.image->kind == IMAGE_ANONYMOUS &&
                               (lies_on_same_stack(frame) ||
                                !(frame->known >> frame->abi->frame_pointer & 1))
                       ? STEP_LACKS_VALUE
                       : STEP_LACKS_RULES;
}

bool ruleless_step_surely(const struct process *process, struct place place,
                          struct machine_frame *frame)
{
        struct code_position at = position_of(process, place, frame);
        struct machine_frame caller;

        if (step_to_return(&at, &caller) != STEP_TAKEN)
                return false;
        *frame = caller;
        return true;
}

/* A function that never returns looks the same, but has its callers above it. */
bool ruleless_is_fiber_stub(const struct process *process, struct place place,
                            const struct machine_frame *frame)
{
        const struct user_context *context = frame->context;
        uint64_t stack_pointer;

        return !frame->interrupted && place.image->kind == IMAGE_FILE &&
               frame_get(frame, frame->abi->stack_pointer, &stack_pointer) &&
               stack_pointer - context->stack_address <= context->stack_size &&
               code_paths_is_dead_end(rules_code_paths(place.image, frame->abi),
                                      place.address + 1) &&
               !call_site_on_stack(process, frame, stack_pointer, UINT64_MAX, false);
}
