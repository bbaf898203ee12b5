/* The findings of the heap: who held it when the program died, steady growth, and churn. */
#include <math.h>

#include "psprocess/view/attribution.h"
#include "psprocess/view/findings/evidence.h"
#include "psprof/sampled_event.h"

/* Growth is steady if each of these parts of its time has at least that share of it. */
#define GROWTH_PARTS 4
#define GROWTH_PART_SHARE 0.05
#define GROWTH_TIMED_SAMPLES_MIN 12
#define GROWTH_SECONDS_MIN 0.25
#define GROWTH_RUN_SHARE 0.5 /* that it must go on for */
#define GROWTH_BYTES_MIN (256 << 10)
#define GROWTH_PEAK_SHARE 0.02
#define GROWTHS_MAX 2
/* A CPU-second. At some 50 ns a call, or a page fault every 4 KB, these are a few percent. */
#define CHURN_CALLS 400e3
#define CHURN_BYTES 1e9
#define CHURN_CPU_SECONDS_MIN 0.05
/* From this size, glibc may map and unmap a block each time. */
#define LARGE_BLOCK_BYTES (128 << 10)

static struct finding *add_finding(const struct evidence *evidence, const char *kind,
                                   const struct heap_site *site, enum heap_event event)
{
        struct finding *finding = vec_push(&evidence->report->findings);

        *finding = (struct finding){
                kind,
                .value = percent_of(site->figures[event].amount,
                                    evidence->report->heap.totals[event].amount) /
                         100,
                .function = site->function,
                .command = evidence_command_of_event(evidence, "-b --tree --inverted -t 5",
                                                     heap_events[event].name)};
        return finding;
}

static const char *figure_text(const struct evidence *evidence, const struct heap_site *site,
                               enum heap_event event)
{
        return heap_figure_text(evidence->report, event, site->figures[event]);
}

static bool is_sure(const struct heap_site *site, enum heap_event event, double least)
{
        return site->figures[event].amount - site->figures[event].error >= least;
}

/* Marks the runs with a heap that the first such signal ended, and gives that signal, or 0. */
static int find_dead_runs(const struct report *report, bool *is_dead, uint32_t *count)
{
        int signal_number = 0;

        vec_each(document, &report->profile->documents) {
                if (document->ending != ENDING_SIGNALED ||
                    !document_sampled(document, report->heap.events[HEAP_EVENT_LEAKED]) ||
                    (signal_number && document->status != signal_number))
                        continue;
                signal_number = document->status;
                *count += !is_dead[document->run];
                is_dead[document->run] = true;
        }
        return signal_number;
}

/* Whether it died for want of memory is not known, so this only says who held what. */
static void find_holder_at_death(const struct evidence *evidence)
{
        const struct profile *profile = evidence->profile;
        AUTO_FREE bool *is_dead = alloc_zeroed(profile->runs.count, sizeof(*is_dead));
        AUTO_FREE bool *sets = alloc_zeroed(profile->label_sets.count, sizeof(*sets));
        AUTO_VEC heap_site_vec sites = {0};
        uint32_t dead = 0, runs = events_count_runs(
                                   profile, evidence->report->heap.events[HEAP_EVENT_LEAKED]);
        int signal_number = find_dead_runs(evidence->report, is_dead, &dead);
        double held = 0;

        if (!dead)
                return;
        for (uint32_t set = 0; set < profile->label_sets.count; set++) {
                const struct label_value *run = profile_label(profile, set, LABEL_RUN);

                sets[set] = run && is_dead[run->number];
        }
        heap_sites_find(evidence->report, sets, HEAP_EVENT_LEAKED, &sites);
        /* The sites' figures are means over all the runs. */
        vec_each(site, &sites) {
                site->figures[HEAP_EVENT_LEAKED].amount *= (double)runs / dead;
                site->figures[HEAP_EVENT_LEAKED].error *= (double)runs / dead;
                held += site->figures[HEAP_EVENT_LEAKED].amount;
        }
        if (!sites.count || !is_sure(sites.items, HEAP_EVENT_LEAKED, GROWTH_BYTES_MIN))
                return;

        struct finding *finding =
                add_finding(evidence, "heap-at-death", sites.items, HEAP_EVENT_LEAKED);

        finding->value = sites.items->figures[HEAP_EVENT_LEAKED].amount / held;
        finding->headline = SAY(
                evidence, "The heap held %s when signal %d ended the program, and %s had %s of it.",
                heap_amount_text(evidence->report, HEAP_EVENT_LEAKED, held), signal_number,
                sites.items->name, evidence_percent(evidence, finding->value));
        finding->detail =
                SAY(evidence, "%s, allocated at %s.%s",
                    figure_text(evidence, sites.items, HEAP_EVENT_LEAKED), sites.items->place,
                    dead < runs ? SAY(evidence, " It ended %" PRIu32 " of the %" PRIu32 " runs.",
                                      dead, runs)
                                : "");
}

