/* The flow of control and the PLT on x86-64, i386 and aarch64. */
#include "psprocess/symbols/arch.h"

#include <bfd.h>
#include <string.h>

#include "psprof/assembly.h"
#include "psprof/text.h"

#define BLANKS " \t"

static enum flow x86_flow(const char *mnemonic, const char *operands)
{
        if (assembly_is_one_of(mnemonic, "call* lcall*"))
                return FLOW_CALL;
        /* A jump through one fixed slot is a tail call, and not a switch. */
        if (assembly_is_one_of(mnemonic, "jmp* ljmp*"))
                return *operands != '*' || strstr(operands, "(%rip)") ? FLOW_JUMP
                                                                      : FLOW_INDIRECT_JUMP;
        if (assembly_is_one_of(mnemonic, "j* loop* xbegin*"))
                return FLOW_BRANCH;
        if (assembly_is_one_of(mnemonic, "ret* lret* iret* sysret* ud2 hlt int3"))
                return FLOW_RETURN;
        return FLOW_NEXT;
}

/* In AT&T syntax: "8(%rax)", "%fs:0x28", or a number with no $ before it. */
static bool x86_has_memory_operand(const char *operands)
{
        const char *end = operands + strcspn(operands, BLANKS);

        for (const char *at = operands; at < end; at++) {
                if (*at == ':' || (*at == '(' && (at[1] == '%' || at[1] == ',')))
                        return !text_starts_with(at, "(%dx)");
                if (text_starts_with(at, "0x") &&
                    (at == operands || at[-1] == ',' || at[-1] == '*'))
                        return true;
        }
        return false;
}

static void x86_classify(const char *text, struct instruction *instruction)
{
        text = assembly_skip_prefixes(text);

        const char *operands = assembly_next_word(text);

        instruction->flow = x86_flow(text, operands);
        if (instruction->flow == FLOW_NEXT || instruction->flow == FLOW_RETURN || *operands == '*')
                instruction->target = 0;
        instruction->is_padding =
                assembly_is_one_of(text, "nop* int3") || strstr(operands, "%eiz") ||
                (assembly_is_one_of(text, "xchg") && strcmp(operands, "%ax,%ax") == 0);
        instruction->accesses_memory =
                assembly_is_one_of(text, "push* pop popq popl popw popf* leave* call* ret*") ||
                (!assembly_is_one_of(text, "lea leaw leal leaq nop*") &&
                 x86_has_memory_operand(operands));
}

/* Entries have 16 bytes, or 8 where they are only the jump and a two-byte nop. */
static uint64_t x86_64_read_stub(const unsigned char *code, uint64_t room, uint64_t address,
                                 uint64_t *slot)
{
        enum { JUMP_BYTES = 6, SHORT_BYTES = 8, LONG_BYTES = 16 };
        uint64_t size = room < LONG_BYTES ? room : LONG_BYTES;

        if (size >= SHORT_BYTES && memcmp(code + JUMP_BYTES, "\x66\x90", 2) == 0)
                size = SHORT_BYTES;
        for (uint64_t at = 0; at + JUMP_BYTES <= size; at++) {
                if (memcmp(code + at, "\xff\x25", 2) == 0) {
                        *slot = address + at + JUMP_BYTES + bfd_getl_signed_32(code + at + 2);
                        break;
                }
        }
        return size;
}

/* call rel32, or call *rel32(%rip). */
static uint64_t x86_64_read_call(const unsigned char *code, uint64_t return_address)
{
        if (code[1] != 0xe8 && memcmp(code, "\xff\x15", 2) != 0)
                return 0;
        return return_address + bfd_getl_signed_32(code + 2);
}

