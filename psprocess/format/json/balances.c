/* JSON: the balance. Of too many groups, a page holds the extreme ones and an outline of all. */
#include "psprocess/format/json/parts.h"

#define OUTLINE_BINS 400

static const bool *named_groups(const struct json_report *out)
{
        return out->bounds ? out->bounds->is_named : NULL;
}

static const char *group_title(const struct json_report *out, uint32_t group)
{
        return group == NO_INDEX ? NULL : report_groups(out->report)->items[group].title;
}

/* places has each listed group's place, or is NULL if all are listed. */
static void write_spread(const struct json_report *out, const char *key,
                         const struct spread *spread, const uint32_t *places)
{
        uint32_t group = spread->max_group;

        json_open_object(out->json, key);
        json_report_function(out, spread->function);
        json_report_range(out, spread);
        json_report_index(out, "max_group", places && group != NO_INDEX ? places[group] : group);
        if (places)
                json_string(out->json, "max_in", group_title(out, group));
        json_close_object(out->json);
}

/* Of the working groups from start to end. */
static void write_bin(const struct json_report *out, const struct load *loads,
                      const uint32_t *start, const uint32_t *end)
{
        struct spread spread = {NO_INDEX, loads[*start].work, 0, loads[*start].work, *start};
        uint32_t min_group = *start;

        for (const uint32_t *group = start; group < end; group++) {
                uint64_t work = loads[*group].work;

                spread.mean += (double)work;
                if (work < spread.min)
                        spread.min = work, min_group = *group;
                if (work > spread.max)
                        spread.max = work, spread.max_group = *group;
        }
        spread.mean /= (double)(end - start);
        json_open_object(out->json, NULL);
        json_string(out->json, "first", group_title(out, *start));
        json_string(out->json, "last", group_title(out, end[-1]));
        json_report_range(out, &spread);
        json_string(out->json, "min_in", group_title(out, min_group));
        json_string(out->json, "max_in", group_title(out, spread.max_group));
        json_close_object(out->json);
}

/* The groups in their order, in bins of neighbours. Each bin has its extremes, so that one odd
 * group shows among any number. */
static void write_outline(const struct json_report *out, const struct balance *balance)
{
        static const size_t percents[] = {1, 25, 50, 75, 99};
        const index_vec *heaviest = &balance->heaviest_groups;
        AUTO_VEC index_vec working = {0};

        for (uint32_t i = 0; i < report_groups(out->report)->count; i++)
                if (!balance->loads[i].is_helper)
                        *vec_push(&working) = i;

        size_t bins = MIN(MIN(OUTLINE_BINS, bounds_groups(out->bounds)), working.count);

        json_open_object(out->json, "outline");
        json_unsigned(out->json, "count", working.count);
        json_open_array(out->json, "percentiles");
        for (size_t i = 0; heaviest->count && i < ARRAY_COUNT(percents); i++) {
                size_t place = (heaviest->count - 1) * (100 - percents[i]) / 100;

                json_open_object(out->json, NULL);
                json_unsigned(out->json, "percent", percents[i]);
                json_unsigned(out->json, "work", balance->loads[heaviest->items[place]].work);
                json_close_object(out->json);
        }
        json_close_array(out->json);
        json_array(out->json, "bins")
                for (size_t i = 0; i < bins; i++)
                        write_bin(out, balance->loads, working.items + i * working.count / bins,
                                  working.items + (i + 1) * working.count / bins);
        json_close_object(out->json);
}

static void write_group(struct json_writer *json, const struct label_value *group,
                        const struct load *load)
{
        json_open_object(json, NULL);
        json_string(json, "label", group->title);
        json_string(json, "selector", group->selector);
        json_unsigned(json, "samples", load->total.samples);
        json_unsigned(json, "amount", load->total.amount);
        json_unsigned(json, "work", load->work);
        if (load->is_helper)
                json_bool(json, "helper", true);
        json_close_object(json);
}

static void write_balance(const struct json_report *out, const struct balance *balance)
{
        const label_value_table *groups = report_groups(out->report);
        const bool *is_named = named_groups(out);
        AUTO_FREE uint32_t *places = is_named ? alloc_zeroed(groups->count, sizeof(*places)) : NULL;
        struct json_writer *json = out->json;
        uint32_t count = 0;

        json_open_object(json, NULL);
        json_unsigned(json, "event", balance->event);
        json_string(json, "by", label_kinds[out->report->split].name);
        json_string(json, "work",
                    balance->is_outside_mpi ? "outside MPI"
                    : balance->leaves_out   ? "useful"
                                            : "all");
        json_open_array(json, "groups");
        for (size_t i = 0; i < groups->count; i++) {
                if (is_named)
                        places[i] = is_named[i] ? count++ : NO_INDEX;
                if (!is_named || is_named[i])
                        write_group(json, &groups->items[i], &balance->loads[i]);
        }
        json_close_array(json);
        if (is_named)
                write_outline(out, balance);
        else
                bounds_take_rows(out->bounds, groups->count);
        write_spread(out, "whole", &balance->whole, places);
        json_array(json, "functions")
                vec_each(spread, bounds_leading(out->bounds, &balance->functions))
                        write_spread(out, NULL, spread, places);
        json_close_object(json);
}

void json_report_balances(const struct json_report *out)
{
        json_array(out->json, "balances")
                vec_each(each, &out->report->balances)
                        write_balance(out, each);
}
