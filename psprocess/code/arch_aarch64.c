/* Operations from aarch64's instructions, where the destination comes first. SVE is read as if its
 * vectors had 128 bits, which keeps strides and sizes in proportion. */
#include <ctype.h>

#include "psprocess/code/operation.h"
#include "psprof/assembly.h"
#include "psprof/text.h"

#define IS(list) assembly_is_one_of(parsed->name, list)

/* x0 to x18, x30, and the vector registers but v8 to v15. */
#define CALL_CLOBBERS UINT64_C(0xffff00ff4007ffff)
#define SVE_BYTES 16

struct arm_operand {
        uint8_t number; /* a register's, REGISTER_MEMORY, or else REGISTER_NONE */
        uint16_t bytes;
        uint16_t vector_bits;
        bool is_constant;
        uint64_t value; /* a constant, or the factor by which a register is shifted; 0 if to the
                           right */
        uint64_t bits;  /* of all the registers of a list */
};

struct arm_instruction {
        const char *name;
        struct arm_operand operands[OPERANDS_MAX];
        size_t count;
        size_t memory; /* the place of that operand, or else count */
        bool steps_before;
};

static struct arm_operand read_register(const char *text)
{
        static const char sizes[] = "bhsdq";
        struct arm_operand operand = {REGISTER_NONE, .value = 1};
        char *end;

        if (strcmp(text, "xzr") == 0 || strcmp(text, "wzr") == 0)
                return (struct arm_operand){REGISTER_NONE, *text == 'x' ? 8 : 4, 0, true};
        if (strcmp(text, "sp") == 0)
                return (struct arm_operand){REGISTER_STACK, 8, .value = 1,
                                            .bits = register_bit(REGISTER_STACK)};
        if (!*text || !strchr("xwbhsdqvz", *text) || !isdigit((unsigned char)text[1]))
                return operand;
        operand.number = strtoul(text + 1, &end, 10) % 32 +
                         (strchr("xw", *text) ? 0 : REGISTER_FIRST_VECTOR);
        operand.bits = register_bit(operand.number);
        if (*text == 'z') {
                operand.bytes = SVE_BYTES;
                operand.vector_bits = VECTOR_SCALABLE;
        } else if (*text == 'v') {
                /* "v0.2d" is whole, and "v0.d[1]" one lane. */
                unsigned long lanes = *end ? strtoul(end + 1, &end, 10) % 32 : 0;
                const char *size = *end ? strchr(sizes, *end) : NULL;

                operand.bytes = (uint16_t)((lanes ?: 1) << (size ? size - sizes : 0));
                operand.vector_bits = lanes > 1 ? 8 * operand.bytes : 0;
        } else {
                operand.bytes = *text == 'x'   ? 8
                                : *text == 'w' ? 4
                                               : 1 << (strchr(sizes, *text) - sizes);
                operand.vector_bits = *text == 'q' ? 128 : 0;
        }
        return operand;
}

/* "{v0.2d,v1.2d}" or "{v0.2d-v3.2d}". */
static struct arm_operand read_list(const char *text)
{
        struct arm_operand list = read_register(text + 1);
        const char *last = strrchr(text, ',') ?: strrchr(text, '-') ?: text;
        unsigned more = (unsigned)(read_register(last + 1).number - list.number) % 4;

        for (unsigned i = 1; list.number < REGISTER_COUNT && i <= more; i++)
                list.bits |= register_bit(REGISTER_FIRST_VECTOR + (list.number + i) % 32);
        list.bytes *= more + 1;
        return list;
}

/* Folds a shift or an extension into the operand before it. */
static bool read_modifier(const char *text, struct arm_operand *operand)
{
        const char *amount = strchr(text, '#');

        if (!assembly_is_one_of(text, "lsl* lsr* asr* ror* sxt* uxt* mulvl"))
                return false;
        if (assembly_is_one_of(text, "lsr* asr* ror*"))
                operand->value = 0;
        else if (*text == 'm')
                operand->value *= SVE_BYTES;
        else if (amount)
                operand->value <<= strtoul(amount + 1, NULL, 0) % 64;
        return true;
}

