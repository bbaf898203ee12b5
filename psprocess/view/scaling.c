/* --scaling: runs of different sizes side by side, and the costs that grow with the size.
 *
 * Runs with the same ranks and threads are one column, and are averaged. A cost is the time of all
 * threads together, which perfect strong scaling keeps constant; with --weak, that of one thread.
 */
#include <math.h>

#include "psprocess/query/noise.h"
#include "psprocess/symbols/function_name.h"
#include "psprocess/view/attribution.h"
#include "psprocess/view/rows.h"
#include "psprocess/view/sections.h"
#include "psprof/sampled_event.h"
#include "psprof/text.h"

/* Without --top. */
#define ROWS_SHOWN 10
/* Of the largest run's cost: less growth has no row. */
#define GROWTH_SHARE 0.005
/* A longer path is shown by its ends. */
#define PATH_DEPTH_MAX 7
#define NOT_SAMPLED "(not sampled: off the CPU, in the kernel, or not started)"

struct run_size {
        uint32_t threads; /* of the whole job */
        int32_t ranks;
        uint32_t runs;
        double seconds; /* summed over the runs */
        double present; /* the same, of the share of its ranks that have documents */
        const char *label;
        double scale; /* from an amount to a cost */
};

struct scaler {
        struct report *report;
        struct profile *profile;
        VEC(struct run_size) sizes; /* the smallest first */
        uint32_t *size_of_run;
        bool *sets; /* all but the helpers' */
};

struct scaled_cost {
        const char *label;
        uint32_t function;
        double growth;
        double *amounts; /* one for each size */
};

typedef TABLE(struct scaled_cost) scaled_cost_table;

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

static double seconds_of(const struct run_size *size)
{
        return size->seconds / size->runs;
}

/* The run time as a cost. */
static double cost_of(const struct scaler *scaler, const struct run_size *size)
{
        return seconds_of(size) * (scaler->report->request->weak ? 1 : size->threads);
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
                                                       {seconds_of(size)},
                                                       {efficiency * size->threads /
                                                        scaler->sizes.items[0].threads},
                                                       {efficiency},
                                                       {factors.load_balance},
                                                       {factors.communication},
                                                       {factors.openmp}});
                vec_deinit(&factors.ranks);
        }
}

static struct scaled_cost *cost_named(const struct scaler *scaler, scaled_cost_table *costs,
                                      const char *label)
{
        bool added;
        const char *key = names_intern(&scaler->profile->names, label);
        struct scaled_cost *cost = table_insert(&costs->table, &key, &added);

        if (added)
                *cost = (struct scaled_cost){key, NO_INDEX, 0,
                                             alloc_zeroed(scaler->sizes.count, sizeof(double))};
        return cost;
}

/* Names a row of a query by stack and activity. It may set the function to look at. */
typedef const char *cost_namer(const struct scaler *scaler, uint32_t stack, enum activity activity,
                               uint32_t *function);

static const char *name_activity(const struct scaler *scaler, uint32_t stack,
                                 enum activity activity, uint32_t *function)
{
        (void)scaler, (void)stack, (void)function;
        return activity_words[activity];
}

/* Builds may differ from run to run, so functions go by their names. */
static const char *name_of(const struct scaler *scaler, uint32_t function)
{
        struct names *names = &scaler->profile->names;

        return brief_name(
                scaler->report,
                function_source_name(names, scaler->profile->functions.items[function].name));
}

static const char *name_function(const struct scaler *scaler, uint32_t stack,
                                 enum activity activity, uint32_t *function)
{
        const struct stack_context *context = &scaler->profile->contexts.items[stack];

        if (activity == ACTIVITY_COMPUTE) {
                *function = scaler->report->owners[stack];
                return name_of(scaler, *function);
        }
        if (context->call && context->owner != NO_INDEX && activity == context->activity &&
            activity != ACTIVITY_OPENMP)
                return context->call;
        return names_printf(&scaler->profile->names, "(%s)", activity_words[activity]);
}

