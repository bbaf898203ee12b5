/* What missing samples are blamed on, from made-up records and made-up readings of counters. */
#include "psrun/session/accounting.h"

#include <string.h>

#include "psrun/record/state.h"
#include "psrun/source/perf/loss.h"
#include "tests/unit/unit.h"

/* Above any real process's. */
#define FIRST_PID 5000000

static struct plan plan;
static struct buffers buffers;
static struct probes probes;
static struct follower follower;
static struct losses losses;

static int tear_down(__attribute__((unused)) void **state)
{
        losses_deinit(&losses);
        follower_deinit(&follower);
        vec_deinit(&probes.list);
        vec_deinit(&buffers.rings);
        plan_deinit(&plan);
        return 0;
}

/* So many processes share the samples, each of which stands for a million. */
static void record(enum sampling_class class, enum event_kind kind, int processes, uint64_t samples)
{
        static const struct target target = {TARGET_COMMAND};

        plan = (struct plan){.measurement = {class, DOMAIN_USER}};
        *vec_push(&plan.measurement.events) =
                (struct measured_event){{.name = "ticks", .kind = kind}, NS_PER_MS};
        plan.recorder = recorder_create(&plan.measurement);
        follower_init(&follower, recorder_sink(plan.recorder), &target);
        for (int32_t pid = FIRST_PID; pid < FIRST_PID + processes; pid++)
                sink_add(follower.sink, &(struct record){RECORD_SAMPLE, pid, pid,
                                                         .sample = {0, {samples / processes}}});
        follower.threads_seen = processes;
        buffers = (struct buffers){0};
        vec_push(&buffers.rings)->size = 0;
        probes = (struct probes){&buffers, .counts_losses = true};
        vec_push(&probes.list)->attr.type = PERF_TYPE_SOFTWARE;
        losses_init(&losses, &plan.measurement, &probes, &follower);
        losses.samples[0] = samples;
}

static const struct diagnostic *find(const char *code)
{
        vec_each(diagnostic, &plan.recorder->profile.run_diagnostics)
                if (strcmp(diagnostic->code, code) == 0)
                        return diagnostic;
        return NULL;
}

static int blamed_ms(const char *code)
{
        const struct diagnostic *found = find(code);

        return found ? (int)(found->unsampled_seconds * 1000 + 0.5) : 0;
}

static void charge_ms(uint64_t user, uint64_t system)
{
        accounting_compare(&plan, (struct cpu_time){user * NS_PER_MS, system * NS_PER_MS});
}

TEST(ten_processes_cannot_explain_230_periods)
{
        record(CLASS_PERF, EVENT_CPU_CLOCK, 10, 2000);
        charge_ms(2230, 100);
        assert_int_equal(blamed_ms("kernel-time"), 100);
        assert_int_equal(blamed_ms("perf-unsampled"), 0);
        assert_int_equal(blamed_ms("unexplained"), 220);
        assert_null(strstr(find("unexplained")->text, "--class"));
}

TEST(a_hundred_processes_explain_a_hundred_periods)
{
        record(CLASS_PERF, EVENT_CPU_CLOCK, 100, 2000);
        charge_ms(2230, 0);
        assert_int_equal(blamed_ms("perf-unsampled"), 100);
        assert_int_equal(blamed_ms("unexplained"), 130);
}

TEST(class_papi_leaves_no_period_unfinished)
{
        record(CLASS_PAPI, EVENT_CPU_CLOCK, 100, 2000);
        charge_ms(2230, 0);
        assert_int_equal(blamed_ms("unexplained"), 230);
}

/* A tick is from 1 to 10 ms. */
TEST(class_itimer_misses_a_period_and_a_tick_a_thread)
{
        record(CLASS_ITIMER, EVENT_CPU_CLOCK, 20, 2000);
        charge_ms(3000, 0);
        assert_in_range(blamed_ms("itimer-unsampled"), 39, 220);
        assert_in_range(blamed_ms("itimer-unsampled") + blamed_ms("unexplained"), 999, 1001);
}

