/* The findings of serial code, and of uneven work among OpenMP's threads or the program's own. */
#include <math.h>

#include "psprocess/query/noise.h"
#include "psprocess/view/attribution.h"
#include "psprocess/view/findings/evidence.h"
#include "psprocess/view/sections.h"

/* Of the threads' time, or of the busiest's. */
#define IDLE_SHARE 0.10
/* Outside OpenMP. A thread with less than this of the others' mean has no part in the work, */
#define PEER_SHARE 0.10
/* a program whose other threads together have less than this of its first's work is serial, */
#define OTHERS_SHARE 0.10
/* and a busiest thread that worked for less of the run is one of many that ran in turn. */
#define CRITICAL_SHARE 0.25

static void find_serial_code(struct evidence *evidence)
{
        const struct parallel *parallel = &evidence->report->parallel;
        const struct efficiency *efficiency = &parallel->efficiency;
        const struct serial_function *top = parallel->serial_code.items;
        double share = efficiency->serial_idle / efficiency->capacity;
        double teams = (double)efficiency->team_count / efficiency->runs;
        double serial = 0, saving = 0;

        vec_each(team, &parallel->teams)
                if (team->counts && team->workers) {
                        serial += team->serial / team->openers / teams;
                        saving += team->serial / team->openers * team->workers / team->threads /
                                  teams;
                }
        if (!top || share < IDLE_SHARE || !noise_is_outlier(&evidence->event, serial * teams, 0, 1))
                return;
        evidence->explained_openmp +=
                efficiency->serial_idle / (double)evidence->event.total.amount;
        *vec_push(&evidence->report->findings) = (struct finding){
                "serial",
                SAY(evidence, "Serial code leaves the OpenMP threads idle for %s of their time%s.",
                    evidence_percent(evidence, share), efficiency->has_mpi ? " outside MPI" : ""),
                SAY(evidence,
                    "One thread works alone for %s, of which %s in %s. Sharing that out would save "
                    "up to %s.",
                    evidence_amount(evidence, serial), evidence_amount(evidence, top->own / teams),
                    top->function == UNKNOWN_FUNCTION ? "the kernel or unknown code"
                                                      : evidence_name(evidence, top->function),
                    evidence_amount(evidence, saving)),
                share,
                top->function == UNKNOWN_FUNCTION ? NO_INDEX : top->function,
                evidence_command(evidence, "-b --activity"),
                NULL,
                parallel_seconds(parallel, saving)};
}

static void find_uneven_regions(struct evidence *evidence)
{
        const struct parallel *parallel = &evidence->report->parallel;
        const struct efficiency *efficiency = &parallel->efficiency;
        const struct parallel_region *top = parallel->regions.items;
        double teams = (double)efficiency->team_count / efficiency->runs;
        double outside = 0, excess = 0;

        vec_each(team, &parallel->teams)
                outside += team->counts && team->workers ? team->outside : 0;
        vec_each(region, &parallel->regions) {
                excess += region->sure_excess;
                top = region->sure_excess > top->sure_excess ? region : top;
        }
        if (!top || excess < IDLE_SHARE * outside)
                return;

        const struct label_value *thread =
                &evidence->profile->labels[LABEL_THREAD].items[top->busiest];

        evidence->explained_openmp +=
                excess / outside * efficiency->capacity / (double)evidence->event.total.amount;
        *vec_push(&evidence->report->findings) = (struct finding){
                "imbalance",
                SAY(evidence, "The work is uneven: %s has %.2f times the mean in %s.",
                    thread->title, top->busiest_work / (top->busiest_work - top->busiest_excess),
                    top->brief),
                SAY(evidence,
                    "An even split would save up to %s there, and %s (%s) over all regions. "
                    "Try another schedule.",
                    evidence_amount(evidence, top->sure_excess / teams),
                    evidence_amount(evidence, excess / teams),
                    evidence_percent(evidence, excess / outside)),
                excess / outside,
                top->function,
                evidence_command(evidence, "-b --activity"),
                thread->selector,
                parallel_seconds(parallel, excess / teams)};
}

