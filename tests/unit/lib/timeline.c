/* Thinning timed samples, their parts, and their numbers as text. */
#include <math.h>

#include "psprof/document.h"
#include "tests/unit/unit.h"

#define BUDGET 1000

static void add_within_budget(struct thinner *thinner, struct timed_sample sample)
{
        thinner_add(thinner, sample, 0);
        if (thinner->timeline->samples.count > BUDGET)
                thinner_fit(thinner, BUDGET);
        assert_true(thinner->timeline->samples.count <= BUDGET);
}

/* Every stride is a multiple of these cycles, so taking the first of each group would find one
 * function alone. */
TEST(work_in_step_with_the_thinning_gets_its_true_share)
{
        enum { COUNT = 1 << 16, SEEDS = 20 };

        for (uint64_t cycle = 2; cycle <= 64; cycle *= 2) {
                double mean = 0;

                for (uint64_t seed = 0; seed < SEEDS; seed++) {
                        GUARD(timeline_deinit) struct timeline timeline = {.stride = 1};
                        GUARD(thinner_deinit) struct thinner thinner;
                        double share = 0;

                        thinner_init(&thinner, &timeline, seed);
                        for (uint64_t i = 0; i < COUNT; i++)
                                add_within_budget(&thinner,
                                                  (struct timed_sample){i, 0, i % cycle < cycle / 2,
                                                                        .weight = {1, 1}});
                        assert_int_equal(timeline.stride, 128);
                        vec_each(timed, &timeline.samples)
                                share += timed->sample * (double)timed->weight.samples / COUNT;
                        assert_true(fabs(share - 0.5) < 0.09);
                        mean += share / SEEDS;
                }
                assert_true(fabs(mean - 0.5) < 0.02);
        }
}

TEST(each_thread_and_event_keeps_its_total)
{
        GUARD(timeline_deinit) struct timeline timeline = {.stride = 1};
        GUARD(thinner_deinit) struct thinner thinner;
        uint64_t amounts[5][3] = {0};

        thinner_init(&thinner, &timeline, 1);
        for (uint32_t i = 0; i < 50000; i++) {
                struct weight weight = {i % 97 ? 1 : 300, 10 + i % 7};

                amounts[i % 5][i % 3] += weight.amount;
                add_within_budget(&thinner, (struct timed_sample){i, 0, i, i % 3, i % 5, weight});
        }
        vec_each(timed, &timeline.samples)
                amounts[timed->task][timed->event] -= timed->weight.amount;
        assert_memory_equal(amounts, (uint64_t[15]){0}, sizeof(amounts));
}

TEST(threads_of_one_sample_each_stay_within_the_budget)
{
        GUARD(timeline_deinit) struct timeline timeline = {.stride = 1};
        GUARD(thinner_deinit) struct thinner thinner;
        uint64_t samples = 0;

        thinner_init(&thinner, &timeline, 1);
        for (uint32_t i = 0; i < 100000; i++)
                add_within_budget(&thinner, (struct timed_sample){i, 0, i, 0, i, {1, 1}});
        vec_each(timed, &timeline.samples)
                samples += timed->weight.samples;
        assert_int_equal(samples, 100000);
        assert_in_range(timeline.stride, 128, 256);
}

TEST(a_wait_is_one_timed_sample_whose_parts_add_up)
{
        GUARD(timeline_deinit) struct timeline timeline = {.stride = 1};
        GUARD(thinner_deinit) struct thinner thinner;
        struct weight sum = {0};

        thinner_init(&thinner, &timeline, 1);
        for (uint64_t i = 0; i < 1000; i++)
                thinner_add(&thinner, (struct timed_sample){1000 * i, 1000, .weight = {1, 997}},
                            2000);
        assert_int_equal(timeline.samples.count, 1);
        assert_int_equal(timed_sample_part(timeline.samples.items, 500, 250500, 500500).samples,
                         250);
        for (uint64_t from_us = 0; from_us < 1001000; from_us += 777)
                weight_add(&sum,
                           timed_sample_part(timeline.samples.items, 500, from_us, from_us + 777));
        assert_int_equal(sum.samples, 1000);
        assert_int_equal(sum.amount, 997000);
}

TEST(numbers_survive_as_text_and_damage_is_seen)
{
        static const char *const damaged[] = {"", "g", "=", "////////////Q", "/////////////A"};
        AUTO_VEC text_buffer text = {0};
        uint64_t number;

        for (int bits = 0; bits < 64; bits++)
                vlq_append(&text, UINT64_MAX >> bits);

        const char *rest = text_string(&text);

        for (int bits = 0; bits < 64; bits++) {
                assert_true(vlq_parse(&rest, &number));
                assert_int_equal(number, UINT64_MAX >> bits);
        }
        for (size_t i = 0; i < ARRAY_COUNT(damaged); i++)
                assert_false(vlq_parse(&(const char *){damaged[i]}, &number));
}

/* So a pack's timed samples don't depend on the packs that it was made from. */
TEST(thinning_in_steps_gives_what_thinning_at_once_does)
{
        struct document at_once = {.pid = 7, .timeline.stride = 1}, in_steps = at_once;

        for (uint32_t i = 0; i < 5000; i++)
                *vec_push(&at_once.timeline.samples) = (struct timed_sample){
                        i, 0, i, .task = i % 50 ? i % 3 : i, .weight = {1, 1}};
        vec_append(&in_steps.timeline.samples, &at_once.timeline.samples);
        document_thin(&at_once, 20);
        for (size_t count = 4860; count >= 20; count /= 3)
                document_thin(&in_steps, count);
        assert_in_range(at_once.timeline.samples.count, 5, 20);
        assert_int_equal(in_steps.timeline.samples.count, at_once.timeline.samples.count);
        assert_memory_equal(in_steps.timeline.samples.items, at_once.timeline.samples.items,
                            at_once.timeline.samples.count * sizeof(struct timed_sample));
        timeline_deinit(&at_once.timeline);
        timeline_deinit(&in_steps.timeline);
}

int main(void)
{
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(work_in_step_with_the_thinning_gets_its_true_share),
                cmocka_unit_test(each_thread_and_event_keeps_its_total),
                cmocka_unit_test(threads_of_one_sample_each_stay_within_the_budget),
                cmocka_unit_test(a_wait_is_one_timed_sample_whose_parts_add_up),
                cmocka_unit_test(numbers_survive_as_text_and_damage_is_seen),
                cmocka_unit_test(thinning_in_steps_gives_what_thinning_at_once_does),
        };

        return cmocka_run_group_tests(tests, NULL, NULL);
}
