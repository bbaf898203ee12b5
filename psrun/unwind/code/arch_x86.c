/* The effects of x86-64 instructions, from their text in AT&T syntax. */
#include <stdlib.h>
#include <string.h>

#include "psprof/assembly.h"
#include "psrun/unwind/code/effects.h"

enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R11 = 11, INTEGER_REGISTERS = 16 };

struct att_operand {
        unsigned number; /* of an integer register, of any width */
        unsigned whole;  /* the same if all 64 bits are meant */
        unsigned base;   /* of an address that has nothing else but a displacement */
        bool is_constant;
        int64_t value; /* the constant or the displacement */
};

static void parse_register(const char *name, size_t size, struct att_operand *operand)
{
        static const char *const names[] = {
                "rax eax ax al ah", "rdx edx dx dl dh", "rcx ecx cx cl ch", "rbx ebx bx bl bh",
                "rsi esi si sil",   "rdi edi di dil",   "rbp ebp bp bpl",   "rsp esp sp spl"};
        char word[5] = {0};
        char *end;

        if (size >= sizeof(word) || size < 2 || name[1] == 'm')
                return;
        memcpy(word, name, size);

        unsigned long number = strtoul(word + 1, &end, 10);

        if (word[0] == 'r' && number > RSP && number < INTEGER_REGISTERS) {
                operand->number = (unsigned)number;
                operand->whole = *end ? NO_REGISTER : operand->number;
                return;
        }
        for (unsigned i = 0; i <= RSP; i++) {
                if (assembly_is_one_of(word, names[i])) {
                        operand->number = i;
                        operand->whole = word[0] == 'r' ? i : NO_REGISTER;
                }
        }
}

static struct att_operand parse_operand(const char *text)
{
        struct att_operand operand = {NO_REGISTER, NO_REGISTER, NO_REGISTER};
        struct att_operand base = operand;
        char *end;

        text += *text == '*';
        if (*text == '%') {
                parse_register(text + 1, strlen(text + 1), &operand);
                return operand;
        }
        operand.is_constant = *text == '$';
        operand.value = (int64_t)strtoull(text + operand.is_constant, &end, 16);
        if (end[0] == '(' && end[1] == '%')
                parse_register(end + 2, strcspn(end + 2, ")"), &base);
        operand.base = base.whole;
        return operand;
}

static bool read_transfer(const char *mnemonic, const char *operand, struct effects *effects)
{
        bool is_computed = *operand == '*' || !effects->has_destination;

        if (assembly_is_one_of(mnemonic, "ret retq")) {
                effects->transfer = TRANSFER_RETURN;
                effects->popped = (uint16_t)parse_operand(operand).value;
        } else if (assembly_is_one_of(mnemonic, "call callq")) {
                effects->transfer = is_computed ? TRANSFER_COMPUTED_CALL : TRANSFER_CALL;
        } else if (assembly_is_one_of(mnemonic, "jmp jmpq")) {
                effects->transfer = !is_computed                ? TRANSFER_JUMP
                                    : strstr(operand, "(%rip)") ? TRANSFER_RETURN
                                                                : TRANSFER_COMPUTED_JUMP;
                effects->via = (uint8_t)parse_operand(operand).whole;
        } else if (assembly_is_one_of(mnemonic, "ud0 ud1 ud2* hlt int3")) {
                effects->transfer = TRANSFER_TRAP;
        } else if (assembly_is_one_of(mnemonic, "(bad) .byte ret* jmp* call* lret* ljmp* lcall* "
                                                "iret* sysret* enter* pushw popw")) {
                effects->transfer = TRANSFER_UNKNOWN;
        } else if (!is_computed && assembly_is_one_of(mnemonic, "j* loop*")) {
                effects->transfer = TRANSFER_BRANCH;
                effects->clobbered = *mnemonic == 'l' ? register_bit(RCX) : 0;
        }
        return effects->transfer != TRANSFER_NONE;
}

static bool read_stack_operation(const char *mnemonic, struct att_operand operand,
                                 struct effects *effects)
{
        if (assembly_is_one_of(mnemonic, "push pushq pushf pushfq")) {
                effects_add(effects, EFFECT_STORE, RSP, operand.whole, -8);
                effects_add(effects, EFFECT_ADD, RSP, RSP, -8);
        } else if (assembly_is_one_of(mnemonic, "pop popq popf popfq")) {
                effects_add(effects, EFFECT_LOAD, operand.whole, RSP, 0);
                if (operand.number != RSP)
                        effects_add(effects, EFFECT_ADD, RSP, RSP, 8);
                effects_add(effects, EFFECT_STORE, operand.base, NO_REGISTER, operand.value);
                if (operand.whole == NO_REGISTER)
                        effects->clobbered = register_bit(operand.number);
        } else if (assembly_is_one_of(mnemonic, "leave leaveq")) {
                effects_add(effects, EFFECT_ADD, RSP, RBP, 8);
                effects_add(effects, EFFECT_LOAD, RBP, RBP, 0);
        } else {
                return false;
        }
        return true;
}

