/* Seeded simulations of --diff: how often it raises a false alarm, and how often a true one. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "psprocess/view/functions.h"
#include "tests/unit/unit.h"

#define FUNCTIONS 40
#define TRIALS 400

/* Function i has 1/(i + 1) of the first one's time. */
struct sampler {
        uint32_t runs;
        uint64_t period;
        double jitter;    /* the deviation of a run's speed */
        double growth;    /* of the second function */
        double slowing;   /* of them all */
        double length;    /* of a run, if not 1; that has about 2,100 samples at a period of 1000 */
        bool first_grows; /* in place of the second */
};

static unsigned short seed[3];

static double normal(void)
{
        double radius = sqrt(-2 * log(1 - erand48(seed)));

        return radius * cos(2 * M_PI * erand48(seed));
}

static uint64_t poisson(double mean)
{
        uint64_t count = 0;

        if (mean > 100)
                return (uint64_t)round(mean + sqrt(mean) * normal());
        for (double time = 0; (time -= log(1 - erand48(seed))) < mean;)
                count++;
        return count;
}

/* A clock takes a sample for each period of the run, wherever the program then is. So the total is
 * exact, and the functions share it at random: Poisson counts, given their sum. */
static void draw_samples(const struct sampler *side, uint64_t samples[FUNCTIONS])
{
        double speed = (1 + side->jitter * normal()) * (1 + side->slowing) * (side->length ?: 1);
        double expected = 0, drawn = 0, passed = erand48(seed);

        for (uint32_t i = 0; i < FUNCTIONS; i++) {
                double mean = speed * 500e3 / (i + 1) / (double)side->period *
                              (i == !side->first_grows ? 1 + side->growth : 1);

                samples[i] = poisson(mean);
                expected += mean;
                drawn += (double)samples[i];
        }
        for (uint32_t i = 0; i < FUNCTIONS; i++) {
                double before = floor(passed);

                passed += (double)samples[i] * expected / drawn;
                samples[i] = (uint64_t)(floor(passed) - before);
        }
}

static void sample_run(struct profile *profile, const struct sampler *side, uint32_t run)
{
        uint64_t samples[FUNCTIONS];
        struct label_set labels = label_set_empty();

        labels.values[LABEL_RUN] =
                profile_add_label(profile, LABEL_RUN, (struct label_value){.number = run});
        profile_add_label_set(profile, labels, (const char *[LABEL_COUNT]){0});
        vec_push(&profile->runs);
        vec_push(&profile->documents)->run = run;
        vec_push(&profile->documents.items[run].samplings);
        draw_samples(side, samples);
        for (uint32_t i = 0; i < FUNCTIONS; i++) {
                struct weight weight = {samples[i], samples[i] * side->period};

                profile->documents.items[run].user_seconds += (double)weight.amount / 1e9;
                if (samples[i])
                        profile_add_sample(profile, (struct sample){i, run})->weight = weight;
                weight_add(&profile->events.items[0].total, weight);
        }
}

static void simulate(struct profile *profile, struct report *report, const struct sampler *side,
                     const struct request *request)
{
        profile_init(profile);
        vec_push(&profile->modules)->path = names_intern(&profile->names, "/solver");
        *vec_push(&profile->events) = (struct sampled_event){.name = "cpu-clock",
                                                             .unit = UNIT_CPU_NS,
                                                             .min_period = side->period,
                                                             .max_period = side->period};
        for (uint32_t i = 0; i < FUNCTIONS; i++) {
                vec_push(&profile->functions)->name = names_printf(&profile->names, "f%u", i);
                vec_push(&profile->frames)->function = i;
                profile_add_stack(
                        profile, NO_INDEX,
                        profile_add_location(
                                profile, (struct location){i, .first_frame = i, .frame_count = 1}));
        }
        for (uint32_t run = 0; run < side->runs; run++)
                sample_run(profile, side, run);
        report_init(report, profile, request);
        report->split = LABEL_RUN;
        functions_label(report);
        assert_true(views[0]->build(report, NULL, &(struct error){0}));
}

