/* Findings: shares and differences that are large, and that sampling noise cannot explain.
 * They come from queries of their own, so no other view, format or limit on rows changes them. */
#include <math.h>

#include "psprocess/query/noise.h"
#include "psprocess/symbols/function_name.h"
#include "psprocess/view/balance.h"
#include "psprocess/view/listings.h"
#include "psprocess/view/overheads.h"
#include "psprocess/view/summaries.h"
#include "psprof/text.h"

#define HOT_LOOP_SHARE 0.30
/* Of the loop around it, for an inner loop to be named instead. */
#define INNER_LOOP_SHARE 0.90
#define HOT_FUNCTION_SHARE 0.25
#define FLAT_SHARE 0.10
#define BLOCKED_SHARE 0.25
#define RUNNABLE_SHARE 0.10
/* The excess of the busiest over the mean, as a share of the busiest's total. */
#define IMBALANCE_SHARE 0.10
/* A thread with less than this share of the busiest one's samples is a helper, not a worker. */
#define WORKER_SHARE 0.10
#define FINDINGS_MAX 6
/* A longer name is shortened in a headline. */
#define NAME_BYTES_MAX 60

struct evidence {
        struct report *report;
        struct profile *profile;
        const struct sampled_event *event; /* the first */
        const char *whole;                 /* "the CPU time" */
        const struct balance *balance;
};

#define SAY(evidence, ...) names_printf(&(evidence)->profile->names, __VA_ARGS__)

static double share_of(const struct evidence *evidence, struct weight weight)
{
        return (double)weight.amount / (double)evidence->event->total.amount;
}

static bool exceeds(const struct evidence *evidence, struct weight weight, double min_share)
{
        return noise_share_bound(evidence->event, share_of(evidence, weight), -1) >= min_share;
}

/* Adds "SUBJECT 45% of the CPU time." */
static void add_share(const struct evidence *evidence, const char *kind, const char *subject,
                      struct weight weight, uint32_t function, const char *advice)
{
        double share = share_of(evidence, weight);

        *vec_push(&evidence->report->findings) = (struct finding){
                kind, SAY(evidence, "%s %.0f%% of %s.", subject, 100 * share, evidence->whole),
                SAY(evidence, "%" PRIu64 " of %" PRIu64 " samples. %s", weight.samples,
                    evidence->report->totals[0].samples, advice),
                share, function};
}

static const char *headline_name(const struct evidence *evidence, const char *label)
{
        return strlen(label) > NAME_BYTES_MAX
                       ? function_short_name(&evidence->profile->names, label)
                       : label;
}

static const char *label_of(const struct evidence *evidence, uint32_t function)
{
        return headline_name(evidence, evidence->report->function_labels[function]);
}

static bool loop_holds(const struct listing *listing, const struct loop *loop,
                       const struct block *block)
{
        for (uint32_t i = block->loop; i != NO_INDEX; i = listing->loops.items[i].parent)
                if (&listing->loops.items[i] == loop)
                        return true;
        return false;
}

static const char *describe_loop(const struct evidence *evidence, const struct listing *listing,
                                 const struct loop *loop)
{
        const struct instruction *instructions = listing->instructions.items;
        const struct instruction *hottest =
                &instructions[listing->blocks.items[loop->first_block].first];

        vec_each(block, &listing->blocks) {
                if (!loop_holds(listing, loop, block))
                        continue;
                for (uint32_t i = block->first; i < block->first + block->count; i++)
                        if (instructions[i].weights[0].amount > hottest->weights[0].amount)
                                hottest = &instructions[i];
        }
        if (hottest->file && hottest->line)
                return SAY(evidence, "Its hottest instruction is at %s:%" PRIu32 ".",
                           text_base_name(hottest->file), hottest->line);
        return SAY(evidence, "Its hottest instruction is at 0x%" PRIx64 ".", hottest->address);
}

/* The heaviest loop, or one inside it that has nearly all of its samples. */
static bool find_hot_loop(const struct evidence *evidence, const listing_vec *listings)
{
        const struct listing *holder = NULL;
        const struct loop *best = NULL;

        vec_each(listing, listings)
                vec_each(loop, &listing->loops) {
                        bool is_inner = listing == holder && loop->parent != NO_INDEX &&
                                        &listing->loops.items[loop->parent] == best;

                        if (exceeds(evidence, loop->weights[0], HOT_LOOP_SHARE) &&
                            (!best || share_of(evidence, loop->weights[0]) >
                                              share_of(evidence, best->weights[0]) *
                                                      (is_inner ? INNER_LOOP_SHARE : 1))) {
                                holder = listing;
                                best = loop;
                        }
                }
        if (best)
                add_share(evidence, "loop",
                          SAY(evidence, "One loop in %s has", label_of(evidence, holder->function)),
                          best->weights[0], holder->function,
                          describe_loop(evidence, holder, best));
        return best != NULL;
}

