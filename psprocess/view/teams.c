/* The time of each process's threads, and of each OpenMP region.
 *
 * The thread that opens regions is in serial code or in one of them at every moment, so its samples
 * are the team's clock. While it is in a region, each thread of the team either works there or
 * waits. That holds whether the others spin, and have samples, or sleep and have none. */
#include <math.h>
#include <sys/param.h>

#include "psprocess/query/noise.h"
#include "psprocess/view/attribution.h"
#include "psprocess/view/zones.h"

/* Outside OpenMP, a thread has a part in the work with this much of the mean of those started, */
#define PART_SHARE 0.25
/* and with this much of the first thread's. */
#define PART_OF_FIRST 0.01

struct time_cell {
        uint32_t run, rank, thread, zone;
        enum time_use use;
        double amount;
};

/* One team's time in one zone. */
struct zone_time {
        bool is_touched;
        double opener; /* outside MPI */
        double busy;
        double most_busy;
        uint32_t busiest;
};

struct team_meter {
        struct report *report;
        const struct profile *profile;
        struct zones zones;
        VEC(struct zone_time) times;
        index_vec touched;
        double *idlers; /* by thread: the workers that idle while this opener is in serial code */
        double pooled_serial,
                pooled_idle; /* of the pooled openers, and of their workers meanwhile */
};

static int compare_cells(const void *left, const void *right)
{
        const struct time_cell *a = left, *b = right;

        return COMPARE(a->run, b->run) ?: COMPARE(a->rank, b->rank) ?: COMPARE(a->thread, b->thread)
               ?: COMPARE(a->zone, b->zone) ?: COMPARE(a->use, b->use);
}

struct thread_time {
        uint32_t thread;
        double uses[USE_COUNT];
};

typedef VEC(struct thread_time) thread_time_vec;

static void add_to_zone(struct team_meter *meter, const struct time_cell *cell, double busy,
                        double waiting)
{
        struct zone_time *zone = &meter->times.items[cell->zone];

        if (!zone->is_touched)
                *vec_push(&meter->touched) = cell->zone;
        zone->is_touched = true;
        zone->busy += busy;
        if (thread_role_of(meter->profile, cell->thread) == ROLE_OPENER)
                zone->opener += busy + waiting;
        if (busy > zone->most_busy) {
                zone->most_busy = busy;
                zone->busiest = cell->thread;
        }
}

static void add_cells(struct team_meter *meter, const struct time_cell *cell,
                      const struct time_cell *end, thread_time_vec *threads)
{
        for (const struct time_cell *first = cell; first < end; first = cell) {
                enum thread_role role = thread_role_of(meter->profile, first->thread);
                double uses[USE_COUNT] = {0};

                if (!threads->count || threads->items[threads->count - 1].thread != first->thread)
                        vec_push(threads)->thread = first->thread;
                for (; cell < end && cell->thread == first->thread && cell->zone == first->zone;
                     cell++) {
                        uses[cell->use] += cell->amount;
                        threads->items[threads->count - 1].uses[cell->use] += cell->amount;
                }
                if (role != ROLE_PLAIN)
                        add_to_zone(meter, first,
                                    uses[USE_WORK] + uses[USE_STALL] +
                                            (role == ROLE_WORKER ? uses[USE_MPI] : 0),
                                    uses[USE_OPENMP]);
        }
}

/* Adds the team's zones to the regions. Gives the time for which its opener slept in them unseen.
 */
