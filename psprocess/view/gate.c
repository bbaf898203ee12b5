/* The gate of --fail-above. */
#include "psprocess/view/gate.h"

#include <math.h>
#include <string.h>

/* The chance of a false alarm: once for the total, once shared among the functions. */
#define GATE_LEVEL 0.02
/* Where the runs decide, a row that has surely grown fails unless the chance that it is still
 * within the limit is above this. An unchanged build is kept safe by the first test, and a second
 * as strict would let through most regressions of twice the limit. */
#define WITHIN_LIMIT_LEVEL 0.1
/* A function is of weight if it has this much of the current total. */
#define GATE_MIN_PERCENT 2.0
/* The gate is blunt if it misses twice its limit, and also this much more than its limit. */
#define BLUNT_MARGIN 0.05

bool gate_trips(const struct comparer *comparer, const struct trial *trial)
{
        const struct observation *base = &trial->base, *current = &trial->current;
        double limit = 1 + comparer->report->request->gate_percent / 100;
        size_t events = comparer->report->request->event ? 1 : comparer->report->comparisons.count;
        double level = trial->share * GATE_LEVEL / (double)events;

        if (!gate_is_on(comparer->report) ||
            (comparer->report->request->event && comparer->comparison->event != 0))
                return false;
        if (!noise_goes_by_runs(base, current))
                return noise_chance_of_growth(base, current, limit) < level;
        return noise_chance_of_growth(base, current, 1) < level &&
               noise_chance_of_growth(base, current, limit) < WITHIN_LIMIT_LEVEL;
}

void gate_diagnose_bluntness(const struct comparer *comparer, const struct trial *total)
{
        const struct report *report = comparer->report;
        double limit = report->request->gate_percent / 100;
        double least = comparer->comparison->least_failing;
        struct trial unspread = *total;

        if (!isfinite(least) || least <= fmax(2 * limit, limit + BLUNT_MARGIN))
                return;
        /* Of two tests that a row must pass, the stricter one is the cause. */
        unspread.base.sum_of_squares = unspread.current.sum_of_squares = -1;

        bool is_spread = noise_goes_by_runs(&total->base, &total->current) ||
                         comparer_least_growth(comparer, unspread, gate_trips) < least;

        diagnose(report->profile, DIAG_GATE_BLUNT, report->request->gate_percent,
                 report->event_labels[comparer->comparison->event], 100 * least,
                 is_spread ? CLAUSE_BLUNT_SPREAD : CLAUSE_BLUNT_SAMPLES);
}

void gate_total(const struct comparer *comparer, const struct trial *total)
{
        comparer->comparison->least_failing = comparer_least_growth(comparer, *total, gate_trips);
        if (gate_trips(comparer, total))
                *vec_push(&comparer->comparison->regressions) = total->change;
}

/* Stripped code, or that of a binary which is gone. */
static bool is_nameless(const char *label)
{
        return strstr(label, "+0x") || strcmp(label, "??") == 0;
}

/* vanished is the amount of the base's nameless code that the current side lacks. Any of it may
 * be a function that seems new, or that is itself known only by an address. */
static void gate_function(const struct comparer *comparer, struct trial trial, double vanished)
{
        double total = (double)comparer_event(comparer, SIDE_CURRENT)->total.amount;

        if (percent_of(trial.current.amount, total) < GATE_MIN_PERCENT ||
            !gate_trips(comparer, &trial))
                return;
        if (trial.base.amount == 0 || is_nameless(trial.change.label)) {
                /* As if each of the base's runs had an equal part of it. */
                trial.base.sum_of_squares +=
                        (2 * trial.base.amount + vanished) * vanished / trial.base.runs;
                trial.base.amount += vanished;
        }
        if (gate_trips(comparer, &trial))
                *vec_push(&comparer->comparison->regressions) = trial.change;
        else
                diagnose(comparer->report->profile, DIAG_GATE_NAMELESS);
}

void gate_functions(const struct comparer *comparer, const trial_vec *trials)
{
        double vanished = 0;

        vec_each(trial, trials)
                if (trial->current.amount == 0 && is_nameless(trial->change.label))
                        vanished += trial->base.amount;
        vec_each(trial, trials)
                gate_function(comparer, *trial, vanished);
}
