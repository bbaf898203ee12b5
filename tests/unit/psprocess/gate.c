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
        double jitter; /* the deviation of a run's speed */
        double growth; /* of the second function */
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

        for (double time = 0; (time -= log(1 - erand48(seed))) < mean;)
                count++;
        return count;
}

static void sample_run(struct profile *profile, const struct sampler *side, uint32_t run)
{
        double speed = 1 + side->jitter * normal();
        struct label_set labels = label_set_empty();

        labels.values[LABEL_RUN] =
                profile_add_label(profile, LABEL_RUN, (struct label_value){.number = run});
        profile_add_label_set(profile, labels, (const char *[LABEL_COUNT]){0});
        vec_push(&profile->runs);
        vec_push(&profile->documents)->run = run;
        vec_push(&profile->documents.items[run].samplings);
        for (uint32_t i = 0; i < FUNCTIONS; i++) {
                double amount = speed * 500e3 / (i + 1) * (i == 1 ? 1 + side->growth : 1);
                uint64_t samples = poisson(amount / (double)side->period);
                struct weight weight = {samples, samples * side->period};

                if (samples)
                        profile_add_sample(profile, (struct sample){i, run})->weight = weight;
                weight_add(&profile->events.items[0].total, weight);
        }
}

static void simulate(struct profile *profile, struct report *report, const struct sampler *side)
{
        static const struct request request = {.has_gate = true, .gate_percent = 0};

        profile_init(profile);
        vec_push(&profile->modules)->path = names_intern(&profile->names, "/solver");
        *vec_push(&profile->events) = (struct sampled_event){
                .name = "cpu-clock", .min_period = side->period, .max_period = side->period};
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
        report_init(report, profile, &request);
        report->split = LABEL_RUN;
        functions_label(report);
        assert_true(views[0]->build(report, NULL, &(struct error){0}));
}

/* The percentages of trials that tripped the gate, and that marked some function as real. */
struct rates {
        double tripped;
        double marked;
};

static struct rates run_trials(const char *name, struct sampler base, struct sampler current)
{
        struct rates rates = {0};

        seed[0] = seed[1] = seed[2] = 2026;
        for (int trial = 0; trial < TRIALS; trial++) {
                GUARD(profile_deinit) struct profile base_profile = {0};
                GUARD(profile_deinit) struct profile profile = {0};
                GUARD(report_deinit) struct report base_report;
                GUARD(report_deinit) struct report report;
                struct error err;
                bool marked = false;

                simulate(&base_profile, &base_report, &base);
                simulate(&profile, &report, &current);
                report.base = &base_report;
                assert_true(comparison_view.build(&report, "", &err));
                vec_each(change, &report.comparisons.items->changes[SUMMARY_FUNCTION])
                        marked = marked || change->real;
                rates.tripped += 100.0 / TRIALS * (report.comparisons.items->regressions.count > 0);
                rates.marked += 100.0 / TRIALS * marked;
        }
        printf("%s: tripped %.2f%%, marked %.2f%%\n", name, rates.tripped, rates.marked);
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
        };

        for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
                struct rates rates = run_trials(cases[i].name, cases[i].base, cases[i].current);

                assert_true(rates.tripped < 5);
                assert_true(rates.marked < 5);
        }
}

TEST(a_true_growth_trips)
{
        struct rates rates = run_trials("one function grew by half", (struct sampler){1, 1000},
                                        (struct sampler){1, 1000, .growth = 0.5});

        assert_true(rates.tripped > 90);
}

int main(void)
{
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(two_samplings_of_one_profile_rarely_trip),
                cmocka_unit_test(a_true_growth_trips),
        };

        return cmocka_run_group_tests(tests, NULL, NULL);
}
