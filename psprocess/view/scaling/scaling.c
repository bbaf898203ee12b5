/* --scaling: runs of different sizes side by side. Runs with the same ranks and threads are one
 * size, and are averaged. */
#include <math.h>

#include "psprocess/view/attribution.h"
#include "psprocess/view/fields.h"
#include "psprocess/view/scaling/scaler.h"
#include "psprocess/view/sections.h"
#include "psprof/sampled_event.h"
#include "psprof/text.h"

/* Work that grew by this much of the size's growth looks like weak scaling. */
#define WEAK_SHARE 0.75

static int compare_sizes(const void *left, const void *right)
{
        const struct run_size *a = left, *b = right;

        return COMPARE(a->threads, b->threads) ?: COMPARE(a->ranks, b->ranks);
}

static struct run_size measure_run(const struct report *report, uint32_t run)
{
        struct run_size size = {0, efficiency_job_size(report, run), 1};
        double teams = 0, threads = 0;

        vec_each(team, &report->parallel.teams)
                if (team->run == run && team->counts) {
                        teams++;
                        threads += team->threads;
                }
        size.present = teams > 0 ? fmin(1, teams / size.ranks) : 1;
        size.threads = (uint32_t)fmin(fmax(size.ranks, round(threads / size.present)), INT32_MAX);
        return size;
}

static const char *label_size(struct names *names, const struct run_size *size)
{
        uint32_t ranks = (uint32_t)size->ranks;

        if (ranks == 1)
                return names_printf(names, "%" PRIu32 " thread%s", size->threads,
                                    text_plural(size->threads));
        if (size->threads == ranks)
                return names_printf(names, "%" PRIu32 " ranks", ranks);
        return names_printf(names, "%" PRIu32 " ranks x %.3g", ranks,
                            (double)size->threads / ranks);
}

static void group_runs(struct scaler *scaler)
{
        const struct report *report = scaler->report;
        size_t runs = scaler->profile->runs.count;
        AUTO_FREE double *seconds = sections_seconds_by_run(scaler->profile);
        AUTO_FREE struct run_size *measured = alloc_zeroed(runs, sizeof(*measured));
        size_t kept = 0;

        for (uint32_t run = 0; run < runs; run++)
                *vec_push(&scaler->sizes) = measured[run] = measure_run(report, run);
        vec_sort(&scaler->sizes, compare_sizes);
        vec_each(size, &scaler->sizes)
                if (!kept || compare_sizes(size, &scaler->sizes.items[kept - 1]) != 0)
                        scaler->sizes.items[kept++] = (struct run_size){size->threads, size->ranks};
        scaler->sizes.count = kept;
        for (uint32_t run = 0; run < runs; run++) {
                struct run_size *size = bsearch(&measured[run], scaler->sizes.items, kept,
                                                sizeof(*size), compare_sizes);

                scaler->size_of_run[run] = (uint32_t)(size - scaler->sizes.items);
                size->runs++;
                size->seconds += seconds[run];
                size->present += measured[run].present;
        }
        vec_each(size, &scaler->sizes) {
                size->label = label_size(&scaler->profile->names, size);
                size->scale = report->parallel.unit_seconds / size->present /
                              (report->request->weak ? size->threads : 1);
        }
        if (scaler->sizes.items[0].threads == 1 && scaler->sizes.items[kept - 1].ranks > 1)
                scaler->sizes.items[0].label = "1 rank";
}

static double efficiency_of(const struct scaler *scaler, const struct run_size *size)
{
        return size->seconds > 0 ? cost_of(scaler, scaler->sizes.items) / cost_of(scaler, size)
                                 : NAN;
}

