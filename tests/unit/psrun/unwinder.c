/* The unwinder on made-up rules and stacks, for both processors on either. */
#include <dwarf.h>
#include <stdlib.h>
#include <unistd.h>

#include "psprof/text.h"
#include "psrun/unwind/expression.h"
#include "psrun/unwind/unwind.h"
#include "tests/unit/psrun/made_up_elf.h"

enum { PID = 5000000, STACK = 0x7000, JIT = 0x90000, DW_CFA_negate_ra_state = 0x2d };
/* Function N has 0x40 bytes, and is mapped at its ELF address. */
#define AT(function, offset) (ELF_TEXT + 0x40 * (function) + (offset))
#define BYTES(...) (const unsigned char[]){__VA_ARGS__}, sizeof((unsigned char[]){__VA_ARGS__})

static struct made_up_elf elf;
static const struct abi *abi;
static struct images images;
static struct tasks tasks;

static void emit(const void *bytes, size_t size)
{
        memcpy(elf.eh_frame + elf.sections[2].sh_size, bytes, size);
        elf.sections[2].sh_size += size;
}

/* A CIE with a factor of -8 for saved registers, and an FDE that uses it. */
static void add_function(unsigned function, bool is_signal_frame, const unsigned char *program,
                         size_t size)
{
        const unsigned char cie[] = {16,
                                     0,
                                     0,
                                     0,
                                     0,
                                     0,
                                     0,
                                     0,
                                     1,
                                     'z',
                                     'R',
                                     is_signal_frame ? 'S' : 'L',
                                     0,
                                     1,
                                     0x78,
                                     (unsigned char)abi->return_address,
                                     is_signal_frame ? 1 : 2,
                                     DW_EH_PE_udata4,
                                     is_signal_frame ? DW_CFA_nop : DW_EH_PE_omit,
                                     DW_CFA_nop};
        const uint32_t fde[] = {(uint32_t)(13 + size), sizeof(cie) + 4, AT(function, 0), 0x40};

        emit(cie, sizeof(cie));
        emit(fde, sizeof(fde));
        emit("", 1);
        emit(program, size);
}

static void load(void)
{
        char path[4096];

        assert_non_null(getcwd(path, sizeof(path) - 16));
        strncat(path, "/unwinder.elf", 15);

        struct mapping_record mapping = elf_save(&elf, path, ELF_BASE);

        images_init(&images);
        tasks_init(&tasks, &images);
        tasks_map(&tasks, PID, &mapping);
        tasks_map(&tasks, PID, &(struct mapping_record){JIT, 0x1000, 0, ""});
        unlink(path);
}

static int unload(__attribute__((unused)) void **state)
{
        tasks_deinit(&tasks);
        images_deinit(&images);
        return 0;
}

enum { X86_START, X86_PLAIN, X86_FRAMED, X86_SIGNAL, X86_NO_RULES };

static int load_x86_64(__attribute__((unused)) void **state)
{
        abi = &abi_x86_64;
        elf_make(&elf, EM_X86_64, 1);
        add_function(X86_START, false, BYTES(DW_CFA_def_cfa, 7, 8, DW_CFA_undefined, 16));
        add_function(X86_PLAIN, false, BYTES(DW_CFA_def_cfa, 7, 8, DW_CFA_offset | 16, 1));
        add_function(X86_FRAMED, false,
                     BYTES(DW_CFA_def_cfa, 7, 8, DW_CFA_offset | 16, 1, DW_CFA_advance_loc | 1,
                           DW_CFA_def_cfa_offset, 16, DW_CFA_offset | 6, 2, DW_CFA_advance_loc | 3,
                           DW_CFA_def_cfa_register, 6, DW_CFA_advance_loc | 0x3b, DW_CFA_def_cfa, 7,
                           8));
        add_function(X86_SIGNAL, true,
                     BYTES(DW_CFA_def_cfa_expression, 3, DW_OP_breg7, 0, DW_OP_deref,
                           DW_CFA_expression, 16, 2, DW_OP_breg7, 8));
        memcpy(elf.text + AT(X86_PLAIN, 0x3e) - ELF_TEXT, "\xff\xd0", 2); /* call *%rax */
        load();
        return 0;
}

enum { ARM_START, ARM_LEAF, ARM_SIGNING };

