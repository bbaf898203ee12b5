/* The stack beyond its first copy: a second copy, and the return addresses that the sampler found
 * by following frame pointers.
 *
 * That chain is right only while every function keeps a frame pointer. So it is not appended to the
 * callers, but offered as memory, and each function's own rules decide whether to look there. */
#include "psrun/unwind/frame.h"

/* Stand-ins lie further apart than any frame reaches. */
#define STAND_IN_BASE (UINT64_C(1) << 63)
#define STAND_IN_SPACING (UINT64_C(1) << 40)

bool frame_is_stand_in(uint64_t address)
{
        return address >= STAND_IN_BASE && address - STAND_IN_BASE < STAND_IN_BASE / 2;
}

static bool read_copies(const struct machine_frame *frame, uint64_t address, uint64_t *value)
{
        const struct user_context *context = frame->context;

        return frame_read_copy(frame->abi, context->stack, context->stack_size,
                               address - context->stack_address, value) ||
               frame_read_copy(frame->abi, context->outer_stack, context->outer_size,
                               address - context->outer_address, value);
}

/* Follows the chain as the sampler did, to its first link outside the copies. */
static bool find_first_outside(const struct machine_frame *frame, uint64_t *pointer, size_t *link)
{
        const struct user_context *context = frame->context;
        const struct abi *abi = frame->abi;
        uint64_t return_address;

        *pointer = context->registers[abi->frame_pointer];
        for (*link = 0; *link < context->chain_count; ++*link) {
                if (!read_copies(frame, *pointer + abi->word_bytes, &return_address))
                        return true;
                if ((return_address ^ context->chain[*link]) & abi->code_mask ||
                    !read_copies(frame, *pointer, pointer))
                        return false;
        }
        return false;
}

bool frame_read_beyond(struct machine_frame *frame, uint64_t address, uint64_t *value)
{
        const struct user_context *context = frame->context;
        uint64_t wanted = address;
        uint64_t pointer;
        size_t link;

        if (read_copies(frame, address, value))
                return true;
        if (find_first_outside(frame, &pointer, &link)) {
                if (frame_is_stand_in(address + STAND_IN_SPACING / 2)) {
                        wanted = pointer;
                        link = (address - STAND_IN_BASE) / STAND_IN_SPACING;
                        pointer = STAND_IN_BASE + link * STAND_IN_SPACING;
                }
                if (link < context->chain_count &&
                    (address == pointer || address == pointer + frame->abi->word_bytes)) {
                        *value = address == pointer ? STAND_IN_BASE + (link + 1) * STAND_IN_SPACING
                                                    : context->chain[link];
                        return true;
                }
        }
        frame->left_copy = true;
        frame->wanted = wanted;
        return false;
}

bool frame_may_return_to(const struct machine_frame *frame, uint64_t stack_pointer)
{
        const struct user_context *context = frame->context;
        uint64_t own = 0;

        frame_get(frame, frame->abi->stack_pointer, &own);
        return stack_pointer >= own + !frame->interrupted ||
               (own - context->stack_address <= context->stack_size &&
                stack_pointer < context->stack_address);
}
