/* The array, the hash table and the string pool. */
#include <stdlib.h>
#include <string.h>

#include "psprof/names.h"
#include "tests/unit/unit.h"

TEST(array_zeroes_what_it_adds_and_keeps_the_rest)
{
        AUTO_VEC VEC(int) numbers = {0};
        int sum = 0;

        vec_each(number, &numbers)
                fail();
        for (int i = 1; i <= 100; i++)
                *vec_push(&numbers) = i;
        numbers.count = 50;
        assert_int_equal(vec_extend(&numbers, 1000)[10], 0);
        vec_each(number, &numbers)
                sum += *number;
        assert_int_equal(sum, 50 * 51 / 2);
}

TEST(table_agrees_with_an_array_under_random_changes)
{
        enum { KEYS = 300 };
        struct entry {
                uint32_t key;
                uint32_t value;
        };
        GUARD(table_deinit)
        struct table table = table_empty(sizeof(uint32_t), sizeof(struct entry));
        uint32_t expected[KEYS] = {0};
        unsigned seed = 1;

        for (int step = 0; step < 50000; step++) {
                uint32_t key = (uint32_t)rand_r(&seed) % KEYS;
                bool added;

                if (rand_r(&seed) % 3 == 0) {
                        assert_int_equal(table_remove(&table, &key), expected[key] != 0);
                        assert_null(table_find(&table, &key));
                        expected[key] = 0;
                        continue;
                }
                struct entry *entry = table_insert(&table, &key, &added);

                assert_int_equal(added, expected[key] == 0);
                assert_int_equal(++entry->value, ++expected[key]);
                assert_ptr_equal(table_at(&table, table_index_of(&table, entry)), entry);
        }
}

TEST(pool_holds_each_string_once)
{
        GUARD(names_deinit) struct names names = {0};
        const char *first = names_intern(&names, "name 7");
        const char *wide = names_printf(&names, "%50000s", "x");

        for (int i = 0; i < 20000; i++)
                assert_int_equal(names_printf(&names, "name %d", i) == first, i == 7);
        assert_string_equal(first, "name 7");
        assert_int_equal(strlen(wide), 50000);
        assert_ptr_equal(names_intern_bytes(&names, "name 77", 6), first);
        assert_string_equal(names_intern(&names, ""), "");
        assert_null(names_intern(&names, NULL));
}

int main(void)
{
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(array_zeroes_what_it_adds_and_keeps_the_rest),
                cmocka_unit_test(table_agrees_with_an_array_under_random_changes),
                cmocka_unit_test(pool_holds_each_string_once),
        };

        return cmocka_run_group_tests(tests, NULL, NULL);
}