static size_t read_operands(const struct operand_texts *texts, struct arm_operand *operands)
{
        size_t count = 0;

        for (size_t i = 0; i < texts->count; i++) {
                const char *text = texts->items[i];

                if (count && read_modifier(text, &operands[count - 1]))
                        continue;
                operands[count++] =
                        *text == '#'   ? (struct arm_operand){REGISTER_NONE, .is_constant = true,
                                                              .value = strtoull(text + 1, NULL, 0)}
                        : *text == '[' ? (struct arm_operand){REGISTER_MEMORY}
                        : *text == '{' ? read_list(text)
                                       : read_register(text);
        }
        return count;
}

/* False for an operand that a sum cannot hold. */
static bool add_term(struct linear_sum *sum, size_t place, const struct arm_operand *operand,
                     uint64_t factor)
{
        sum->constant += operand->is_constant ? factor * operand->value : 0;
        sum->registers[place] = operand->number;
        sum->factors[place] = factor * operand->value;
        return operand->is_constant || (operand->number < REGISTER_FIRST_VECTOR && operand->value);
}

/* "[x0,#8]", "[x0,x1,lsl#3]" or "[x0,z1.d]". */
static void read_address(const char *text, struct operation *operation)
{
        struct operand_texts texts = assembly_split(text + 1, ']');
        struct arm_operand parts[OPERANDS_MAX];
        size_t count = read_operands(&texts, parts);

        for (size_t i = 0; i < count && i < 2; i++) {
                add_term(&operation->address, i, &parts[i], 1);
                operation->is_gather |= parts[i].vector_bits > 0;
        }
}

static void parse(struct arm_instruction *parsed, const char *text, struct operation *operation)
{
        AUTO_FREE char *plain = alloc_string(assembly_next_word(text));

        /* A single slash belongs to a predicate. */
        if (strstr(plain, "//"))
                *strstr(plain, "//") = '\0';

        struct operand_texts texts = assembly_split(plain, '\0');

        parsed->name = text;
        parsed->count = read_operands(&texts, parsed->operands);
        while (parsed->memory < parsed->count &&
               parsed->operands[parsed->memory].number != REGISTER_MEMORY)
                parsed->memory++;
        for (size_t i = 0; i < texts.count; i++)
                if (texts.items[i][0] == '[') {
                        read_address(texts.items[i], operation);
                        parsed->steps_before = text_ends_with(texts.items[i], "!");
                }
}

static void read_step(const struct arm_instruction *parsed, struct operation *operation)
{
        uint8_t base = operation->address.registers[0];
        struct formula step = {base, false, operation->address};

        if (parsed->memory + 1 < parsed->count)
                add_term(&step.sum, 1, &parsed->operands[parsed->memory + 1], 1);
        else if (!parsed->steps_before)
                return;
        operation->step = step;
        operation->writes |= register_bit(base);
}

static void read_access(const struct arm_instruction *parsed, struct operation *operation)
{
        const struct arm_operand *first = parsed->operands;
        bool is_update =
                IS("cas* swp* ldadd* ldclr* ldeor* ldset* ldsm* ldum* stadd* stclr* steor* stset*");
        bool has_status = IS("stx* stlx*");

        operation->kind = OPERATION_MOVE;
        operation->latency = 0;
        operation->is_atomic = is_update || has_status || IS("ldx* ldax*");
        operation->loads = is_update || IS("ld*");
        operation->stores = is_update || IS("st*");
        operation->vector_bits = IS("ld1r*") ? 0 : first->vector_bits;
        operation->is_baseline =
                operation->vector_bits && operation->vector_bits != VECTOR_SCALABLE;
        for (size_t i = 0; i < parsed->memory; i++) {
                if (operation->loads || (has_status && i == 0))
                        operation->writes |= first[i].bits;
                else
                        operation->reads |= first[i].bits;
                operation->bytes += first[i].bytes;
        }
        if (IS("ldrb ldrsb strb ldurb sturb"))
                operation->bytes = 1;
        else if (IS("ldrh ldrsh strh ldurh sturh ldrsw ldursw"))
                operation->bytes = IS("ldrsw ldursw") ? 4 : 2;
        if (IS("ldr ldur ldrsw ldursw") && first->number < REGISTER_FIRST_VECTOR) {
                operation->result.target = first->number;
                operation->result.sum.registers[0] = REGISTER_MEMORY;
        } else if (IS("str stur") && add_term(&operation->result.sum, 0, first, 1)) {
                operation->result.target = REGISTER_MEMORY;
        }
        read_step(parsed, operation);
}

/* For cntd, incd and their like. */
static uint64_t lanes_named(const char *name)
{
        return name[3] == 'b' ? SVE_BYTES
                              : SVE_BYTES / (name[3] == 'h'   ? 2
                                             : name[3] == 'w' ? 4
                                                              : 8);
}