static const char *name_path(const struct scaler *scaler, uint32_t stack, enum activity activity,
                             uint32_t *function)
{
        const struct profile *profile = scaler->profile;
        AUTO_VEC string_vec steps = {0};
        AUTO_VEC text_buffer path = {0};

        if (activity != ACTIVITY_COMPUTE || profile->contexts.items[stack].owner == NO_INDEX)
                *vec_push(&steps) = name_function(scaler, stack, activity, function);
        for (uint32_t node = profile->contexts.items[stack].owner; node != NO_INDEX;) {
                uint32_t parent = profile->stacks.items[node].parent;

                *vec_push(&steps) = name_of(scaler, scaler->report->owners[node]);
                node = parent == NO_INDEX ? NO_INDEX : profile->contexts.items[parent].owner;
        }
        if (profile->contexts.items[stack].owner != NO_INDEX)
                *function = scaler->report->owners[stack];
        for (size_t i = steps.count; i-- > 0;) {
                if (i + 1 == steps.count || i < PATH_DEPTH_MAX - 1)
                        text_printf(&path, "%s%s", steps.items[i], i ? " > " : "");
                else if (i == PATH_DEPTH_MAX - 1)
                        text_printf(&path, "... > ");
        }
        return names_intern(&scaler->profile->names, text_string(&path));
}

static void add_costs(const struct scaler *scaler, scaled_cost_table *costs, cost_namer *name)
{
        const struct profile *profile = scaler->profile;
        const char **labels = scaler->report->function_labels;
        GUARD(result_deinit)
        struct result result =
                query_run(profile, (struct query){BY_STACK, .sets = scaler->sets,
                                                  .labels = LABEL_BIT(LABEL_RUN) |
                                                            LABEL_BIT(LABEL_ACTIVITY)});

        result_each(row, &result) {
                uint32_t function = NO_INDEX;
                struct scaled_cost *cost = cost_named(
                        scaler, costs,
                        name(scaler, row->id, label_value_of(profile, row->labels, LABEL_ACTIVITY),
                             &function));

                if (function != NO_INDEX && (cost->function == NO_INDEX ||
                                             strcmp(labels[function], labels[cost->function]) < 0))
                        cost->function = function;
                cost->amounts[scaler->size_of_run[profile_label(profile, row->labels, LABEL_RUN)
                                                          ->number]] +=
                        (double)row->weights[0].amount;
        }
}

/* What the run time leaves once the samples are taken off: threads that slept, or were not alive.
 */
static void add_rest(const struct scaler *scaler, scaled_cost_table *costs)
{
        double *rest = cost_named(scaler, costs, NOT_SAMPLED)->amounts;

        for (size_t i = 0; i < scaler->sizes.count; i++) {
                double amount =
                        cost_of(scaler, &scaler->sizes.items[i]) / scaler->sizes.items[i].scale;

                vec_each(cost, costs)
                        amount -= cost->amounts[i];
                rest[i] = fmax(0, amount);
        }
}

static int compare_growths(const void *left, const void *right)
{
        const struct scaled_cost *a = left, *b = right;

        return COMPARE(b->growth, a->growth) ?: strcmp(a->label, b->label);
}

/* With is_whole it has every row, and else those that really grew. */
static const struct figure_table *add_cost_table(const struct scaler *scaler, const char *kind,
                                                 const char *subject, const char *column,
                                                 cost_namer *name, bool is_whole)
{
        struct report *report = scaler->report;
        size_t count = scaler->sizes.count;
        const struct run_size *first = scaler->sizes.items, *last = first + count - 1;
        AUTO_FREE struct figure *figures = alloc_zeroed(count + 2, sizeof(*figures));
        scaled_cost_table costs = {table_empty(sizeof(char *), sizeof(struct scaled_cost))};
        struct figure_table *table = figure_tables_add(
                &report->figure_tables, kind,
                names_printf(&scaler->profile->names, "%s (seconds %s)", subject,
                             report->request->weak ? "a thread" : "of all threads"),
                column, &(struct figure_column){0});

        vec_each(size, &scaler->sizes)
                *vec_push(&table->columns) =
                        (struct figure_column){size->label, size->label, FIGURE_SECONDS};
        *vec_push(&table->columns) = (struct figure_column){"growth", "Growth", FIGURE_SECONDS};
        *vec_push(&table->columns) = (struct figure_column){"loss", "Loss", FIGURE_SHARE};
        add_costs(scaler, &costs, name);
        if (is_whole)
                add_rest(scaler, &costs);
        vec_each(cost, &costs)
                cost->growth =
                        cost->amounts[count - 1] * last->scale - cost->amounts[0] * first->scale;
        table_drop_index(&costs.table);
        vec_sort(&costs, compare_growths);
        vec_each(cost, &costs) {
                for (size_t i = 0; i < count; i++)
                        figures[i].number = cost->amounts[i] * first[i].scale;
                figures[count].number = cost->growth;
                figures[count + 1].number = percent_of(cost->growth, cost_of(scaler, last)) / 100;
                if (is_whole ||
                    (table->rows.count < (report->request->top ?: ROWS_SHOWN) &&
                     figures[count + 1].number >= GROWTH_SHARE &&
                     noise_is_growth(scaler->profile->events.items, cost->amounts[0], first->scale,
                                     cost->amounts[count - 1], last->scale)))
                        figure_table_add_row(table, cost->label, cost->function, figures);
                free(cost->amounts);
        }
        table_deinit(&costs.table);
        return table;
}

