/* A report's lifetime, and the arithmetic of its weights. */
#include "psprocess/view/report.h"

#include <stdlib.h>

#include "psprocess/model/counts.h"

void report_init(struct report *report, struct profile *profile, const struct request *request)
{
        *report = (struct report){
                .profile = profile,
                .request = request,
                .show_amounts = request->show_amounts,
                .innermost = request->innermost,
        };
        report->totals = report_new_weights(report, 1);
        for (size_t i = 0; i < profile->events.count; i++)
                report->totals[i] = profile->events.items[i].total;
}

static void breakdowns_deinit(breakdown_vec *breakdowns)
{
        vec_each(breakdown, breakdowns)
                vec_deinit(&breakdown->rows);
        vec_deinit(breakdowns);
}

static void balances_destroy(struct balance *balance)
{
        while (balance) {
                struct balance *next = balance->next;

                free(balance->group_totals);
                vec_deinit(&balance->heaviest_groups);
                vec_deinit(&balance->functions);
                free(balance);
                balance = next;
        }
}

static void comparisons_destroy(struct comparison *comparison)
{
        while (comparison) {
                struct comparison *next = comparison->next;

                for (size_t kind = 0; kind < SUMMARY_COUNT; kind++)
                        vec_deinit(&comparison->changes[kind]);
                vec_deinit(&comparison->regressions);
                vec_deinit(&comparison->machine_differences);
                free(comparison);
                comparison = next;
        }
}

void report_deinit(struct report *report)
{
        free(report->function_labels);
        free(report->representatives);
        free(report->event_labels);
        vec_deinit(&report->ratios);
        vec_deinit(&report->header.fields);
        vec_each(section, &report->sections)
                vec_deinit(&section->fields);
        vec_deinit(&report->sections);
        for (size_t kind = 0; kind < SUMMARY_COUNT; kind++)
                vec_deinit(&report->summaries[kind]);
        vec_deinit(&report->inclusive);
        breakdowns_deinit(&report->breakdowns);
        vec_deinit(&report->tree);
        vec_deinit(&report->pruned_tree);
        balances_destroy(report->balance);
        breakdowns_deinit(&report->group_summaries);
        comparisons_destroy(report->comparison);
        listings_deinit(&report->listings);
        count_summary_destroy(report->counts);
        vec_deinit(&report->findings);
        vec_each(block, &report->weight_blocks)
                free(*block);
        vec_deinit(&report->weight_blocks);
        *report = (struct report){0};
}

struct weight *report_new_weights(struct report *report, size_t count)
{
        struct weight *block = alloc_zeroed(count * report->profile->events.count, sizeof(*block));

        *vec_push(&report->weight_blocks) = block;
        return block;
}

void weights_add(const struct report *report, struct weight *sum, const struct weight *added)
{
        for (size_t i = 0; i < report->profile->events.count; i++)
                weight_add(&sum[i], added[i]);
}

int weights_compare(const struct report *report, const struct weight *a, const struct weight *b)
{
        for (size_t i = 0; i < report->profile->events.count; i++)
                if (a[i].amount != b[i].amount)
                        return COMPARE(b[i].amount, a[i].amount);
        return 0;
}

bool weights_are_empty(const struct report *report, const struct weight *weights)
{
        for (size_t i = 0; i < report->profile->events.count; i++)
                if (weights[i].samples)
                        return false;
        return true;
}

bool ratio_value(const struct ratio *ratio, const struct weight *weights, double *value)
{
        if (!weights[ratio->denominator].amount)
                return false;
        *value = ratio->scale * (double)weights[ratio->numerator].amount /
                 (double)weights[ratio->denominator].amount;
        return true;
}

uint32_t report_function_of(const struct report *report, const struct site *site)
{
        const struct frame *frame = report->innermost ? site_innermost(report->profile, site)
                                                      : site_outermost(report->profile, site);

        return report->representatives[frame->function];
}

const char *summary_name(enum summary_kind kind)
{
        static const char *const names[] = {"Module", "File", "Function", "Function:File:Line"};

        return names[kind];
}

const char *split_name(enum split split)
{
        static const char *const names[] = {
                [SPLIT_NONE] = "run",          [SPLIT_THREAD] = "thread",
                [SPLIT_PROCESS] = "process",   [SPLIT_RANK] = "rank",
                [SPLIT_HOST] = "host",         [SPLIT_RUN] = "run",
                [SPLIT_DOCUMENT] = "document",
        };

        return names[split];
}
