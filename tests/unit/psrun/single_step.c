/* The unwinder against the processor: a traced child runs one instruction at a time, and its
 * callers must stay the same, but gain the return address at a call and lose it at a return.
 *
 * single_step SLICES COMMAND... does that for short slices of a command's run that begin in code
 * without rules, and prints its tally. It is for x86-64. */
#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "psrun/proc/maps.h"
#include "psrun/proc/thread_state.h"
#include "psrun/unwind/rules.h"
#include "psrun/unwind/unwind.h"
#include "tests/unit/unit.h"

#if defined(__x86_64__)

#define SLICE_STEPS 100
#define PAUSE_US 300
#define RED_ZONE_BYTES 128
#define STACK_BYTES (1 << 20)
#define X86_INSTRUCTION_BYTES_MAX 15

struct instant {
        uint64_t pc;
        uint64_t stack_pointer;
        uint64_t top; /* the word there */
        bool is_whole;
        place_vec callers;
};

static struct images images;
static struct tasks tasks;
static text_buffer room;
static pid_t child;
static struct {
        unsigned steps, ruleless, cut, wrong;
} tally;

static void take_mapping(__attribute__((unused)) struct sink *sink, const struct record *record)
{
        if (record->kind == RECORD_MAPPING)
                tasks_map(&tasks, child, &record->mapping);
}

static struct place place_of(uint64_t address)
{
        return tasks_place(&tasks, tasks_find_process(&tasks, child), address);
}

static void look(struct instant *now)
{
        struct user_regs_struct r;
        struct rules_view view;

        assert_int_equal(ptrace(PTRACE_GETREGS, child, NULL, &r), 0);

        struct user_context context = {r.rip,
                                       {r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp,
                                        r.r8, r.r9, r.r10, r.r11, r.r12, r.r13, r.r14, r.r15,
                                        r.rip},
                                       .known = 0x1ffff,
                                       .stack_address = r.rsp - RED_ZONE_BYTES};
        struct place place = place_of(r.rip);

        probe_stack(child, &context, STACK_BYTES, &room);
        *now = (struct instant){r.rip, r.rsp, .callers = now->callers};
        now->callers.count = 0;
        memcpy(&now->top, context.stack + RED_ZONE_BYTES, sizeof(now->top));
        now->is_whole = unwind(&tasks, tasks_find_process(&tasks, child), &abi_x86_64, &context,
                               &now->callers) == CUT_NONE;
        tally.steps++;
        tally.cut += !now->is_whole;
        if (!now->is_whole)
                printf("cut at %s+%#lx\n", place.image->path, place.address);
        tally.ruleless +=
                !rules_find(place.image, &abi_x86_64, (struct elf_address){place.address}, &view);
}

/* Whether the callers of inner are those of outer, after the return address if there is one. */
static bool continues(const struct instant *inner, uint64_t return_address,
                      const struct instant *outer)
{
        size_t added = return_address != 0;

        if (inner->callers.count != outer->callers.count + added)
                return false;
        if (added && inner->callers.items[0].address != place_of(return_address - 1).address)
                return false;
        return !outer->callers.count || memcmp(inner->callers.items + added, outer->callers.items,
                                               outer->callers.count * sizeof(struct place)) == 0;
}

static bool agree(const struct instant *before, const struct instant *after)
{
        if (after->stack_pointer == before->stack_pointer - 8 && after->top != after->pc &&
            after->top - before->pc - 1 < X86_INSTRUCTION_BYTES_MAX)
                return continues(after, after->top, before);
        if (after->stack_pointer > before->stack_pointer && after->pc == before->top)
                return continues(before, before->top, after);
        return continues(after, 0, before);
}

/* False once the child has ended. */
static bool has_stopped(void)
{
        int status;

        return waitpid(child, &status, 0) == child && WIFSTOPPED(status);
}

static bool follow_steps(unsigned count, bool needs_ruleless)
{
        struct instant instants[2] = {0};
        struct sink sink = {take_mapping};
        bool is_alive = proc_announce_mappings(child, &sink, ERROR_IGNORED);
        unsigned ruleless = tally.ruleless;

        for (unsigned i = 0; i < count && is_alive; i++) {
                const struct instant *before = &instants[(i + 1) % 2];
                struct instant *now = &instants[i % 2];

                look(now);
                if (needs_ruleless && tally.ruleless == ruleless)
                        break;
                if (before->is_whole && now->is_whole && !agree(before, now)) {
                        printf("wrong at %s+%#lx\n", place_of(now->pc).image->path,
                               place_of(now->pc).address);
                        tally.wrong++;
                }
                is_alive = ptrace(PTRACE_SINGLESTEP, child, NULL, NULL) == 0 && has_stopped();
        }
        vec_deinit(&instants[0].callers);
        vec_deinit(&instants[1].callers);
        return is_alive;
}

/* With no slices, it follows the child from its first SIGSTOP to its end. */
static void follow_child(unsigned slices)
{
        bool is_alive = true;

        images_init(&images);
        tasks_init(&tasks, &images);
        if (slices == 0)
                is_alive = follow_steps(UINT32_MAX, false);
        while (is_alive && tally.ruleless < slices * SLICE_STEPS) {
                ptrace(PTRACE_CONT, child, NULL, NULL);
                usleep(PAUSE_US);
                is_alive = kill(child, SIGSTOP) == 0 && has_stopped() &&
                           follow_steps(SLICE_STEPS, true);
        }
        if (is_alive && kill(child, SIGKILL) == 0)
                has_stopped();
        tasks_deinit(&tasks);
        images_deinit(&images);
        vec_deinit(&room);
}

static int follow_command(unsigned slices, char **command)
{
        child = fork();
        if (child == 0) {
                ptrace(PTRACE_TRACEME, 0, NULL, NULL);
                execvp(command[0], command);
                _exit(127);
        }
        if (!has_stopped() ||
            (slices == 0 && (ptrace(PTRACE_CONT, child, NULL, NULL) != 0 || !has_stopped())))
                return 1;
        follow_child(slices);
        printf("steps %u ruleless %u cut %u wrong %u\n", tally.steps, tally.ruleless, tally.cut,
               tally.wrong);
        return 0;
}

/* Some of the C library's arithmetic is assembly whose rules leave out its pushes. */
TEST(callers_hold_at_each_instruction_of_the_c_library)
{
        static char text[400];

        child = fork();
        if (child == 0) {
                if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0 && raise(SIGSTOP) == 0)
                        snprintf(text, sizeof(text), "%.3g", 1e200 * getpid());
                _exit(0);
        }
        if (!has_stopped())
                skip();
        follow_child(0);
        assert_int_equal(tally.wrong, 0);
        assert_true(tally.steps > 1000 && tally.cut <= tally.steps / 100);
}

int main(int count, char **words)
{
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(callers_hold_at_each_instruction_of_the_c_library),
        };

        if (count > 2)
                return follow_command((unsigned)atoi(words[1]), words + 2);
        return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

int main(void)
{
        puts("[  PASSED  ] 0 tests: single steps are followed on x86-64 only");
        return 0;
}

#endif
