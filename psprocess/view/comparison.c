/* --diff: changes by module, file, function and line. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "psprocess/view/comparer.h"
#include "psprocess/view/fields.h"
#include "psprocess/view/gate.h"
#include "psprocess/view/listings.h"
#include "psprocess/view/machines.h"
#include "psprocess/view/pairing.h"
#include "psprocess/view/sections.h"
#include "psprocess/view/short_labels.h"
#include "psprocess/view/whole_runs.h"
#include "psprof/sampled_event.h"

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

static const char *describe_growth(struct profile *profile, double growth)
{
        if (!isfinite(growth))
                return "no growth";
        return names_printf(&profile->names, "+%.*f%%", growth < 0.001 ? 3 : 1, 100 * growth);
}

static struct trial try_total(const struct comparer *comparer)
{
        AUTO_FREE struct dispersion *base =
                comparer_disperse(comparer, SIDE_BASE, (struct query){0}, 1);
        AUTO_FREE struct dispersion *current =
                comparer_disperse(comparer, SIDE_CURRENT, (struct query){0}, 1);

        return comparer_try(comparer, TOTAL_LABEL, base, current);
}

static void compare_event(struct report *report, const struct pairing *pairing,
                          struct comparison *comparison)
{
        const struct profile *base = report->base->profile;

        comparison->base_runs = events_count_runs(base, comparison->base_event);
        comparison->runs = events_count_runs(report->profile, comparison->event);

        struct comparer comparer = {report, comparison};
        struct trial total = try_total(&comparer);

        comparison->total = total.change;
        comparison->least_real = comparer_least_growth(&comparer, total, trial_is_real);
        gate_total(&comparer, &total);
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

static void diagnose_pass(struct report *report)
{
        bool has_failed = report->cpu_time.regressed;

        vec_each(each, &report->comparisons)
                has_failed |= each->regressions.count > 0;
        if (has_failed || !gate_is_on(report))
                return;
        vec_each(each, &report->comparisons) {
                struct comparer comparer = {report, each};
                struct trial total = try_total(&comparer);

                gate_diagnose_bluntness(&comparer, &total);
        }
}

/* How small a change the comparison could have seen. */
static void describe_sensitivity(struct report *report, struct section *section)
{
        vec_each(each, &report->comparisons) {
                const char *event = report->event_labels[each->event];

                section_add(report, section, "Smallest Real Change", "%s in the total of %s",
                            describe_growth(report->profile, each->least_real), event);
                if (gate_is_on(report))
                        section_add(report, section, "Smallest Failing Change",
                                    "%s in the total of %s",
                                    describe_growth(report->profile, each->least_failing), event);
        }
}

static const char *name_test(struct report *report)
{
        struct trial total = try_total(&(struct comparer){report, report->comparisons.items});

        if (noise_goes_by_runs(&total.base, &total.current))
                return "Student's t of the runs";
        return total.base.runs > 1 || total.current.runs > 1
                       ? "exact binomial test of the samples, and Student's t of the runs"
                       : "exact binomial test of the samples";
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
        section_add(report, section, "Test", "%s", name_test(report));
        section_add(report, section, "Significance",
                    "%g%% a table, shared among its rows by weight", 100 * NOISE_LEVEL);
        describe_sensitivity(report, section);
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
        whole_runs_check_work(report);
        vec_each(each, &report->comparisons)
                compare_event(report, &pairing, each);
        whole_runs_compare_times(report);
        diagnose_pass(report);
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
