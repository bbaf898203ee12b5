/* Ranges against a model that holds every address, and addresses against linkers' layouts. */
#include <stdlib.h>

#include "psprof/elf.h"
#include "psrun/proc/maps.h"
#include "psrun/space/ranges.h"
#include "tests/unit/unit.h"

enum { SPACE = 64, ROUNDS = 2000 };

static void count_use(void *owner, int change)
{
        *(int *)owner += change;
        assert_true(*(int *)owner >= 0);
}

TEST(ranges_replace_what_they_overlap)
{
        static int uses[ROUNDS];
        struct range model[SPACE] = {0};
        AUTO_VEC range_vec ranges = {0};
        unsigned seed = 1;

        for (int round = 0; round < ROUNDS; round++) {
                uint64_t start = (uint64_t)rand_r(&seed) % (SPACE - 16);
                struct range range = {start, start + 1 + (uint64_t)rand_r(&seed) % 16,
                                      (uint64_t)rand_r(&seed), &uses[round]};
                size_t total = 0;

                ranges_put(&ranges, range, count_use);
                for (uint64_t at = range.start; at < range.end; at++)
                        model[at] = range;
                for (uint64_t at = 0; at < SPACE; at++) {
                        const struct range *found = ranges_find(&ranges, at);

                        assert_ptr_equal(found ? found->owner : NULL, model[at].owner);
                        if (found)
                                assert_int_equal(found->offset - found->start,
                                                 model[at].offset - model[at].start);
                }
                for (int i = 0; i <= round; i++)
                        total += (size_t)uses[i];
                assert_int_equal(total, ranges.count);
        }
}

TEST(addresses_follow_their_segment)
{
        static const struct {
                struct segment segments[2];
                uint64_t start, offset, run_address, expected;
        } cases[] = {
                /* ld: code begins on a page of its own. */
                {{{0, 0, 0x5f8}, {0x1000, 0x1000, 0x181, true}}, 0x7000, 0x1000, 0x7139, 0x1139},
                /* gold, not position-independent: code follows the headers. */
                {{{0, 0x400000, 0x7c0, true}, {0xda8, 0x401da8, 8}},
                 0x400000,
                 0,
                 0x400610,
                 0x400610},
                /* lld and mold: code shares the file's first page, and is loaded a page further. */
                {{{0, 0, 0x634}, {0x640, 0x1640, 0x180, true}}, 0x7000, 0, 0x7729, 0x1729},
                /* The rest of that page is nothing. */
                {{{0, 0, 0x634}, {0x640, 0x1640, 0x180, true}}, 0x7000, 0, 0x77c0, 0},
                /* What is left of a mapping whose start was replaced. */
                {{{0, 0, 0x10}, {0x1000, 0x201000, 0x9000, true}},
                 0x7000,
                 0x4000,
                 0x7010,
                 0x204010},
        };

        for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
                struct elf_layout layout = {.segments = {(struct segment *)cases[i].segments, 2}};
                struct elf_address address = {0};

                assert_int_equal(elf_layout_locate(&layout, cases[i].start, cases[i].offset,
                                                   cases[i].run_address, &address),
                                 cases[i].expected != 0);
                assert_int_equal(address.value, cases[i].expected);
        }
}

TEST(lines_of_maps_are_read)
{
        struct mapping_record mapping;

        assert_true(
                proc_maps_parse("7f00-8f00 r-xp 00026000 fe:01 42    /a b (deleted)", &mapping));
        assert_int_equal(mapping.size, 0x1000);
        assert_int_equal(mapping.file_offset, 0x26000);
        assert_int_equal(mapping.device, 0xfe01);
        assert_int_equal(mapping.inode, 42);
        assert_string_equal(mapping.path, "/a b (deleted)");
        assert_true(proc_maps_parse("7f00-8f00 rwxp 00000000 00:00 0 ", &mapping));
        assert_string_equal(mapping.path, "");
        assert_false(proc_maps_parse("7f00-8f00 rw-p 00000000 00:00 0 [heap]", &mapping));
        assert_false(proc_maps_parse("", &mapping));
}

int main(void)
{
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(ranges_replace_what_they_overlap),
                cmocka_unit_test(addresses_follow_their_segment),
                cmocka_unit_test(lines_of_maps_are_read),
        };

        return cmocka_run_group_tests(tests, NULL, NULL);
}
