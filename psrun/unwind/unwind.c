/* Walking a stack, frame by frame. */
#include "psrun/unwind/unwind.h"

#include "psrun/unwind/call_site.h"
#include "psrun/unwind/frame_pointer.h"
#include "psrun/unwind/ruleless.h"
#include "psrun/unwind/rules.h"

static bool evaluate(const struct rules_view *view, const struct rule *rule,
                     struct machine_frame *frame, uint64_t cfa, uint64_t *value)
{
        switch (rule->kind) {
        case RULE_REGISTER:
                if (!frame_get(frame, rule->source, value))
                        return false;
                *value += (uint64_t)rule->offset;
                return true;
        case RULE_CFA:
                *value = cfa;
                return true;
        case RULE_SAVED:
                return frame_read(frame, cfa + (uint64_t)rule->offset, value);
        case RULE_SAVED_EXPRESSION:
        case RULE_VALUE_EXPRESSION:
                return rule->operation_count > 0 &&
                       expression_evaluate(view->operations + rule->offset, rule->operation_count,
                                           frame, cfa, value) &&
                       (rule->kind == RULE_VALUE_EXPRESSION || frame_read(frame, *value, value));
        default:
                return false;
        }
}

/* After a step by frame pointer the stack pointer may be unknown. But then the frame pointer
 * points at where this frame saved its caller's. */
static bool find_cfa(const struct rules_view *view, struct machine_frame *frame, uint64_t *cfa)
{
        const struct abi *abi = frame->abi;

        if (evaluate(view, &view->frame.cfa, frame, 0, cfa))
                return true;
        if (frame->known >> abi->stack_pointer & 1)
                return false;
        for (size_t i = 0; i < view->frame.count; i++) {
                const struct rule *rule = &view->rules[view->frame.first + i];

                if (rule->target == abi->frame_pointer && rule->kind == RULE_SAVED &&
                    frame_get(frame, abi->frame_pointer, cfa)) {
                        *cfa -= (uint64_t)rule->offset;
                        return true;
                }
        }
        return false;
}

/* In an epilogue, the rules still place a register in the slot that it was popped from. */
static bool is_popped(const struct rule *rule, const struct machine_frame *frame, uint64_t cfa)
{
        return rule->kind == RULE_SAVED && frame->interrupted &&
               cfa + (uint64_t)rule->offset < frame->context->stack_address;
}

static void restore_registers(const struct rules_view *view, struct machine_frame *frame,
                              uint64_t cfa)
{
        uint64_t values[REGISTER_COUNT];
        uint64_t restored = 0;
        uint64_t kept = frame->known & frame->abi->preserved;

        for (size_t i = 0; i < view->frame.count; i++) {
                const struct rule *rule = &view->rules[view->frame.first + i];

                if (is_popped(rule, frame, cfa))
                        continue;
                kept &= ~(UINT64_C(1) << rule->target);
                /* Nearly all are of this kind, which is worth sparing the call. */
                if (rule->kind == RULE_SAVED
                            ? frame_read(frame, cfa + (uint64_t)rule->offset, &values[rule->target])
                            : evaluate(view, rule, frame, cfa, &values[rule->target]))
                        restored |= UINT64_C(1) << rule->target;
        }
        frame->known = kept;
        frame_set(frame, frame->abi->stack_pointer, cfa);
        for (; restored != 0; restored &= restored - 1) {
                unsigned number = (unsigned)__builtin_ctzll(restored);

                frame_set(frame, number, values[number]);
        }
}

static enum step_result step_by_rules(const struct rules_view *view, struct machine_frame *frame)
{
        const struct abi *abi = frame->abi;
        uint64_t return_address;
        uint64_t cfa;

        if (view->frame.return_address.kind == RULE_UNDEFINED)
                return STEP_AT_START;
        if (!find_cfa(view, frame, &cfa) ||
            !evaluate(view, &view->frame.return_address, frame, cfa, &return_address))
                return STEP_LACKS_VALUE;
        /* A handler may have a stack of its own. */
        if (!view->frame.is_signal_frame && !frame_may_return_to(frame, cfa))
                return STEP_LACKS_RULES;
        restore_registers(view, frame, cfa);
        frame->pc = return_address & abi->code_mask;
        frame->interrupted = view->frame.is_signal_frame;
        frame->callee_returns = false;
        return frame->pc == 0 ? STEP_AT_START : STEP_TAKEN;
}

static bool lacks_frame_pointer(const struct rules_view *view, const struct machine_frame *frame)
{
        unsigned number = frame->abi->frame_pointer;

        return view->frame.cfa.kind == RULE_REGISTER && view->frame.cfa.source == number &&
               !(frame->known >> number & 1);
}

/* A function that realigns its stack finds its CFA in its frame, which the chain of frame pointers
 * does not hold. But it repeats its return address beside the saved frame pointer. */
static bool step_past_realigned(const struct rules_view *view, struct machine_frame *frame)
{
        const struct abi *abi = frame->abi;
        struct machine_frame caller = *frame;
        uint64_t pointer;
        uint64_t outer;

        for (size_t i = 0; i < view->frame.count; i++) {
                const struct rule *rule = &view->rules[view->frame.first + i];

                if (rule->target == abi->frame_pointer && rule->kind == RULE_SAVED_EXPRESSION &&
                    view->frame.cfa.kind == RULE_VALUE_EXPRESSION && !view->frame.is_signal_frame &&
                    frame_get(&caller, abi->frame_pointer, &pointer) &&
                    evaluate(view, rule, &caller, 0, &outer) && frame_is_stand_in(outer) &&
                    frame_read(&caller, pointer + abi->word_bytes, &frame->pc)) {
                        frame->known = 0;
                        frame_set(frame, abi->frame_pointer, outer);
                        frame->interrupted = frame->callee_returns = false;
                        return true;
                }
        }
        return false;
}

