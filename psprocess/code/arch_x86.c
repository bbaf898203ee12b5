/* Operations from x86-64's instructions in AT&T syntax, where the destination comes last. */
#include <ctype.h>

#include "psprocess/code/operation.h"
#include "psprof/assembly.h"
#include "psprof/text.h"

#define IS(list) assembly_is_one_of(parsed->name, list)

enum { RAX, RCX, RDX };
/* rax, rcx, rdx, rsi, rdi, r8 to r11, and all vector registers. */
#define CALL_CLOBBERS UINT64_C(0xffffffff00000fc7)

struct x86_operand {
        uint8_t number; /* a register's, REGISTER_MEMORY, or else REGISTER_NONE */
        uint16_t bytes;
        bool is_immediate;
        uint64_t value;
};

struct x86_instruction {
        char name[24]; /* without the v of AVX */
        bool is_avx;
        struct x86_operand operands[OPERANDS_MAX];
        size_t count;
        uint16_t vector_bytes; /* of its widest vector register */
};

static struct x86_operand read_register(const char *name)
{
        static const char *const stems[] = {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"};
        size_t size = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789");
        char *end;

        if (size > 3 && strchr("xyz", name[0]) && text_starts_with(name + 1, "mm"))
                return (struct x86_operand){REGISTER_FIRST_VECTOR +
                                                    strtoul(name + 3, NULL, 10) % 32,
                                            16 << (name[0] - 'x')};
        if (name[0] == 'r' && isdigit((unsigned char)name[1])) {
                uint8_t number = strtoul(name + 1, &end, 10) % 16;

                return (struct x86_operand){number, *end == 'd'   ? 4
                                                    : *end == 'w' ? 2
                                                    : *end == 'b' ? 1
                                                                  : 8};
        }

        bool is_wide = size == 3 && strchr("re", name[0]);

        for (uint8_t i = 0; size >= 2 && i < ARRAY_COUNT(stems); i++) {
                bool is_byte =
                        size == 2 && i < 4 && name[0] == stems[i][0] && strchr("lh", name[1]);

                if (is_byte || text_starts_with(name + is_wide, stems[i]))
                        return (struct x86_operand){i == 4 ? REGISTER_STACK : i,
                                                    is_wide ? (name[0] == 'r' ? 8 : 4)
                                                    : is_byte || size == 3 ? 1
                                                                           : 2};
        }
        return (struct x86_operand){REGISTER_NONE};
}

/* "-0x8(%rax,%rcx,4)", with any segment before it. */
static void read_address(const char *text, const struct instruction *instruction,
                         struct operation *operation)
{
        struct linear_sum *address = &operation->address;
        const char *open = strchr(text, '(');
        const char *comma = open ? strchr(open, ',') : NULL;

        address->constant = strtoull(strchr(text, ':') ? strchr(text, ':') + 1 : text, NULL, 0);
        if (open && text_starts_with(open, "(%rip"))
                address->constant += instruction->address + instruction->size;
        else if (open && open[1] == '%')
                address->registers[0] = read_register(open + 2).number;
        if (!comma || comma[1] != '%')
                return;
        address->registers[1] = read_register(comma + 2).number;
        address->factors[1] =
                strchr(comma + 1, ',') ? strtoull(strchr(comma + 1, ',') + 1, NULL, 10) : 1;
        operation->is_gather = address->registers[1] >= REGISTER_FIRST_VECTOR &&
                               address->registers[1] < REGISTER_COUNT;
}

static void parse(struct x86_instruction *parsed, const struct instruction *instruction,
                  struct operation *operation)
{
        const char *name = assembly_skip_prefixes(instruction->text);
        struct operand_texts texts = assembly_split(assembly_next_word(name), '#');