/* When a site's blocks of one event were allocated, in seconds. */
struct arrival_time {
        double seconds;
        double bytes;
};

typedef VEC(struct arrival_time) arrival_time_vec;

static void list_arrivals(const struct report *report, const struct heap_site *site,
                          enum heap_event event, arrival_time_vec *arrivals)
{
        vec_each(document, &report->profile->documents)
                vec_each(timed, &document->timeline.samples)
                        if (timed->event == report->heap.events[event] &&
                            report->own_places[report->profile->samples.items[timed->sample].stack]
                                            .site == site->stack)
                                *vec_push(arrivals) = (struct arrival_time){
                                        (double)(document->timeline.offset_us + timed->start_us) /
                                                US_PER_SECOND,
                                        (double)timed->weight.amount};
}

/* For how long the site grew, if it did so steadily and for much of the run; else 0. */
static double steady_seconds(const struct report *report, const struct heap_site *site,
                             enum heap_event event)
{
        AUTO_VEC arrival_time_vec arrivals = {0};
        double first = INFINITY, last = 0, bytes = 0, parts[GROWTH_PARTS] = {0};

        list_arrivals(report, site, event, &arrivals);
        vec_each(arrival, &arrivals) {
                first = fmin(first, arrival->seconds);
                last = fmax(last, arrival->seconds);
                bytes += arrival->bytes;
        }
        if (arrivals.count < GROWTH_TIMED_SAMPLES_MIN || last - first < GROWTH_SECONDS_MIN ||
            last - first < GROWTH_RUN_SHARE * (double)(report->axis.to_us - report->axis.from_us) /
                                   US_PER_SECOND)
                return 0;
        vec_each(arrival, &arrivals)
                parts[(int)fmin(GROWTH_PARTS * (arrival->seconds - first) / (last - first),
                                GROWTH_PARTS - 1)] += arrival->bytes;
        for (size_t i = 0; i < GROWTH_PARTS; i++)
                if (parts[i] < GROWTH_PART_SHARE * bytes)
                        return 0;
        return last - first;
}

/* What is freed before the end shows only in the peak. */
static void find_growth(const struct evidence *evidence)
{
        struct report *report = evidence->report;
        const struct heap_summary *heap = &report->heap;
        double least =
                fmax(GROWTH_BYTES_MIN, GROWTH_PEAK_SHARE * heap->totals[HEAP_EVENT_PEAK].amount);
        AUTO_VEC index_vec found = {0};

        for (enum heap_event event = HEAP_EVENT_LEAKED; event >= HEAP_EVENT_PEAK; event--) {
                AUTO_VEC heap_site_vec sites = {0};

                heap_sites_find(report, NULL, event, &sites);
                vec_each(site, &sites) {
                        bool is_new = found.count < GROWTHS_MAX &&
                                      (!found.count || found.items[0] != site->stack);
                        double seconds = is_new && is_sure(site, event, least)
                                                 ? steady_seconds(report, site, event)
                                                 : 0;

                        if (seconds == 0)
                                continue;

                        struct finding *finding = add_finding(evidence, "heap-growth", site, event);

                        *vec_push(&found) = site->stack;
                        finding->headline =
                                SAY(evidence, "The heap grows steadily: %s adds %s a second%s.",
                                    site->name,
                                    heap_amount_text(report, event,
                                                     site->figures[event].amount / seconds),
                                    event == HEAP_EVENT_LEAKED && !heap->is_unfinished
                                            ? ", and never frees it"
                                            : "");
                        finding->detail =
                                SAY(evidence, "%s over %.2f s, allocated at %s. %s",
                                    figure_text(evidence, site, event), seconds, site->place,
                                    event == HEAP_EVENT_PEAK
                                            ? "It is freed later, but a longer run would need more."
                                            : "A longer run would need more.");
                }
        }
}

