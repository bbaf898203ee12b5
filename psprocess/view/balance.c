/* How useful work spreads over the groups, as a whole and in each function. */
#include "psprocess/view/balance.h"

#include <math.h>

#include "psprocess/view/attribution.h"

static int compare_spreads(const void *left, const void *right, void *context)
{
        const struct report *report = context;
        const struct spread *a = left;
        const struct spread *b = right;

        return COMPARE((double)b->max - b->mean, (double)a->max - a->mean)
               ?: COMPARE(b->max, a->max)
               ?: strcmp(report->function_labels[a->function],
                              report->function_labels[b->function]);
}

static void spread_functions(const struct report *report, struct balance *balance, unsigned uses,
                             const double *scales)
{
        const struct profile *profile = report->profile;
        size_t count = balance->heaviest_groups.count;
        AUTO_FREE bool *sets = sets_with(profile, LABEL_USE, uses);
        AUTO_FREE struct dispersion *rows = query_dispersion(
                profile,
                (struct query){BY_LOCATION, report->row_ids[SUMMARY_FUNCTION], .sets = sets,
                               .values_left_out = (uint32_t)(report_groups(report)->count - count),
                               .value_scales = scales},
                profile->functions.count, balance->event, report->split);

        for (uint32_t i = 0; i < profile->functions.count; i++)
                if (rows[i].max)
                        *vec_push(&balance->functions) = (struct spread){
                                i, rows[i].min, (double)rows[i].total.amount / (double)count,
                                rows[i].max, rows[i].max_value};
        vec_sort_with(&balance->functions, compare_spreads, (void *)report);
}

static void weigh_loads(const struct report *report, struct balance *balance, unsigned uses)
{
        const struct profile *profile = report->profile;
        GUARD(result_deinit)
        struct result parts = query_run(
                profile, (struct query){.labels = LABEL_BIT(report->split) | LABEL_BIT(LABEL_USE)});

        result_each(part, &parts) {
                struct load *load =
                        &balance->loads[label_value_of(profile, part->labels, report->split)];
                enum time_use use = label_value_of(profile, part->labels, LABEL_USE);
                struct weight weight = part->weights[balance->event];

                weight_add(&load->total, weight);
                load->mpi += use == USE_MPI || use == USE_STARTUP ? weight.amount : 0;
                load->openmp += use == USE_OPENMP ? weight.amount : 0;
                if (uses & USE_BIT(use))
                        load->work += weight.amount;
                else
                        balance->leaves_out |= weight.samples > 0;
                if (load->work > balance->most_work)
                        balance->most_work = load->work;
        }
}

/* The others wait for the rank that is longest outside MPI, however many threads share its work. */
static void take_times_outside_mpi(const struct report *report, struct balance *balance)
{
        vec_each(rank, &report->parallel.efficiency.ranks)
                balance->loads[rank->team->rank].work =
                        (uint64_t)fmin(rank->outside, (double)INT64_MAX);
        balance->leaves_out = true;
}

/* A rank that some runs lack counts as if it had done the same in those. Gives each group's scale,
 * which the caller frees. */
static double *make_up_for_missing_runs(const struct report *report, struct balance *balance)
{
        const struct efficiency *efficiency = &report->parallel.efficiency;
        double *scales = alloc_zeroed(report_groups(report)->count, sizeof(*scales));

        for (size_t i = 0; i < report_groups(report)->count; i++)
                scales[i] = 1;
        if (report->split != LABEL_RANK || balance->event || efficiency->obstacle ||
            report_groups(report)->items[0].number < 0)
                return scales;
        vec_each(rank, &efficiency->ranks) {
                struct load *load = &balance->loads[rank->team->rank];
                double scale = scales[rank->team->rank] = (double)efficiency->runs / rank->runs;

                load->work = amount_scaled(load->work, scale);
                load->mpi = amount_scaled(load->mpi, scale);
                load->openmp = amount_scaled(load->openmp, scale);
        }
        return scales;
}

static int compare_groups(const void *left, const void *right, void *context)
{
        const struct load *loads = context;
        uint32_t a = *(const uint32_t *)left;
        uint32_t b = *(const uint32_t *)right;

        return COMPARE(loads[b].work, loads[a].work) ?: COMPARE(a, b);
}

void balance_init(struct balance *balance, const struct report *report, uint32_t event)
{
        const struct efficiency *efficiency = &report->parallel.efficiency;
        const label_value_table *groups = report_groups(report);
        index_vec *order = &balance->heaviest_groups;
        bool has_workers = false;

        *balance = (struct balance){event, alloc_zeroed(groups->count, sizeof(struct load))};
        balance->is_outside_mpi = report->split == LABEL_RANK && event == 0 &&
                                  !efficiency->obstacle && groups->items[0].number >= 0 &&
                                  (efficiency->has_mpi || efficiency->has_openmp);

        unsigned uses = report->split == LABEL_RANK ? WORKING_USES : USE_BIT(USE_WORK);

        /* What the user picked is to be compared, even if it is waiting. */
        if (report->request->activities || report->request->has_module_filter)
                uses = ~USE_BIT(USE_HELPER);
        /* Memory counts whatever it is for. Only helper threads' own rows are set apart. */
        if (event_is_heap(&report->profile->events.items[event]))
                uses = report->split == LABEL_THREAD ? ~USE_BIT(USE_HELPER) : ~0U;
        weigh_loads(report, balance, uses);
        if (balance->is_outside_mpi)
                take_times_outside_mpi(report, balance);

        AUTO_FREE double *scales = make_up_for_missing_runs(report, balance);

        vec_each(group, groups)
                has_workers |= group->role != ROLE_HELPER;
        for (uint32_t i = 0; i < groups->count; i++) {
                balance->loads[i].is_helper = has_workers && groups->items[i].role == ROLE_HELPER;
                if (!balance->loads[i].is_helper)
                        *vec_push(order) = i;
                balance->whole.mean += (double)balance->loads[i].work;
        }
        vec_sort_with(order, compare_groups, balance->loads);
        if (order->items)
                balance->whole = (struct spread){
                        NO_INDEX, balance->loads[order->items[order->count - 1]].work,
                        balance->whole.mean / (double)order->count,
                        balance->loads[order->items[0]].work, order->items[0]};
        if (report_knows_spreads(report))
                spread_functions(report, balance, uses, scales);
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        (void)argument, (void)err;
        if (!report->balances.count && report->by_activity && !report->parallel.sizes_differ &&
            !report->profile->pool.is_cut && report_groups(report)->count > 1)
                balance_init(vec_push(&report->balances), report, 0);
        return true;
}

/* The first event's, even without --by. */
const struct view balance_view = {.needs = NEEDS_TEAMS | NEEDS_WORKERS, .build = build};
