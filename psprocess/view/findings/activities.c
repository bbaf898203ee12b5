/* The findings of time that goes to something other than computing. */
#include <fnmatch.h>

#include "psprocess/view/attribution.h"
#include "psprocess/view/call_sites.h"
#include "psprocess/view/findings/evidence.h"
#include "psprocess/view/wait_rows.h"

#define COPYING_SHARE 0.15
#define BLOCKED_SHARE 0.25
/* Of an activity: if other findings account for this much of it, it has no cause of its own. */
#define EXPLAINED_SHARE 0.67
/* Of an activity, for a call site to be named. */
#define LEADING_SHARE 0.10

static const struct costly_activity {
        enum activity activity;
        double min_share;
        const char *kind;
        const char *subject;
        const char *advice;
} costly[] = {
        {ACTIVITY_MPI, 0.10, "mpi", "MPI takes"},
        {ACTIVITY_MPI_STARTUP, 0.25, "startup", "MPI's start and end take",
         "That cost is fixed, so a longer run would show the program better."},
        {ACTIVITY_OPENMP, 0.10, "openmp", "The OpenMP runtime takes",
         "Threads wait there at barriers and locks, and between regions: use fewer and larger "
         "regions."},
        {ACTIVITY_IO, 0.10, "io", "I/O takes",
         "That is formatting, transfers and waiting for them."},
        {ACTIVITY_ALLOCATION, 0.10, "allocator", "The memory allocator takes",
         "Reuse buffers, or allocate many objects at once."},
        {ACTIVITY_LOCKS, 0.10, "locks", "Locks take",
         "Hold them for less time, or give each thread its own data."},
        {ACTIVITY_RUNNABLE, 0.10, "runnable", "Threads wait for a CPU for",
         "There are more busy threads than CPUs that they may use."},
        {ACTIVITY_KERNEL, 0.20, "kernel", "The kernel takes",
         "That is system calls and page faults."},
};

static const char *explain_mpi(const struct evidence *evidence, double share)
{
        const struct efficiency *efficiency = &evidence->report->parallel.efficiency;

        if (efficiency->obstacle || !efficiency->sees_peers)
                return "That is communication, and waiting for other ranks.";
        if (evidence->explained_mpi >= EXPLAINED_SHARE * share)
                return "Most of it is waiting for the busiest rank.";
        if (efficiency->most_outside - efficiency->mean_outside >
            efficiency->elapsed - efficiency->most_outside)
                return "More of it comes from uneven loads than from communication.";
        return SAY(evidence,
                   "Even the busiest rank spends %s of its time in MPI: on transfers, or "
                   "waiting for ranks that are slow in turn.",
                   evidence_percent(evidence, 1 - efficiency->communication));
}

static const char *advice_for(const struct evidence *evidence, const struct costly_activity *cost,
                              double share)
{
        if (cost->activity == ACTIVITY_MPI)
                return explain_mpi(evidence, share);
        if (cost->activity == ACTIVITY_LOCKS && !evidence->profile->has_stacks &&
            !evidence->profile->labels[LABEL_LOCK].count)
                return "Without stacks, this includes threads that idle on a condition or in a "
                       "join.";
        return cost->advice;
}

static double explained_share(const struct evidence *evidence, enum activity activity)
{
        return activity == ACTIVITY_OPENMP  ? evidence->explained_openmp
               : activity == ACTIVITY_LOCKS ? evidence->explained_locks
               : activity == ACTIVITY_IO    ? evidence->explained_io
                                            : 0;
}

static void find_costly(const struct evidence *evidence, const struct costly_activity *cost)
{
        struct weight weight = evidence_activity(evidence, cost->activity);
        double share = evidence_share(evidence, weight);
        const struct call_row *site = call_sites_leading(evidence->report, cost->activity);
        const char *advice = advice_for(evidence, cost, share);

        if (!evidence_exceeds(evidence, weight, cost->min_share) ||
            explained_share(evidence, cost->activity) >= EXPLAINED_SHARE * share)
                return;
        if (site && (double)site->row.self[0].amount < LEADING_SHARE * (double)weight.amount)
                site = NULL;
        if (site)
                advice =
                        SAY(evidence, "%s has %s. %s", site->brief,
                            evidence_percent(evidence, evidence_share(evidence, site->row.self[0])),
                            advice);

        struct finding *finding =
                evidence_add_share(evidence, cost->kind, cost->subject, weight, advice);

        if (site)
                finding->function = site->row.function;
        if (call_sites_leading(evidence->report, cost->activity))
                finding->command = evidence_command(evidence, "-b --activity");
}

