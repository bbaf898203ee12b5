/* Following and recovering frame pointers. */
#include "psrun/unwind/frame_pointer.h"

#include "psrun/unwind/call_site.h"
#include "psrun/unwind/rules.h"

#define ROWS_BACK_MAX 64
#define ARGUMENT_BYTES_MAX 2048

/* In a function that sets no frame pointer, the register leads to the frame of one further out.
 * That shows when the call there is to code that has rules, or when the return address of a frame
 * in between is on the stack. */
static bool is_own_frame(const struct process *process, const struct machine_frame *frame,
                         uint64_t pointer, uint64_t return_address, bool is_generated)
{
        const struct abi *abi = frame->abi;
        struct call_seen call = call_site_read(process, return_address);
        uint64_t stack_pointer = pointer;

        /* A run-time's stubs jump into its generated code, and make up return addresses. */
        if (process->anonymous ? !ranges_find(&process->mappings, return_address - 1)
                               : !call_site_may_call_ruleless(abi, call))
                return false;
        if ((call.form == CALL_DIRECT && call_site_may_call_ruleless(abi, call)) ||
            (is_generated && !call.site.image))
                return true;
        frame_get(frame, abi->stack_pointer, &stack_pointer);
        return !call_site_on_stack(process, frame, stack_pointer, pointer, true);
}

/* Java's interpreter takes its arguments on the stack, so compiled code that calls it first moves
 * its own stack pointer. The interpreter keeps the old one just below its frame pointer. */
static uint64_t stack_pointer_above(const struct process *process, struct machine_frame *frame,
                                    uint64_t pointer, uint64_t return_address, bool is_generated)
{
        uint64_t plain = pointer + 2 * frame->abi->word_bytes;
        uint64_t kept;

        return is_generated && !call_site_read(process, return_address).site.image &&
                               frame_read(frame, pointer - frame->abi->word_bytes, &kept) &&
                               kept - plain < ARGUMENT_BYTES_MAX
                       ? kept
                       : plain;
}

bool frame_pointer_follow(const struct process *process, struct machine_frame *frame,
                          bool is_generated)
{
        const struct abi *abi = frame->abi;
        uint64_t stack_pointer = 0;
        uint64_t pointer;
        uint64_t outer;
        uint64_t return_address;

        frame_get(frame, abi->stack_pointer, &stack_pointer);
        if (!frame_get(frame, abi->frame_pointer, &pointer) || pointer < stack_pointer ||
            pointer % abi->word_bytes != 0 || !frame_read(frame, pointer, &outer) ||
            !frame_read(frame, pointer + abi->word_bytes, &return_address) || outer == pointer)
                return false;
        return_address &= abi->code_mask;
        if (!is_own_frame(process, frame, pointer, return_address, is_generated))
                return false;
        frame->known = 0;
        frame_set(frame, abi->frame_pointer, outer);
        /* With a link register, the pair need not be at the top of its frame. */
        if (!abi->has_link_register)
                frame_set(
                        frame, abi->stack_pointer,
                        stack_pointer_above(process, frame, pointer, return_address, is_generated));
        frame->pc = return_address;
        frame->interrupted = frame->callee_returns = false;
        return true;
}

/* The row before the one in which the function has just pushed the frame pointer. */
static bool find_function_start(const struct abi *abi, struct place place,
                                struct elf_address *start)
{
        struct elf_address address = {place.address};
        struct rules_view view;
        bool has_pushed = false;

        for (int i = 0; i < ROWS_BACK_MAX && rules_find(place.image, abi, address, &view); i++) {
                const struct rule *cfa = &view.frame.cfa;

                *start = view.frame.row_start;
                if (has_pushed)
                        return true;
                has_pushed = cfa->kind == RULE_REGISTER && cfa->source == abi->stack_pointer &&
                             cfa->offset == 2 * (int32_t)abi->word_bytes;
                address.value = start->value - 1;
        }
        return false;
}

/* The prologue says where the frame pointer is, unless the function has since taken more of the
 * stack. Further up, only a call to this very function is proof enough. */
bool frame_pointer_recover(const struct process *process, struct place place,
                           struct machine_frame *frame)
{
        const struct abi *abi = frame->abi;
        struct elf_address start;
        uint64_t pointer;
        uint64_t frame_bytes = 0;
        uint64_t return_address;

        if (abi->has_link_register || !frame_get(frame, abi->stack_pointer, &pointer) ||
            !find_function_start(abi, place, &start))
                return false;

        bool is_expected = code_paths_frame_bytes(rules_code_paths(place.image, abi), start.value,
                                                  &frame_bytes);

        for (pointer += frame_bytes; frame_read(frame, pointer + abi->word_bytes, &return_address);
             pointer += abi->word_bytes, is_expected = false) {
                struct call_seen call = call_site_read(process, return_address);

                if ((is_expected && call.form == CALL_INDIRECT) ||
                    (call.form == CALL_DIRECT && call.target.image == place.image &&
                     call.target.address == start.value)) {
                        frame_set(frame, abi->frame_pointer, pointer);
                        return true;
                }
        }
        frame->left_copy = false;
        return false;
}
