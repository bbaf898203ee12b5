/* A run-time's internals fold into the call that entered it. A row's ID is the first stack with
 * that call from that site, or else one of two numbers beyond the stacks. */
#include "psprocess/view/call_sites.h"

#include "psprocess/view/attribution.h"
#include "psprocess/view/rows.h"

enum { NO_STACK, NO_OWN_CALLER };

struct activity_sum {
        uint32_t id;
        uint32_t activity;
        struct weight *weights;
        struct dispersion groups; /* without its total */
        struct spread spread;
};

typedef TABLE(struct activity_sum) activity_sum_table;

bool call_sites_have_spreads(const struct report *report)
{
        return !report->profile->pool.is_cut &&
               (report->request->has_split ||
                (report->split == LABEL_RANK && !report->parallel.sizes_differ));
}

static void add_group(struct dispersion *groups, uint32_t group, uint64_t amount)
{
        if (!groups->values_seen++ || amount < groups->min)
                groups->min = amount;
        if (groups->values_seen == 1 ||
            (COMPARE(amount, groups->max) ?: COMPARE(groups->max_value, group)) > 0) {
                groups->max = amount;
                groups->max_value = group;
        }
}

static void add_pooled_groups(const struct profile *profile, const uint32_t *ids,
                              activity_sum_table *sums)
{
        vec_each(spread, &profile->pool.spreads) {
                struct activity_sum *sum = table_find(
                        &sums->table, (uint32_t[]){ids[spread->stack], spread->activity});

                if (sum && spread->event == 0)
                        dispersion_add_spread(&sum->groups, profile, spread);
        }
}

/* Sums by the query's ID and the activity. Helper threads spread over their own kind. */
static void sum_by_activity(struct report *report, struct query query, activity_sum_table *sums)
{
        const struct profile *profile = report->profile;
        size_t helpers = 0;

        query.labels = LABEL_BIT(LABEL_ACTIVITY) | LABEL_BIT(report->split);

        GUARD(result_deinit) struct result result = query_run(profile, query);

        sums->table =
                table_empty(offsetof(struct activity_sum, weights), sizeof(struct activity_sum));
        result_each(row, &result) {
                uint32_t group = label_value_of(profile, row->labels, report->split);
                struct activity_sum *sum = table_insert(
                        &sums->table,
                        (uint32_t[]){row->id, label_value_of(profile, row->labels, LABEL_ACTIVITY)},
                        NULL);

                sum->weights = sum->weights ?: report_new_weights(report, 1);
                weights_add(profile, sum->weights, row->weights);
                if (group != NO_INDEX || !report->split)
                        add_group(&sum->groups, group, row->weights[0].amount);
        }
        if (query.ids && report_knows_spreads(report))
                add_pooled_groups(profile, query.ids, sums);
        vec_each(group, report_groups(report))
                helpers += group->role == ROLE_HELPER;
        vec_each(sum, sums) {
                size_t groups = helpers && sum->activity == ACTIVITY_HELPER
                                        ? helpers
                                        : report_groups(report)->count - helpers;

                sum->spread = (struct spread){
                        NO_INDEX, sum->groups.values_seen < groups ? 0 : sum->groups.min,
                        groups ? (double)sum->weights[0].amount / (double)groups : 0,
                        sum->groups.max, sum->groups.max ? sum->groups.max_value : 0};
        }
}

void call_sites_add_activities(struct report *report, row_vec *rows)
{
        activity_sum_table sums;

        sum_by_activity(report, (struct query){0}, &sums);
        vec_each(sum, &sums) {
                struct row row = row_labelled(activity_words[sum->activity]);

                row.self = sum->weights;
                row.spread = sum->spread;
                *vec_push(rows) = row;
        }
        table_deinit(&sums.table);
}

static const char *label_siteless(struct names *names, enum activity activity, bool is_whole)
{
        if (!is_whole)
                return names_printf(names, "(%s, with no stack to show the call)",
                                    activity_words[activity]);
        return activity == ACTIVITY_OPENMP
                       ? "(OpenMP workers, at the end of a region or between regions)"
                       : names_printf(names, "(%s, not called by the program)",
                                      activity_words[activity]);
}

const char *call_sites_label(const struct report *report, uint32_t stack, enum activity activity)
{
        const struct stack_context *context = &report->profile->contexts.items[stack];
        struct names *names = &report->profile->names;

        if (context->owner == NO_INDEX)
                return label_siteless(names, activity, context->is_whole);
        return names_printf(names, "%s from %s", context->call ?: activity_words[activity],
                            site_label(report, stack));
}

static struct call_row describe(struct report *report, const struct activity_sum *sum)
{
        struct profile *profile = report->profile;
        uint32_t site = sum->id;

        if (site >= profile->stacks.count)
                return (struct call_row){row_labelled(
                        label_siteless(&profile->names, sum->activity,
                                       site == profile->stacks.count + NO_OWN_CALLER))};

        const struct frame *place = own_frame(report, site);
        const char *call = profile->contexts.items[site].call ?: activity_words[sum->activity];
        struct row row = row_of_function(report, report->owners[site]);

        row.label = call_sites_label(report, site, sum->activity);
        row.file = place->file;
        row.line = place->line;
        return (struct call_row){row, .brief = names_printf(&profile->names, "%s %s", call,
                                                            site_brief(report, site))};
}

static int compare_sites(const void *left, const void *right, void *context)
{
        const struct call_row *a = left, *b = right;

        return weights_compare(context, a->row.self, b->row.self) ?: strcmp(a->row.label, b->row.label)
               ?: COMPARE(a->activity, b->activity);
}

uint32_t *call_sites_identify(const struct report *report)
{
        const struct profile *profile = report->profile;
        uint32_t *ids = alloc_zeroed(profile->stacks.count, sizeof(*ids));
        GUARD(table_deinit) struct table known = id_table(2 * sizeof(uint64_t));

        for (uint32_t stack = 0; stack < profile->stacks.count; stack++) {
                const struct stack_context *context = &profile->contexts.items[stack];

                if (context->owner == NO_INDEX)
                        ids[stack] = (uint32_t)profile->stacks.count +
                                     (context->is_whole ? NO_OWN_CALLER : NO_STACK);
                else
                        ids[stack] = id_of_key(&known,
                                               (uint64_t[]){(uintptr_t)context->call,
                                                            report->own_places[stack].site},
                                               stack);
        }
        return ids;
}

void call_sites_find(struct report *report)
{
        struct profile *profile = report->profile;
        AUTO_FREE bool *sets = sets_with(profile, LABEL_ACTIVITY, CALLED_ACTIVITIES);
        AUTO_FREE uint32_t *ids = call_sites_identify(report);
        activity_sum_table sums;

        sum_by_activity(report, (struct query){BY_STACK, ids, .sets = sets}, &sums);
        vec_each(sum, &sums) {
                struct call_row site = describe(report, sum);

                site.activity = sum->activity;
                site.row.self = sum->weights;
                site.row.spread = sum->spread;
                *vec_push(&report->call_sites) = site;
        }
        vec_sort_with(&report->call_sites, compare_sites, profile);
        table_deinit(&sums.table);
}

const struct call_row *call_sites_leading(const struct report *report, enum activity activity)
{
        vec_each(site, &report->call_sites)
                if (site->activity == activity && site->brief)
                        return site;
        return NULL;
}
