/* One frame's registers, and what is known of the stack that they point into. */
#ifndef PSRUN_UNWIND_FRAME_H
#define PSRUN_UNWIND_FRAME_H

#include <string.h>

#include "psrun/stream/arch.h"
#include "psrun/stream/record.h"

struct machine_frame {
        const struct abi *abi;
        const struct user_context *context;
        uint64_t registers[REGISTER_COUNT];
        uint64_t known;
        uint64_t pc;
        bool interrupted;    /* pc is the next instruction to run, and not a return address */
        bool callee_returns; /* its callee's instructions show a way back */
        bool left_copy;      /* a value was wanted from beyond the copy, */
        uint64_t wanted;     /* at this address or further */
};

static inline bool frame_get(const struct machine_frame *frame, uint64_t number, uint64_t *value)
{
        if (number >= REGISTER_COUNT || !(frame->known >> number & 1))
                return false;
        *value = frame->registers[number];
        return true;
}

static inline void frame_set(struct machine_frame *frame, unsigned number, uint64_t value)
{
        frame->registers[number] = value;
        frame->known |= UINT64_C(1) << number;
}

/* Reads the word at offset in a copy of size bytes. */
static inline bool frame_read_copy(const struct abi *abi, const unsigned char *copy, size_t size,
                                   uint64_t offset, uint64_t *value)
{
        if (offset >= size || size - offset < abi->word_bytes)
                return false;
        *value = 0;
        if (abi->word_bytes == sizeof(uint64_t))
                memcpy(value, copy + offset, sizeof(uint64_t));
        else
                memcpy(value, copy + offset, sizeof(uint32_t));
        return true;
}

bool frame_read_beyond(struct machine_frame *frame, uint64_t address, uint64_t *value);

/* Reads one word of the stack. Beyond the copies, a frame pointer may be a stand-in: an address
 * that no process has, at which only the next frame pointer and return address can be read. */
static inline bool frame_read(struct machine_frame *frame, uint64_t address, uint64_t *value)
{
        const struct user_context *context = frame->context;

        return frame_read_copy(frame->abi, context->stack, context->stack_size,
                               address - context->stack_address, value) ||
               frame_read_beyond(frame, address, value);
}

bool frame_is_stand_in(uint64_t address);

/* Whether the caller of frame can have that stack pointer. Stacks grow down, though a leaf need not
 * have a frame, and a caller may be on another stack than the one that was copied first. */
bool frame_may_return_to(const struct machine_frame *frame, uint64_t stack_pointer);

#endif
