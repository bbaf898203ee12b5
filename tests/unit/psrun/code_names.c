/* Names for the kernel, JIT code and the vDSO. */
#include <string.h>

#include "psrun/proc/kallsyms.h"
#include "psrun/space/jit_map.h"
#include "psrun/space/vdso.h"
#include "tests/unit/unit.h"

static void assert_kernel_names(const char *kallsyms, const char *expected)
{
        static const uint64_t sampled[] = {0x80000000, 0x81000010, 0x81000110, 0x81000120,
                                           0x81000310, 0xc0000010, 0xc0000110, 0xc0005000};
        GUARD(names_deinit) struct names names = {0};
        AUTO_VEC kernel_address_vec addresses = {0};
        AUTO_VEC text_buffer text = {0};
        FILE *stream = fmemopen((char *)kallsyms, strlen(kallsyms), "r");

        for (size_t i = 0; i < ARRAY_COUNT(sampled); i++)
                vec_push(&addresses)->run_address = UINT64_C(0xffffffff00000000) + sampled[i];
        kernel_name_addresses(stream, &addresses, &names);
        fclose(stream);
        vec_each(address, &addresses) {
                if (address->name.name)
                        text_printf(&text, "%s%s %lx %lx+%lx;", address->module, address->name.name,
                                    address->address, address->name.start, address->name.size);
                else
                        text_printf(&text, "%s;", address->module ?: "hidden");
        }
        assert_string_equal(text_string(&text), expected);
}

TEST(kernel_addresses_get_the_function_that_holds_them)
{
        assert_kernel_names("0000000000000000 A fixed_percpu_data\n"
                            "ffffffff81000000 T _stext\n"
                            "ffffffff81000000 T startup\n"
                            "ffffffff81000100 T __sched_text_start\n"
                            "ffffffff81000100 t __schedule\n"
                            "ffffffff81000300 T _etext\n"
                            "ffffffff82000000 D data\n"
                            "ffffffffc0000100 t second\t[ext4]\n"
                            "ffffffffc0000000 t first\t[ext4]\n"
                            "ffffffffc0100000 t other\t[xfs]\n",
                            "[kernel];[kernel]startup 10 0+100;[kernel]__schedule 110 100+200;"
                            "[kernel]__schedule 120 100+200;[kernel];[ext4]first 10 0+100;"
                            "[ext4]second 110 100+1000;[kernel];");
}

TEST(hidden_kernel_addresses_stay_hidden)
{
        assert_kernel_names("0000000000000000 T _stext\n0000000000000000 t first\t[ext4]\n",
                            "hidden;hidden;hidden;hidden;hidden;hidden;hidden;hidden;");
}

static const char *jit_name_at(const struct jit_map *map, uint64_t run_address, uint64_t *address)
{
        struct code_name name;

        return jit_map_find(map, run_address, address, &name) ? name.name : "none";
}

TEST(a_later_jit_line_replaces_an_earlier_one)
{
        static const char text[] = "1000 100 JS:*old a.js:1\r\n"
                                   "nonsense\n-1 10 negative\n3000 0 empty\n4000 10\n"
                                   "0x2000 0x10 with prefix\n"
                                   "1040 20 new\n1040 20 new\n"
                                   "5000 10 unfinis";
        GUARD(jit_map_deinit) struct jit_map map = {0};
        uint64_t address;

        for (size_t i = 0; text[i]; i++)
                jit_map_feed(&map, &text[i], 1);
        assert_string_equal(jit_name_at(&map, 0x1060, &address), "JS:*old a.js:1");
        assert_int_equal(address, 0x1060);
        assert_string_equal(jit_name_at(&map, 0x105f, &address), "new");
        assert_int_equal(address, UINT64_C(0x100000000105f));
        assert_string_equal(jit_name_at(&map, 0x2000, &address), "with prefix");
        assert_string_equal(jit_name_at(&map, 0x1100, &address), "none");
        assert_string_equal(jit_name_at(&map, 0x5000, &address), "none");
        jit_map_feed(&map, "hed\n", 4);
        assert_string_equal(jit_name_at(&map, 0x5000, &address), "unfinished");
}

TEST(the_vdso_has_names)
{
        AUTO_CLOSE int fd = vdso_copy_own();
        GUARD(elf_layout_deinit) struct elf_layout layout = {0};
        GUARD(names_deinit) struct names names = {0};
        AUTO_VEC code_name_vec functions = {0};
        size_t clocks = 0;

        if (fd < 0)
                skip();
        assert_true(elf_layout_read(&layout, fd));
        vdso_list_functions(&layout, fd, &functions, &names);
        vec_each(function, &functions) {
                assert_non_null(function->name);
                clocks += text_ends_with(function->name, "_clock_gettime");
        }
        assert_true(clocks > 0);
}

int main(void)
{
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(kernel_addresses_get_the_function_that_holds_them),
                cmocka_unit_test(hidden_kernel_addresses_stay_hidden),
                cmocka_unit_test(a_later_jit_line_replaces_an_earlier_one),
                cmocka_unit_test(the_vdso_has_names),
        };

        return cmocka_run_group_tests(tests, NULL, NULL);
}