/* The percentages of trials that tripped the gate, and that marked some function as real. */
struct rates {
        double tripped;
        double marked;
};

static struct rates run_trials(const char *name, double limit, struct sampler base,
                               struct sampler current)
{
        const struct request request = {.has_gate = true, .gate_percent = limit};
        struct rates rates = {0};

        seed[0] = seed[1] = seed[2] = 2026;
        for (int trial = 0; trial < TRIALS; trial++) {
                GUARD(profile_deinit) struct profile base_profile = {0};
                GUARD(profile_deinit) struct profile profile = {0};
                GUARD(report_deinit) struct report base_report;
                GUARD(report_deinit) struct report report;
                struct error err;
                bool marked = false;

                simulate(&base_profile, &base_report, &base, &request);
                simulate(&profile, &report, &current, &request);
                report.base = &base_report;
                assert_true(comparison_view.build(&report, "", &err));
                vec_each(change, &report.comparisons.items->changes[SUMMARY_FUNCTION])
                        marked = marked || change->real;
                rates.tripped +=
                        100.0 / TRIALS *
                        (report.comparisons.items->regressions.count || report.cpu_time.regressed);
                rates.marked += 100.0 / TRIALS * marked;
        }
        printf("%s: limit %g, tripped %.2f%%, marked %.2f%%\n", name, limit, rates.tripped,
               rates.marked);
        return rates;
}

TEST(two_samplings_of_one_profile_rarely_trip)
{
        static const struct {
                const char *name;
                struct sampler base;
                struct sampler current;
        } cases[] = {
                {"one run a side", {1, 1000}, {1, 1000}},
                {"periods ten times apart", {1, 1000}, {1, 10000}},
                {"three runs a side that vary by 10%", {3, 1000, 0.1}, {3, 1000, 0.1}},
                {"five runs against one, varying by 10%", {5, 1000, 0.1}, {1, 1000, 0.1}},
                {"three runs a side, periods ten times apart", {3, 1000, 0.01}, {3, 10000, 0.01}},
                {"three runs a side of 40 samples", {3, 50000}, {3, 50000}},
                {"five runs a side that vary by 1%", {5, 1000, 0.01}, {5, 1000, 0.01}},
        };

        for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
                struct rates rates = run_trials(cases[i].name, 0, cases[i].base, cases[i].current);

                assert_true(rates.tripped < 5);
                assert_true(rates.marked < 5);
        }
}

TEST(a_true_growth_trips)
{
        struct rates rates = run_trials("one function grew by half", 0, (struct sampler){1, 1000},
                                        (struct sampler){1, 1000, .growth = 0.5});

        assert_true(rates.tripped > 90);
}

/* Ten seconds at the default rate. */
static const struct sampler steady = {5, 1000, 0.01, .length = 5};

TEST(five_steady_runs_a_side_pass_within_the_limit)
{
        struct sampler slower = steady;

        slower.slowing = 0.02;
        assert_true(run_trials("steady, unchanged", 5, steady, steady).tripped < 1);
        assert_true(run_trials("steady, 2% slower", 5, steady, slower).tripped < 5);
}

TEST(five_steady_runs_a_side_show_a_tenth_more)
{
        struct sampler slower = steady, heavier = steady, brief = steady, brief_slower;

        slower.slowing = heavier.growth = 0.1;
        heavier.first_grows = true;
        brief.length = 0.1;
        brief_slower = brief;
        brief_slower.slowing = 0.1;
        assert_true(run_trials("steady, 10% slower", 5, steady, slower).tripped > 99);
        assert_true(run_trials("steady, 210 samples, 10% slower", 5, brief, brief_slower).tripped >
                    99);
        assert_true(
                run_trials("steady, a function with 23% grew by 10%", 5, steady, heavier).tripped >
                90);
}

int main(void)
{
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(two_samplings_of_one_profile_rarely_trip),
                cmocka_unit_test(a_true_growth_trips),
                cmocka_unit_test(five_steady_runs_a_side_pass_within_the_limit),
                cmocka_unit_test(five_steady_runs_a_side_show_a_tenth_more),
        };

        return cmocka_run_group_tests(tests, NULL, NULL);
}