static double close_zones(struct team_meter *meter, struct team *team)
{
        const struct sampled_event *event = &meter->profile->events.items[0];
        uint32_t size = team->openers + team->workers;
        double unseen = 0;

        vec_each(index, &meter->touched) {
                struct zone_time zone = meter->times.items[*index];
                struct parallel_region *region = &meter->report->parallel.regions.items[*index];
                double span = zone.opener / fmax(1, team->openers);
                double excess = zone.most_busy - zone.busy / fmax(1, size);

                meter->times.items[*index] = (struct zone_time){0};
                team->busy += zone.busy;
                team->serial += *index == ZONE_SERIAL ? zone.opener : 0;
                if (*index == ZONE_SERIAL || !team->workers)
                        continue;
                if ((meter->zones.has_opener.items[*index] || !meter->profile->has_stacks) &&
                    team->openers == 1 && noise_is_outlier(event, zone.most_busy, span, 1))
                        unseen += zone.most_busy - span;
                region->busy += zone.busy;
                region->waiting += fmax(0, size * fmax(span, zone.most_busy) - zone.busy);
                region->longest += zone.most_busy;
                region->excess += excess;
                /* A body alone may be a task, or lack the opener's part. */
                if ((meter->zones.has_opener.items[*index] || !meter->profile->has_stacks) &&
                    noise_is_outlier(event, zone.most_busy, zone.most_busy - excess, size))
                        region->sure_excess += excess;
                if (excess > region->busiest_excess) {
                        region->busiest = zone.busiest;
                        region->busiest_work = zone.most_busy;
                        region->busiest_excess = excess;
                }
        }
        meter->touched.count = 0;
        return unseen;
}

static uint32_t count_working(const thread_time_vec *threads)
{
        double started = 0;
        uint32_t count = 0;

        vec_each(thread, threads)
                started += thread > threads->items ? thread->uses[USE_WORK] : 0;
        vec_each(thread, threads)
                count +=
                        thread->uses[USE_WORK] * (double)(threads->count - 1) >=
                                PART_SHARE * started &&
                        (thread == threads->items ||
                         thread->uses[USE_WORK] > PART_OF_FIRST * threads->items[0].uses[USE_WORK]);
        return count;
}

/* Threads that end are replaced, and a team is as large as it was at any one time. */
static uint32_t count_at_once(const struct profile *profile, const thread_time_vec *threads)
{
        const struct label_value *labels = profile->labels[LABEL_THREAD].items;
        const struct label_value *first = &labels[threads->items[0].thread];
        uint64_t most = 0, helpers = 0;

        vec_each(thread, threads) {
                const struct label_value *label = &labels[thread->thread];

                if (label->gone <= label->thread)
                        most = MAX(most, label->thread + 1 - label->gone);
        }
        if (most >= threads->count)
                return (uint32_t)threads->count;
        /* Later helpers may be short-lived workers that were never sampled. */
        for (const struct label_value *label = first;
             label < labels + profile->labels[LABEL_THREAD].count &&
             labels_share_process(label, first);
             label++)
                helpers += label->role == ROLE_HELPER && !label->gone;
        return most > helpers + 1 ? (uint32_t)(most - helpers) : 2;
}

static void add_team(struct team_meter *meter, const struct time_cell *first,
                     const struct time_cell *end)
{
        AUTO_VEC thread_time_vec threads = {0};
        struct team team = {first->run, first->rank};

        add_cells(meter, first, end, &threads);

        const struct thread_time *lead = threads.items;
        uint32_t at_once = count_at_once(meter->profile, &threads);
        double most_work = 0;

        vec_each(thread, &threads) {
                enum thread_role role = thread_role_of(meter->profile, thread->thread);

                team.openers += role == ROLE_OPENER;
                team.workers += role == ROLE_WORKER;
                team.uses_mpi |= thread->uses[USE_MPI] + thread->uses[USE_STARTUP] > 0;
                most_work = fmax(most_work, thread->uses[USE_WORK]);
                if (role != ROLE_WORKER && thread->uses[USE_MPI] > lead->uses[USE_MPI])
                        lead = thread;
        }
        team.openers += team.workers && !team.openers;
        team.lead = lead->thread;
        team.workers = MIN(team.workers, at_once > team.openers ? at_once - team.openers : 1);
        team.threads =
                team.workers ? team.openers + team.workers : MIN(count_working(&threads), at_once);
        team.members = MAX(at_once, team.threads);
        team.outside = lead->uses[USE_WORK] + lead->uses[USE_STALL] + lead->uses[USE_OPENMP] +
                       close_zones(meter, &team);
        team.seen = fmax(team.outside + lead->uses[USE_MPI], most_work);
        team.outside = fmax(team.outside, most_work);
        vec_each(thread, &threads)
                if (thread_role_of(meter->profile, thread->thread) == ROLE_OPENER)
                        meter->idlers[thread->thread] = (double)team.workers / team.openers;
        if (team.workers && meter->profile->labels[LABEL_THREAD].items[team.lead].is_pooled) {
                meter->pooled_serial += team.serial;
                meter->pooled_idle += team.serial * team.workers / team.openers;
        }
        *vec_push(&meter->report->parallel.teams) = team;
}