static int load_aarch64(__attribute__((unused)) void **state)
{
        abi = &abi_aarch64;
        elf_make(&elf, EM_AARCH64, 1);
        add_function(ARM_START, false, BYTES(DW_CFA_def_cfa, 31, 0, DW_CFA_undefined, 30));
        add_function(ARM_LEAF, false, BYTES(DW_CFA_def_cfa, 31, 0));
        add_function(ARM_SIGNING, false,
                     BYTES(DW_CFA_negate_ra_state, DW_CFA_def_cfa, 31, 32, DW_CFA_offset | 29, 4,
                           DW_CFA_offset | 30, 3));
        load();
        return 0;
}

struct stopped_thread {
        uint64_t pc;
        uint64_t frame_pointer; /* 0 if unknown, as is the next */
        uint64_t link;
        size_t words;
        uint64_t stack[STACK_FRAMES_MAX + 2];
};

/* The callers read "FUNCTION+OFFSET". */
static void assert_callers(const struct stopped_thread *thread, const char *expected,
                           enum stack_cut cut)
{
        struct user_context context = {thread->pc, .stack = (const unsigned char *)thread->stack,
                                       STACK, 8 * thread->words};
        AUTO_VEC place_vec callers = {0};
        AUTO_VEC text_buffer text = {0};

        context.registers[abi->stack_pointer] = STACK;
        context.registers[abi->frame_pointer] = thread->frame_pointer;
        context.registers[abi->return_address] = thread->link;
        for (unsigned i = 0; i < REGISTER_COUNT; i++)
                context.known |= (uint64_t)(context.registers[i] != 0) << i;
        assert_int_equal(unwind(&tasks, tasks_find_process(&tasks, PID), abi, &context, &callers),
                         cut);
        vec_each(caller, &callers) {
                if (caller->image->kind == IMAGE_FILE)
                        text_printf(&text, "%lu+%lx ", (caller->address - ELF_TEXT) / 0x40,
                                    caller->address % 0x40);
                else
                        text_printf(&text, "%s ", caller->image->path);
        }
        if (expected)
                assert_string_equal(text_string(&text), expected);
}

#define THREAD(...) (&(struct stopped_thread){__VA_ARGS__})

TEST(a_call_at_the_end_of_a_function_belongs_to_it)
{
        assert_callers(
                THREAD(AT(X86_PLAIN, 0), .words = 2, {AT(X86_PLAIN, 0x40), AT(X86_START, 5)}),
                "1+3f 0+4 ", CUT_NONE);
}

TEST(a_popped_frame_pointer_is_in_its_register)
{
        assert_callers(THREAD(AT(X86_FRAMED, 0x3f), STACK + 16, .words = 4,
                              {AT(X86_FRAMED, 9), 0, 0, AT(X86_START, 5)}),
                       "2+8 0+4 ", CUT_NONE);
}

TEST(a_signal_frame_gives_the_exact_address)
{
        assert_callers(THREAD(AT(X86_PLAIN, 0), .words = 4,
                              {AT(X86_SIGNAL, 1), STACK + 24, AT(X86_PLAIN, 0), AT(X86_START, 5)}),
                       "3+1 1+0 0+4 ", CUT_NONE);
}

TEST(a_return_that_no_call_pushed_begins_a_coroutine)
{
        assert_callers(THREAD(AT(X86_PLAIN, 0), .words = 1, {ELF_PLT}), "28+0 ", CUT_NONE);
}

TEST(a_plt_needs_no_rules)
{
        assert_callers(THREAD(ELF_PLT + 16, .words = 1, {AT(X86_START, 5)}), "0+4 ", CUT_NONE);
}

TEST(jit_code_is_crossed_by_frame_pointers)
{
        assert_callers(THREAD(JIT, STACK + 8, .words = 6,
                              {0, STACK + 24, JIT + 9, 0, AT(X86_PLAIN, 5), AT(X86_START, 5)}),
                       "[anonymous] 1+4 0+4 ", CUT_NONE);
}

TEST(each_cut_has_its_cause)
{
        static struct stopped_thread deep = {AT(X86_PLAIN, 0), .words = STACK_FRAMES_MAX + 2};

        assert_callers(THREAD(AT(X86_PLAIN, 0), .words = 1, {AT(X86_PLAIN, 5)}), "1+4 ", CUT_COPY);
        assert_callers(THREAD(AT(X86_FRAMED, 9), .words = 2), "", CUT_REGISTERS);
        /* No call stands before the address to which this frame pointer leads. */
        assert_callers(THREAD(AT(X86_NO_RULES, 0), STACK, .words = 2, {0, AT(X86_START, 9)}), "",
                       CUT_RULES);
        for (size_t i = 0; i < deep.words; i++)
                deep.stack[i] = AT(X86_PLAIN, 5);
        assert_callers(&deep, NULL, CUT_DEPTH);
}

