/* The costs of activities, functions and call paths at each size. */
#include <math.h>

#include "psprocess/query/noise.h"
#include "psprocess/symbols/function_name.h"
#include "psprocess/view/attribution.h"
#include "psprocess/view/scaling/scaler.h"
#include "psprof/text.h"

/* Without --top. */
#define ROWS_SHOWN 10
/* A longer path is shown by its ends. */
#define PATH_DEPTH_MAX 7

struct scaled_cost {
        const char *label;
        uint32_t function;
        double growth;
        double *amounts; /* one for each size */
};

typedef TABLE(struct scaled_cost) scaled_cost_table;

static struct scaled_cost *cost_named(const struct scaler *scaler, scaled_cost_table *costs,
                                      const char *label)
{
        bool added;
        const char *key = names_intern(&scaler->profile->names, label);
        struct scaled_cost *cost = table_insert(&costs->table, &key, &added);

        if (added)
                *cost = (struct scaled_cost){key, NO_INDEX, 0,
                                             alloc_zeroed(scaler->sizes.count, sizeof(double))};
        return cost;
}

/* Names a row of a query by stack and activity. It may set the function to look at. */
typedef const char *cost_namer(const struct scaler *scaler, uint32_t stack, enum activity activity,
                               uint32_t *function);

static const char *name_activity(const struct scaler *scaler, uint32_t stack,
                                 enum activity activity, uint32_t *function)
{
        (void)scaler, (void)stack, (void)function;
        return activity_words[activity];
}

/* Builds may differ from run to run, so functions go by their names. */
static const char *name_of(const struct scaler *scaler, uint32_t function)
{
        struct names *names = &scaler->profile->names;

        return brief_name(
                scaler->report,
                function_source_name(names, scaler->profile->functions.items[function].name));
}

static const char *name_function(const struct scaler *scaler, uint32_t stack,
                                 enum activity activity, uint32_t *function)
{
        const struct stack_context *context = &scaler->profile->contexts.items[stack];

        if (activity == ACTIVITY_COMPUTE) {
                *function = scaler->report->owners[stack];
                return name_of(scaler, *function);
        }
        if (context->call && context->owner != NO_INDEX && activity == context->activity &&
            activity != ACTIVITY_OPENMP)
                return context->call;
        return names_printf(&scaler->profile->names, "(%s)", activity_words[activity]);
}

static const char *name_path(const struct scaler *scaler, uint32_t stack, enum activity activity,
                             uint32_t *function)
{
        const struct profile *profile = scaler->profile;
        AUTO_VEC string_vec steps = {0};
        AUTO_VEC text_buffer path = {0};

        if (activity != ACTIVITY_COMPUTE || profile->contexts.items[stack].owner == NO_INDEX)
                *vec_push(&steps) = name_function(scaler, stack, activity, function);
        for (uint32_t node = profile->contexts.items[stack].owner; node != NO_INDEX;) {
                uint32_t parent =
                        profile->stacks.items[scaler->report->own_places[node].node].parent;

                *vec_push(&steps) = name_of(scaler, scaler->report->owners[node]);
                node = parent == NO_INDEX ? NO_INDEX : profile->contexts.items[parent].owner;
        }
        if (profile->contexts.items[stack].owner != NO_INDEX)
                *function = scaler->report->owners[stack];
        for (size_t i = steps.count; i-- > 0;) {
                if (i + 1 == steps.count || i < PATH_DEPTH_MAX - 1)
                        text_printf(&path, "%s%s", steps.items[i], i ? " > " : "");
                else if (i == PATH_DEPTH_MAX - 1)
                        text_printf(&path, "... > ");
        }
        return names_intern(&scaler->profile->names, text_string(&path));
}

