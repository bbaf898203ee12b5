/* The tests of significance, against sums and closed forms that share no code with them. */
#include "psprocess/query/noise.h"

#include <math.h>

#include "tests/unit/unit.h"

static void assert_near(double value, double expected)
{
        if (!(fabs(value - expected) <= 1e-6 * expected))
                fail_msg("%g is not %g", value, expected);
}

static double binomial_tail(int least, int trials, double chance)
{
        double sum = 0;

        for (int k = least; k <= trials; k++)
                sum += exp(lgamma(trials + 1) - lgamma(k + 1) - lgamma(trials - k + 1) +
                           k * log(chance) + (trials - k) * log(1 - chance));
        return sum;
}

static struct observation one_run(double samples, double period)
{
        return (struct observation){samples * period, -1, 1, period};
}

TEST(samples_follow_the_binomial_tail)
{
        static const int counts[][2] = {{0, 1},     {0, 10},    {3, 9},        {9, 3},
                                        {100, 130}, {130, 100}, {50000, 51000}};

        for (size_t i = 0; i < ARRAY_COUNT(counts); i++) {
                int trials = counts[i][0] + counts[i][1];
                struct observation base = one_run(counts[i][0], 1000);
                struct observation same = one_run(counts[i][1], 1000);
                struct observation sparse = one_run(counts[i][1], 1020);

                assert_near(noise_chance_of_growth(&base, &same, 1),
                            binomial_tail(counts[i][1], trials, 0.5));
                assert_near(noise_chance_of_growth(&base, &same, 1.1),
                            binomial_tail(counts[i][1], trials, 1.1 / 2.1));
                assert_near(noise_chance_of_growth(&base, &sparse, 1),
                            binomial_tail(counts[i][1], trials, 1000.0 / 2020));
        }
}

TEST(huge_counts_reach_the_normal_limit)
{
        struct observation base = one_run(1e9, 1);
        struct observation current = one_run(1e9 + sqrt(2e9), 1);

        assert_true(fabs(noise_chance_of_growth(&base, &current, 1) - erfc(M_SQRT1_2) / 2) < 1e-4);
}

/* Two runs a side leave two degrees of freedom, where Student's tail is algebraic. */
TEST(runs_follow_students_tail)
{
        struct observation base = {9e6 + 11e6, 9e6 * 9e6 + 11e6 * 11e6, 2, 1};
        struct observation current = {14e6 + 16e6, 14e6 * 14e6 + 16e6 * 16e6, 2, 1};
        double t = 5 / M_SQRT2;

        assert_near(noise_chance_of_growth(&base, &current, 1), 0.5 - t / (2 * sqrt(2 + t * t)));
}

TEST(a_late_timer_counts_once)
{
        struct sampled_event event = {
                .name = "cpu-clock", .max_period = 10, .total = {400, 4000}, .interrupts = 100};

        assert_near(noise_quantum(&event), 40);
}

int main(void)
{
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(samples_follow_the_binomial_tail),
                cmocka_unit_test(huge_counts_reach_the_normal_limit),
                cmocka_unit_test(runs_follow_students_tail),
                cmocka_unit_test(a_late_timer_counts_once),
        };

        return cmocka_run_group_tests(tests, NULL, NULL);
}
