/* Walking a stack, frame by frame. */
#include "psrun/unwind/unwind.h"

#include "psrun/unwind/frame_pointer.h"
#include "psrun/unwind/rules.h"

enum step_result {
        STEP_TAKEN,
        STEP_AT_START,
        STEP_AT_COROUTINE,
        STEP_LACKS_VALUE,
        STEP_LACKS_RULES
};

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
                if (evaluate(view, rule, frame, cfa, &values[rule->target]))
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
        uint64_t stack_pointer = 0;
        uint64_t return_address;
        uint64_t cfa;

        if (view->frame.return_address.kind == RULE_UNDEFINED)
                return STEP_AT_START;
        if (!find_cfa(view, frame, &cfa) ||
            !evaluate(view, &view->frame.return_address, frame, cfa, &return_address))
                return STEP_LACKS_VALUE;
        /* A handler may have a stack of its own, and a leaf need not have a frame. */
        frame_get(frame, abi->stack_pointer, &stack_pointer);
        if (!view->frame.is_signal_frame && cfa < stack_pointer + !frame->interrupted)
                return STEP_LACKS_RULES;
        restore_registers(view, frame, cfa);
        frame->pc = return_address & abi->code_mask;
        frame->interrupted = view->frame.is_signal_frame;
        return frame->pc == 0 ? STEP_AT_START : STEP_TAKEN;
}

static bool lacks_frame_pointer(const struct rules_view *view, const struct machine_frame *frame)
{
        unsigned number = frame->abi->frame_pointer;

        return view->frame.cfa.kind == RULE_REGISTER && view->frame.cfa.source == number &&
               !(frame->known >> number & 1);
}

/* makecontext gives a coroutine's first function a return address that no call pushed: the first
 * instruction of the function that ends it. place is the byte before. */
static bool begins_coroutine(struct place place, const struct machine_frame *frame)
{
        struct elf_address start = {place.address + 1};
        struct elf_address target;
        struct rules_view view;

        return !frame->interrupted && rules_find(place.image, frame->abi, start, &view) &&
               rules_call_before(place.image, start, &target) == CALL_NONE;
}

static enum step_result step(const struct process *process, struct place place,
                             struct machine_frame *frame)
{
        struct elf_address address = {place.address};
        struct rules_view view;

        frame->left_copy = false;
        if (!rules_find(place.image, frame->abi, address, &view)) {
                bool has_pointer = frame->known >> frame->abi->frame_pointer & 1;

                if (begins_coroutine(place, frame))
                        return STEP_AT_COROUTINE;
                if (frame_pointer_follow(process, frame))
                        return STEP_TAKEN;
                /* Elsewhere, a register that leads out of the copy is likely no frame pointer. */
                return place.image->kind == IMAGE_ANONYMOUS && (frame->left_copy || !has_pointer)
                               ? STEP_LACKS_VALUE
                               : STEP_LACKS_RULES;
        }
        if (lacks_frame_pointer(&view, frame) && frame_pointer_recover(process, place, frame))
                rules_find(place.image, frame->abi, address, &view);
        else if (lacks_frame_pointer(&view, frame))
                return STEP_LACKS_VALUE;
        return step_by_rules(&view, frame);
}

enum stack_cut unwind(struct tasks *tasks, struct process *process, const struct abi *abi,
                      const struct user_context *context, place_vec *callers)
{
        struct machine_frame frame = {abi, context, .known = context->known, .pc = context->pc,
                                      .interrupted = true};
        struct place place = tasks_place(tasks, process, frame.pc);

        memcpy(frame.registers, context->registers, sizeof(frame.registers));
        for (size_t depth = 0;; depth++) {
                bool was_called = !frame.interrupted;

                switch (step(process, place, &frame)) {
                case STEP_AT_START:
                        return CUT_NONE;
                case STEP_AT_COROUTINE:
                        callers->items[callers->count - 1].address++;
                        return CUT_NONE;
                case STEP_LACKS_VALUE:
                        return frame.left_copy ? CUT_COPY : CUT_REGISTERS;
                case STEP_LACKS_RULES:
                        return CUT_RULES;
                case STEP_TAKEN:
                        break;
                }
                /* A handler returns to the first instruction of a function that never called it. */
                if (frame.interrupted && was_called)
                        callers->items[callers->count - 1].address++;
                if (depth == STACK_FRAMES_MAX)
                        return CUT_DEPTH;
                place = tasks_place(tasks, process, frame.pc - !frame.interrupted);
                *vec_push(callers) = place;
        }
}