/* For each thread. The caller frees them. */
static double *weigh_threads(const struct profile *profile)
{
        AUTO_FREE bool *sets = sets_with(profile, LABEL_USE, USE_BIT(USE_WORK));
        GUARD(result_deinit)
        struct result result =
                query_run(profile, (struct query){.labels = LABEL_BIT(LABEL_THREAD), .sets = sets});
        double *work = alloc_zeroed(profile->labels[LABEL_THREAD].count, sizeof(*work));

        result_each(row, &result)
                work[label_value_of(profile, row->labels, LABEL_THREAD)] =
                        (double)row->weights[0].amount;
        return work;
}

/* Threads of one program, unless their names differ in more than a number. */
static bool are_peers(const struct label_value *a, const struct label_value *b)
{
        static const char digits[] = "0123456789";

        if (a->text != b->text || !a->thread || !b->thread || !a->thread_name || !b->thread_name)
                return a->text == b->text;

        size_t stem = strcspn(a->thread_name, digits);

        return stem == strcspn(b->thread_name, digits) &&
               strncmp(a->thread_name, b->thread_name, stem) == 0;
}

static void find_uneven_peers(const struct evidence *evidence)
{
        const struct profile *profile = evidence->profile;
        const struct label_value *threads = profile->labels[LABEL_THREAD].items;
        AUTO_FREE double *work = weigh_threads(profile);
        double unit_seconds = evidence->report->parallel.unit_seconds;
        size_t count = profile->labels[LABEL_THREAD].count, busiest = 0, peers = 0;
        double sum = 0, others = 0, other_count = 0;

        for (size_t i = 0; i < count; i++)
                busiest = work[i] > work[busiest] ? i : busiest;
        for (size_t i = 0; i < count; i++)
                if (i != busiest && work[i] > 0 && are_peers(&threads[i], &threads[busiest])) {
                        others += work[i];
                        other_count++;
                }
        for (size_t i = 0; i < count; i++)
                if (are_peers(&threads[i], &threads[busiest]) &&
                    work[i] * other_count > PEER_SHARE * others) {
                        sum += work[i];
                        peers++;
                }

        double max = work[busiest], mean = sum / (double)peers;

        if (peers < 2 ||
            (sum - max < OTHERS_SHARE * max && (peers < 3 || !threads[busiest].thread)) ||
            max - mean < IDLE_SHARE * max ||
            (unit_seconds > 0 &&
             max * unit_seconds < CRITICAL_SHARE * sections_run_seconds(profile)) ||
            !noise_is_outlier(&evidence->event, max, mean, peers))
                return;
        *vec_push(&evidence->report->findings) = (struct finding){
                "imbalance",
                SAY(evidence, "The work is uneven: %s has %.2f times the mean.",
                    threads[busiest].title, max / mean),
                SAY(evidence,
                    "An even split over the %zu threads that work would take %s (%s) off the "
                    "busiest.",
                    peers, evidence_amount(evidence, max - mean),
                    evidence_percent(evidence, (max - mean) / max)),
                (max - mean) / max,
                NO_INDEX,
                evidence_command_within(evidence, threads[busiest].selector),
                threads[busiest].selector,
                (max - mean) * unit_seconds};
}

void find_uneven_threads(struct evidence *evidence)
{
        const struct efficiency *efficiency = &evidence->report->parallel.efficiency;

        if (efficiency->has_openmp && !efficiency->obstacle) {
                find_serial_code(evidence);
                find_uneven_regions(evidence);
        } else if (!efficiency->has_openmp && efficiency->ranks.count < 2 &&
                   evidence->profile->runs.count == 1 && !evidence->report->request->cuts_threads &&
                   !evidence->profile->pool.is_cut) {
                find_uneven_peers(evidence);
        }
}
