/* A row's amounts on both sides, and its test. */
#include "psprocess/view/comparer.h"

#include <math.h>

#define GROWTH_MIN 1e-6
#define GROWTH_MAX 1e3
#define GROWTH_HALVINGS 20

static const struct profile *profile_of(const struct comparer *comparer, enum side side)
{
        return side == SIDE_BASE ? comparer->report->base->profile : comparer->report->profile;
}

static uint32_t event_index(const struct comparer *comparer, enum side side)
{
        return side == SIDE_BASE ? comparer->comparison->base_event : comparer->comparison->event;
}

const struct sampled_event *comparer_event(const struct comparer *comparer, enum side side)
{
        return &profile_of(comparer, side)->events.items[event_index(comparer, side)];
}

struct dispersion *comparer_disperse(const struct comparer *comparer, enum side side,
                                     struct query query, size_t id_count)
{
        return query_dispersion(profile_of(comparer, side), query, id_count,
                                event_index(comparer, side), LABEL_RUN);
}

struct trial trial_make(const char *label, struct observation base, struct observation current,
                        double share)
{
        struct change change = {
                .label = label,
                .function = NO_INDEX,
                .base = base.amount / base.runs,
                .current = current.amount / current.runs,
                .real = noise_is_real(&base, &current, share),
        };

        return (struct trial){base, current, share, change};
}

struct trial comparer_try(const struct comparer *comparer, const char *label,
                          const struct dispersion *base_row, const struct dispersion *row)
{
        const struct sampled_event *base_event = comparer_event(comparer, SIDE_BASE);
        const struct sampled_event *event = comparer_event(comparer, SIDE_CURRENT);
        struct observation base =
                noise_observe(base_event, base_row, comparer->comparison->base_runs);
        struct observation current = noise_observe(event, row, comparer->comparison->runs);
        double share = noise_share(&base, &current, base_event->total.amount, event->total.amount) /
                       fmax(1, comparer->overlap);

        return trial_make(label, base, current, share);
}

bool trial_is_real(const struct comparer *comparer, const struct trial *trial)
{
        (void)comparer;
        return noise_is_real(&trial->base, &trial->current, trial->share);
}

double comparer_least_growth(const struct comparer *comparer, struct trial trial, trial_test *test)
{
        const struct observation measured = trial.current;
        double failing = GROWTH_MIN, passing = GROWTH_MAX;

        for (int i = 0; i < GROWTH_HALVINGS; i++) {
                double growth = sqrt(failing * passing);

                trial.current = noise_suppose(&trial.base, &measured, 1 + growth);
                *(test(comparer, &trial) ? &passing : &failing) = growth;
        }
        return passing < GROWTH_MAX ? passing : INFINITY;
}

int changes_compare(const void *left, const void *right)
{
        const struct change *a = left;
        const struct change *b = right;

        return COMPARE(fabs(b->current - b->base), fabs(a->current - a->base))
               ?: COMPARE(b->current, a->current)
               ?: strcmp(a->label, b->label);
}

bool comparer_shows(const struct comparer *comparer, const struct change *change)
{
        const struct change *total = &comparer->comparison->total;

        return fmax(percent_of(change->base, total->base),
                    percent_of(change->current, total->current)) >=
               comparer->report->request->min_percent;
}

void comparer_limit(const struct comparer *comparer, change_vec *changes)
{
        uint64_t top = comparer->report->request->top;
        struct change other = {.label = OTHER_LABEL, .function = NO_INDEX, .is_other = true};
        size_t kept = 0;

        vec_each(change, changes) {
                if ((!top || kept < top) && comparer_shows(comparer, change)) {
                        changes->items[kept++] = *change;
                } else {
                        other.base += change->base;
                        other.current += change->current;
                }
        }
        if (kept == changes->count)
                return;
        changes->items[kept] = other;
        changes->count = kept + 1;
}
