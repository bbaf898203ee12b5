/* Moving the lines of discarded functions, in made-up line programs. */
#include "psprocess/symbols/line_programs.h"

#include <dwarf.h>
#include <elf.h>
#include <string.h>

#include "tests/unit/unit.h"

#define SET_ZERO 0, 9, DW_LNE_set_address, 0, 0, 0, 0, 0, 0, 0, 0
#define OPERAND_COUNTS 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1

static const char ident[EI_NIDENT] = {[EI_CLASS] = ELFCLASS64, [EI_DATA] = ELFDATA2LSB};
/* clang-format off */
static const unsigned char unit[] = {
        0, 0, 0, 0, 4, 0, 20, 0, 0, 0, 1, 1, 1, 0, 14, 13, OPERAND_COUNTS, 0, 0,
        0, 12, DW_LNE_lo_user, SET_ZERO,    /* the same bytes, as another opcode's operand */
        DW_LNS_advance_pc, 0x80, 0, DW_LNS_fixed_advance_pc, 0, 9, 200,
        0, 9, DW_LNE_set_address, 1, 0, 0, 0, 0, 0, 0, 0,
        SET_ZERO,
};
/* clang-format on */

static size_t changes_with(size_t place, unsigned char value, size_t size)
{
        unsigned char before[sizeof(unit)], after[sizeof(unit)];
        size_t changes = 0;

        memcpy(before, unit, sizeof(unit));
        before[0] = sizeof(unit) - 4;
        before[place] = value;
        line_programs_move_discarded(memcpy(after, before, sizeof(unit)), size, ident);
        for (size_t i = 0; i < sizeof(unit); i++)
                changes += (before[i] != after[i]) * (i == sizeof(unit) - 1 ? 1 : 100);
        return changes;
}

TEST(only_a_real_opcode_in_a_known_version_is_changed)
{
        assert_int_equal(changes_with(4, 4, sizeof(unit)), 1);
        assert_int_equal(changes_with(4, 6, sizeof(unit)), 0);
}

TEST(a_cut_section_is_left_alone)
{
        for (size_t size = 0; size < sizeof(unit); size++)
                assert_int_equal(changes_with(4, 4, size), 0);
}

int main(void)
{
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(only_a_real_opcode_in_a_known_version_is_changed),
                cmocka_unit_test(a_cut_section_is_left_alone),
        };

        return cmocka_run_group_tests(tests, NULL, NULL);
}