/* call or jmp rel32, lea rel32(%rip), or mov $imm32. */
static bool x86_64_refers_to(const unsigned char *code, uint64_t room, uint64_t address,
                             uint64_t target)
{
        if (room < 6)
                return false;
        if (code[0] == 0xe8 || code[0] == 0xe9)
                return address + 5 + bfd_getl_signed_32(code + 1) == target;
        if (code[0] == 0x8d && (code[1] & 0xc7) == 5)
                return address + 6 + bfd_getl_signed_32(code + 2) == target;
        return (code[0] & 0xf8) == 0xb8 && bfd_getl32(code + 1) == target;
}

/* b, bl, adr, or an adrp whose register a later add completes. */
static bool aarch64_refers_to(const unsigned char *code, uint64_t room, uint64_t address,
                              uint64_t target)
{
        enum { PAGE_BYTES = 4096, ADD_WITHIN_BYTES = 128 };
        uint32_t word = room >= 4 && address % 4 == 0 ? (uint32_t)bfd_getl32(code) : 0;
        uint64_t distance =
                (uint64_t)((int64_t)(int32_t)(word >> 5 << 13) / 2048) | (word >> 29 & 3);
        uint32_t add = 0x91000000 | (uint32_t)(target % PAGE_BYTES) << 10 | (word & 31) << 5;

        if ((word & 0x7c000000) == 0x14000000)
                return address + (uint64_t)((int64_t)(int32_t)(word << 6) / 16) == target;
        if ((word & 0x9f000000) == 0x10000000)
                return address + distance == target;
        if ((word & 0x9f000000) != 0x90000000 ||
            address / PAGE_BYTES + distance != target / PAGE_BYTES)
                return false;
        for (uint64_t at = 4; at + 4 <= room && at < ADD_WITHIN_BYTES; at += 4)
                if ((bfd_getl32(code + at) & ~31U) == add)
                        return true;
        return false;
}

/* bl, whose low 26 bits are a signed distance in instructions. */
static uint64_t aarch64_read_call(const unsigned char *code, uint64_t return_address)
{
        uint32_t word = (uint32_t)bfd_getl32(code + CALL_BYTES - 4);

        if (word >> 26 != 0x25)
                return 0;
        return return_address - 4 + (uint64_t)((int64_t)(int32_t)(word << 6) / 16);
}

static void aarch64_classify(const char *text, struct instruction *instruction)
{
        instruction->flow = assembly_is_one_of(text, "bl blr*")                      ? FLOW_CALL
                            : assembly_is_one_of(text, "b")                          ? FLOW_JUMP
                            : assembly_is_one_of(text, "b.* bc.* cbz cbnz tbz tbnz") ? FLOW_BRANCH
                            : assembly_is_one_of(text, "br braa braaz brab brabz")
                                    ? FLOW_INDIRECT_JUMP
                            : assembly_is_one_of(text, "ret* eret* brk udf hlt") ? FLOW_RETURN
                                                                                 : FLOW_NEXT;
        if (instruction->flow == FLOW_NEXT || assembly_is_one_of(text, "blr* br* ret* eret*"))
                instruction->target = 0;
        instruction->is_padding = assembly_is_one_of(text, "nop udf");
        instruction->accesses_memory = assembly_is_one_of(text, "ld* st* cas* swp* prf* dc");
}

const struct arch arch_x86_64 = {x86_classify, x86_64_read_stub, x86_64_read_call,
                                 INSTRUCTIONS_X86_64, x86_64_refers_to};
const struct arch arch_i386 = {x86_classify};
const struct arch arch_aarch64 = {aarch64_classify, NULL, aarch64_read_call, INSTRUCTIONS_AARCH64,
                                  aarch64_refers_to};

const struct arch *arch_of(const struct binary *binary)
{
        switch (bfd_get_arch(binary->bfd)) {
        case bfd_arch_i386:
                return bfd_get_mach(binary->bfd) & bfd_mach_x86_64 ? &arch_x86_64 : &arch_i386;
        case bfd_arch_aarch64:
                return &arch_aarch64;
        default:
                return NULL;
        }
}
