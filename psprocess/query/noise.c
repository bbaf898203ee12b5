/* The binomial test and Student's, both by way of the incomplete beta function. */
#include "psprocess/query/noise.h"

#include <float.h>
#include <math.h>

#include "psprof/heap.h"

/* A share or an outlier must hold this many standard errors away from what was measured. */
#define STANDARD_ERRORS 3.0
#define DECISIVE_RUNS 3
#define EXACT_COUNT 1e6
/* The pooled variance suits both sides only while their periods are this close. */
#define ALIKE_QUANTUM_RATIO 2
#define FRACTION_TERMS_MAX 200000
#define FRACTION_PRECISION 1e-12

/* 1 + d1 / (1 + d2 / (1 + ...)), with the beta function's terms, by Lentz's method. */
static double beta_fraction(double x, double a, double b)
{
        double value = 1;
        double upper = 1;
        double lower = 0;

        for (int j = 1; j < FRACTION_TERMS_MAX; j++) {
                double m = floor(j / 2.0);
                double term = (j % 2 ? -(a + m) * (a + b + m) : m * (b - m)) * x /
                              ((a + j - 1) * (a + j));

                lower = 1 + term * lower;
                upper = 1 + term / upper;
                lower = 1 / (lower == 0 ? DBL_EPSILON : lower);
                upper = upper == 0 ? DBL_EPSILON : upper;
                value *= upper * lower;
                if (fabs(upper * lower - 1) < FRACTION_PRECISION)
                        break;
        }
        return value;
}

/* The regularized incomplete beta function. */
static double incomplete_beta(double x, double a, double b)
{
        if (x <= 0 || x >= 1)
                return x > 0;

        double front = exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x));

        /* The fraction converges quickly only below the mean, so the rest goes by symmetry. */
        if (x < (a + 1) / (a + b + 2))
                return front / (a * beta_fraction(x, a, b));
        return 1 - front / (b * beta_fraction(1 - x, b, a));
}

/* That of a count with the estimate's variance. An exact figure is a count so large that a change
 * of a few tenths of a percent is real. */
static double heap_quantum(const struct sampled_event *event, struct weight part)
{
        double variance = heap_variance(event, part);
        double amount = fmax(1, (double)part.amount);

        return variance > 0 ? variance / fmax(amount, (double)event->max_period)
                            : amount / EXACT_COUNT;
}

double noise_quantum(const struct sampled_event *event)
{
        if (event_is_heap(event))
                return heap_quantum(event, event->total);

        double samples = (double)event->total.samples + (double)event->left_out.samples;
        double quantum = event->max_period ? (double)event->max_period : 1;

        /* The samples that one late timer signal stands for all fall in one place, as do those that
         * one timed sample stands for. */
        if (event->interrupts && samples > (double)event->interrupts)
                return quantum * fmax(event->thinning, samples / (double)event->interrupts);
        return quantum * fmax(event->thinning, 1);
}

struct observation noise_observe(const struct sampled_event *event, const struct dispersion *row,
                                 uint32_t runs)
{
        double quantum =
                event_is_heap(event) ? heap_quantum(event, row->total) : noise_quantum(event);

        return (struct observation){(double)row->total.amount, row->sum_of_squares, runs, quantum,
                                    !event_is_time(event) && quantum > 1};
}

static double count_of(const struct observation *side)
{
        return side->amount / side->quantum;
}

/* Given the samples of both sides together, the current side's number is binomial. */
static double chance_by_samples(const struct observation *base, const struct observation *current,
                                double factor)
{
        double base_exposure = base->runs / base->quantum;
        double exposure = factor * current->runs / current->quantum;

        if (current->amount <= 0)
                return 1;
        return incomplete_beta(exposure / (exposure + base_exposure), count_of(current),
                               count_of(base) + 1);
}

static double squared_deviations(const struct observation *side)
{
        return fmax(0, side->sum_of_squares - side->amount * side->amount / side->runs);
}

