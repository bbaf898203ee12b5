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

struct finder {
        struct report *report;
        struct profile *profile;
        const struct sampled_event *event; /* the first */
        const char *whole;                 /* "the CPU time" */
        const struct balance *balance;
};

#define SAY(finder, ...) names_printf(&(finder)->profile->names, __VA_ARGS__)

static double share_of(const struct finder *finder, struct weight weight)
{
        return (double)weight.amount / (double)finder->event->total.amount;
}

static bool exceeds(const struct finder *finder, struct weight weight, double min_share)
{
        return noise_share_bound(finder->event, share_of(finder, weight), -1) >= min_share;
}

/* Adds "SUBJECT 45% of the CPU time." */
static void add_share(const struct finder *finder, const char *kind, const char *subject,
                      struct weight weight, uint32_t function, const char *advice)
{
        double share = share_of(finder, weight);

        *vec_push(&finder->report->findings) = (struct finding){
                kind, SAY(finder, "%s %.0f%% of %s.", subject, 100 * share, finder->whole),
                SAY(finder, "%" PRIu64 " of %" PRIu64 " samples. %s", weight.samples,
                    finder->report->totals[0].samples, advice),
                share, function};
}

static const char *headline_name(const struct finder *finder, const char *label)
{
        return strlen(label) > NAME_BYTES_MAX ? function_short_name(&finder->profile->names, label)
                                              : label;
}

static const char *label_of(const struct finder *finder, uint32_t function)
{
        return headline_name(finder, finder->report->function_labels[function]);
}

static bool loop_holds(const struct listing *listing, const struct loop *loop,
                       const struct block *block)
{
        for (uint32_t i = block->loop; i != NO_INDEX; i = listing->loops.items[i].parent)
                if (&listing->loops.items[i] == loop)
                        return true;
        return false;
}

static const char *describe_loop(const struct finder *finder, const struct listing *listing,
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
                return SAY(finder, "Its hottest instruction is at %s:%" PRIu32 ".",
                           text_base_name(hottest->file), hottest->line);
        return SAY(finder, "Its hottest instruction is at 0x%" PRIx64 ".", hottest->address);
}

/* The heaviest loop, or one inside it that has nearly all of its samples. */
static bool find_hot_loop(const struct finder *finder, const listing_vec *listings)
{
        const struct listing *holder = NULL;
        const struct loop *best = NULL;

        vec_each(listing, listings)
                vec_each(loop, &listing->loops) {
                        bool is_inner = listing == holder && loop->parent != NO_INDEX &&
                                        &listing->loops.items[loop->parent] == best;

                        if (exceeds(finder, loop->weights[0], HOT_LOOP_SHARE) &&
                            (!best || share_of(finder, loop->weights[0]) >
                                              share_of(finder, best->weights[0]) *
                                                      (is_inner ? INNER_LOOP_SHARE : 1))) {
                                holder = listing;
                                best = loop;
                        }
                }
        if (best)
                add_share(finder, "loop",
                          SAY(finder, "One loop in %s has", label_of(finder, holder->function)),
                          best->weights[0], holder->function, describe_loop(finder, holder, best));
        return best != NULL;
}

static void find_hot_function(const struct finder *finder, const struct row *top)
{
        const char *name = label_of(finder, top->function);

        if (exceeds(finder, top->self[0], HOT_FUNCTION_SHARE))
                add_share(finder, "function", SAY(finder, "%s has", name), top->self[0],
                          top->function, "That is its own code, without what it calls.");
        else if (noise_share_bound(finder->event, share_of(finder, top->self[0]), 1) < FLAT_SHARE)
                add_share(finder, "flat",
                          SAY(finder, "The profile is flat: the top function, %s, has", name),
                          top->self[0], top->function,
                          "Look for a costly caller rather than for a hot spot.");
}