static void find_formula(const struct arm_instruction *parsed, struct operation *operation)
{
        const struct arm_operand *operands = parsed->operands;
        struct formula result = {operands->number, false, LINEAR_NOTHING};
        struct linear_sum *sum = &result.sum;
        bool fits = true;

        if (parsed->count == 2 && IS("cmp") && add_term(sum, 0, &operands[1], 1))
                operation->comparison = result;
        if (parsed->count == 2 && IS("mov sxtw neg")) {
                fits = add_term(sum, 0, &operands[1], IS("neg") ? -1 : 1);
        } else if (parsed->count == 3 && IS("add adds sub subs addvl mul smull umull")) {
                result.is_product = IS("mul smull umull");
                fits = add_term(sum, 0, &operands[1], 1) && add_term(sum, 1, &operands[2],
                                                                     IS("sub*")    ? -1
                                                                     : IS("addvl") ? SVE_BYTES
                                                                                   : 1);
        } else if (parsed->count >= 3 && IS("lsl sbfiz ubfiz") && operands[2].is_constant) {
                fits = add_term(sum, 0, &operands[1], UINT64_C(1) << operands[2].value % 64);
        } else if (parsed->count == 1 && IS("cntb cnth cntw cntd incb inch incw incd")) {
                sum->registers[0] = IS("inc*") ? operands->number : REGISTER_NONE;
                sum->constant = lanes_named(parsed->name);
        } else {
                return;
        }
        if (fits)
                operation->result = result;
}

static void read_computation(const struct arm_instruction *parsed, struct operation *operation)
{
        bool writes = !IS("cmp cmn tst ccmp ccmn fcmp fcmpe fccmp*");
        bool accumulates = IS(
                "fmla* fmls* fmad fmsb fnmla fnmls fnmad fnmsb mla mls mad smlal* umlal* sdot udot "
                "movk bfi bfxil bsl bit bif ins inc* dec*");
        bool has_vector_register = false;

        for (size_t i = 0; i < parsed->count; i++) {
                const struct arm_operand *operand = &parsed->operands[i];

                operation->writes |= i == 0 && writes ? operand->bits : 0;
                operation->reads |= i > 0 || !writes || accumulates ? operand->bits : 0;
                has_vector_register |= operand->bits >> REGISTER_FIRST_VECTOR != 0;
                if (operand->vector_bits > operation->vector_bits)
                        operation->vector_bits = operand->vector_bits;
        }
        operation->is_baseline = has_vector_register && operation->vector_bits != VECTOR_SCALABLE;
        operation->is_division = IS("fdiv* sdiv* udiv*");
        operation->is_root = IS("fsqrt");
        operation->is_atomic = IS("dmb");
        if (IS("mov* fmov dup ins umov smov zip* uzp* trn* ext tbl fcvt* scvtf ucvtf fneg fabs "
               "fcsel sel "
               "xtn* sxtl* uxtl*") ||
            (has_vector_register && IS("and orr eor bic bsl bit bif not mvn* rev*")))
                operation->kind = OPERATION_MOVE;
        else if (IS("f*"))
                operation->kind = OPERATION_FLOAT;
        operation->latency = operation->is_division || operation->is_root       ? 12
                             : IS("mov*")                                       ? 0
                             : IS("f* mul madd msub smull umull smaddl umaddl") ? 3
                                                                                : 1;
        if (parsed->count && !has_vector_register)
                find_formula(parsed, operation);
}

void operation_read_aarch64(const struct instruction *instruction, struct operation *operation)
{
        struct arm_instruction parsed = {0};

        if (operation->kind == OPERATION_CALL)
                operation->writes = CALL_CLOBBERS;
        operation->edge_if_equal = assembly_is_one_of(instruction->text, "b.ne") +
                                   2 * assembly_is_one_of(instruction->text, "b.eq");
        if (instruction->flow != FLOW_NEXT)
                return;
        parse(&parsed, instruction->text, operation);
        /* Their other operand is a symbol, which may read as anything. */
        if (assembly_is_one_of(parsed.name, "adr adrp") ||
            (assembly_is_one_of(parsed.name, "ld*") && parsed.memory == parsed.count))
                operation->writes = parsed.operands[0].bits;
        else if (parsed.memory < parsed.count)
                read_access(&parsed, operation);
        else
                read_computation(&parsed, operation);
}