struct observation noise_suppose(const struct observation *base, const struct observation *current,
                                 double factor)
{
        struct observation supposed = *current;

        supposed.amount = factor * base->amount / base->runs * current->runs;
        if (current->sum_of_squares >= 0)
                supposed.sum_of_squares = squared_deviations(current) +
                                          supposed.amount * supposed.amount / current->runs;
        return supposed;
}

static double degrees_of_freedom(const struct observation *base, const struct observation *current)
{
        return (double)base->runs + current->runs - 2;
}

static double pooled_variance(const struct observation *base, const struct observation *current,
                              double factor)
{
        return (factor * factor * squared_deviations(base) + squared_deviations(current)) /
               degrees_of_freedom(base, current);
}

/* What rounding to whole samples can add. Runs that agree more closely do so by luck. */
static double least_variance(const struct observation *base, const struct observation *current)
{
        return pow(fmax(base->quantum, current->quantum), 2) / 4;
}

bool noise_goes_by_runs(const struct observation *base, const struct observation *current)
{
        return base->runs >= DECISIVE_RUNS && current->runs >= DECISIVE_RUNS &&
               base->sum_of_squares >= 0 && current->sum_of_squares >= 0 &&
               fmax(base->quantum, current->quantum) <=
                       ALIKE_QUANTUM_RATIO * fmin(base->quantum, current->quantum) &&
               (!current->may_repeat ||
                pooled_variance(base, current, 1) > least_variance(base, current));
}

static double chance_by_runs(const struct observation *base, const struct observation *current,
                             double factor)
{
        double freedom = degrees_of_freedom(base, current);

        if (freedom < 1 || base->sum_of_squares < 0 || current->sum_of_squares < 0)
                return 0;

        double growth = current->amount / current->runs - factor * base->amount / base->runs;
        double variance =
                fmax(pooled_variance(base, current, factor), least_variance(base, current)) *
                (1.0 / base->runs + 1.0 / current->runs);
        double tail = incomplete_beta(freedom / (freedom + growth * growth / variance), freedom / 2,
                                      0.5) /
                      2;

        return growth > 0 ? tail : 1 - tail;
}

double noise_chance_of_growth(const struct observation *base, const struct observation *current,
                              double factor)
{
        double by_runs = chance_by_runs(base, current, factor);

        return noise_goes_by_runs(base, current)
                       ? by_runs
                       : fmax(by_runs, chance_by_samples(base, current, factor));
}

double noise_share(const struct observation *base, const struct observation *current,
                   uint64_t base_total, uint64_t current_total)
{
        double all = (double)base_total / base->quantum + (double)current_total / current->quantum;

        return all > 0 ? (count_of(base) + count_of(current)) / all : 0;
}

bool noise_is_real(const struct observation *base, const struct observation *current, double share)
{
        bool grew = current->amount / current->runs > base->amount / base->runs;
        const struct observation *lesser = grew ? base : current;
        const struct observation *greater = grew ? current : base;

        return 2 * noise_chance_of_growth(lesser, greater, 1) < share * NOISE_LEVEL;
}

double noise_share_bound(const struct sampled_event *event, double share, int side)
{
        double n = (double)event->total.amount / noise_quantum(event), z = STANDARD_ERRORS;
        double reach = z * sqrt(share * (1 - share) / n + z * z / (4 * n * n));

        return (share + z * z / (2 * n) + side * reach) / (1 + z * z / n);
}

/* The largest of n counts lies sqrt(2 ln n) standard errors above their mean by chance. */
bool noise_is_outlier(const struct sampled_event *event, double max, double mean, size_t count)
{
        return max - mean >
               (STANDARD_ERRORS + sqrt(2 * log((double)count))) * sqrt(max * noise_quantum(event));
}

bool noise_is_growth(const struct sampled_event *event, double base, double base_scale,
                     double amount, double scale)
{
        double variance =
                noise_quantum(event) * (base * base_scale * base_scale + amount * scale * scale);

        return amount * scale - base * base_scale > STANDARD_ERRORS * sqrt(variance);
}