        parsed->is_avx = *name == 'v';
        name += parsed->is_avx;
        snprintf(parsed->name, sizeof(parsed->name), "%.*s", (int)strcspn(name, " \t"), name);
        for (size_t i = 0; i < texts.count; i++) {
                const char *text = texts.items[i];
                struct x86_operand operand = {REGISTER_MEMORY};

                if (*text == '{')
                        continue;
                if (*text == '$')
                        operand = (struct x86_operand){REGISTER_NONE, 0, true,
                                                       strtoull(text + 1, NULL, 0)};
                else if (*text == '%' && !strchr(text, ':'))
                        operand = read_register(text + 1);
                else
                        read_address(text, instruction, operation);
                if (operand.bytes > 8 && operand.bytes > parsed->vector_bytes)
                        parsed->vector_bytes = operand.bytes;
                parsed->operands[parsed->count++] = operand;
        }
}

static bool has_suffix(const struct x86_instruction *parsed, const char *a, const char *b)
{
        return text_ends_with(parsed->name, a) || text_ends_with(parsed->name, b);
}

/* Of an instruction that moves or computes one element of a vector register. */
static uint16_t element_bytes(const struct x86_instruction *parsed)
{
        if (IS("pinsrb pextrb pbroadcastb"))
                return 1;
        if (IS("pinsrw pextrw pbroadcastw"))
                return 2;
        /* A conversion reads what the first half of its name says. */
        if (IS("cvt*"))
                return IS("cvtss* cvttss*") || text_ends_with(parsed->name, "l") ? 4 : 8;
        return IS("movd pinsrd pextrd pbroadcastd insertps extractps") ||
                               text_ends_with(parsed->name, "ss")
                       ? 4
                       : 8;
}

static void classify_vector(const struct x86_instruction *parsed, struct operation *operation)
{
        bool is_integer = parsed->name[0] == 'p';
        bool is_scalar =
                IS("movd movq movlp* movhp* movddup pinsr* pextr* insertps extractps cvtsi* "
                   "cvtss* cvtsd* cvtts* cvtusi* broadcasts* pbroadcast*") ||
                (!is_integer && has_suffix(parsed, "ss", "sd"));
        bool computes =
                is_integer ? IS("padd* psub* pmul* pmadd* pmin* pmax* pcmp* psll* psrl* psra* "
                                "pabs* pavg* psad* pdp* pternlog* phadd* prol* pror* popcnt*")
                           : IS("add* sub* mul* div* sqrt* rsqrt* rcp* min* max* fm* fnm* hadd* "
                                "hsub* dpp* round* rndscale* cmp* comis* ucomis* scalef*");

        operation->kind = !computes    ? OPERATION_MOVE
                          : is_integer ? OPERATION_INTEGER
                                       : OPERATION_FLOAT;
        operation->vector_bits = is_scalar ? 0 : 8 * parsed->vector_bytes;
        operation->bytes = is_scalar ? element_bytes(parsed) : parsed->vector_bytes;
        operation->is_baseline = !parsed->is_avx;
        operation->latency = IS("mov*")                                               ? 0
                             : operation->kind == OPERATION_FLOAT || IS("cvt* pmul*") ? 4
                                                                                      : 1;
}

/* AT&T syntax has a suffix for the size where no register tells it. x87 has its own. */
static uint16_t suffix_bytes(const struct x86_instruction *parsed)
{
        if (IS("fi*"))
                return text_ends_with(parsed->name, "ll")  ? 8
                       : text_ends_with(parsed->name, "l") ? 4
                                                           : 2;
        if (IS("f*"))
                return IS("fldt fstpt") ? 10 : text_ends_with(parsed->name, "s") ? 4 : 8;
        return IS("set*") || text_ends_with(parsed->name, "b") ? 1
               : text_ends_with(parsed->name, "w")             ? 2
               : text_ends_with(parsed->name, "l")             ? 4
                                                               : 8;
}

/* Of an instruction without vector registers. */
static uint16_t access_bytes(const struct x86_instruction *parsed)
{
        uint16_t bytes = suffix_bytes(parsed);

        if (IS("movzb* movsb*"))
                return 1;
        if (IS("movzw* movsw* movslq"))
                return IS("movslq") ? 4 : 2;
        /* A shift's first operand is its count. */
        for (size_t i = IS("shl* shr* sar* rol* ror*") && parsed->count > 1; i < parsed->count; i++)
                bytes = parsed->operands[i].bytes ?: bytes;
        return bytes;
}

static void classify(const struct x86_instruction *parsed, struct operation *operation)
{
        operation->bytes = access_bytes(parsed);
        if (parsed->vector_bytes) {
                classify_vector(parsed, operation);
        } else if (IS("fadd* fsub* fmul* fdiv* fsqrt")) {
                operation->kind = OPERATION_FLOAT;
                operation->is_x87 = true;
        } else if (IS("mov* push* pop popq f* kmov* xchg* stos* lods*")) {
                operation->kind = OPERATION_MOVE;
                operation->latency = 0;
        } else if (IS("imul* mul*")) {
                operation->latency = 3;
        }
        operation->is_division = IS("div* idiv* fdiv*");
        operation->is_root = IS("sqrt* fsqrt");
        if (operation->is_division || operation->is_root)
                operation->latency = 14;
}

static bool is_zeroing(const struct x86_instruction *parsed)
{
        return parsed->count >= 2 && IS("xor* pxor* sub") &&
               parsed->operands[0].number < REGISTER_COUNT &&
               parsed->operands[0].number == parsed->operands[1].number;
}

static void connect_operands(const struct x86_instruction *parsed, struct operation *operation)
{
        bool is_widening = parsed->count == 1 && IS("div* idiv* mul* imul*");
        bool writes =
                !is_widening && !IS("cmp cmpb cmpw cmpl cmpq test* bt btl btq comis* ucomis* ptest "
                                    "push* prefetch* fld* fild* fadd* fsub* fmul* fdiv* kortest*");
        bool replaces =
                parsed->is_avx
                        ? !IS("fm* fnm* pdp* pternlog*")
                        : (parsed->count > 2 && IS("imul* shlx shrx sarx rorx andn bzhi round*")) ||
                                  IS("mov* lea* cvt* set* pop* sqrt* pshufd pmov* pextr* "
                                     "lzcnt tzcnt "
                                     "bsf bsr fst* fist* stos* kmov*");

        for (size_t i = 0; i < parsed->count; i++) {
                unsigned number = parsed->operands[i].number;
                bool is_written = writes && (i + 1 == parsed->count || IS("xchg* xadd*"));
                bool is_read = !is_written || !replaces;

                operation->reads |= is_read && !is_zeroing(parsed) ? register_bit(number) : 0;
                operation->writes |= is_written ? register_bit(number) : 0;
                if (number == REGISTER_MEMORY && !IS("lea* prefetch*")) {
                        operation->loads |= is_read;
                        operation->stores |= is_written;
                }
        }
        if (is_widening || IS("cltd cqto cltq cmpxchg*"))
                operation->reads |= register_bit(RAX);
        if (is_widening || IS("cltd cqto"))
                operation->writes |= register_bit(RDX);
        if (is_widening || IS("cmpxchg*"))
                operation->writes |= register_bit(RAX);
        if (IS("lea*"))
                operation->reads |= register_bit(operation->address.registers[0]) |
                                    register_bit(operation->address.registers[1]);
        /* String instructions step their own pointers. */
        if (IS("stos* lods* scas* movsb movsw movsl movsq") && !parsed->vector_bytes)
                operation->writes |=
                        register_bit(RCX) | register_bit(operation->address.registers[0]);
}

static void find_formula(const struct x86_instruction *parsed, struct operation *operation)
{
        const struct x86_operand *source = parsed->operands;
        uint8_t target = parsed->operands[parsed->count - 1].number;
        struct formula result = {target, false, {{target, REGISTER_NONE}, {1, 1}}};
        struct linear_sum *sum = &result.sum;
        bool is_pair = parsed->count == 2;

        if (is_pair && IS("cmp"))
                operation->comparison = (struct formula){
                        target, false, {{source->number, REGISTER_NONE}, {1, 1}, source->value}};
        if (is_zeroing(parsed)) {
                *sum = LINEAR_NOTHING;
        } else if (is_pair && IS("lea leaq leal")) {
                *sum = operation->address;
        } else if (is_pair && IS("mov movq movl movabs movslq")) {
                sum->registers[0] = source->number;
                sum->constant = source->value;
        } else if (is_pair && IS("add addq addl sub subq subl")) {
                sum->registers[1] = source->number;
                sum->factors[1] = IS("sub*") ? -1 : 1;
                sum->constant = sum->factors[1] * source->value;
                /* A negative number is printed as wide as its operand. */
                if (operation->bytes == 4)
                        sum->constant = (uint64_t)(int32_t)sum->constant;
        } else if (IS("inc incq incl dec decq decl")) {
                sum->constant = IS("dec*") ? -1 : 1;
        } else if (IS("neg negq negl")) {
                sum->factors[0] = -1;
        } else if (IS("shl shlq shll") && (!is_pair || source->is_immediate)) {
                sum->factors[0] = is_pair ? UINT64_C(1) << source->value % 64 : 2;
        } else if (IS("imul*") && parsed->count == 3) {
                sum->registers[0] = source[1].number;
                sum->factors[0] = source->value;
        } else if (IS("imul*") && is_pair) {
                sum->registers[1] = source->number;
                result.is_product = true;
        } else {
                return;
        }
        operation->result = result;
}

void operation_read_x86(const struct instruction *instruction, struct operation *operation)
{
        struct x86_instruction parsed = {0};

        if (operation->kind == OPERATION_CALL)
                operation->writes = CALL_CLOBBERS;
        operation->edge_if_equal = assembly_is_one_of(instruction->text, "jne") +
                                   2 * assembly_is_one_of(instruction->text, "je");
        if (instruction->flow != FLOW_NEXT)
                return;
        parse(&parsed, instruction, operation);
        classify(&parsed, operation);
        connect_operands(&parsed, operation);
        operation->is_atomic = assembly_is_one_of(instruction->text, "lock mfence") ||
                               (operation->stores && assembly_is_one_of(parsed.name, "xchg*"));
        if (parsed.count && !parsed.vector_bytes)
                find_formula(&parsed, operation);
}