typedef VEC(struct time_cell) time_cell_vec;

static void add_cell(const struct profile *profile, time_cell_vec *cells, uint32_t set,
                     uint32_t zone, struct weight weight)
{
        const uint32_t *values = profile->label_sets.items[set].values;

        if (!weight.samples || values[LABEL_THREAD] == NO_INDEX || values[LABEL_USE] == USE_HELPER)
                return;

        bool is_parallel = thread_role_of(profile, values[LABEL_THREAD]) == ROLE_WORKER ||
                           (values[LABEL_USE] == USE_OPENMP && !profile->has_stacks);

        *vec_push(cells) = (struct time_cell){
                values[LABEL_RUN],    values[LABEL_RANK],
                values[LABEL_THREAD], zone ?: is_parallel ? ZONE_ANY_REGION : ZONE_SERIAL,
                values[LABEL_USE],    (double)weight.amount};
}

static void list_cells(const struct team_meter *meter, time_cell_vec *cells)
{
        const struct profile *profile = meter->profile;
        GUARD(result_deinit)
        struct result result = query_run(
                profile, (struct query){BY_STACK, meter->zones.of_stack,
                                        .labels = LABEL_BIT(LABEL_RUN) | LABEL_BIT(LABEL_RANK) |
                                                  LABEL_BIT(LABEL_THREAD) | LABEL_BIT(LABEL_USE)});

        result_each(row, &result)
                add_cell(profile, cells, row->labels, row->id, row->weights[0]);
        vec_each(subtotal, &profile->pool.subtotals)
                if (subtotal->event == 0)
                        add_cell(profile, cells, subtotal->labels,
                                 subtotal->stack == SUBTOTAL_SERIAL ? ZONE_SERIAL
                                 : subtotal->stack == SUBTOTAL_ANY_REGION
                                         ? ZONE_ANY_REGION
                                         : meter->zones.of_stack[subtotal->stack],
                                 subtotal->weight);
}

static void add_teams(struct team_meter *meter)
{
        const struct label_value *threads = meter->profile->labels[LABEL_THREAD].items;
        AUTO_VEC time_cell_vec cells = {0};

        list_cells(meter, &cells);
        vec_sort(&cells, compare_cells);
        for (size_t first = 0, end = 0; first < cells.count; first = end) {
                const struct time_cell *cell = &cells.items[first];

                while (end < cells.count && cells.items[end].run == cell->run &&
                       cells.items[end].rank == cell->rank &&
                       labels_share_process(&threads[cell->thread],
                                            &threads[cells.items[end].thread]))
                        end++;
                add_team(meter, cell, &cells.items[end]);
        }
}

static int compare_regions(const void *left, const void *right)
{
        const struct parallel_region *a = left, *b = right;

        return COMPARE(b->busy > 0, a->busy > 0) ?: COMPARE(b->waiting, a->waiting) ?: COMPARE(b->busy, a->busy)
               ?: names_compare(a->label, b->label);
}

void teams_measure(struct report *report)
{
        const struct profile *profile = report->profile;
        struct parallel *parallel = &report->parallel;
        AUTO_FREE double *idlers =
                alloc_zeroed(profile->labels[LABEL_THREAD].count, sizeof(*idlers));
        struct team_meter meter = {report, profile, .idlers = idlers};

        zones_init(&meter.zones, report);
        vec_extend(&meter.times, parallel->regions.count);
        add_teams(&meter);
        zones_charge_serial_code(&meter.zones, report, idlers,
                                 meter.pooled_serial > 0 ? meter.pooled_idle / meter.pooled_serial
                                                         : 0);
        vec_sort(&parallel->regions, compare_regions);
        while (parallel->regions.count &&
               parallel->regions.items[parallel->regions.count - 1].busy == 0)
                parallel->regions.count--;
        zones_deinit(&meter.zones);
        vec_deinit(&meter.times);
        vec_deinit(&meter.touched);
}