TEST(time_that_has_a_cause_is_not_blamed_again)
{
        record(CLASS_PERF, EVENT_CPU_CLOCK, 1, 2000);
        losses_add_throttling(&losses, 0, true, NS_PER_MS);
        losses_add_throttling(&losses, 0, false, 9 * NS_PER_MS);
        losses_report(&losses, true);
        charge_ms(2109, 0);
        assert_int_equal(blamed_ms("throttled"), 8);
        assert_int_equal(blamed_ms("unexplained"), 100);
}

TEST(cycles_go_by_their_count)
{
        record(CLASS_PERF, EVENT_CYCLES, 200, 3000);
        sink_add(follower.sink, &(struct record){RECORD_COUNT, .count = {0, 4000 * NS_PER_MS, 1}});
        charge_ms(2000, 50);
        assert_int_equal(blamed_ms("perf-unsampled"), 100);
        assert_int_equal(blamed_ms("unexplained"), 400);
        assert_int_equal(blamed_ms("kernel-time"), 50);
}

TEST(other_events_get_a_period_a_thread_too)
{
        record(CLASS_PERF, EVENT_CYCLES, 100, 700);
        probes.list.items[0].closed.value = 1000 * NS_PER_MS;
        losses_report(&losses, true);
        assert_string_equal(find("unfinished-periods")->arguments[0], "10");
        assert_string_equal(find("events-unexplained")->arguments[0], "20");
}

TEST(a_shared_counter_misses_its_share_of_the_time)
{
        record(CLASS_PERF, EVENT_CYCLES, 1, 600);
        probes.list.items[0].attr.type = PERF_TYPE_HARDWARE;
        probes.list.items[0].closed =
                (struct probe_totals){600 * NS_PER_MS, 1000 * NS_PER_MS, 600 * NS_PER_MS};
        losses_report(&losses, true);
        assert_int_equal(blamed_ms("counter-shared"), 400);
        assert_string_equal(find("counter-shared")->arguments[1], "60");
        assert_null(find("events-unexplained"));
}

static void overflow(void)
{
        losses_add_loss(&losses, &(struct record){RECORD_LOSS, .loss = {0, 5, true}});
        losses_report(&losses, true);
}

TEST(an_overflow_is_blamed_on_small_buffers_or_an_old_kernel_only_if_they_are)
{
        record(CLASS_PERF, EVENT_CPU_CLOCK, 1, 100);
        overflow();
        assert_int_equal(plan.recorder->profile.run_diagnostics.count, 0);
        buffers.shrunk = true;
        overflow();
        assert_true(find("buffers-small") && !find("buffers-full") && !find("mappings-lost"));
        probes.counts_losses = false;
        overflow();
        assert_true(find("buffers-full") && find("mappings-lost"));
}

TEST(waits_for_countless_files_are_said_to_be_pooled)
{
        record(CLASS_PERF, EVENT_WALL_CLOCK, 1, 1);
        for (int i = 0; i < 600; i++) {
                AUTO_FREE char *file = alloc_printf("/data/%d", i);

                if (i == 400)
                        assert_null(find("waits-pooled"));
                sink_add(follower.sink, &(struct record){RECORD_SAMPLE, FIRST_PID, FIRST_PID,
                                                         .sample = {0, {1}, .waits = {file}}});
        }
        assert_non_null(find("waits-pooled"));
}

int main(void)
{
#define CASE(name) cmocka_unit_test_teardown(name, tear_down)
        const struct CMUnitTest tests[] = {
                CASE(ten_processes_cannot_explain_230_periods),
                CASE(a_hundred_processes_explain_a_hundred_periods),
                CASE(class_papi_leaves_no_period_unfinished),
                CASE(class_itimer_misses_a_period_and_a_tick_a_thread),
                CASE(time_that_has_a_cause_is_not_blamed_again),
                CASE(cycles_go_by_their_count),
                CASE(other_events_get_a_period_a_thread_too),
                CASE(a_shared_counter_misses_its_share_of_the_time),
                CASE(an_overflow_is_blamed_on_small_buffers_or_an_old_kernel_only_if_they_are),
                CASE(waits_for_countless_files_are_said_to_be_pooled),
        };

        return cmocka_run_group_tests(tests, NULL, NULL);
}
