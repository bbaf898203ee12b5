/* The effects of aarch64 instructions, from their text. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "psprof/assembly.h"
#include "psrun/unwind/code/effects.h"

enum { IP1 = 17, LR = 30, SP = 31 };

/* The integer register, of either width, with which text begins. */
static unsigned register_in(const char *text)
{
        if (strncmp(text + (*text == 'w'), "sp", 2) == 0)
                return SP;
        if ((*text != 'x' && *text != 'w') || !isdigit((unsigned char)text[1]))
                return NO_REGISTER;

        unsigned long number = strtoul(text + 1, NULL, 10);

        return number <= LR ? (unsigned)number : NO_REGISTER;
}

static unsigned whole_register_in(const char *text)
{
        return *text == 'w' ? NO_REGISTER : register_in(text);
}

/* False for anything else than a small "#N", and so for multiples of the vector length. */
static bool parse_constant(const char *text, int64_t *value)
{
        char *end;

        if (*text != '#')
                return false;
        *value = (int64_t)strtoull(text + 1, &end, 0);
        return (*end == '\0' || *end == ']') && *value == (int32_t)*value;
}

static bool read_transfer(const char *text, const char *operand, struct effects *effects)
{
        unsigned via = whole_register_in(operand);

        if (assembly_is_one_of(text, "ret retaa retab")) {
                effects->transfer = TRANSFER_RETURN;
                effects->via = via == NO_REGISTER ? LR : (uint8_t)via;
        } else if (assembly_is_one_of(text, "br braa* brab*")) {
                /* PLTs jump through this register. */
                effects->transfer = via == IP1 ? TRANSFER_RETURN : TRANSFER_COMPUTED_JUMP;
                effects->via = via == IP1 ? LR : (uint8_t)via;
        } else if (assembly_is_one_of(text, "bl blr*")) {
                effects->transfer =
                        effects->has_destination ? TRANSFER_CALL : TRANSFER_COMPUTED_CALL;
                effects->clobbered = register_bit(LR);
        } else if (effects->has_destination && assembly_is_one_of(text, "b")) {
                effects->transfer = TRANSFER_JUMP;
        } else if (effects->has_destination &&
                   assembly_is_one_of(text, "b.* bc.* cbz cbnz tbz tbnz")) {
                effects->transfer = TRANSFER_BRANCH;
        } else if (assembly_is_one_of(text, "brk hlt udf")) {
                effects->transfer = TRANSFER_TRAP;
        } else if (!*text || assembly_is_one_of(text, ".inst .word eret*")) {
                effects->transfer = TRANSFER_UNKNOWN;
        }
        return effects->transfer != TRANSFER_NONE;
}

/* The operand at place is "[base]", "[base,offset]" or that with a "!"; a later one is added to the
 * base afterwards. The operands before it are loaded or stored. */
static void read_access(const char *text, const struct operand_texts *operands, size_t place,
                        struct effects *effects)
{
        const char *address = operands->items[place];
        const char *comma = strchr(address, ',');
        unsigned base = whole_register_in(address + 1);
        int64_t offset = 0;
        bool is_known = base != NO_REGISTER && (!comma || parse_constant(comma + 1, &offset));
        bool stores = assembly_is_one_of(text, "str stur stp stnp");
        bool loads = assembly_is_one_of(text, "ldr ldur ldp ldnp");

        for (size_t n = 0; n < place; n++) {
                /* A load that replaces its own base comes last. */
                size_t i = register_in(operands->items[0]) == base ? place - 1 - n : n;
                unsigned whole = whole_register_in(operands->items[i]);

                if (is_known && stores && (whole != NO_REGISTER || i == 0))
                        effects_add(effects, EFFECT_STORE, base, whole, offset + 8 * (int64_t)i);
                else if (is_known && loads && whole != NO_REGISTER)
                        effects_add(effects, EFFECT_LOAD, whole, base, offset + 8 * (int64_t)i);
                else if (!assembly_is_one_of(text, "st* prf*") ||
                         (i == 0 && assembly_is_one_of(text, "stx* stlx*")))
                        effects->clobbered |= register_bit(register_in(operands->items[i]));
        }
        if (place + 1 < operands->count)
                is_known = parse_constant(operands->items[place + 1], &offset);
        else if (!strchr(address, '!'))
                return;
        if (is_known)
                effects_add(effects, EFFECT_ADD, base, base, offset);
        else
                effects->clobbered |= register_bit(base);
}

/* The moves and sums by which frames are made. */
static bool read_arithmetic(const char *text, const struct operand_texts *operands,
                            struct effects *effects)
{
        unsigned target = whole_register_in(operands->items[0]);
        unsigned source = whole_register_in(operands->items[1]);
        unsigned index = whole_register_in(operands->items[2]);
        bool adds = assembly_is_one_of(text, "add");
        bool is_shifted = strcmp(operands->items[3], "lsl#12") == 0;
        int64_t value = 0;

        if (target == NO_REGISTER)
                return false;
        if (assembly_is_one_of(text, "mov") &&
            (source != NO_REGISTER || parse_constant(operands->items[1], &value))) {
                effects_add(effects, EFFECT_ADD, target, source, value);
                return true;
        }
        if (source == NO_REGISTER || !(adds || assembly_is_one_of(text, "sub")))
                return false;
        if (parse_constant(operands->items[2], &value))
                effects_add(effects, EFFECT_ADD, target, source,
                            (adds ? value : -value) * (is_shifted ? 4096 : 1));
        else if (index != NO_REGISTER && operands->count == 3)
                effects_combine(effects, adds ? EFFECT_ADD : EFFECT_SUBTRACT, target, source,
                                index);
        else
                return false;
        return true;
}

void effects_of_aarch64(const char *text, struct effects *effects)
{
        struct operand_texts operands = assembly_split(assembly_next_word(text), '/');

        if (read_transfer(text, operands.items[0], effects))
                return;
        for (size_t i = 0; i < operands.count; i++)
                if (operands.items[i][0] == '[')
                        return read_access(text, &operands, i, effects);
        if (assembly_is_one_of(text, "svc"))
                effects->clobbered = register_bit(0);
        /* Signing a pointer leaves its address. */
        else if (!read_arithmetic(text, &operands, effects) &&
                 !assembly_is_one_of(text, "cmp cmn tst ccmp ccmn paci* auti* xpac*"))
                effects->clobbered = register_bit(register_in(operands.items[0]));
}
