/* One frame's registers, and the copy of the stack that they point into. */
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
        bool interrupted; /* pc is the next instruction to run, and not a return address */
        bool left_copy;   /* a value was wanted from beyond the copy */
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

/* Reads one word of the stack. */
static inline bool frame_read(struct machine_frame *frame, uint64_t address, uint64_t *value)
{
        const struct user_context *context = frame->context;
        uint64_t offset = address - context->stack_address;

        if (offset >= context->stack_size ||
            context->stack_size - offset < frame->abi->word_bytes) {
                frame->left_copy = true;
                return false;
        }
        *value = 0;
        if (frame->abi->word_bytes == sizeof(uint64_t))
                memcpy(value, context->stack + offset, sizeof(uint64_t));
        else
                memcpy(value, context->stack + offset, sizeof(uint32_t));
        return true;
}

#endif
