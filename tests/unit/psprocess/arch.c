/* The flow of instructions, from libopcodes' text less the addresses that it has us print. */
#include "psprocess/symbols/arch.h"

#include "tests/unit/unit.h"

enum { MEMORY = 1, PADDING = 2, DIRECT = 4 };

struct example {
        const char *text;
        enum flow flow;
        unsigned traits;
};

static void check(const struct arch *arch, const struct example *example)
{
        for (; example->text; example++) {
                struct instruction got = {.target = 1};

                arch->classify(example->text, &got);
                unsigned traits = got.accesses_memory * MEMORY + got.is_padding * PADDING +
                                  (got.target ? DIRECT : 0);

                if (got.flow != example->flow || traits != example->traits)
                        fail_msg("%s: flow %d, traits %u", example->text, got.flow, traits);
        }
}

TEST(x86)
{
        static const struct example examples[] = {
                {"add    %rcx,%rax", FLOW_NEXT},
                {"mov    $0x10,%eax", FLOW_NEXT},
                {"fadd   %st(1),%st", FLOW_NEXT},
                {"lea    0x8(%rip),%rax        # ", FLOW_NEXT},
                {"mov    0x0(,%rax,8),%rdx", FLOW_NEXT, MEMORY},
                {"mov    %eax,0x804c010", FLOW_NEXT, MEMORY},
                {"mov    %fs:0x28,%rax", FLOW_NEXT, MEMORY},
                {"lock cmpxchg %ecx,(%rdi)", FLOW_NEXT, MEMORY},
                {"pop    %rbx", FLOW_NEXT, MEMORY},
                {"popcnt %rax,%rax", FLOW_NEXT},
                {"data16 cs nopw 0x0(%rax,%rax,1)", FLOW_NEXT, PADDING},
                {"xchg   %ax,%ax", FLOW_NEXT, PADDING},
                {"lea    0x0(%esi,%eiz,1),%esi", FLOW_NEXT, PADDING},
                {"call   ", FLOW_CALL, MEMORY | DIRECT},
                {"call   *0x10(%rip)        # ", FLOW_CALL, MEMORY},
                {"jne    ", FLOW_BRANCH, DIRECT},
                {"bnd jmp ", FLOW_JUMP, DIRECT},
                {"jmp    *0x10(%rip)        # ", FLOW_JUMP, MEMORY},
                {"notrack jmp *%rax", FLOW_INDIRECT_JUMP},
                {"repz ret", FLOW_RETURN, MEMORY},
                {NULL},
        };

        check(&arch_x86_64, examples);
        check(&arch_i386, examples);
}

TEST(aarch64)
{
        static const struct example examples[] = {
                {"bic\tx0, x0, x1", FLOW_NEXT},
                {"adrp\tx0, ", FLOW_NEXT},
                {"ldr\tx1, [x0, #8]", FLOW_NEXT, MEMORY},
                {"stp\tx29, x30, [sp, #-16]!", FLOW_NEXT, MEMORY},
                {"nop", FLOW_NEXT, PADDING},
                {"bl\t", FLOW_CALL, DIRECT},
                {"b\t", FLOW_JUMP, DIRECT},
                {"b.ne\t  // b.any", FLOW_BRANCH, DIRECT},
                {"tbz\tw0, #3, ", FLOW_BRANCH, DIRECT},
                {"blr\tx1", FLOW_CALL},
                {"br\tx16", FLOW_INDIRECT_JUMP},
                {"ret", FLOW_RETURN},
                {NULL},
        };

        check(&arch_aarch64, examples);
}

TEST(calls_are_read_back_from_their_return_address)
{
        const unsigned char *direct = (const unsigned char *)"\x90\xe8\xf0\xff\xff\xff";
        const unsigned char *through_got = (const unsigned char *)"\xff\x15\x00\x01\x00\x00";
        const unsigned char *bl_back = (const unsigned char *)"\0\0\xfc\xff\xff\x97";
        const unsigned char *blr = (const unsigned char *)"\0\0\x20\x00\x3f\xd6";

        assert_int_equal(arch_x86_64.read_call(direct, 0x1000), 0xff0);
        assert_int_equal(arch_x86_64.read_call(through_got, 0x1000), 0x1100);
        assert_int_equal(arch_x86_64.read_call(blr, 0x1000), 0);
        assert_int_equal(arch_aarch64.read_call(bl_back, 0x1004), 0xff0);
        assert_int_equal(arch_aarch64.read_call(blr, 0x1004), 0);
}

static bool refers(const struct arch *arch, const char *code, uint64_t size, uint64_t target)
{
        return arch->refers_to((const unsigned char *)code, size, 0x11000, target);
}

TEST(references_to_a_function_are_found)
{
        /* adrp x2, two pages on; mov x1, xzr; add x2, x2, #0x340 */
        const char *page_and_add = "\x02\x00\x00\xd0\xe1\x03\x1f\xaa\x42\x00\x0d\x91";

        assert_true(refers(&arch_aarch64, page_and_add, 12, 0x13340));
        assert_false(refers(&arch_aarch64, page_and_add, 12, 0x13344));
        assert_false(refers(&arch_aarch64, page_and_add, 8, 0x13340));
        assert_true(refers(&arch_aarch64, "\x82\xff\xff\x10", 4, 0x10ff0)); /* adr */
        assert_true(refers(&arch_aarch64, "\xfc\xff\xff\x97", 4, 0x10ff0)); /* bl */
        assert_true(refers(&arch_x86_64, "\x8d\x15\x00\x01\x00\x00", 6, 0x11106));
        assert_false(refers(&arch_x86_64, "\x8b\x15\x00\x01\x00\x00", 6, 0x11106));
}

int main(void)
{
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(x86), cmocka_unit_test(aarch64),
                cmocka_unit_test(references_to_a_function_are_found),
                cmocka_unit_test(calls_are_read_back_from_their_return_address)};

        return cmocka_run_group_tests(tests, NULL, NULL);
}
