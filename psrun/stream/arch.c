/* The registers and instructions of x86-64 and aarch64. */
#include "psrun/stream/arch.h"

#include <string.h>

#define BITS(low, high) ((UINT64_C(2) << (high)) - (UINT64_C(1) << (low)))

const struct abi abi_x86_64 = {
        .word_bytes = 8,
        .stack_pointer = 7,
        .frame_pointer = 6,
        .first_argument = 5,
        .return_address = 16,
        .preserved = BITS(3, 3) | BITS(6, 6) | BITS(12, 15),
        .code_mask = UINT64_MAX,
};

const struct abi abi_i386 = {
        .word_bytes = 4,
        .stack_pointer = 4,
        .frame_pointer = 5,
        .first_argument = 3,
        .return_address = 8,
        .preserved = BITS(3, 3) | BITS(5, 7),
        .code_mask = UINT32_MAX,
};

const struct abi abi_aarch64 = {
        .word_bytes = 8,
        .stack_pointer = 31,
        .frame_pointer = 29,
        .first_argument = 0,
        .return_address = 30,
        .has_link_register = true,
        .preserved = BITS(19, 29),
        .code_mask = BITS(0, 47),
        .signal_return = {0xd2801168, 0xd4000001}, /* mov x8, #139; svc #0 */
        .signal_registers_offset = 128 + 176 + 8,  /* siginfo, ucontext's head, fault address */
};

static int32_t read_32(const unsigned char *code)
{
        int32_t value;

        memcpy(&value, code, sizeof(value));
        return value;
}

#if defined(__x86_64__)

const struct abi *arch_abi(bool is_32_bit)
{
        return is_32_bit ? &abi_i386 : &abi_x86_64;
}

bool arch_stub_target(const unsigned char *code, size_t size, uint64_t address, uint64_t *target)
{
        if (size >= 5 && code[size - 5] == 0xe9) /* jmp rel32 */
                *target = address + size + (uint64_t)read_32(code + size - 4);
        else if (size >= 2 && code[size - 2] == 0xeb) /* jmp rel8 */
                *target = address + size + (uint64_t)(int8_t)code[size - 1];
        else
                return false;
        return true;
}

/* The length of a "call r/m" at code, without its prefixes; or 0. */
static size_t indirect_call_bytes(const unsigned char *code, size_t size)
{
        unsigned mode = code[1] >> 6;
        unsigned base = code[1] & 7;
        size_t length = 2;

        if (code[0] != 0xff || (code[1] >> 3 & 7) != 2)
                return 0;
        if (mode != 3 && base == 4) {
                if (size < 3)
                        return 0;
                base = code[length++] & 7;
        }
        if (mode == 2 || (mode == 0 && base == 5))
                return length + 4;
        return length + (mode == 1);
}

enum call_form arch_call_before(const unsigned char code[ARCH_CALL_BYTES], uint64_t return_address,
                                uint64_t *target)
{
        const unsigned char *end = code + ARCH_CALL_BYTES;

        if (end[-5] == 0xe8) {
                *target = return_address + (uint64_t)read_32(end - 4);
                return CALL_DIRECT;
        }
        for (size_t size = 2; size < ARCH_CALL_BYTES; size++) {
                if (indirect_call_bytes(end - size, size) == size)
                        return CALL_INDIRECT;
        }
        return CALL_NONE;
}

bool arch_system_call_before(const unsigned char code[ARCH_CALL_BYTES])
{
        return memcmp(code + ARCH_CALL_BYTES - 2, "\x0f\x05", 2) == 0;
}

#elif defined(__aarch64__)

const struct abi *arch_abi(bool is_32_bit)
{
        return is_32_bit ? NULL : &abi_aarch64;
}

/* b and bl hold a signed count of instructions in their low 26 bits. */
static uint64_t branch_target(uint32_t instruction, uint64_t address)
{
        return address + (uint64_t)((int32_t)(instruction << 6) >> 4);
}

bool arch_stub_target(const unsigned char *code, size_t size, uint64_t address, uint64_t *target)
{
        uint32_t last = size >= 4 ? (uint32_t)read_32(code + size - 4) : 0;

        *target = branch_target(last, address + size - 4);
        return (last & 0xfc000000) == 0x14000000;
}

enum call_form arch_call_before(const unsigned char code[ARCH_CALL_BYTES], uint64_t return_address,
                                uint64_t *target)
{
        uint32_t instruction = (uint32_t)read_32(code + ARCH_CALL_BYTES - 4);

        *target = branch_target(instruction, return_address - 4);
        if ((instruction & 0xfc000000) == 0x94000000) /* bl */
                return CALL_DIRECT;
        /* blr, and its forms that authenticate */
        return (instruction & 0xfefff000) == 0xd63f0000 ? CALL_INDIRECT : CALL_NONE;
}

bool arch_system_call_before(const unsigned char code[ARCH_CALL_BYTES])
{
        return (uint32_t)read_32(code + ARCH_CALL_BYTES - 4) == 0xd4000001; /* svc #0 */
}

#else
#error "psrun runs on x86-64 and aarch64"
#endif
