/* What the recorder must know of the processor: its registers, and a few of its instructions. */
#ifndef PSRUN_STREAM_ARCH_H
#define PSRUN_STREAM_ARCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Registers go by their DWARF numbers. */
struct abi {
        unsigned word_bytes;
        unsigned stack_pointer;
        unsigned frame_pointer;
        unsigned first_argument; /* of a system call */
        unsigned return_address; /* the column of the unwinding rules */
        bool has_link_register;  /* a call leaves the return address there, and not on the stack */
        uint64_t preserved;      /* bit N: a function gives register N back as it found it */
        uint64_t code_mask;      /* clears the signature of an authenticated pointer */
        /* Where the kernel's return from a signal handler has no rules: its instructions, and how
         * far above the stack pointer it keeps the registers, in order and followed by the pc. */
        uint32_t signal_return[2];
        unsigned signal_registers_offset;
};

extern const struct abi abi_x86_64;
extern const struct abi abi_i386;
extern const struct abi abi_aarch64;

/* That of this machine's processes; NULL if their stacks cannot be unwound. */
const struct abi *arch_abi(bool is_32_bit);

/* Whether code, a whole function of at most this size, ends by jumping to *target. */
#define ARCH_STUB_BYTES 16
bool arch_stub_target(const unsigned char *code, size_t size, uint64_t address, uint64_t *target);

/* The instruction that ends at return_address, given the bytes before it. */
#define ARCH_CALL_BYTES 8
enum call_form { CALL_NONE, CALL_DIRECT, CALL_INDIRECT };
enum call_form arch_call_before(const unsigned char code[ARCH_CALL_BYTES], uint64_t return_address,
                                uint64_t *target);

/* Whether the instruction that ends with these bytes enters the kernel. */
bool arch_system_call_before(const unsigned char code[ARCH_CALL_BYTES]);

#endif
