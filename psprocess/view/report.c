/* A report's lifetime, and the memory of its parts. */
#include "psprocess/view/report.h"

#include <stdlib.h>

void report_init(struct report *report, struct profile *profile, const struct request *request)
{
        *report = (struct report){profile, request};
}

static void breakdowns_deinit(breakdown_vec *breakdowns)
{
        vec_each(breakdown, breakdowns) {
                vec_deinit(&breakdown->rows);
                vec_deinit(&breakdown->closing.fields);
        }
        vec_deinit(breakdowns);
}

void balance_deinit(struct balance *balance)
{
        free(balance->loads);
        vec_deinit(&balance->heaviest_groups);
        vec_deinit(&balance->functions);
}

void report_deinit(struct report *report)
{
        free(report->full_labels);
        free(report->short_labels);
        free(report->paired_names[SIDE_BASE]);
        free(report->paired_names[SIDE_CURRENT]);
        free(report->representatives);
        free(report->module_labels);
        free(report->event_labels);
        vec_deinit(&report->symbol_errors);
        vec_deinit(&report->ratios);
        vec_deinit(&report->axis.slices);
        vec_deinit(&report->axis.phases);
        vec_deinit(&report->axis.spikes);
        vec_deinit(&report->header.fields);
        vec_each(section, &report->sections)
                vec_deinit(&section->fields);
        vec_deinit(&report->sections);
        for (size_t kind = 0; kind < SUMMARY_COUNT; kind++) {
                free(report->row_ids[kind]);
                vec_deinit(&report->summaries[kind]);
        }
        vec_deinit(&report->inclusive);
        breakdowns_deinit(&report->breakdowns);
        figure_tables_deinit(&report->figure_tables);
        free(report->own_places);
        free(report->owners);
        vec_deinit(&report->call_sites);
        vec_deinit(&report->parallel.teams);
        vec_deinit(&report->parallel.regions);
        vec_deinit(&report->parallel.serial_code);
        vec_deinit(&report->parallel.efficiency.ranks);
        vec_deinit(&report->heap.owners);
        vec_deinit(&report->heap.sentences);
        vec_deinit(&report->overview.limits);
        vec_deinit(&report->overview.activities);
        vec_deinit(&report->overview.hottest);
        vec_deinit(&report->overview.hints);
        call_tree_deinit(&report->tree);
        call_tree_deinit(&report->inverted_tree);
        vec_deinit(&report->pruned_tree);
        vec_each(balance, &report->balances)
                balance_deinit(balance);
        vec_deinit(&report->balances);
        breakdowns_deinit(&report->group_summaries);
        vec_each(comparison, &report->comparisons) {
                for (size_t kind = 0; kind < SUMMARY_COUNT; kind++)
                        vec_deinit(&comparison->changes[kind]);
                vec_each(table, &comparison->calls)
                        vec_deinit(&table->changes);
                vec_deinit(&comparison->calls);
                vec_deinit(&comparison->leading);
                vec_deinit(&comparison->regressions);
                vec_deinit(&comparison->machine_differences);
        }
        vec_deinit(&report->comparisons);
        vec_each(costs, &report->function_costs) {
                vec_deinit(&costs->lines);
                vec_deinit(&costs->sites);
        }
        vec_deinit(&report->function_costs);
        vec_each(loop, &report->loops.found)
                vec_deinit(&loop->source.lines);
        vec_deinit(&report->loops.found);
        vec_each(section, &report->loop_sections)
                vec_deinit(&section->fields);
        vec_deinit(&report->loop_sections);
        listings_deinit(&report->listings);
        if (report->counts) {
                vec_deinit(&report->counts->events);
                vec_deinit(&report->counts->metrics);
        }
        free(report->counts);
        vec_deinit(&report->frame_changes);
        vec_deinit(&report->findings);
        table_deinit(&report->mapped_lines.table);
        numberings_deinit(&report->numbers);
        vec_deinit(&report->timed_stacks);
        vec_deinit(&report->stack_list);
        table_deinit(&report->call_costs.table);
        vec_each(result, &report->results) {
                result_deinit(*result);
                free(*result);
        }
        vec_deinit(&report->results);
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

const struct result *report_query(struct report *report, struct query query)
{
        struct result *result = alloc_zeroed(1, sizeof(*result));

        *result = query_run(report->profile, query);
        return *vec_push(&report->results) = result;
}

const struct weight *report_weights_of(struct report *report, const struct result *result,
                                       uint32_t id)
{
        return result_find(result, id) ?: report_new_weights(report, 1);
}

const struct call_tree *report_tree(struct report *report)
{
        if (!report->tree.weights)
                call_tree_init(&report->tree, report->profile, report->representatives,
                               report->function_labels);
        return &report->tree;
}

struct function_costs *report_costs_of(const struct report *report, uint32_t function)
{
        vec_each(costs, &report->function_costs)
                if (costs->function == report->representatives[function])
                        return costs;
        return NULL;
}

const struct function_costs *report_costs_shown_with(const struct report *report,
                                                     const struct listing *listing)
{
        uint32_t function = report->representatives[listing->function];

        for (const struct listing *other = report->listings.items; other < listing; other++)
                if (report->representatives[other->function] == function)
                        return NULL;
        return report_costs_of(report, function);
}

bool ratio_value(const struct ratio *ratio, const struct weight *weights, double *value)
{
        if (!weights[ratio->denominator].amount)
                return false;
        *value = ratio->scale * (double)weights[ratio->numerator].amount /
                 (double)weights[ratio->denominator].amount;
        return true;
}

const char *summary_name(enum summary_kind kind)
{
        static const char *const names[] = {"Module", "File", "Function", "Function:File:Line"};

        return names[kind];
}