static void diagnose_weakness(const struct scaler *scaler, const struct figure_table *activities)
{
        size_t last = scaler->sizes.count - 1;
        double growth = (double)scaler->sizes.items[last].threads / scaler->sizes.items[0].threads;

        vec_each(row, &activities->rows)
                if (!scaler->report->request->weak && growth > 1 &&
                    strcmp(row->label, activity_words[ACTIVITY_COMPUTE]) == 0 &&
                    row->figures[last].number > (1 + 0.75 * (growth - 1)) * row->figures[0].number)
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
                                    "What grows most, by %.0f%% of the larger run's cost, is time "
                                    "without samples%s.",
                                    100 * activity->figures[loss].number,
                                    scaler->profile->events.items[0].unit == UNIT_WALL_NS
                                            ? ""
                                            : "; psrun --wall shows it");
        if (function)
                return names_printf(names, "%s grows most, by %.0f%% of the larger run's cost.",
                                    function->label, 100 * function->figures[loss].number);
        return "No function's cost grows.";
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
                             seconds_of(first), seconds_of(last),
                             explain_loss(scaler, activity, function)),
                1 - efficiency, function ? function->function : NO_INDEX};
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        struct profile *profile = report->profile;
        AUTO_FREE uint32_t *size_of_run = alloc_zeroed(profile->runs.count, sizeof(*size_of_run));
        AUTO_FREE bool *sets = sets_with(profile, LABEL_USE, ~USE_BIT(USE_HELPER));
        struct scaler scaler = {report, profile, .size_of_run = size_of_run, .sets = sets};

        (void)argument;
        if (report->parallel.unit_seconds == 0 ||
            events_count_runs(profile, 0) < profile->runs.count)
                return error_set(err, "--scaling compares times, so all the runs must sample one "
                                      "clock, or cycles; "
                                      "record them with the same psrun flags");
        group_runs(&scaler);
        if (scaler.sizes.count < 2) {
                error_set(err,
                          "--scaling needs runs of two or more sizes, and all of these have %s",
                          scaler.sizes.items[0].label);
                vec_deinit(&scaler.sizes);
                return error_advise(err, "give a file or folder for each size, or compare runs of "
                                         "one size with --diff");
        }
        add_speed_ups(&scaler);

        const struct figure_table *activities = add_cost_table(
                &scaler, "scaling-activity", "Cost by Activity", "Activity", name_activity, true);
        const struct figure_row *leading = activities->rows.items;

        diagnose_weakness(&scaler, activities);
        add_finding(&scaler, leading,
                    add_cost_table(&scaler, "scaling-function", "Functions That Grow", "Function",
                                   name_function, false)
                            ->rows.items);
        if (profile->has_stacks)
                add_cost_table(&scaler, "scaling-path", "Call Paths That Grow", "Call Path",
                               name_path, false);
        vec_deinit(&scaler.sizes);
        return true;
}

const struct view scaling_view = {
        .flag = {.name = "scaling",
                 .help = "runs of different sizes: speed-up, efficiency, and the costs that grow"},
        .shows = SHOWS_BREAKDOWNS,
        .needs = NEEDS_TEAMS | NEEDS_WORKERS,
        .build = build,
};