/* A loop cannot have more than its function, so few functions ever need decoding. */
static void find_hot_code(const struct finder *finder)
{
        struct report *report = finder->report;
        bool has_listings = report->request->needs & NEEDS_HOT_CODE;
        GUARD(listings_deinit) listing_vec listings = {0};
        AUTO_VEC row_vec functions = {0};

        if (!has_listings) {
                listings_select_hottest(report, &listings, (size_t)(1 / HOT_LOOP_SHARE));
                while (listings.count &&
                       !exceeds(finder, listings.items[listings.count - 1].own[0], HOT_LOOP_SHARE))
                        listings.count--;
                listings_decode(report, &listings);
        }
        if (find_hot_loop(finder, has_listings ? &report->listings : &listings))
                return;
        summary_add_rows(report, SUMMARY_FUNCTION, (struct query){0}, &functions);
        if (functions.count && functions.items[0].function != UNKNOWN_FUNCTION)
                find_hot_function(finder, &functions.items[0]);
}

static void find_overheads(const struct finder *finder)
{
        GUARD(result_deinit) struct result sums = overheads_weigh(finder->profile);

        result_each(sum, &sums) {
                const struct overhead *overhead = &overheads[sum->id];

                if (exceeds(finder, sum->weights[0], overhead->min_share))
                        add_share(finder, overhead->kind, overhead->subject, sum->weights[0],
                                  NO_INDEX, overhead->advice);
        }
}

/* Returns whether threads are mostly off the CPU, which makes hot code beside the point. */
static bool find_waiting(const struct finder *finder)
{
        const struct profile *profile = finder->profile;
        struct weight states[THREAD_BLOCKED + 1] = {0};
        const char *top_call = NULL;
        uint64_t top_amount = 0;

        if (finder->event->unit != UNIT_WALL_NS)
                return false;
        GUARD(result_deinit)
        struct result doings =
                query_run(profile, (struct query){.labels = LABEL_BIT(LABEL_STATE) |
                                                            LABEL_BIT(LABEL_SYSTEM_CALL)});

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
        if (exceeds(finder, states[THREAD_BLOCKED], BLOCKED_SHARE))
                add_share(finder, "blocked", "Threads are blocked for", states[THREAD_BLOCKED],
                          NO_INDEX,
                          top_call
                                  ? SAY(finder, "The longest wait is in %s, with %.0f%%.", top_call,
                                        percent_of((double)top_amount,
                                                   (double)finder->event->total.amount))
                                  : "Faster code will not shorten that part.");
        if (exceeds(finder, states[THREAD_RUNNABLE], RUNNABLE_SHARE))
                add_share(finder, "runnable", "Threads wait for a CPU for", states[THREAD_RUNNABLE],
                          NO_INDEX, "There are more busy threads than CPUs that they may use.");
        return share_of(finder, states[THREAD_RUNNING]) < 0.5;
}

static bool is_uneven(const struct finder *finder, const struct spread *spread)
{
        return (double)spread->max - spread->mean >=
                       IMBALANCE_SHARE * (double)finder->balance->whole.max &&
               noise_is_outlier(finder->event, (double)spread->max, spread->mean,
                                report_groups(finder->report)->count);
}

/* Ranks are peers by design. Threads may be helpers, and by the wall clock only their lives differ.
 */
static bool groups_are_peers(const struct finder *finder)
{
        const struct balance *balance = finder->balance;
        size_t count = report_groups(finder->report)->count, workers = 0;

        if (finder->report->split == LABEL_RANK)
                return true;
        if (finder->event->unit == UNIT_WALL_NS)
                return false;
        for (size_t i = 0; i < count; i++)
                workers += (double)balance->group_totals[i].amount >=
                           WORKER_SHARE * (double)balance->whole.max;
        return 2 * workers > count;
}

/* Ranks that wait by spinning have equal totals: their imbalance shows in the program's own
 * functions, and upside down in those of the library that waits. */
static const struct spread *find_uneven_function(const struct finder *finder)
{
        vec_each(spread, &finder->balance->functions)
                if (is_uneven(finder, spread) && is_own_work(finder->profile, spread->function))
                        return spread;
        return NULL;
}