static void find_hot_function(const struct evidence *evidence, const struct row *top)
{
        const char *name = label_of(evidence, top->function);

        if (exceeds(evidence, top->self[0], HOT_FUNCTION_SHARE))
                add_share(evidence, "function", SAY(evidence, "%s has", name), top->self[0],
                          top->function, "That is its own code, without what it calls.");
        else if (noise_share_bound(evidence->event, share_of(evidence, top->self[0]), 1) <
                 FLAT_SHARE)
                add_share(evidence, "flat",
                          SAY(evidence, "The profile is flat: the top function, %s, has", name),
                          top->self[0], top->function,
                          "Look for a costly caller rather than for a hot spot.");
}

/* A loop cannot have more than its function, so few functions ever need decoding. */
static void find_hot_code(const struct evidence *evidence)
{
        struct report *report = evidence->report;
        bool has_listings = report->request->needs & NEEDS_HOT_CODE;
        GUARD(listings_deinit) listing_vec listings = {0};
        AUTO_VEC row_vec functions = {0};

        if (!has_listings) {
                listings_select_hottest(report, &listings, (size_t)(1 / HOT_LOOP_SHARE));
                while (listings.count &&
                       !exceeds(evidence, listings.items[listings.count - 1].own[0],
                                HOT_LOOP_SHARE))
                        listings.count--;
                listings_decode(report, &listings);
        }
        if (find_hot_loop(evidence, has_listings ? &report->listings : &listings))
                return;
        summary_add_rows(report, SUMMARY_FUNCTION, (struct query){0}, &functions);
        if (functions.count && functions.items[0].function != UNKNOWN_FUNCTION)
                find_hot_function(evidence, &functions.items[0]);
}

static void find_overheads(const struct evidence *evidence)
{
        GUARD(result_deinit) struct result sums = overheads_weigh(evidence->profile);

        result_each(sum, &sums) {
                const struct overhead *overhead = &overheads[sum->id];

                if (exceeds(evidence, sum->weights[0], overhead->min_share))
                        add_share(evidence, overhead->kind, overhead->subject, sum->weights[0],
                                  NO_INDEX, overhead->advice);
        }
}

/* Returns whether threads are mostly off the CPU, which makes hot code beside the point. */
static bool find_waiting(const struct evidence *evidence)
{
        const struct profile *profile = evidence->profile;
        struct weight states[THREAD_BLOCKED + 1] = {0};
        const char *top_call = NULL;
        uint64_t top_amount = 0;

        if (evidence->event->unit != UNIT_WALL_NS)
                return false;
        GUARD(result_deinit)
        struct result doings = query_run(profile, (struct query){.labels = STATE_LABELS});

        result_each(doing, &doings) {
                const char *call = profile_label_text(profile, doing->labels, LABEL_SYSTEM_CALL);
                uint64_t amount = doing->weights[0].amount;

                weight_add(&states[profile_thread_state(profile, doing->labels)],
                           doing->weights[0]);
                if (call && (COMPARE(amount, top_amount) ?: names_compare(top_call, call)) > 0) {
                        top_call = call;
                        top_amount = amount;
                }
        }
        if (exceeds(evidence, states[THREAD_BLOCKED], BLOCKED_SHARE))
                add_share(evidence, "blocked", "Threads are blocked for", states[THREAD_BLOCKED],
                          NO_INDEX,
                          top_call ? SAY(evidence, "The longest wait is in %s, with %.0f%%.",
                                         top_call,
                                         percent_of((double)top_amount,
                                                    (double)evidence->event->total.amount))
                                   : "Faster code will not shorten that part.");
        if (exceeds(evidence, states[THREAD_RUNNABLE], RUNNABLE_SHARE))
                add_share(evidence, "runnable", "Threads wait for a CPU for",
                          states[THREAD_RUNNABLE], NO_INDEX,
                          "There are more busy threads than CPUs that they may use.");
        return share_of(evidence, states[THREAD_RUNNING]) < 0.5;
}

static bool is_uneven(const struct evidence *evidence, const struct spread *spread)
{
        return (double)spread->max - spread->mean >=
                       IMBALANCE_SHARE * (double)evidence->balance->whole.max &&
               noise_is_outlier(evidence->event, (double)spread->max, spread->mean,
                                report_groups(evidence->report)->count);
}

/* Ranks are peers by design. Threads may be helpers, and in wall time only their lives differ. */
static bool groups_are_peers(const struct evidence *evidence)
{
        const struct balance *balance = evidence->balance;
        size_t count = report_groups(evidence->report)->count, workers = 0;

        if (evidence->report->split == LABEL_RANK)
                return true;
        if (evidence->event->unit == UNIT_WALL_NS)
                return false;
        for (size_t i = 0; i < count; i++)
                workers += (double)balance->group_totals[i].amount >=
                           WORKER_SHARE * (double)balance->whole.max;
        return 2 * workers > count;
}