static const char *churn_advice(const struct evidence *evidence, double block_bytes)
{
        double share = evidence_share(evidence, evidence_activity(evidence, ACTIVITY_ALLOCATION));
        const char *advice = block_bytes >= LARGE_BLOCK_BYTES
                                     ? "Keep one block for reuse: the kernel may have to clear its "
                                       "pages each time."
                                     : "Reuse them, or keep them on the stack.";

        if (!event_is_time(&evidence->event) || share < 0.01)
                return advice;
        return SAY(evidence, "All allocation takes %s of %s. %s", evidence_percent(evidence, share),
                   evidence->whole, advice);
}

/* Gives the site that it names, or NO_INDEX. */
static uint32_t find_churn(const struct evidence *evidence, const bool *short_lived,
                           enum heap_event event, double least_rate, uint32_t named)
{
        struct report *report = evidence->report;
        uint32_t index = report->heap.events[event];
        double cpu_seconds = evidence->profile->events.items[index].cpu_seconds /
                             events_count_runs(evidence->profile, index);
        AUTO_VEC heap_site_vec sites = {0};

        heap_sites_find(report, short_lived, event, &sites);
        if (!sites.count || cpu_seconds < CHURN_CPU_SECONDS_MIN || sites.items->stack == named ||
            !is_sure(sites.items, event, least_rate * cpu_seconds))
                return NO_INDEX;

        const struct heap_site *site = sites.items;
        struct finding *finding = add_finding(evidence, "heap-churn", site, event);
        double calls = fmax(1, site->figures[HEAP_EVENT_ALLOCATIONS].amount);
        double block_bytes = site->figures[HEAP_EVENT_ALLOCATED].amount / calls;

        finding->headline =
                SAY(evidence, "Churn: short-lived blocks from %s are %s of %s.", site->name,
                    evidence_percent(evidence, finding->value),
                    event == HEAP_EVENT_ALLOCATIONS ? "all allocations" : "the bytes allocated");
        finding->detail = SAY(
                evidence, "%s blocks of %s on average, allocated at %s and freed within %d ms. %s",
                heap_amount_text(report, HEAP_EVENT_ALLOCATIONS, calls),
                heap_amount_text(report, HEAP_EVENT_ALLOCATED, block_bytes), site->place,
                HEAP_SHORT_LIFE_MS, churn_advice(evidence, block_bytes));
        return site->stack;
}

void find_heap_use(const struct evidence *evidence)
{
        const struct profile *profile = evidence->profile;

        if (!evidence->report->heap.is_known)
                return;

        AUTO_FREE bool *short_lived = alloc_zeroed(profile->label_sets.count, sizeof(*short_lived));

        for (uint32_t set = 0; set < profile->label_sets.count; set++)
                short_lived[set] = names_compare(profile_label_text(profile, set, LABEL_LIFETIME),
                                                 HEAP_SHORT_LIFE) == 0;
        if (!evidence->report->heap.misses_frees) {
                find_holder_at_death(evidence);
                find_growth(evidence);
        }
        find_churn(
                evidence, short_lived, HEAP_EVENT_ALLOCATED, CHURN_BYTES,
                find_churn(evidence, short_lived, HEAP_EVENT_ALLOCATIONS, CHURN_CALLS, NO_INDEX));
}