/* The moves and sums by which frames are made. */
static bool read_arithmetic(const char *mnemonic, struct att_operand from, struct att_operand to,
                            struct effects *effects)
{
        bool moves = assembly_is_one_of(mnemonic, "mov movq");
        bool adds = assembly_is_one_of(mnemonic, "add addq");
        bool subtracts = assembly_is_one_of(mnemonic, "sub subq");

        if (moves && to.base != NO_REGISTER)
                effects_add(effects, EFFECT_STORE, to.base, from.whole, to.value);
        else if (to.whole == NO_REGISTER)
                /* A fence or a probe of the stack leaves its word as it was. */
                return to.base != NO_REGISTER && from.is_constant && from.value == 0 &&
                       assembly_is_one_of(mnemonic, "or orl orq addl addq");
        else if (moves && (from.whole != NO_REGISTER || from.is_constant))
                effects_add(effects, EFFECT_ADD, to.whole, from.whole, from.value);
        else if (moves && from.base != NO_REGISTER)
                effects_add(effects, EFFECT_LOAD, to.whole, from.base, from.value);
        else if (from.base != NO_REGISTER && assembly_is_one_of(mnemonic, "lea leaq"))
                effects_add(effects, EFFECT_ADD, to.whole, from.base, from.value);
        else if ((adds || subtracts) && from.is_constant && from.value != INT64_MIN)
                effects_add(effects, EFFECT_ADD, to.whole, to.whole,
                            adds ? from.value : -from.value);
        else if ((adds || subtracts) && from.whole != NO_REGISTER)
                effects_combine(effects, adds ? EFFECT_ADD : EFFECT_SUBTRACT, to.whole, to.whole,
                                from.whole);
        else
                return false;
        return true;
}

/* The registers that are written without being named. */
static uint32_t implicit_writes(const char *mnemonic, size_t operand_count)
{
        const uint32_t results = register_bit(RAX) | register_bit(RDX);

        if (*mnemonic == 'v')
                return assembly_is_one_of(mnemonic, "vpcmpestri* vpcmpistri") ? register_bit(RCX)
                                                                              : 0;
        if (operand_count == 1 && assembly_is_one_of(mnemonic, "mul* imul* div* idiv* cmpxchg*"))
                return results;
        if (assembly_is_one_of(mnemonic, "cpuid"))
                return results | register_bit(RCX) | register_bit(RBX);
        if (assembly_is_one_of(mnemonic, "syscall int"))
                return register_bit(RAX) | register_bit(RCX) | register_bit(R11);
        if (assembly_is_one_of(mnemonic, "cltq cwtl cbtw lahf xlat* cmpxchg* xbegin*"))
                return register_bit(RAX);
        if (assembly_is_one_of(mnemonic, "cqto cltd cwtd"))
                return register_bit(RDX);
        if (assembly_is_one_of(mnemonic, "rdtsc* rdpmc rdpkru xgetbv pcmpestri* pcmpistri"))
                return results | register_bit(RCX);
        return 0;
}

static void overwrite(struct att_operand operand, struct effects *effects)
{
        effects->clobbered |= register_bit(operand.number);
        effects_add(effects, EFFECT_STORE, operand.base, NO_REGISTER, operand.value);
}

void effects_of_x86_64(const char *text, struct effects *effects)
{
        const char *mnemonic = assembly_skip_prefixes(text);
        struct operand_texts operands = assembly_split(assembly_next_word(mnemonic), '#');
        size_t count = operands.count;

        /* Prefixes that belong to no instruction are printed alone. */
        if (!*mnemonic || strstr(text, "(bad)")) {
                effects->transfer = TRANSFER_UNKNOWN;
                return;
        }
        if (*mnemonic != 'v' && read_transfer(mnemonic, operands.items[0], effects))
                return;

        struct att_operand last = parse_operand(operands.items[count ? count - 1 : 0]);
        struct att_operand before = parse_operand(count > 1 ? operands.items[count - 2] : "");

        if (*mnemonic != 'v' && (read_stack_operation(mnemonic, last, effects) ||
                                 (count == 2 && read_arithmetic(mnemonic, before, last, effects))))
                return;
        effects->clobbered = implicit_writes(mnemonic, count);
        if (strstr(text, "%es:(") || strstr(text, "%ds:("))
                effects->clobbered |= register_bit(RSI) | register_bit(RDI) | register_bit(RCX);
        if (assembly_is_one_of(mnemonic,
                               "cmp cmpb cmpw cmpl cmpq test* bt btl btq nop* prefetch*") ||
            (count == 1 && effects->clobbered))
                return;
        overwrite(last, effects);
        if (assembly_is_one_of(mnemonic, "xchg* xadd* mulx*"))
                overwrite(before, effects);
}