static void find_copying(const struct evidence *evidence)
{
        const struct profile *profile = evidence->profile;
        AUTO_FREE bool *sets = sets_with(profile, LABEL_ACTIVITY, 1U << ACTIVITY_COMPUTE);
        AUTO_VEC index_vec ids = {0};

        vec_each(context, &profile->contexts)
                *vec_push(&ids) = context->call && fnmatch("*(_)mem@(cpy|move|set)*", context->call,
                                                           FNM_EXTMATCH) == 0
                                          ? 0
                                          : NO_INDEX;

        GUARD(result_deinit)
        struct result result =
                query_run(profile, (struct query){BY_STACK, ids.items, .sets = sets});
        const struct weight *weights = result_find(&result, 0);

        if (weights && evidence_exceeds(evidence, weights[0], COPYING_SHARE))
                evidence_add_share(evidence, "copying", "Copying and clearing memory takes",
                                   weights[0], "Its callers show which copies to avoid.");
}

/* Further sentences, each after a space. */
static const char *name_blockers(const struct evidence *evidence, const bool *sets,
                                 struct weight idle)
{
        AUTO_VEC row_vec files = {0};
        double idle_share = evidence_share(evidence, idle);

        wait_rows_add(evidence->report, &wait_tables[WAIT_FILES], sets, &files);

        double file_share = files.count ? evidence_share(evidence, *files.items->self) : 0;

        return SAY(evidence, "%s%s",
                   idle_share >= LEADING_SHARE
                           ? SAY(evidence,
                                 " For %.0f%% they idle on a condition, a barrier or a join.",
                                 100 * idle_share)
                           : "",
                   files.count && file_share >= LEADING_SHARE
                           ? SAY(evidence, " For %.0f%% they wait for %s.", 100 * file_share,
                                 files.items->label)
                           : "");
}

/* Of the waits that are not MPI's, OpenMP's or a helper thread's. Gives the share that ran. */
static double find_blocking(const struct evidence *evidence)
{
        const struct profile *profile = evidence->profile;
        AUTO_FREE bool *sets = sets_with(profile, LABEL_USE, WORKING_USES);
        GUARD(result_deinit)
        struct result doings =
                query_run(profile, (struct query){.labels = STATE_LABELS, .sets = sets});
        GUARD(result_deinit)
        struct result locks =
                query_run(profile, (struct query){.labels = LABEL_BIT(LABEL_LOCK), .sets = sets});
        struct weight states[THREAD_BLOCKED + 1] = {0};
        const char *top_call = NULL;
        struct weight top = {0}, idle = {0};

        result_each(lock, &locks)
                if (names_compare(profile_label_text(profile, lock->labels, LABEL_LOCK),
                                  NOT_A_LOCK) == 0)
                        idle = lock->weights[0];
        result_each(doing, &doings) {
                const char *call = profile_label_text(profile, doing->labels, LABEL_SYSTEM_CALL);
                enum thread_state state = profile_thread_state(profile, doing->labels);

                weight_add(&states[state], doing->weights[0]);
                if (call && state == THREAD_BLOCKED &&
                    (COMPARE(doing->weights[0].amount, top.amount)
                             ?: names_compare(top_call, call)) > 0) {
                        top_call = call;
                        top = doing->weights[0];
                }
        }

        /* Beside a wait that has a finding of its own, threads that idle are no news. */
        double named = evidence->explained_locks + evidence->explained_io;
        bool is_explained =
                named > 0 &&
                named + evidence_share(evidence, idle) >=
                        EXPLAINED_SHARE * evidence_share(evidence, states[THREAD_BLOCKED]);

        if (!is_explained && evidence_exceeds(evidence, states[THREAD_BLOCKED], BLOCKED_SHARE))
                evidence_add_share(
                        evidence, "blocked", "Threads are blocked for", states[THREAD_BLOCKED],
                        top_call ? SAY(evidence, "The longest wait is in %s, with %s.%s", top_call,
                                       evidence_percent(evidence, evidence_share(evidence, top)),
                                       name_blockers(evidence, sets, idle))
                                 : "Faster code will not shorten that part.")
                        ->command = evidence_command(evidence, "-b --activity");
        return 1 - evidence_share(evidence, states[THREAD_BLOCKED]) -
               evidence_share(evidence, states[THREAD_RUNNABLE]);
}

bool find_costly_activities(const struct evidence *evidence)
{
        for (size_t i = 0; i < ARRAY_COUNT(costly); i++)
                find_costly(evidence, &costly[i]);
        find_copying(evidence);
        return evidence->event.unit == UNIT_WALL_NS && find_blocking(evidence) < 0.5;
}
