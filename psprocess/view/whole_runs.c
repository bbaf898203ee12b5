/* How a comparison's runs ended, and the CPU time and elapsed time that they took. */
#include "psprocess/view/whole_runs.h"

#include <math.h>
#include <signal.h>
#include <string.h>

#include "psprocess/view/gate.h"
#include "psprocess/view/sections.h"
#include "psprof/number.h"
#include "psprof/sampled_event.h"

/* The CPU time mostly goes with the samples' total, so it needs less of a level of its own. */
#define CPU_TIME_SHARE 0.5
/* Elapsed time follows the machine's load, so less growth than this is not worth a note. */
#define WAITING_MIN_GROWTH 0.25

/* How a server or an endless program is stopped on purpose. */
static bool is_stop_signal(int number)
{
        return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGPIPE ||
               number == SIGALRM;
}

static bool has_ending_of(const struct profile *profile, const struct document *model)
{
        vec_each(document, &profile->documents)
                if (document->ending == model->ending && document->status == model->status)
                        return true;
        return false;
}

/* other is the opposite side. NULL if the ending does not bias the comparison. */
static const char *describe_ending(struct names *names, const struct document *document,
                                   const struct profile *other)
{
        int status = document->status;

        if (document->ending == ENDING_PARTIAL)
                return "lacks the end of its run";
        if (document->ending == ENDING_SIGNALED &&
            !(is_stop_signal(status) && has_ending_of(other, document)))
                return names_printf(names, "was cut short by signal %d (%s)", status,
                                    strsignal(status));
        if (document->ending == ENDING_EXITED && status && !has_ending_of(other, document))
                return names_printf(names, "exited with status %d, as no run of the other side did",
                                    status);
        return NULL;
}

/* A range has cut its wall time down to the part within. */
static bool outlasts(const struct document *document, struct time_range range)
{
        return range.to_us && round(document->wall_seconds * US_PER_SECOND) >=
                                      (double)(range.to_us - range.from_us);
}

static const char *find_bad_ending(struct names *names, const struct profile *profile,
                                   struct time_range range, const struct profile *other)
{
        vec_each(document, &profile->documents) {
                const char *ending = describe_ending(names, document, other);

                if (ending && !outlasts(document, range))
                        return names_printf(names, "%s %s", document->source, ending);
        }
        return NULL;
}

static bool has_one_size(const struct profile *a, const struct profile *b)
{
        return a->documents.count * b->runs.count == b->documents.count * a->runs.count;
}

void whole_runs_check_work(struct report *report)
{
        struct names *names = &report->profile->names;
        const struct profile *sides[SIDE_COUNT] = {report->base->profile, report->profile};

        for (size_t side = SIDE_COUNT; side-- > 0 && !report->unfair;) {
                report->unfair = find_bad_ending(names, sides[side], report->request->ranges[side],
                                                 sides[!side]);
                if (!report->unfair && !has_one_size(sides[side], sides[!side]) &&
                    diagnostics_have(&sides[side]->diagnostics,
                                     (struct wording){DIAG_RANKS_MISSING}))
                        report->unfair = side == SIDE_BASE ? "the base lacks ranks"
                                                           : "the new side lacks ranks";
        }
        if (report->unfair)
                diagnose(report->profile, DIAG_UNFAIR, report->unfair);
}

/* One side of a comparison of an event that stands for CPU time. */
struct timed_side {
        const struct profile *profile;
        uint32_t event;
        uint32_t runs;
        double unit_ns;
};

static bool is_charged_as_sampled(const struct timed_side *side)
{
        const struct sampled_event *event = &side->profile->events.items[side->event];

        vec_each(document, &side->profile->documents)
                if (document->user_seconds < 0 || document->target == TARGET_MACHINE)
                        return false;
        return side->unit_ns > 0 && event->unit != UNIT_WALL_NS && !event->left_out.samples &&
               names_compare(event->domain, "kernel") != 0 &&
               !diagnostics_have(&side->profile->run_diagnostics, (struct wording){DIAG_PAUSED});
}

/* Takes a time for each run, and frees them. Without a spread to go by, they are trusted no more
 * than if they had been sampled. */
static struct observation observe_runs(const struct timed_side *side, double *seconds)
{
        struct observation seen = {
                .runs = side->runs,
                .quantum = side->unit_ns * noise_quantum(&side->profile->events.items[side->event]),
        };

        for (size_t run = 0; run < side->profile->runs.count; run++) {
                seen.amount += seconds[run] * NS_PER_SECOND;
                seen.sum_of_squares += pow(seconds[run] * NS_PER_SECOND, 2);
        }
        free(seconds);
        return seen;
}

