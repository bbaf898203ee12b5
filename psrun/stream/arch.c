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

static size_t endbr_bytes(const unsigned char *code)
{
        return memcmp(code, "\xf3\x0f\x1e", 3) == 0 ? 4 : 0;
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

bool arch_frame_bytes(const unsigned char code[ARCH_PROLOGUE_BYTES], uint64_t *bytes)
{
        const unsigned char *last = code + ARCH_PROLOGUE_BYTES - 7;
        const unsigned char *at = code + endbr_bytes(code);

        if (memcmp(at, "\x55\x48\x89\xe5", 4) != 0) /* push %rbp; mov %rsp,%rbp */
                return false;
        *bytes = 0;
        for (at += 4; at < last; *bytes += 8) {
                size_t prefix = at[0] == 0x41;

                if ((at[prefix] & 0xf8) != 0x50) /* push */
                        break;
                at += prefix + 1;
        }
        if (at > last)
                return true;
        if (memcmp(at, "\x48\x83\xec", 3) == 0) /* sub $imm8,%rsp */
                *bytes += at[3];
        else if (memcmp(at, "\x48\x83\xc4\x80", 4) == 0) /* add $-128,%rsp */
                *bytes += 128;
        else if (memcmp(at, "\x48\x81\xec", 3) == 0) /* sub $imm32,%rsp */
                *bytes += (uint32_t)read_32(at + 3);
        return true;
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

/* The frame record may lie anywhere in a frame. */
bool arch_frame_bytes(const unsigned char code[ARCH_PROLOGUE_BYTES], uint64_t *bytes)
{
        (void)code;
        (void)bytes;
        return false;
}

#else
#error "psrun runs on x86-64 and aarch64"
#endif