static void add_speed_ups(const struct scaler *scaler)
{
        static const struct figure_column columns[] = {{"threads", "Threads", FIGURE_COUNT},
                                                       {"runs", "Runs", FIGURE_COUNT},
                                                       {"seconds", "Seconds", FIGURE_SECONDS},
                                                       {"speedup", "Speed-up", FIGURE_RATIO},
                                                       {"efficiency", "Efficiency", FIGURE_RATIO},
                                                       {"load_balance", "Balance", FIGURE_RATIO},
                                                       {"communication", "Comm.", FIGURE_RATIO},
                                                       {"openmp", "OpenMP", FIGURE_RATIO},
                                                       {0}};
        struct report *report = scaler->report;
        struct figure_table *table = figure_tables_add(
                &report->figure_tables, "scaling",
                report->request->weak ? "Weak Scaling" : "Strong Scaling", "Size", columns);
        AUTO_FREE bool *wanted = alloc_zeroed(scaler->profile->runs.count, sizeof(*wanted));

        vec_each(size, &scaler->sizes) {
                for (size_t run = 0; run < scaler->profile->runs.count; run++)
                        wanted[run] = &scaler->sizes.items[scaler->size_of_run[run]] == size;

                struct efficiency factors = efficiency_measure(report, wanted);
                double efficiency = efficiency_of(scaler, size);

                figure_table_add_row(table, size->label, NO_INDEX,
                                     (struct figure[]){{size->threads},
                                                       {size->runs},
                                                       {elapsed_of(size)},
                                                       {efficiency * size->threads /
                                                        scaler->sizes.items[0].threads},
                                                       {efficiency},
                                                       {factors.load_balance},
                                                       {factors.communication},
                                                       {factors.openmp}});
                vec_deinit(&factors.ranks);
        }
}

static void diagnose_weakness(const struct scaler *scaler, const struct figure_table *activities)
{
        size_t last = scaler->sizes.count - 1;
        double growth = (double)scaler->sizes.items[last].threads / scaler->sizes.items[0].threads;

        vec_each(row, &activities->rows)
                if (!scaler->report->request->weak && growth > 1 &&
                    strcmp(row->label, activity_words[ACTIVITY_COMPUTE]) == 0 &&
                    row->figures[last].number >
                            (1 + WEAK_SHARE * (growth - 1)) * row->figures[0].number)
                        diagnose(scaler->profile, DIAG_SCALING_LOOKS_WEAK);
}

/* The most CPUs that one run of the largest size had. */
static uint64_t count_cpus(const struct scaler *scaler)
{
        const struct profile *profile = scaler->profile;
        GUARD(table_deinit)
        struct table hosts = table_empty(2 * sizeof(uint64_t), 2 * sizeof(uint64_t));
        AUTO_FREE uint64_t *cpus = alloc_zeroed(profile->runs.count, sizeof(*cpus));
        uint64_t most = 0;

        vec_each(document, &profile->documents) {
                bool added;

                table_insert(&hosts, (uint64_t[]){document->run, (uintptr_t)document->host},
                             &added);
                cpus[document->run] +=
                        added ? profile->machines.items[document->machine].cpu_count : 0;
                if (scaler->size_of_run[document->run] == scaler->sizes.count - 1 &&
                    cpus[document->run] > most)
                        most = cpus[document->run];
        }
        return most;
}

static const char *explain_loss(const struct scaler *scaler, const struct figure_row *activity,
                                const struct figure_row *function)
{
        const struct run_size *last = &scaler->sizes.items[scaler->sizes.count - 1];
        struct names *names = &scaler->profile->names;
        size_t loss = scaler->sizes.count + 1;
        uint64_t cpus = count_cpus(scaler);

        if (cpus && cpus < last->threads && last->present == last->runs)
                return names_printf(names,
                                    "The larger run has %" PRIu32 " threads for %" PRIu64 " CPUs.",
                                    last->threads, cpus);
        if (activity && strcmp(activity->label, NOT_SAMPLED) == 0 &&
            activity->figures[loss].number >= GROWTH_SHARE)
                return names_printf(names,
                                    "What grows most, by %s of the larger run's cost, is time "
                                    "without samples%s.",
                                    share_text(names, activity->figures[loss].number),
                                    scaler->profile->events.items[0].unit == UNIT_WALL_NS
                                            ? ""
                                            : "; psrun --wall shows it");
        if (function)
                return names_printf(names, "%s grows most%s, by %s of the larger run's cost.",
                                    function->label,
                                    scaler->cutting_flag ? " in what the filters keep" : "",
                                    share_text(names, function->figures[loss].number));
        return scaler->cutting_flag ? "No cost that the filters keep grows."
                                    : "No function's cost grows.";
}

