/* The findings of a contended lock, of syncs, and of many small transfers.
 *
 * Threads that idle, or wait for a CPU, would dilute any share of the whole. So these count
 * against the rest, the busy time. */
#include <fnmatch.h>
#include <math.h>

#include "psprocess/view/attribution.h"
#include "psprocess/view/findings/evidence.h"
#include "psprocess/view/rows.h"
#include "psprocess/view/sections.h"
#include "psprocess/view/transfers.h"
#include "psprocess/view/wait_rows.h"
#include "psprof/text.h"

/* A cost stands out with this share of both the busy time and the run's duration. One of the two
 * may be as low as the second. */
#define HIGH_SHARE 0.05
#define LOW_SHARE 0.01
#define LOCKS_MAX 2
/* Of a cost, for a line or a file to be named. */
#define LEADING_SHARE 0.25
#define HOLDER_SAMPLES_MIN 10
#define NAME_BYTES_MAX 48
/* With more time for each call, their number is not what costs. */
#define SMALL_CALL_NS_MAX 2e5

#define SYNC_CALLS "@(fsync|fdatasync|msync|sync|syncfs|sync_file_range)"

static const struct direction {
        const char *kind;
        const char *noun;
        const char *calls; /* the functions and system calls that go this way */
        const char *advice;
} reading = {"small-reads", "read", "*@(read|get|scanf|underflow|uflow|istream)*",
             "Read larger pieces, or through a buffer."},
  writing = {"small-writes", "write", "*@(write|put|printf|flush|overflow|ostream|endl)*",
             "Write larger pieces, and flush less often."};

/* Samples that one cause accounts for. */
struct cost {
        struct weight weight;
        struct table sites; /* of struct site_sum */
};

struct site_sum {
        uint32_t site;
        uint32_t stack; /* one that has it */
        struct weight weight;
};

static void cost_deinit(struct cost *cost)
{
        table_deinit(&cost->sites);
}

/* Of the samples in those sets whose call or system call matches the pattern, if there is one. */
static struct cost measure(const struct evidence *evidence, const bool *sets, const char *pattern)
{
        const struct profile *profile = evidence->profile;
        struct cost cost = {.sites = table_empty(sizeof(uint32_t), sizeof(struct site_sum))};
        GUARD(result_deinit)
        struct result result =
                query_run(profile, (struct query){BY_STACK, .labels = STATE_LABELS, .sets = sets});

        result_each(found, &result) {
                const struct stack_context *context = &profile->contexts.items[found->id];
                const char *call = profile_label_text(profile, found->labels, LABEL_SYSTEM_CALL)
                                           ?: context->call;

                if (pattern && (!call || fnmatch(pattern, call, FNM_EXTMATCH) != 0))
                        continue;
                weight_add(&cost.weight, found->weights[0]);
                if (context->owner == NO_INDEX)
                        continue;

                struct site_sum *sum = table_insert(
                        &cost.sites, &evidence->report->own_places[found->id].site, NULL);

                sum->stack = found->id;
                weight_add(&sum->weight, found->weights[0]);
        }
        return cost;
}

static bool stands_out(const struct evidence *evidence, struct weight weight)
{
        const struct profile *profile = evidence->profile;
        double seconds = (double)weight.amount * evidence->report->parallel.unit_seconds;
        double busy = 1 - evidence_share(evidence, evidence_activity(evidence, ACTIVITY_SLEEP)) -
                      evidence_share(evidence, evidence_activity(evidence, ACTIVITY_OPENMP)) -
                      evidence_share(evidence, evidence_activity(evidence, ACTIVITY_RUNNABLE));
        double duration =
                sections_sampled_run_seconds(profile) * (double)profile->labels[LABEL_RANK].count;

        return seconds >= LOW_SHARE * duration &&
               evidence_exceeds(evidence, weight,
                                busy * (seconds >= HIGH_SHARE * duration ? LOW_SHARE : HIGH_SHARE));
}

/* Of the placed samples, since time in the kernel may have no place. NULL if none leads. */
static const struct site_sum *leading_site(const struct evidence *evidence, const struct cost *cost)
{
        const struct site_sum *top = NULL;
        double placed = 0;

        for (size_t i = 0; i < cost->sites.count; i++) {
                const struct site_sum *sum = table_at(&cost->sites, i);

                placed += (double)sum->weight.amount;
                if (!top || (COMPARE(sum->weight.amount, top->weight.amount)
                                     ?: strcmp(site_label(evidence->report, top->stack),
                                               site_label(evidence->report, sum->stack))) > 0)
                        top = sum;
        }
        return top && top->weight.samples >= 3 &&
                               (double)top->weight.amount >= LEADING_SHARE * placed
                       ? top
                       : NULL;
}

