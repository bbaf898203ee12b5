/* Events by name, on a CPU that libpfm is told is a Skylake, so that the answers are exact. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/event/formula.h"
#include "psprof/event_open.h"
#include "tests/unit/unit.h"

static struct event found(const char *name)
{
        struct event event;
        struct error err;

        if (!event_find(name, &event, &err))
                fail_msg("%s", err.message);
        return event;
}

static void assert_refused(const char *name, const char *words)
{
        struct event event;
        struct error err;

        assert_false(event_find(name, &event, &err));
        if (!strstr(err.message, words))
                fail_msg("%s", err.message);
}

static void need_skylake(const char *name)
{
        struct event event;
        struct error err;

        if (event_find(name, &event, &err))
                return;
        print_message("libpfm or PAPI cannot act as on a Skylake here: %s\n", err.message);
        skip();
}

TEST(generic_names_in_any_case)
{
        assert_string_equal(found("Page-Faults").name, "page-faults");
        assert_string_equal(found("perf::TASK-CLOCK").name, "cpu-clock");
        assert_string_equal(found("itimer_real").name, "ITIMER_REAL");
        assert_int_equal(found("itimer_real").kind, EVENT_WALL_CLOCK);
        assert_int_equal(found("FAULTS").kind, EVENT_EXACT);
        assert_int_equal(found("dtlb-store-misses").parts[0].type, PERF_TYPE_HW_CACHE);
        assert_int_equal(found("dtlb-store-misses").parts[0].config, 0x10103);
        assert_int_equal(found("R01C2").parts[0].config, 0x1c2);
        assert_string_equal(found("papi_tot_cyc").name, "PAPI_TOT_CYC");
        assert_int_equal(found("papi_tot_cyc").kind, EVENT_CYCLES);
}

TEST(misspelt_names_get_the_nearest)
{
        assert_refused("PAPI_L2_DMC", "did you mean PAPI_L2_DCM?");
        assert_refused("tot_ins", "did you mean PAPI_TOT_INS?");
        assert_refused("page_fault", "did you mean page-faults?");
        assert_refused("cylces", "did you mean cycles?");
        assert_refused("xyzzy", "psinv -p");
        assert_refused("", "empty");
}

TEST(presets_are_described_whether_defined_or_not)
{
        assert_string_equal(event_preset_description("PAPI_L2_LDM"), "Level 2 load misses");
        assert_refused("papi_btac_m", "PAPI_BTAC_M (Branch target address cache misses) is not");
        assert_null(event_preset_description("PAPI_NONSENSE"));
}

TEST(native_events_are_encoded)
{
        need_skylake("skl::INST_RETIRED:ANY_P");

        struct event miss = found("mem_load_retired.l1_miss");

        assert_string_equal(miss.name, "MEM_LOAD_RETIRED:L1_MISS");
        assert_int_equal(miss.kind, EVENT_MEMORY);
        assert_int_equal(miss.parts[0].type, PERF_TYPE_RAW);
        assert_int_equal(miss.parts[0].config, 0x08d1);
        assert_refused("MEM_LOAD_RETIRED", ":L1_MISS");
        assert_refused("MEM_LOAD_RETIRED:L1_MIS", "did you mean MEM_LOAD_RETIRED:L1_MISS?");
        assert_refused("INST_RETIRED:ANY_P:k", "use -d");
}

TEST(presets_are_weighted_sums)
{
        need_skylake("PAPI_DP_OPS");

        struct event sum = found("papi_tlb_dm");
        struct event difference = found("PAPI_BR_TKN");
        struct event weighted = found("PAPI_DP_OPS");

        assert_int_equal(sum.part_count, 2);
        assert_int_equal(sum.kind, EVENT_MEMORY);
        assert_true(sum.parts[0].factor == 1 && sum.parts[1].factor == 1);
        assert_true(sum.parts[0].config != sum.parts[1].config);
        assert_true(difference.parts[0].factor == 1 && difference.parts[1].factor == -1);
        assert_int_equal(weighted.part_count, 4);
        assert_true(weighted.parts[0].factor == 1 && weighted.parts[3].factor == 8);
}

TEST(formulas_become_factors)
{
        static const char *const refused[] = {"",       "4|",       "N0|N1|*|", "N0|1|+|", "N0|+|",
                                              "N0|N1|", "N0|N3|+|", "N0|0|/|",  "N0|#|*|"};
        double factors[EVENT_PARTS_MAX];

        assert_true(formula_factors("N0|512|128|/|*|N1|N2|+|-", 3, factors));
        assert_true(factors[0] == 4 && factors[1] == -1 && factors[2] == -1);
        assert_true(formula_factors("2|N0|N1|+|*|", 2, factors));
        assert_true(factors[0] == 2 && factors[1] == 2);
        for (size_t i = 0; i < ARRAY_COUNT(refused); i++)
                assert_false(formula_factors(refused[i], 3, factors));
}

struct process_state {
        void (*handlers[NSIG])(int);
        bool open[256];
        size_t variables;
};

static void observe(struct process_state *seen)
{
        memset(seen, 0, sizeof(*seen));
        for (int number = 1; number < NSIG; number++) {
                struct sigaction action = {0};

                sigaction(number, NULL, &action);
                seen->handlers[number] = action.sa_handler;
        }
        for (size_t fd = 0; fd < ARRAY_COUNT(seen->open); fd++)
                seen->open[fd] = fcntl((int)fd, F_GETFD) >= 0;
        while (environ[seen->variables])
                seen->variables++;
}

TEST(probing_leaves_nothing_behind)
{
        struct process_state before, after;
        AUTO_VEC event_vec events = {0};
        struct event event;
        struct error err;

        observe(&before);
        event_check_class(CLASS_PAPI, DOMAIN_USER, &event, &err);
        event_list_countable(DOMAIN_USER, &events);
        observe(&after);
        assert_memory_equal(&before, &after, sizeof(before));
        assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
        assert_int_equal(errno, ECHILD);
}

int main(void)
{
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(probing_leaves_nothing_behind),
                cmocka_unit_test(generic_names_in_any_case),
                cmocka_unit_test(misspelt_names_get_the_nearest),
                cmocka_unit_test(presets_are_described_whether_defined_or_not),
                cmocka_unit_test(native_events_are_encoded),
                cmocka_unit_test(presets_are_weighted_sums),
                cmocka_unit_test(formulas_become_factors),
        };

        setenv("LIBPFM_FORCE_PMU", "skl", 1);
        return cmocka_run_group_tests(tests, NULL, NULL);
}