enum charge { CHARGE_USER = 1, CHARGE_SYSTEM = 2 };

static struct trial try_charge(const struct timed_side sides[SIDE_COUNT], const char *label,
                               unsigned charges)
{
        struct observation seen[SIDE_COUNT];

        for (size_t side = 0; side < SIDE_COUNT; side++) {
                const struct profile *profile = sides[side].profile;
                double *seconds = alloc_zeroed(profile->runs.count, sizeof(*seconds));

                vec_each(document, &profile->documents)
                        if (document_sampled(document, sides[side].event))
                                seconds[document->run] +=
                                        (charges & CHARGE_USER ? document->user_seconds : 0) +
                                        (charges & CHARGE_SYSTEM ? document->system_seconds : 0);
                seen[side] = observe_runs(&sides[side], seconds);
        }
        return trial_make(label, seen[SIDE_BASE], seen[SIDE_CURRENT], CPU_TIME_SHARE);
}

static bool total_regressed(const struct comparison *comparison)
{
        vec_each(change, &comparison->regressions)
                if (change->label == comparison->total.label)
                        return true;
        return false;
}

static double growth_of(const struct change *change)
{
        return change->current - change->base;
}

static void compare_cpu_time(const struct comparer *comparer,
                             const struct timed_side sides[SIDE_COUNT])
{
        const struct change *sampled = &comparer->comparison->total;
        struct cpu_comparison *cpu = &comparer->report->cpu_time;
        struct trial total = try_charge(sides, TOTAL_LABEL, CHARGE_USER | CHARGE_SYSTEM);

        *cpu = (struct cpu_comparison){
                .is_known = true,
                .total = total.change,
                .user = try_charge(sides, "user", CHARGE_USER).change,
                .system = try_charge(sides, "system", CHARGE_SYSTEM).change,
                .sampled_growth = sampled->current * sides[SIDE_CURRENT].unit_ns -
                                  sampled->base * sides[SIDE_BASE].unit_ns,
                .regressed = gate_trips(comparer, &total) && !total_regressed(comparer->comparison),
        };
        cpu->is_unseen = cpu->total.real && cpu->sampled_growth / growth_of(&cpu->total) < 0.5;
        if (cpu->is_unseen)
                diagnose(comparer->report->profile, DIAG_CPU_TIME_UNSEEN,
                         growth_of(&cpu->total) / NS_PER_SECOND,
                         cpu->sampled_growth / NS_PER_SECOND,
                         growth_of(&cpu->system) / NS_PER_SECOND);
}

static void diagnose_waiting(const struct comparer *comparer,
                             const struct timed_side sides[SIDE_COUNT])
{
        struct observation seen[SIDE_COUNT];

        for (size_t side = 0; side < SIDE_COUNT; side++) {
                seen[side] =
                        observe_runs(&sides[side], sections_seconds_by_run(sides[side].profile));
                seen[side].runs = (uint32_t)sides[side].profile->runs.count;
        }

        struct trial elapsed = trial_make(TOTAL_LABEL, seen[SIDE_BASE], seen[SIDE_CURRENT], 1);
        double growth = growth_of(&elapsed.change);

        if (gate_trips(comparer, &elapsed) && growth >= WAITING_MIN_GROWTH * elapsed.change.base &&
            growth_of(&comparer->report->cpu_time.total) < growth / 2)
                diagnose(comparer->report->profile, DIAG_GATE_WAITING,
                         elapsed.change.base / NS_PER_SECOND,
                         elapsed.change.current / NS_PER_SECOND);
}

void whole_runs_compare_times(struct report *report)
{
        const struct profile *base = report->base->profile, *profile = report->profile;

        /* The kernel's figures are of whole processes, from their start to their end. */
        if (report->request->cuts_threads || report->request->has_range)
                return;
        vec_each(each, &report->comparisons) {
                const struct timed_side sides[SIDE_COUNT] = {
                        {base, each->base_event, each->base_runs,
                         event_unit_ns(base, each->base_event)},
                        {profile, each->event, each->runs, event_unit_ns(profile, each->event)}};
                const struct comparer comparer = {report, each};

                if (!is_charged_as_sampled(&sides[SIDE_BASE]) ||
                    !is_charged_as_sampled(&sides[SIDE_CURRENT]))
                        continue;
                compare_cpu_time(&comparer, sides);
                diagnose_waiting(&comparer, sides);
                return;
        }
}