TEST(signed_return_addresses_are_stripped)
{
        assert_callers(THREAD(AT(ARM_LEAF, 4), 0, AT(ARM_SIGNING, 16), 4,
                              {0, AT(ARM_START, 8) | UINT64_C(0x2a) << 48}),
                       "2+f 0+7 ", CUT_NONE);
        assert_callers(THREAD(AT(ARM_LEAF, 4), .words = 4), "", CUT_REGISTERS);
}

TEST(a_frame_record_gives_the_frame_after_jit_code)
{
        assert_callers(THREAD(JIT, STACK, .words = 8,
                              {STACK + 32, AT(ARM_SIGNING, 16), 0, 0, 0, AT(ARM_START, 8)}),
                       "2+f 0+7 ", CUT_NONE);
}

#define OPERATIONS(...)                                                                            \
        (const struct dwarf_operation[]){__VA_ARGS__},                                             \
                sizeof((struct dwarf_operation[]){__VA_ARGS__}) / sizeof(struct dwarf_operation)

static int64_t value_of(const struct dwarf_operation *operations, size_t count)
{
        struct user_context context = {0};
        struct machine_frame frame = {&abi_x86_64, &context, {[7] = 100}, 1 << 7, 0x102b};
        uint64_t value;

        return expression_evaluate(operations, count, &frame, 0, &value) ? (int64_t)value : -1;
}

TEST(expressions_give_their_value_or_fail)
{
        /* That of a PLT entry, after its push. */
        assert_int_equal(value_of(OPERATIONS({DW_OP_breg7, 0, {8}}, {DW_OP_breg16}, {DW_OP_lit15},
                                             {DW_OP_and}, {DW_OP_lit11}, {DW_OP_ge}, {DW_OP_lit3},
                                             {DW_OP_shl}, {DW_OP_plus})),
                         116);
        assert_int_equal(value_of(OPERATIONS({DW_OP_lit9}, {DW_OP_lit2}, {DW_OP_lit5}, {DW_OP_rot},
                                             {DW_OP_minus}, {DW_OP_mul})),
                         35);
        assert_int_equal(value_of(OPERATIONS({DW_OP_lit1, 0}, {DW_OP_lit1, 1}, {DW_OP_bra, 2, {1}},
                                             {DW_OP_lit7, 5}, {DW_OP_nop, 6})),
                         1);
        assert_int_equal(value_of(OPERATIONS({DW_OP_skip, 0, {(uint64_t)-3}})), -1);
        assert_int_equal(value_of(OPERATIONS({DW_OP_lit1}, {DW_OP_lit0}, {DW_OP_div})), -1);
        assert_int_equal(value_of(OPERATIONS({DW_OP_lit1}, {DW_OP_plus})), -1);
        assert_int_equal(value_of(OPERATIONS({DW_OP_lit1}, {DW_OP_deref})), -1);
        assert_int_equal(value_of(OPERATIONS({DW_OP_breg3})), -1);
}

int main(void)
{
#define CASE(name, loader) cmocka_unit_test_setup_teardown(name, loader, unload)
        const struct CMUnitTest tests[] = {
                CASE(a_call_at_the_end_of_a_function_belongs_to_it, load_x86_64),
                CASE(a_popped_frame_pointer_is_in_its_register, load_x86_64),
                CASE(a_signal_frame_gives_the_exact_address, load_x86_64),
                CASE(a_return_that_no_call_pushed_begins_a_coroutine, load_x86_64),
                CASE(a_plt_needs_no_rules, load_x86_64),
                CASE(jit_code_is_crossed_by_frame_pointers, load_x86_64),
                CASE(each_cut_has_its_cause, load_x86_64),
                CASE(signed_return_addresses_are_stripped, load_aarch64),
                CASE(a_frame_record_gives_the_frame_after_jit_code, load_aarch64),
                cmocka_unit_test(expressions_give_their_value_or_fail),
        };

        return cmocka_run_group_tests(tests, NULL, NULL);
}