/* detail follows the line that leads. */
static struct finding *add_finding(const struct evidence *evidence, const char *kind,
                                   const char *subject, const struct cost *cost, const char *detail)
{
        const struct site_sum *site = leading_site(evidence, cost);
        const char *amount = evidence_amount(evidence, (double)cost->weight.amount);
        struct finding *finding =
                evidence_add_share(evidence, kind, subject, cost->weight,
                                   site ? SAY(evidence, "That is %s, most often %s. %s", amount,
                                              site_brief(evidence->report, site->stack), detail)
                                        : SAY(evidence, "That is %s. %s", amount, detail));

        finding->function = site ? evidence->report->owners[site->stack] : NO_INDEX;
        finding->command = evidence_command(
                evidence, evidence->event.unit == UNIT_WALL_NS ? "-b --waits" : "-b --activity");
        return finding;
}

/* A path keeps its end. */
static const char *brief(const struct evidence *evidence, const char *name)
{
        size_t length = strlen(name);
        const char *end = name + saturating_sub(length, NAME_BYTES_MAX - 3);

        while ((*end & 0xc0) == 0x80)
                end++;
        return length <= NAME_BYTES_MAX ? name : SAY(evidence, "...%s", end);
}

static const char *describe_holder(const struct evidence *evidence, const char *lock)
{
        struct report *report = evidence->report;
        const struct profile *profile = evidence->profile;
        AUTO_FREE bool *sets = alloc_zeroed(profile->label_sets.count, sizeof(*sets));
        AUTO_VEC row_vec rows = {0};

        if (strcmp(lock, AGENTS_LOCK) == 0)
                return "That is a cost of measuring: without psrun, the program does not wait "
                       "there.";
        for (uint32_t set = 0; set < profile->label_sets.count; set++)
                sets[set] = wait_name(profile, set, LABEL_HELD_LOCK) == lock;
        holder_rows_add(report, sets, &rows, report_new_weights(report, 1));
        if (!rows.count || rows.items->self->samples < HOLDER_SAMPLES_MIN)
                return "Hold it for less time, or give each thread its own data.";

        /* Only the row of waiting for a CPU has no function. */
        const struct row *top = rows.items;
        bool lacks_cpu = top->function == NO_INDEX;

        if (lacks_cpu && (rows.count == 1 || (++top)->self->samples < HOLDER_SAMPLES_MIN))
                return "Its holder was seen waiting for a CPU.";

        const char *place = top->label + strlen(lock) + strlen(": ");

        return SAY(evidence, "Its holder was seen %s%s%s.",
                   lacks_cpu ? "waiting for a CPU, and " : "",
                   text_starts_with(place, "blocked in ") ? "" : "in ", place);
}

static void find_locks(struct evidence *evidence)
{
        const struct profile *profile = evidence->profile;
        AUTO_FREE bool *working = sets_with(profile, LABEL_ACTIVITY,
                                            ~(1U << ACTIVITY_HELPER | 1U << ACTIVITY_MPI_STARTUP));
        AUTO_FREE bool *sets = alloc_zeroed(profile->label_sets.count, sizeof(*sets));
        AUTO_VEC row_vec locks = {0};

        wait_rows_add(evidence->report, &wait_tables[WAIT_LOCKS], working, &locks);
        for (size_t i = 0;
             i < locks.count && i < LOCKS_MAX && stands_out(evidence, *locks.items[i].self); i++) {
                const char *lock = locks.items[i].label;

                for (uint32_t set = 0; set < profile->label_sets.count; set++)
                        sets[set] = working[set] && wait_name(profile, set, LABEL_LOCK) == lock;

                GUARD(cost_deinit) struct cost cost = measure(evidence, sets, NULL);
                bool is_variable = !strstr(lock, "lock at ") &&
                                   !text_starts_with(lock, "file lock on ") && *lock != '(';

                add_finding(evidence, "contention",
                            SAY(evidence, "Waiting for %s%s takes",
                                is_variable    ? "the lock "
                                : *lock == '(' ? ""
                                               : "the ",
                                brief(evidence, lock)),
                            &cost, describe_holder(evidence, lock));
                evidence->explained_locks += evidence_share(evidence, cost.weight);
        }
}

