/* --diff: changes by module, file, function and line, and the gate of --fail-above. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "psprocess/view/comparer.h"
#include "psprocess/view/fields.h"
#include "psprocess/view/listings.h"
#include "psprocess/view/machines.h"
#include "psprocess/view/pairing.h"
#include "psprocess/view/sections.h"
#include "psprocess/view/short_labels.h"
#include "psprof/sampled_event.h"

/* The gate's chance of a false alarm: once for the total, once shared among the functions. */
#define GATE_LEVEL 0.02
/* A function is of weight if it has this much of the current total. */
#define GATE_MIN_PERCENT 2.0

/* Stripped code, or that of a binary which is gone. */
static bool is_nameless(const char *label)
{
        return strstr(label, "+0x") || strcmp(label, "??") == 0;
}

static bool passes_limit(const struct comparer *comparer, const struct trial *trial)
{
        double factor = 1 + comparer->report->request->gate_percent / 100;

        return noise_chance_of_growth(&trial->base, &trial->current, factor) <
               trial->share * GATE_LEVEL / (double)comparer->report->comparisons.count;
}

/* vanished is the amount of the base's nameless code that the current side lacks. Any of it may
 * be a function that seems new, or that is itself known only by an address. */
static void gate(const struct comparer *comparer, struct trial trial, double vanished)
{
        double total = (double)comparer_event(comparer, SIDE_CURRENT)->total.amount;

        if (!comparer->report->request->has_gate ||
            percent_of(trial.current.amount, total) < GATE_MIN_PERCENT ||
            !passes_limit(comparer, &trial))
                return;
        if (trial.base.amount == 0 || is_nameless(trial.change.label)) {
                /* As if each of the base's runs had an equal part of it. */
                trial.base.sum_of_squares +=
                        (2 * trial.base.amount + vanished) * vanished / trial.base.runs;
                trial.base.amount += vanished;
        }
        if (passes_limit(comparer, &trial))
                *vec_push(&comparer->comparison->regressions) = trial.change;
        else
                diagnose(comparer->report->profile, DIAG_GATE_NAMELESS);
}

/* For each row of functions, the current side's function, or the heaviest of its clones. */
static uint32_t *functions_of_rows(const struct comparer *comparer, const struct pairing *pairing)
{
        const struct report *report = comparer->report;
        const struct profile *profile = report->profile;
        size_t count = pairing->labels[SUMMARY_FUNCTION].count;
        uint32_t *functions = alloc_zeroed(count, sizeof(*functions));
        AUTO_FREE uint64_t *amounts = alloc_zeroed(profile->functions.count, sizeof(*amounts));

        memset(functions, 0xff, count * sizeof(*functions));
        result_each(sampled, report->by_location) {
                uint32_t function = report->row_ids[SUMMARY_FUNCTION][sampled->id];
                uint32_t *best = &functions[pairing->row_of_location[SUMMARY_FUNCTION][SIDE_CURRENT]
                                                                    [sampled->id]];

                amounts[function] += sampled->weights[comparer->comparison->event].amount;
                if (amounts[function] && (*best == NO_INDEX || amounts[function] > amounts[*best] ||
                                          (amounts[function] == amounts[*best] &&
                                           strcmp(report->function_labels[function],
                                                  report->function_labels[*best]) < 0)))
                        *best = function;
        }
        return functions;
}

static void pick_leading(struct comparison *comparison)
{
        bool is_picked[2] = {false, false};

        vec_each(change, &comparison->changes[SUMMARY_FUNCTION]) {
                bool grew = change->current > change->base;

                if (change->real && !is_picked[grew])
                        *vec_push(&comparison->leading) = *change;
                is_picked[grew] |= change->real;
        }
}

static void gate_functions(const struct comparer *comparer, const trial_vec *trials)
{
        double vanished = 0;

        vec_each(trial, trials)
                if (trial->current.amount == 0 && is_nameless(trial->change.label))
                        vanished += trial->base.amount;
        vec_each(trial, trials)
                gate(comparer, *trial, vanished);
}

static void compare_rows(const struct comparer *comparer, const struct pairing *pairing,
                         enum summary_kind kind)
{
        const struct table *labels = &pairing->labels[kind];
        change_vec *changes = &comparer->comparison->changes[kind];
        struct dispersion *rows[SIDE_COUNT];
        AUTO_VEC trial_vec trials = {0};
        AUTO_FREE uint32_t *functions =
                kind == SUMMARY_FUNCTION ? functions_of_rows(comparer, pairing) : NULL;

        for (size_t side = 0; side < SIDE_COUNT; side++)
                rows[side] = comparer_disperse(
                        comparer, side,
                        (struct query){BY_LOCATION, pairing->row_of_location[kind][side]},
                        labels->count);
        for (size_t i = 0; i < labels->count; i++) {
                if (!rows[SIDE_BASE][i].max && !rows[SIDE_CURRENT][i].max)
                        continue;

                struct trial trial = comparer_try(comparer, *(const char **)table_at(labels, i),
                                                  &rows[SIDE_BASE][i], &rows[SIDE_CURRENT][i]);

                if (functions)
                        trial.change.function = functions[i];
                *vec_push(&trials) = trial;
                *vec_push(changes) = trial.change;
        }
        for (size_t side = 0; side < SIDE_COUNT; side++)
                free(rows[side]);
        vec_sort(changes, changes_compare);
        if (kind == SUMMARY_FUNCTION) {
                gate_functions(comparer, &trials);
                pick_leading(comparer->comparison);
        }
        comparer_limit(comparer, changes);
}