static void find_imbalance(const struct finder *finder)
{
        const label_value_table *groups = report_groups(finder->report);
        const struct balance *balance = finder->balance;

        if (groups->count < 2 || !groups_are_peers(finder))
                return;

        const struct spread *spread = is_uneven(finder, &balance->whole) ? &balance->whole
                                      : finder->report->split == LABEL_RANK
                                              ? find_uneven_function(finder)
                                              : NULL;
        if (!spread)
                return;

        const struct label_value *busiest = &groups->items[spread->max_group];
        double saving = ((double)spread->max - spread->mean) / (double)balance->whole.max;

        *vec_push(&finder->report->findings) = (struct finding){
                "imbalance",
                SAY(finder, "%s: %s has %.2f times the mean%s%s.",
                    finder->report->split == LABEL_RANK ? "One rank holds the others up"
                                                        : "The work is uneven",
                    busiest->title, (double)spread->max / spread->mean,
                    spread->function == NO_INDEX ? "" : " in ",
                    spread->function == NO_INDEX ? "" : label_of(finder, spread->function)),
                SAY(finder, "An even split over all %zu would take %.0f%% off the busiest.%s",
                    groups->count, 100 * saving,
                    busiest->selector ? SAY(finder, " --only %s shows it alone.", busiest->selector)
                                      : ""),
                saving, spread->function};
}

static const char *describe_amount(const struct finder *finder, uint32_t event, double amount)
{
        return event_is_time(&finder->profile->events.items[event])
                       ? SAY(finder, "%.3f s", amount / 1e9)
                       : SAY(finder, "%.0f %s", amount,
                             unit_words[finder->profile->events.items[event].unit]);
}

/* The value is the change as a share of the base's total. */
static void add_change(const struct finder *finder, const char *subject,
                       const struct change *change)
{
        const struct comparison *comparison = finder->report->comparison;
        double difference = change->current - change->base;
        const char *headline =
                change->base == 0 ? SAY(finder, "%s is new.", subject)
                : change->current == 0
                        ? SAY(finder, "%s is gone.", subject)
                        : SAY(finder, "%s %s by %.0f%%.", subject, difference > 0 ? "grew" : "fell",
                              percent_of(fabs(difference), change->base));

        *vec_push(&finder->report->findings) = (struct finding){
                difference > 0 ? "growth" : "fall", headline,
                SAY(finder, "From %s to %s a run, which is beyond sampling noise.",
                    describe_amount(finder, comparison->event, change->base),
                    describe_amount(finder, comparison->event, change->current)),
                percent_of(difference, comparison->total.base) / 100, change->function};
}

/* The total, then the function that grew most and the one that fell most. */
static void find_changes(const struct finder *finder)
{
        const struct comparison *comparison = finder->report->comparison;

        if (comparison->total.real)
                add_change(finder, "The total", &comparison->total);
        vec_each(change, &comparison->leading)
                add_change(finder, headline_name(finder, change->label), change);
}

static int compare_findings(const void *left, const void *right)
{
        const struct finding *a = left, *b = right;

        return a->value != b->value ? COMPARE(b->value, a->value) : strcmp(a->kind, b->kind);
}

static const char *describe_whole(const struct finder *finder, const struct sampled_event *event)
{
        if (event_is_time(event))
                return event->unit == UNIT_WALL_NS ? "the wall-clock time" : "the CPU time";
        return SAY(finder, "the %s %s", event->name, unit_words[event->unit]);
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        struct finder finder = {report, report->profile, &report->profile->events.items[0]};

        (void)argument, (void)err;
        if (report->comparison)
                find_changes(&finder);
        if (report->comparison || report->is_base || finder.event->total.amount == 0)
                return true;

        struct balance *own_balance = report->balance ? NULL : balance_create(report, 0);

        finder.whole = describe_whole(&finder, finder.event);
        finder.balance = report->balance ?: own_balance;
        if (!find_waiting(&finder))
                find_hot_code(&finder);
        find_overheads(&finder);
        find_imbalance(&finder);
        balances_destroy(own_balance);
        vec_sort(&report->findings, compare_findings);
        if (report->findings.count > FINDINGS_MAX)
                report->findings.count = FINDINGS_MAX;
        return true;
}

const struct view findings_view = {.needs = NEEDS_WORKERS, .build = build};
