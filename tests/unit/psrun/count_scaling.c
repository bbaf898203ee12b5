/* Counts from made-up readings of multiplexed counters. */
#include "psprof/event_open.h"
#include "psrun/source/count/counters.h"
#include "tests/unit/unit.h"

static const struct event single = {.part_count = 1, .parts = {{.factor = 1}}};
static const struct event difference = {.part_count = 2, .parts = {{.factor = 1}, {.factor = -1}}};
static const struct event weighted = {.part_count = 2, .parts = {{.factor = 1}, {.factor = 4}}};

static void assert_count(const struct event *event, const struct reading *parts, uint64_t value,
                         double share)
{
        struct count_record count = reading_estimate(event, parts);

        assert_int_equal(count.value, value);
        assert_float_equal(count.share, share, 1e-6);
}

TEST(a_full_time_count_is_exact)
{
        uint64_t beyond_a_double = (UINT64_C(1) << 60) + 1;

        assert_count(&single, &(struct reading){beyond_a_double, 50, 50}, beyond_a_double, 1);
}

TEST(a_part_time_count_is_scaled_up)
{
        assert_count(&single, &(struct reading){1000, 400, 100}, 4000, 0.25);
        assert_count(&single, &(struct reading){UINT64_C(1) << 62, 1000, 1}, INT64_MAX, 0.001);
}

TEST(no_turn_on_a_counter_is_not_a_zero)
{
        assert_count(&single, &(struct reading){0, 400, 0}, 0, 0);
        assert_count(&weighted, (struct reading[]){{7, 400, 400}, {0, 400, 0}}, 0, 0);
}

TEST(a_thread_that_never_ran_has_a_true_zero)
{
        assert_count(&single, &(struct reading){0, 0, 0}, 0, 1);
}

TEST(a_software_event_is_never_scaled)
{
        const struct event faults = {.part_count = 1,
                                     .parts = {{.type = PERF_TYPE_SOFTWARE, .factor = 1}}};

        assert_count(&faults, &(struct reading){2001, 1000, 993}, 2001, 1);
}

TEST(each_part_is_scaled_by_its_own_share)
{
        assert_count(&weighted, (struct reading[]){{10, 100, 50}, {3, 100, 10}}, 140, 0.1);
        assert_count(&difference, (struct reading[]){{50, 100, 50}, {30, 100, 100}}, 70, 0.5);
        assert_count(&difference, (struct reading[]){{29, 100, 100}, {30, 100, 100}}, 0, 1);
}

TEST(kinds_of_core_share_the_enabled_time)
{
        struct reading parts[2] = {0};

        counter_add_reading(&(struct counter){.part = 1}, (struct reading){900, 100, 70}, parts);
        counter_add_reading(&(struct counter){.part = 1, .secondary = true},
                            (struct reading){100, 100, 30}, parts);
        assert_count(&single, &parts[1], 1000, 1);
        assert_int_equal(parts[0].value, 0);
}

TEST(a_rest_stops_at_zero)
{
        struct reading rest = {10, 100, 100};

        readings_subtract(&rest, &(struct reading){11, 40, 60}, 1);
        assert_memory_equal(&rest, (&(struct reading){0, 60, 40}), sizeof(rest));
}

int main(void)
{
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(a_full_time_count_is_exact),
                cmocka_unit_test(a_part_time_count_is_scaled_up),
                cmocka_unit_test(no_turn_on_a_counter_is_not_a_zero),
                cmocka_unit_test(a_thread_that_never_ran_has_a_true_zero),
                cmocka_unit_test(a_software_event_is_never_scaled),
                cmocka_unit_test(each_part_is_scaled_by_its_own_share),
                cmocka_unit_test(kinds_of_core_share_the_enabled_time),
                cmocka_unit_test(a_rest_stops_at_zero),
        };

        return cmocka_run_group_tests(tests, NULL, NULL);
}