static void add_costs(const struct scaler *scaler, scaled_cost_table *costs, cost_namer *name)
{
        const struct profile *profile = scaler->profile;
        const char **labels = scaler->report->function_labels;
        GUARD(result_deinit)
        struct result result =
                query_run(profile, (struct query){BY_STACK, .sets = scaler->sets,
                                                  .labels = LABEL_BIT(LABEL_RUN) |
                                                            LABEL_BIT(LABEL_ACTIVITY)});

        result_each(row, &result) {
                uint32_t function = NO_INDEX;
                struct scaled_cost *cost = cost_named(
                        scaler, costs,
                        name(scaler, row->id, label_value_of(profile, row->labels, LABEL_ACTIVITY),
                             &function));

                if (function != NO_INDEX && (cost->function == NO_INDEX ||
                                             strcmp(labels[function], labels[cost->function]) < 0))
                        cost->function = function;
                cost->amounts[scaler->size_of_run[profile_label(profile, row->labels, LABEL_RUN)
                                                          ->number]] +=
                        (double)row->weights[0].amount;
        }
}

/* What the run time leaves once the samples are taken off: threads that slept, or were not alive.
 */
static void add_rest(const struct scaler *scaler, scaled_cost_table *costs)
{
        double *rest =
                cost_named(scaler, costs, scaler->cutting_flag ? LEFT_OUT : NOT_SAMPLED)->amounts;

        for (size_t i = 0; i < scaler->sizes.count; i++) {
                double amount =
                        cost_of(scaler, &scaler->sizes.items[i]) / scaler->sizes.items[i].scale;

                vec_each(cost, costs)
                        amount -= cost->amounts[i];
                rest[i] = fmax(0, amount);
        }
}

static int compare_growths(const void *left, const void *right)
{
        const struct scaled_cost *a = left, *b = right;

        return COMPARE(b->growth, a->growth) ?: strcmp(a->label, b->label);
}

const struct figure_table *scaler_add_costs(const struct scaler *scaler, enum cost_kind kind)
{
        static const struct {
                const char *kind, *subject, *column;
                cost_namer *name;
        } kinds[] = {
                {"scaling-activity", "Cost by Activity", "Activity", name_activity},
                {"scaling-function", "Functions That Grow", "Function", name_function},
                {"scaling-path", "Call Paths That Grow", "Call Path", name_path},
        };
        bool is_whole = kind == COSTS_BY_ACTIVITY;
        struct report *report = scaler->report;
        size_t count = scaler->sizes.count;
        const struct run_size *first = scaler->sizes.items, *last = first + count - 1;
        AUTO_FREE struct figure *figures = alloc_zeroed(count + 2, sizeof(*figures));
        scaled_cost_table costs = {table_empty(sizeof(char *), sizeof(struct scaled_cost))};
        struct figure_table *table = figure_tables_add(
                &report->figure_tables, kinds[kind].kind,
                names_printf(&scaler->profile->names, "%s (seconds %s)", kinds[kind].subject,
                             report->request->weak ? "a thread" : "of all threads"),
                kinds[kind].column, &(struct figure_column){0});

        vec_each(size, &scaler->sizes)
                *vec_push(&table->columns) =
                        (struct figure_column){size->label, size->label, FIGURE_SECONDS};
        *vec_push(&table->columns) = (struct figure_column){"growth", "Growth", FIGURE_SECONDS};
        *vec_push(&table->columns) = (struct figure_column){"loss", "Loss", FIGURE_SHARE};
        add_costs(scaler, &costs, kinds[kind].name);
        if (is_whole)
                add_rest(scaler, &costs);
        vec_each(cost, &costs)
                cost->growth =
                        cost->amounts[count - 1] * last->scale - cost->amounts[0] * first->scale;
        table_drop_index(&costs.table);
        vec_sort(&costs, compare_growths);
        vec_each(cost, &costs) {
                for (size_t i = 0; i < count; i++)
                        figures[i].number = cost->amounts[i] * first[i].scale;
                figures[count].number = cost->growth;
                figures[count + 1].number = percent_of(cost->growth, cost_of(scaler, last)) / 100;
                if (is_whole ||
                    (table->rows.count < (report->request->top ?: ROWS_SHOWN) &&
                     figures[count + 1].number >= GROWTH_SHARE &&
                     noise_is_growth(scaler->profile->events.items, cost->amounts[0], first->scale,
                                     cost->amounts[count - 1], last->scale)))
                        figure_table_add_row(table, cost->label, cost->function, figures);
                free(cost->amounts);
        }
        table_deinit(&costs.table);
        return table;
}