static void find_syncs(struct evidence *evidence)
{
        const struct profile *profile = evidence->profile;
        AUTO_FREE bool *sets = sets_with(profile, LABEL_ACTIVITY, 1U << ACTIVITY_IO);
        GUARD(cost_deinit) struct cost cost = measure(evidence, sets, SYNC_CALLS);
        AUTO_VEC row_vec files = {0};

        if (!stands_out(evidence, cost.weight))
                return;
        for (uint32_t set = 0; set < profile->label_sets.count; set++)
                sets[set] &= fnmatch(SYNC_CALLS,
                                     profile_label_text(profile, set, LABEL_SYSTEM_CALL) ?: "",
                                     FNM_EXTMATCH) == 0;
        wait_rows_add(evidence->report, &wait_tables[WAIT_FILES], sets, &files);

        bool has_file = files.count && 2 * files.items->self->amount >= cost.weight.amount;

        add_finding(evidence, "syncs", "Syncing files takes", &cost,
                    SAY(evidence, "%sEach sync waits for the device, so make fewer.",
                        has_file ? SAY(evidence, "Most of it is for %s. ",
                                       brief(evidence, files.items->label))
                                 : ""));
        evidence->explained_io += evidence_share(evidence, cost.weight);
}

struct traffic {
        uint64_t calls, bytes;
};

static struct traffic traffic_of(struct transfers transfers, const struct direction *direction)
{
        return direction == &reading ? (struct traffic){transfers.reads, transfers.read_bytes}
                                     : (struct traffic){transfers.writes, transfers.written_bytes};
}

static bool is_small(struct traffic traffic)
{
        return transfers_are_small(traffic.calls, traffic.bytes);
}

/* Where the transfers are not small on the whole, those of some threads may be. A wait for a pipe
 * or socket is for its other end, whatever the size. */
static void find_small_transfers(struct evidence *evidence, const struct direction *direction)
{
        const struct profile *profile = evidence->profile;
        const struct label_value *threads = profile->labels[LABEL_THREAD].items;
        AUTO_FREE bool *sets = sets_with(profile, LABEL_ACTIVITY, 1U << ACTIVITY_IO);
        struct traffic traffic = traffic_of(transfers_measure(evidence->report), direction);
        bool by_thread = !is_small(traffic);

        if (traffic.calls < SMALL_CALLS_MIN || (by_thread && evidence->report->request->has_range))
                return;
        if (by_thread)
                traffic = (struct traffic){0};
        for (size_t i = 0; by_thread && i < profile->labels[LABEL_THREAD].count; i++) {
                struct traffic own = traffic_of(threads[i].transfers, direction);

                if (is_small(own))
                        traffic = (struct traffic){traffic.calls + own.calls,
                                                   traffic.bytes + own.bytes};
        }
        for (uint32_t set = 0; set < profile->label_sets.count; set++) {
                const char *file = wait_name(profile, set, LABEL_FILE);
                bool is_stored = file && *file == '/' && !text_starts_with(file, "/dev/");

                sets[set] = sets[set] &&
                            (is_stored || profile_thread_state(profile, set) != THREAD_BLOCKED) &&
                            (!by_thread || profile_thread(profile, set)->traits &
                                                   (direction == &reading ? TRAIT_SMALL_READS
                                                                          : TRAIT_SMALL_WRITES));
        }

        GUARD(cost_deinit) struct cost cost = measure(evidence, sets, direction->calls);
        double time_ns = (double)cost.weight.amount * evidence->report->parallel.unit_seconds *
                         NS_PER_SECOND;

        if (!is_small(traffic) || !stands_out(evidence, cost.weight) ||
            time_ns > SMALL_CALL_NS_MAX * (double)traffic.calls)
                return;
        add_finding(evidence, direction->kind,
                    SAY(evidence, "Many small %ss take", direction->noun), &cost,
                    SAY(evidence, "There are %s. %s",
                        transfers_describe(evidence->report, direction->noun, traffic.calls,
                                           traffic.bytes),
                        direction->advice))
                ->command = evidence_command(evidence, "-b --activity");
        evidence->explained_io += evidence_share(evidence, cost.weight);
}

void find_costly_waits(struct evidence *evidence)
{
        find_locks(evidence);
        find_syncs(evidence);
        find_small_transfers(evidence, &reading);
        find_small_transfers(evidence, &writing);
}
