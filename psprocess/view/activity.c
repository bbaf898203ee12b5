/* --activity: the split, the efficiencies, the call sites, and OpenMP's regions and serial code. */
#include <math.h>

#include "psprocess/view/call_sites.h"
#include "psprocess/view/fields.h"
#include "psprocess/view/rows.h"
#include "psprocess/view/sections.h"

/* Without --top. */
#define FIGURE_ROWS 20
/* Of all threads' time, for a region to have a row. */
#define REGION_SHARE 0.002
/* Of the run time: with more missing from the samples, the efficiencies say so. */
#define UNSEEN_SHARE 0.05

static const char *unit_of(const struct report *report)
{
        return report->profile->runs.count > 1 ? "seconds a run" : "seconds";
}

static void add_factor(struct report *report, struct section *section, const char *label,
                       double factor)
{
        if (isnan(factor))
                section_add(report, section, label, "(unknown: only one rank of the job is here)");
        else
                section_add(report, section, label, "%.2f", factor);
}

static void add_basis(struct report *report, struct section *section)
{
        const struct efficiency *efficiency = &report->parallel.efficiency;
        double seconds = parallel_seconds(&report->parallel, 1);
        double run_seconds = sections_sampled_run_seconds(report->profile) / report->parallel.runs;
        double seen = 0;

        vec_each(team, &report->parallel.teams)
                seen = fmax(seen, team->seen * report->parallel.unit_seconds);
        if (efficiency->sees_peers) {
                section_add(report, section, "Without Start-up", "%.3f (%s)",
                            efficiency->elapsed * seconds, unit_of(report));
                section_add(report, section, "Outside MPI",
                            "%.3f (%s) at most, and %.3f on average over %zu ranks",
                            efficiency->most_outside * seconds, unit_of(report),
                            efficiency->mean_outside * seconds, efficiency->ranks.count);
        }
        if (report->profile->events.items[0].unit != UNIT_WALL_NS &&
            seen < (1 - UNSEEN_SHARE) * run_seconds)
                section_add(report, section, "Estimated From",
                            "CPU time, which shows %.2f of the run's %.2f seconds; psrun --wall "
                            "shows the rest",
                            seen, run_seconds);
}

static void add_efficiency(struct report *report, struct section *section)
{
        const struct efficiency *efficiency = &report->parallel.efficiency;

        section->title = "Efficiency";
        if (efficiency->obstacle) {
                section_add(report, section, "Parallel Efficiency", "(unknown: %s)",
                            efficiency->obstacle);
                return;
        }
        add_factor(report, section, "Parallel Efficiency", efficiency->parallel);
        add_factor(report, section, "Load Balance", efficiency->load_balance);
        add_factor(report, section, "Communication Efficiency", efficiency->communication);
        add_factor(report, section, "OpenMP Efficiency", efficiency->openmp);
        if (efficiency->has_openmp) {
                add_factor(report, section, "OpenMP Serial Efficiency", efficiency->serial);
                add_factor(report, section, "OpenMP Region Efficiency", efficiency->regions);
        }
        if (efficiency->has_openmp || efficiency->ranks.count > 1)
                add_basis(report, section);
}

static void add_table(struct report *report, struct breakdown table)
{
        table.whole = report->totals;
        table.is_summary = true;
        rows_sort(report, &table.rows, false);
        for (size_t i = 1; i < table.rows.count; i++) {
                struct row row = table.rows.items[i - 1];

                /* They are set apart, at the end. */
                if (row.label == activity_words[ACTIVITY_HELPER]) {
                        table.rows.items[i - 1] = table.rows.items[i];
                        table.rows.items[i] = row;
                }
        }
        rows_limit(report, &table.rows, report->totals, report->request->top, false);
        *vec_push(&report->breakdowns) = table;
}

static void add_regions(struct report *report, double seconds)
{
        static const struct figure_column columns[] = {{"work", "Work", FIGURE_SECONDS},
                                                       {"waiting", "Waiting", FIGURE_SECONDS},
                                                       {"imbalance", "Imbalance", FIGURE_SHARE},
                                                       {"busiest", "Busiest", FIGURE_TEXT},
                                                       {0}};
        struct figure_table *table = figure_tables_add(
                &report->figure_tables, "region",
                names_printf(&report->profile->names, "OpenMP Regions (%s of all threads)",
                             unit_of(report)),
                "Region", columns);

        vec_each(region, &report->parallel.regions) {
                if (table->rows.count == (report->request->top ?: FIGURE_ROWS))
                        break;
                if (region->busy + region->waiting <
                    REGION_SHARE * report->parallel.efficiency.capacity)
                        continue;
                figure_table_add_row(
                        table, region->label, region->function,
                        (struct figure[]){{region->busy * seconds},
                                          {region->waiting * seconds},
                                          {region->excess / region->longest},
                                          {NAN, region->sure_excess > 0
                                                        ? report->profile->labels[LABEL_THREAD]
                                                                  .items[region->busiest]
                                                                  .title
                                                        : NULL}});
        }
}

static void add_serial_code(struct report *report, double seconds)
{
        static const struct figure_column columns[] = {
                {"serial", "Serial", FIGURE_SECONDS},
                {"idle", "Idle", FIGURE_SECONDS},
                {"idle_share", "Of All Threads", FIGURE_SHARE},
                {0}};
        struct figure_table *table = figure_tables_add(
                &report->figure_tables, "serial",
                names_printf(&report->profile->names,
                             "Serial Code (%s, and those of the threads that idle meanwhile)",
                             unit_of(report)),
                "Function", columns);

        vec_each(code, &report->parallel.serial_code) {
                if (table->rows.count == (report->request->top ?: FIGURE_ROWS))
                        break;
                figure_table_add_row(
                        table, report->short_labels[code->function], code->function,
                        (struct figure[]){{code->own * seconds},
                                          {code->idle * seconds},
                                          {code->idle / report->parallel.efficiency.capacity}});
        }
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        const struct parallel *parallel = &report->parallel;
        struct breakdown activities = {"activity", "Activity Summary", "Activity"};
        struct breakdown sites = {"call-site", "Call Site Summary", "Call Site"};

        (void)err;
        if (!report->by_activity)
                return true;
        call_sites_add_activities(report, &activities.rows);
        add_efficiency(report, &activities.closing);
        activities.has_spreads = call_sites_have_spreads(report);
        sites.has_spreads = activities.has_spreads && report_knows_spreads(report);
        add_table(report, activities);
        vec_each(site, &report->call_sites)
                *vec_push(&sites.rows) = site->row;
        add_table(report, sites);
        if (!parallel->efficiency.obstacle && parallel->regions.count)
                add_regions(report, parallel_seconds(parallel, 1));
        if (!parallel->efficiency.obstacle && parallel->serial_code.count)
                add_serial_code(report, parallel_seconds(parallel, 1));
        if (argument && !report->profile->has_stacks)
                diagnose(report->profile, DIAG_ACTIVITY_WITHOUT_STACKS);
        return true;
}

const struct view activity_view = {
        .flag = {.name = "activity",
                 .help = "the time by activity and call site, and the parallel efficiency",
                 .since = 1},
        .shows = SHOWS_BREAKDOWNS,
        .needs = NEEDS_TEAMS | NEEDS_WORKERS,
        .build = build,
};