/* Whether nothing speaks against the return address that rules have given. */
static bool is_plain_return(const struct machine_frame *caller, struct place place)
{
        if (caller->interrupted ||
            (place.image->kind != IMAGE_FILE && place.image->kind != IMAGE_VDSO))
                return caller->interrupted || place.image->kind != IMAGE_UNMAPPED;
        return rules_allow_return(place.image, caller->abi, (struct elf_address){place.address});
}

struct stack_walk {
        struct tasks *tasks;
        struct process *process;
        struct machine_frame frame;
        struct place place; /* of the frame's code */
};

static struct place place_of_frame(const struct stack_walk *walk)
{
        return tasks_place(walk->tasks, walk->process, walk->frame.pc - !walk->frame.interrupted);
}

/* Rules led to no call. Either a fiber begins here, or they are wrong, as they are in assembly that
 * moves the stack pointer without saying so. */
static enum step_result reconsider(struct stack_walk *walk, struct machine_frame *callee,
                                   bool is_frameless, enum step_result result)
{
        struct call_seen call = call_site_read(walk->process, walk->frame.pc);

        if (result == STEP_TAKEN && call_site_begins_fiber(callee->abi, call))
                return STEP_TO_FIBER_END;
        if (is_frameless && ruleless_is_fiber_stub(walk->process, walk->place, callee))
                return STEP_AT_START;
        if (result == STEP_LACKS_VALUE || !ruleless_step_surely(walk->process, walk->place, callee))
                return result;
        walk->frame = *callee;
        return STEP_TAKEN;
}

/* Leaves the caller's place in *next, if the step is taken. */
static enum step_result step(struct stack_walk *walk, struct place *next)
{
        struct machine_frame *frame = &walk->frame;
        struct elf_address address = {walk->place.address};
        enum step_result result;
        struct rules_view view;

        frame->left_copy = false;
        if (!rules_find(walk->place.image, frame->abi, address, &view)) {
                result = ruleless_step(walk->process, walk->place, frame);
        } else if (lacks_frame_pointer(&view, frame) &&
                   ruleless_step_surely(walk->process, walk->place, frame)) {
                /* Many an epilogue does without the frame pointer. */
                result = STEP_TAKEN;
        } else if (lacks_frame_pointer(&view, frame) &&
                   !(frame_pointer_recover(walk->process, walk->place, frame) &&
                     rules_find(walk->place.image, frame->abi, address, &view))) {
                result = STEP_LACKS_VALUE;
        } else {
                struct machine_frame callee = *frame;

                result = step_by_rules(&view, frame);
                if (result == STEP_LACKS_VALUE && step_past_realigned(&view, frame))
                        result = STEP_TAKEN;
                if (result == STEP_TAKEN && is_plain_return(frame, *next = place_of_frame(walk)))
                        return result;
                if (view.frame.return_address.kind != RULE_UNDEFINED)
                        result = reconsider(walk, &callee, rules_are_frameless(frame->abi, &view),
                                            result);
        }
        if (result == STEP_TAKEN || result == STEP_TO_FIBER_END)
                *next = place_of_frame(walk);
        return result;
}

static enum stack_cut cut_for_lack_of_value(const struct machine_frame *frame)
{
        const struct user_context *context = frame->context;
        uint64_t offset = frame->wanted - context->stack_address;

        if (!frame->left_copy)
                return CUT_REGISTERS;
        if (offset > UINT32_MAX)
                return CUT_UNREADABLE;
        if (context->stack_room_max && offset >= context->stack_room_max)
                return CUT_LIMIT;
        return context->stack_size < context->stack_room ? CUT_UNREADABLE : CUT_COPY;
}

/* With a link register, rules go by the stack pointer even where there is a frame pointer. */
static void prefer_stand_in(struct machine_frame *frame)
{
        const struct abi *abi = frame->abi;
        uint64_t pointer;

        if (abi->has_link_register && frame_get(frame, abi->frame_pointer, &pointer) &&
            frame_is_stand_in(pointer))
                frame->known &= ~(UINT64_C(1) << abi->stack_pointer);
}

enum stack_cut unwind(struct tasks *tasks, struct process *process, const struct abi *abi,
                      const struct user_context *context, place_vec *callers)
{
        struct stack_walk walk = {
                tasks,
                process,
                {abi, context, .known = context->known, .pc = context->pc, .interrupted = true},
                tasks_place(tasks, process, context->pc)};
        struct machine_frame *frame = &walk.frame;

        memcpy(frame->registers, context->registers, sizeof(frame->registers));
        for (size_t depth = 0;; depth++) {
                bool was_called = !frame->interrupted;
                struct place next = walk.place;
                enum step_result result = step(&walk, &next);

                if (result == STEP_AT_START)
                        return CUT_NONE;
                if (result == STEP_LACKS_VALUE)
                        return cut_for_lack_of_value(frame);
                if (result == STEP_LACKS_RULES)
                        return CUT_RULES;
                /* A handler returns to the first instruction of a function that never called it. */
                if (frame->interrupted && was_called)
                        callers->items[callers->count - 1].address++;
                if (depth == STACK_FRAMES_MAX)
                        return CUT_DEPTH;
                next.address += result == STEP_TO_FIBER_END;
                if (!rules_is_left_out(next.image, (struct elf_address){next.address}))
                        *vec_push(callers) = next;
                if (result == STEP_TO_FIBER_END)
                        return CUT_NONE;
                walk.place = next;
                prefer_stand_in(frame);
        }
}