static void compare_event(struct report *report, const struct pairing *pairing,
                          struct comparison *comparison)
{
        const struct profile *base = report->base->profile;

        comparison->base_runs = events_count_runs(base, comparison->base_event);
        comparison->runs = events_count_runs(report->profile, comparison->event);

        struct comparer comparer = {report, comparison};
        AUTO_FREE struct dispersion *base_whole =
                comparer_disperse(&comparer, SIDE_BASE, (struct query){0}, 1);
        AUTO_FREE struct dispersion *whole =
                comparer_disperse(&comparer, SIDE_CURRENT, (struct query){0}, 1);
        struct trial total = comparer_try(&comparer, "(total)", base_whole, whole);

        comparison->total = total.change;
        gate(&comparer, total, 0);
        for (enum summary_kind kind = 0; kind < SUMMARY_COUNT; kind++)
                compare_rows(&comparer, pairing, kind);
        vec_sort(&comparison->regressions, changes_compare);
}

/* The base's event to compare with, one of the same name first; or NO_INDEX. */
static uint32_t find_counterpart(const struct profile *base, const struct sampled_event *event)
{
        uint32_t found = NO_INDEX;

        for (uint32_t i = 0; i < base->events.count; i++)
                if (events_are_comparable(&base->events.items[i], event) &&
                    (found == NO_INDEX || strcmp(base->events.items[i].name, event->name) == 0))
                        found = i;
        return found;
}

static void pair_events(struct report *report, const struct report *base)
{
        struct profile *profile = report->profile;

        for (uint32_t i = 0; i < profile->events.count; i++) {
                uint32_t counterpart = find_counterpart(base->profile, &profile->events.items[i]);

                if (counterpart == NO_INDEX)
                        diagnose(profile, DIAG_BASE_LACKS_EVENT, report->event_labels[i]);
                else
                        *vec_push(&report->comparisons) = (struct comparison){i, counterpart};
        }
        for (size_t i = 0; i < base->profile->events.count; i++)
                if (find_counterpart(profile, &base->profile->events.items[i]) == NO_INDEX)
                        diagnose(profile, DIAG_ONLY_BASE_HAS_EVENT, base->event_labels[i]);
}

static void add_base_diagnostics(struct profile *profile, const struct profile *base)
{
        vec_each(note, &base->diagnostics) {
                bool shared = false;

                vec_each(own, &profile->diagnostics)
                        shared = shared || strcmp(own->text, note->text) == 0;
                if (!shared)
                        diagnose(profile, DIAG_IN_BASE, note->text);
        }
}

static void describe(struct report *report, const struct report *base)
{
        struct profile *profile = report->profile;
        const struct comparison *comparison = report->comparisons.items;
        bool has_spread = comparison->runs > 1 || comparison->base_runs > 1;
        struct section *section = section_open(report, "Comparison");

        section_add(report, section, "Base", "%s", sections_sources(base->profile));
        section_add(report, section, "New", "%s", sections_sources(profile));
        section_add(report, section, "Base Command", "%s", sections_commands(base->profile));
        section_add(report, section, "Base Samples", "%" PRIu64 " of %s",
                    base->totals[comparison->base_event].samples,
                    base->event_labels[comparison->base_event]);
        section_add(report, section, "Base Runs", "%" PRIu32, comparison->base_runs);
        section_add(report, section, "New Runs", "%" PRIu32, comparison->runs);
        section_add(report, section, "Base Run Time", "%.2f (seconds a run)",
                    sections_run_seconds(base->profile) / (double)base->profile->runs.count);
        section_add(report, section, "New Run Time", "%.2f (seconds a run)",
                    sections_run_seconds(profile) / (double)profile->runs.count);
        section_add(report, section, "Test", "exact binomial test of the samples%s",
                    has_spread ? ", and Student's t of the runs" : "");
        section_add(report, section, "Significance",
                    "%g%% a table, shared among its rows by weight", 100 * NOISE_LEVEL);
        machines_differ(base->profile, profile, &report->comparisons.items->machine_differences);

        add_base_diagnostics(profile, base->profile);
        if (!has_spread)
                diagnose(profile, DIAG_ONE_RUN);
}

/* The other views are built on both sides by now. */
static bool build(struct report *report, const char *argument, struct error *err)
{
        const struct report *base = report->base;

        (void)argument;
        if (!base)
                return true;
        pair_events(report, base);
        if (!report->comparisons.items) {
                const struct sampled_event *old = &base->profile->events.items[0];
                const struct sampled_event *new = &report->profile->events.items[0];

                return error_set(
                        err,
                        "the base sampled %s in domain %s, and the new runs %s in "
                        "domain %s; record both with the same psrun -e, -d and --wall, such "
                        "as -e cpu-clock",
                        old->name, or_unknown(old->domain), new->name, or_unknown(new->domain));
        }

        GUARD(pairing_deinit) struct pairing pairing;

        functions_pair_names(report);
        pairing_init(&pairing, base, report);
        vec_each(each, &report->comparisons)
                compare_event(report, &pairing, each);
        describe(report, base);
        if (report->request->shows & SHOWS_DISASSEMBLY)
                listings_pair(report);
        return true;
}

const struct view comparison_view = {
        .flag = {.name = "diff",
                 .help = "compare BASE with NEW, each a document or a folder of runs"},
        .compares = true,
        .needs = NEEDS_INLINE_CHAINS,
        .split = LABEL_RUN,
        .build = build,
};
