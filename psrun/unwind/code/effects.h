/* What one instruction does to the integer registers, the stack and the flow of control. */
#ifndef PSRUN_UNWIND_CODE_EFFECTS_H
#define PSRUN_UNWIND_CODE_EFFECTS_H

#include <stdbool.h>
#include <stdint.h>

/* Registers go by their DWARF numbers. */
#define NO_REGISTER 0xff

static inline uint32_t register_bit(unsigned number)
{
        return number < 32 ? UINT32_C(1) << number : 0;
}

enum effect_kind {
        EFFECT_ADD,      /* target = source + index + offset; either register may be absent */
        EFFECT_SUBTRACT, /* target = source - index */
        EFFECT_LOAD,     /* target = the word at source + offset */
        EFFECT_STORE,    /* the word at target + offset = source; without one, anything */
};

struct effect {
        uint8_t kind;
        uint8_t target;
        uint8_t source;
        uint8_t index;
        int32_t offset;
};

enum transfer {
        TRANSFER_NONE,
        TRANSFER_BRANCH,        /* to the destination, or on */
        TRANSFER_JUMP,          /* to the destination */
        TRANSFER_COMPUTED_JUMP, /* through the register via, or through memory */
        TRANSFER_CALL,          /* of the destination */
        TRANSFER_COMPUTED_CALL,
        TRANSFER_RETURN, /* to the register via, or to the top of the stack; also a PLT's jump */
        TRANSFER_TRAP,
        TRANSFER_UNKNOWN, /* no instruction that the decoder knows */
};

#define EFFECTS_MAX 3

struct effects {
        uint8_t size;
        uint8_t transfer;
        uint8_t via;
        uint8_t count;
        uint32_t clobbered; /* a bit for each register that gets some other value, after the list */
        struct effect list[EFFECTS_MAX]; /* in the order in which they happen */
        int32_t popped;                  /* by a return, beyond its address */
        bool has_destination;
        uint64_t destination;
};

/* Adds to the list. If the offset is too large to be a frame's, the target is clobbered. */
static inline void effects_add(struct effects *effects, enum effect_kind kind, unsigned target,
                               unsigned source, int64_t offset)
{
        if (target == NO_REGISTER)
                return;
        if (offset == (int32_t)offset && effects->count < EFFECTS_MAX)
                effects->list[effects->count++] = (struct effect){
                        kind, (uint8_t)target, (uint8_t)source, NO_REGISTER, (int32_t)offset};
        else if (kind != EFFECT_STORE)
                effects->clobbered |= register_bit(target);
}

/* target = source + index, or source - index. It must be the instruction's only effect. */
static inline void effects_combine(struct effects *effects, enum effect_kind kind, unsigned target,
                                   unsigned source, unsigned index)
{
        effects->list[0] = (struct effect){kind, (uint8_t)target, (uint8_t)source, (uint8_t)index};
        effects->count = 1;
}

/* These read libopcodes' text, without the address that it names. That is the destination, which
 * the caller has set. Any text is harmless. */
void effects_of_x86_64(const char *text, struct effects *effects);
void effects_of_aarch64(const char *text, struct effects *effects);

#endif