static void add_finding(const struct scaler *scaler, const struct figure_row *activity,
                        const struct figure_row *function)
{
        const struct run_size *first = scaler->sizes.items, *last = first + scaler->sizes.count - 1;
        struct names *names = &scaler->profile->names;
        double efficiency = efficiency_of(scaler, last);

        if (isnan(efficiency))
                return;
        *vec_push(&scaler->report->findings) = (struct finding){
                "scaling",
                names_printf(names, "From %s to %s, the %s scaling efficiency is %.2f.",
                             first->label, last->label,
                             scaler->report->request->weak ? "weak" : "strong", efficiency),
                names_printf(names, "The run time goes from %.2f s to %.2f s. %s",
                             elapsed_of(first), elapsed_of(last),
                             explain_loss(scaler, activity, function)),
                1 - efficiency, function ? function->function : NO_INDEX};
}

static const char *find_cutting_flag(const struct request *request)
{
        if (request->has_range)
                return "--from or --to";
        return request->cuts_threads || request->focus.count || request->ignore.count
                       ? request_cutting_flag(request)
                       : NULL;
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        struct profile *profile = report->profile;
        AUTO_FREE uint32_t *size_of_run = alloc_zeroed(profile->runs.count, sizeof(*size_of_run));
        AUTO_FREE bool *sets = sets_with(profile, LABEL_USE, ~USE_BIT(USE_HELPER));
        struct scaler scaler = {report, profile, .size_of_run = size_of_run, .sets = sets,
                                .cutting_flag = find_cutting_flag(report->request)};

        (void)argument;
        if (report->parallel.unit_seconds == 0 ||
            events_count_runs(profile, 0) < profile->runs.count)
                return error_set(err, "--scaling compares times, so all the runs must sample one "
                                      "clock, or cycles; "
                                      "record them with the same psrun flags");
        group_runs(&scaler);
        if (scaler.sizes.count < 2) {
                error_set(err,
                          "--scaling needs runs of two or more sizes, and all of these have %s%s",
                          scaler.sizes.items[0].label,
                          scaler.cutting_flag ? names_printf(&profile->names, " in what %s keeps",
                                                             scaler.cutting_flag)
                                              : "");
                vec_deinit(&scaler.sizes);
                return error_advise(err, "give a file or folder for each size, or compare runs of "
                                         "one size with --diff");
        }
        add_speed_ups(&scaler);
        if (scaler.cutting_flag)
                diagnose(profile, DIAG_SCALING_OF_PART, scaler.cutting_flag);

        const struct figure_table *activities = scaler_add_costs(&scaler, COSTS_BY_ACTIVITY);
        const struct figure_row *leading = activities->rows.items;

        diagnose_weakness(&scaler, activities);
        add_finding(&scaler, leading, scaler_add_costs(&scaler, COSTS_BY_FUNCTION)->rows.items);
        if (profile->has_stacks)
                scaler_add_costs(&scaler, COSTS_BY_PATH);
        vec_deinit(&scaler.sizes);
        return true;
}

const struct view scaling_view = {
        .flag = {.name = "scaling",
                 .help = "runs of different sizes: speed-up, efficiency, and the costs that grow",
                 .since = 1},
        .shows = SHOWS_BREAKDOWNS,
        .needs = NEEDS_TEAMS | NEEDS_WORKERS,
        .build = build,
};
