/* The finding of the ranks that the others wait for, and of the functions in which they have more.
 */
#include <math.h>

#include "psprocess/query/noise.h"
#include "psprocess/view/attribution.h"
#include "psprocess/view/findings/evidence.h"
#include "psprof/ranks.h"

/* The excess of the busiest over the mean, as a share of the busiest's time. */
#define IMBALANCE_SHARE 0.10
/* A rank is named if it has this much of the runs' excesses, and others if they have this much of
 * its own. */
#define NEAR_SHARE 0.80
/* Of the busiest's excess, for a function to be named. */
#define FUNCTION_SHARE 0.10
#define FUNCTIONS_NAMED 3
#define NAMED_RANGES_MAX 5

struct function_excess {
        const char *name;
        uint32_t function;
        double amount;
};

typedef VEC(struct function_excess) function_excess_vec;

static int compare_excesses(const void *left, const void *right)
{
        const struct function_excess *a = left, *b = right;

        return COMPARE(b->amount, a->amount) ?: strcmp(a->name, b->name);
}

static const struct label_value *rank_of(const struct evidence *evidence, const struct team *team)
{
        return &evidence->profile->labels[LABEL_RANK].items[team->rank];
}

static const struct label_value *lead_of(const struct evidence *evidence, const struct team *team)
{
        return &evidence->profile->labels[LABEL_THREAD].items[team->lead];
}

static void find_excesses(const struct evidence *evidence, const struct rank_time *rank,
                          function_excess_vec *found)
{
        const struct profile *profile = evidence->profile;
        const struct report *report = evidence->report;
        const struct team *team = rank->team;
        AUTO_FREE bool *sets = sets_with(profile, LABEL_USE, WORKING_USES);
        struct query query = {BY_STACK, report->owners, .sets = sets};
        GUARD(result_deinit) struct result all = query_run(profile, query);

        for (uint32_t set = 0; set < profile->label_sets.count; set++)
                sets[set] =
                        sets[set] && !profile_is_pooled(profile, set) &&
                        (rank_of(evidence, team)->number >= 0
                                 ? label_value_of(profile, set, LABEL_RANK) == team->rank
                                 : labels_share_process(profile_label(profile, set, LABEL_THREAD),
                                                        lead_of(evidence, team)));

        GUARD(result_deinit) struct result own = query_run(profile, query);

        result_each(row, &own) {
                double amount = (double)row->weights[0].amount;
                double mean = (double)result_find(&all, row->id)[0].amount * rank->runs /
                              report->parallel.efficiency.rank_runs;

                if (row->id != UNKNOWN_FUNCTION &&
                    noise_is_outlier(&evidence->event, amount, mean, 1))
                        *vec_push(found) = (struct function_excess){
                                evidence_name(evidence, row->id), row->id, amount - mean};
        }
        vec_sort(found, compare_excesses);
}

static const char *name_functions(const struct evidence *evidence, const struct rank_time *busiest,
                                  double excess, uint32_t *function)
{
        AUTO_VEC function_excess_vec found = {0};
        AUTO_VEC text_buffer list = {0};
        double named = 0;

        if (busiest->unseen > excess)
                return SAY(evidence,
                           "For %s of that it is off the CPU or in the kernel, where psrun --wall "
                           "would show it.",
                           evidence_amount(evidence, busiest->unseen));
        if (lead_of(evidence, busiest->team)->is_pooled)
                return "psrun's document of that rank shows its functions.";
        find_excesses(evidence, busiest, &found);
        for (size_t i = 0; i < found.count && i < FUNCTIONS_NAMED; i++) {
                if (i && found.items[i].amount < FUNCTION_SHARE * excess)
                        break;
                text_printf(&list, "%s%s (+%s)", i ? ", " : "", found.items[i].name,
                            evidence_amount(evidence, found.items[i].amount));
                named += found.items[i].amount;
        }
        if (!found.count)
                return "No one function accounts for that.";
        *function = found.items[0].function;
        return SAY(evidence, "It has more to do in %s%s%s.", text_string(&list),
                   named < excess / 2 ? " and many others" : "",
                   busiest->team->threads > 1 ? ", summed over its threads" : "");
}

