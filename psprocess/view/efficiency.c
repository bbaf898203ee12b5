/* The efficiencies of the POP method, from the teams' times. docs/parallel.md defines them. */
#include <math.h>

#include "psprocess/view/attribution.h"

/* Of the elapsed time: a rank that has this much more in MPI than another was spinning there. */
#define SPINNING_SHARE 0.05

static int32_t rank_number(const struct report *report, const struct team *team)
{
        return (int32_t)report->profile->labels[LABEL_RANK].items[team->rank].number;
}

int32_t efficiency_job_size(const struct report *report, uint32_t run)
{
        int32_t size = report->profile->runs.items[run].rank_count;
        int32_t seen = 0;

        vec_each(team, &report->parallel.teams)
                if (!size && team->run == run && team->counts &&
                    (team->uses_mpi || rank_number(report, team) >= 0))
                        seen++;
        return size ?: seen ?: 1;
}

bool efficiency_sizes_differ(const struct report *report, int32_t *least, int32_t *most)
{
        *least = *most = efficiency_job_size(report, 0);
        for (uint32_t run = 1; run < report->profile->runs.count; run++) {
                int32_t size = efficiency_job_size(report, run);

                *least = size < *least ? size : *least;
                *most = size > *most ? size : *most;
        }
        return *least < *most;
}

static void add_rank(struct efficiency *efficiency, const struct rank_time *in_run, double mean)
{
        uint32_t place = in_run->team->place;

        if (place >= efficiency->ranks.count)
                vec_extend(&efficiency->ranks, place + 1 - efficiency->ranks.count);

        struct rank_time *rank = &efficiency->ranks.items[place];

        rank->team = rank->team ?: in_run->team;
        rank->runs++;
        rank->seen += in_run->seen;
        rank->outside += in_run->outside;
        rank->excess += in_run->outside - mean;
        rank->unseen += in_run->unseen;
        efficiency->rank_runs++;
}

static void add_threads(struct efficiency *efficiency, const struct team *team)
{
        double capacity = (team->workers ? team->threads : 1) * team->outside;

        efficiency->capacity += capacity;
        if (!team->workers)
                return;
        efficiency->team_count++;
        efficiency->idle += fmax(0, capacity - team->busy);
        efficiency->serial_idle +=
                fmin(team->serial * team->workers / team->openers, fmax(0, capacity - team->busy));
}

/* Samples of CPU time miss what a rank does off the CPU. An MPI that spins on one rank spins on
 * all, so where the longest rank was seen to wait longer than this one, this one was outside MPI.
 * Gives the run's elapsed time. */
static double place_unseen_time(rank_time_vec *ranks)
{
        double elapsed = 0, longest_wait = 0;

        vec_each(rank, ranks)
                if (rank->seen > elapsed) {
                        elapsed = rank->seen;
                        longest_wait = rank->seen - rank->outside;
                }
        vec_each(rank, ranks) {
                double missing = elapsed - rank->seen;
                double lead = fmax(0, longest_wait - (rank->seen - rank->outside));

                rank->unseen = fmin(missing, lead);
                if (lead >= SPINNING_SHARE * elapsed && lead > 0)
                        rank->unseen = fmax(rank->unseen, missing * lead / longest_wait);
                rank->outside += rank->unseen;
        }
        return elapsed;
}

/* Ranks wait only for those of their own run, whose busiest may be another each time. */
static void close_run(struct efficiency *efficiency, rank_time_vec *ranks)
{
        double most = 0, mean = 0;

        efficiency->elapsed += place_unseen_time(ranks);
        vec_each(rank, ranks) {
                most = fmax(most, rank->outside);
                mean += rank->outside / (double)ranks->count;
        }
        vec_each(rank, ranks)
                add_rank(efficiency, rank, mean);
        efficiency->most_outside += most;
        efficiency->mean_outside += mean;
        efficiency->sees_peers |= ranks->count > 1;
        ranks->count = 0;
}

static const char *find_obstacle(const struct report *report, const struct efficiency *efficiency,
                                 bool has_plain_threads, bool is_all)
{
        int32_t least, most;

        if (report->parallel.unit_seconds == 0)
                return "the first event is not time";
        if (report->request->cuts_threads)
                return names_printf(&report->profile->names,
                                    "%s left out a part of the threads' time",
                                    request_cutting_flag(report->request));
        if (report->profile->pool.is_cut)
                return "the pack has the ranks' totals only for the whole run";
        if (is_all && efficiency_sizes_differ(report, &least, &most))
                return "the jobs differ in size";
        if (efficiency->capacity == 0)
                return "no work was sampled";
        if (has_plain_threads && efficiency->job_size < 2 && !efficiency->has_openmp)
                return "the threads or processes are neither MPI's nor OpenMP's";
        return NULL;
}

static void set_factors(struct efficiency *efficiency)
{
        bool sees_the_job = efficiency->sees_peers || efficiency->job_size < 2;
        bool has_ranks = efficiency->ranks.count && efficiency->most_outside > 0;

        efficiency->openmp = 1 - efficiency->idle / efficiency->capacity;
        efficiency->serial = 1 - efficiency->serial_idle / efficiency->capacity;
        efficiency->regions = efficiency->serial > 0 ? efficiency->openmp / efficiency->serial : 1;
        if (!sees_the_job)
                return;
        efficiency->load_balance =
                has_ranks ? efficiency->mean_outside / efficiency->most_outside : 1;
        efficiency->communication = has_ranks ? efficiency->most_outside / efficiency->elapsed : 1;
        efficiency->parallel =
                efficiency->load_balance * efficiency->communication * efficiency->openmp;
}

struct efficiency efficiency_measure(const struct report *report, const bool *wanted)
{
        struct efficiency efficiency = {NULL, NAN, NAN, NAN, NAN, NAN, NAN};
        const struct team *previous = NULL;
        AUTO_VEC rank_time_vec in_run = {0};
        bool has_plain_threads = false;
        size_t kept = 0;

        vec_each(team, &report->parallel.teams) {
                if (!team->counts || (wanted && !wanted[team->run]))
                        continue;
                if (!previous)
                        efficiency.job_size = efficiency_job_size(report, team->run);
                if (!previous || previous->run != team->run) {
                        close_run(&efficiency, &in_run);
                        efficiency.runs++;
                }
                has_plain_threads |= team->threads > 1 || (previous && previous->run == team->run);
                efficiency.has_mpi |= team->uses_mpi;
                if (team->uses_mpi || rank_number(report, team) >= 0)
                        *vec_push(&in_run) = (struct rank_time){team, 1, team->seen, team->outside};
                add_threads(&efficiency, team);
                previous = team;
        }
        close_run(&efficiency, &in_run);
        vec_each(rank, &efficiency.ranks)
                if (rank->team)
                        efficiency.ranks.items[kept++] = *rank;
        efficiency.ranks.count = kept;
        efficiency.has_openmp = efficiency.team_count;
        efficiency.obstacle = find_obstacle(report, &efficiency, has_plain_threads, !wanted);
        if (!efficiency.obstacle)
                set_factors(&efficiency);
        return efficiency;
}