/* Ranks that wait by spinning have equal totals: their imbalance shows in the program's own
 * functions, and upside down in those of the library that waits. */
static const struct spread *find_uneven_function(const struct evidence *evidence)
{
        vec_each(spread, &evidence->balance->functions)
                if (is_uneven(evidence, spread) && is_own_work(evidence->profile, spread->function))
                        return spread;
        return NULL;
}

static void find_imbalance(const struct evidence *evidence)
{
        const label_value_table *groups = report_groups(evidence->report);
        const struct balance *balance = evidence->balance;

        if (groups->count < 2 || !groups_are_peers(evidence))
                return;

        const struct spread *spread = is_uneven(evidence, &balance->whole) ? &balance->whole
                                      : evidence->report->split == LABEL_RANK
                                              ? find_uneven_function(evidence)
                                              : NULL;
        if (!spread)
                return;

        const struct label_value *busiest = &groups->items[spread->max_group];
        double saving = ((double)spread->max - spread->mean) / (double)balance->whole.max;

        *vec_push(&evidence->report->findings) = (struct finding){
                "imbalance",
                SAY(evidence, "%s: %s has %.2f times the mean%s%s.",
                    evidence->report->split == LABEL_RANK ? "One rank holds the others up"
                                                          : "The work is uneven",
                    busiest->title, (double)spread->max / spread->mean,
                    spread->function == NO_INDEX ? "" : " in ",
                    spread->function == NO_INDEX ? "" : label_of(evidence, spread->function)),
                SAY(evidence, "An even split over all %zu would take %.0f%% off the busiest.%s",
                    groups->count, 100 * saving,
                    busiest->selector
                            ? SAY(evidence, " --only %s shows it alone.", busiest->selector)
                            : ""),
                saving, spread->function};
}

static const char *describe_amount(const struct evidence *evidence, uint32_t event, double amount)
{
        return event_is_time(&evidence->profile->events.items[event])
                       ? SAY(evidence, "%.3f s", amount / 1e9)
                       : SAY(evidence, "%.0f %s", amount,
                             unit_words[evidence->profile->events.items[event].unit]);
}

/* The value is the change as a share of the base's total. */
static void add_change(const struct evidence *evidence, const char *subject,
                       const struct change *change)
{
        const struct comparison *comparison = evidence->report->comparisons.items;
        double difference = change->current - change->base;
        const char *headline = change->base == 0 ? SAY(evidence, "%s is new.", subject)
                               : change->current == 0
                                       ? SAY(evidence, "%s is gone.", subject)
                                       : SAY(evidence, "%s %s by %.0f%%.", subject,
                                             difference > 0 ? "grew" : "fell",
                                             percent_of(fabs(difference), change->base));

        *vec_push(&evidence->report->findings) = (struct finding){
                difference > 0 ? "growth" : "fall", headline,
                SAY(evidence, "From %s to %s a run, which is beyond sampling noise.",
                    describe_amount(evidence, comparison->event, change->base),
                    describe_amount(evidence, comparison->event, change->current)),
                percent_of(difference, comparison->total.base) / 100, change->function};
}

/* The total, then the function that grew most and the one that fell most. */
static void find_changes(const struct evidence *evidence)
{
        const struct comparison *comparison = evidence->report->comparisons.items;

        if (comparison->total.real)
                add_change(evidence, "The total", &comparison->total);
        vec_each(change, &comparison->leading)
                add_change(evidence, headline_name(evidence, change->label), change);
}

static int compare_findings(const void *left, const void *right)
{
        const struct finding *a = left, *b = right;

        return a->value != b->value ? COMPARE(b->value, a->value) : strcmp(a->kind, b->kind);
}

static const char *describe_whole(const struct evidence *evidence,
                                  const struct sampled_event *event)
{
        if (event_is_time(event))
                return event->unit == UNIT_WALL_NS ? "the wall-clock time" : "the CPU time";
        return SAY(evidence, "the %s %s", event->name, unit_words[event->unit]);
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        struct evidence evidence = {report, report->profile, &report->profile->events.items[0]};

        (void)argument, (void)err;
        if (report->comparisons.items)
                find_changes(&evidence);
        if (report->comparisons.items || report->is_base || evidence.event->total.amount == 0)
                return true;

        GUARD(balance_deinit) struct balance own_balance = {0};

        if (!report->balances.count)
                balance_init(&own_balance, report, 0);
        evidence.whole = describe_whole(&evidence, evidence.event);
        evidence.balance = report->balances.count ? report->balances.items : &own_balance;
        if (!find_waiting(&evidence))
                find_hot_code(&evidence);
        find_overheads(&evidence);
        find_imbalance(&evidence);
        vec_sort(&report->findings, compare_findings);
        if (report->findings.count > FINDINGS_MAX)
                report->findings.count = FINDINGS_MAX;
        return true;
}

const struct view findings_view = {.needs = NEEDS_WORKERS, .build = build};