static const char *name_ranks(const struct evidence *evidence, const struct rank_time *busiest,
                              size_t *count)
{
        const struct efficiency *efficiency = &evidence->report->parallel.efficiency;
        const struct label_value *lead = lead_of(evidence, busiest->team);
        AUTO_VEC rank_set ranks = {0};
        AUTO_VEC text_buffer list = {0};

        *count = 1;
        if (rank_of(evidence, busiest->team)->number < 0)
                return SAY(evidence, "process %" PRId64, lead->number);
        vec_each(rank, &efficiency->ranks)
                if (rank->excess >= NEAR_SHARE * busiest->excess)
                        ranks_add(&ranks, rank_of(evidence, rank->team)->number,
                                  rank_of(evidence, rank->team)->number);
        ranks_tidy(&ranks);
        *count = (size_t)ranks_count(&ranks);

        bool is_long = ranks.count > NAMED_RANGES_MAX;

        if (is_long)
                ranks.count = NAMED_RANGES_MAX;
        ranks_print(&ranks, &list);
        return SAY(evidence, "rank%s %s%s", text_plural(*count), text_string(&list),
                   is_long ? ",..." : "");
}

static void add_unnamed(const struct evidence *evidence, double excess)
{
        const struct parallel *parallel = &evidence->report->parallel;
        double most = parallel->efficiency.most_outside;

        *vec_push(&evidence->report->findings) = (struct finding){
                "imbalance",
                SAY(evidence, "The ranks are uneven: a run's busiest has %.2f times the mean.",
                    most / parallel->efficiency.mean_outside),
                SAY(evidence,
                    "An even load would save up to %s, or %s of the %s that it spends outside "
                    "MPI. It differs from run to run, so give one run to see which it is.",
                    evidence_amount(evidence, excess), evidence_percent(evidence, excess / most),
                    evidence_amount(evidence, most)),
                excess / most,
                NO_INDEX,
                .saving_seconds = parallel_seconds(parallel, excess)};
}

void find_uneven_ranks(struct evidence *evidence)
{
        const struct efficiency *efficiency = &evidence->report->parallel.efficiency;
        const struct rank_time *busiest = efficiency->ranks.items;
        double excess = efficiency->most_outside - efficiency->mean_outside;
        size_t ranks = efficiency->ranks.count, named;
        double runs = efficiency->runs;

        if (efficiency->obstacle || !efficiency->sees_peers ||
            excess < IMBALANCE_SHARE * efficiency->most_outside ||
            excess < IMBALANCE_SHARE / 2 * efficiency->elapsed)
                return;
        vec_each(rank, &efficiency->ranks)
                busiest = rank->excess > busiest->excess ? rank : busiest;

        /* A process without a rank is in one run only. */
        bool is_steady = busiest->excess >= NEAR_SHARE * excess &&
                         (busiest->runs == 1 || rank_of(evidence, busiest->team)->number >= 0);

        /* Chance gives each run a busiest rank, and more runs do not even that out. */
        if (is_steady ? !noise_is_outlier(&evidence->event, busiest->outside,
                                          busiest->outside - busiest->excess, ranks)
                      : !noise_is_outlier(&evidence->event, efficiency->most_outside / runs,
                                          efficiency->mean_outside / runs, ranks))
                return;
        evidence->explained_mpi = excess * (double)ranks / (double)evidence->event.total.amount;
        if (!is_steady)
                return add_unnamed(evidence, excess);

        const char *names = name_ranks(evidence, busiest, &named);
        const char *selector = rank_of(evidence, busiest->team)->selector
                                       ?: SAY(evidence, "process=%" PRId64,
                                              lead_of(evidence, busiest->team)->number);
        bool has_all = ranks >= (size_t)efficiency->job_size;
        uint32_t function = NO_INDEX;
        const char *functions = name_functions(evidence, busiest, excess, &function);

        *vec_push(&evidence->report->findings) = (struct finding){
                "imbalance",
                SAY(evidence, "%s: %s %s %.2f times the mean.",
                    !has_all    ? SAY(evidence, "The %zu ranks here are uneven", ranks)
                    : named > 1 ? "Some ranks hold the others up"
                                : "One rank holds the others up",
                    names, named > 1 ? "have up to" : "has",
                    efficiency->most_outside / efficiency->mean_outside),
                SAY(evidence,
                    "An even load would save up to %s, or %s of the %s that %s spends outside "
                    "MPI. %s",
                    evidence_amount(evidence, excess),
                    evidence_percent(evidence, excess / efficiency->most_outside),
                    evidence_amount(evidence, efficiency->most_outside),
                    named > 1 ? rank_of(evidence, busiest->team)->title : "it", functions),
                excess / efficiency->most_outside,
                function,
                evidence_command_within(evidence, selector),
                selector,
                parallel_seconds(&evidence->report->parallel, excess)};
}
