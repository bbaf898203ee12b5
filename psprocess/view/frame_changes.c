/* The verdicts behind a differential flame graph: which functions of the two call trees changed
 * beyond noise, by the test of the tables. They pair by name, as the graph's frames do. */
#include "psprocess/query/noise.h"
#include "psprocess/symbols/function_name.h"
#include "psprocess/view/report.h"

/* For each node of the report's tree, its function's place among names. The caller frees it. */
static uint32_t *name_nodes(const struct report *report, struct names *pool, struct table *names)
{
        const struct profile *profile = report->profile;
        AUTO_FREE uint32_t *of_function = alloc_zeroed(profile->functions.count, sizeof(uint32_t));
        uint32_t *ids = alloc_zeroed(report->tree.nodes.count, sizeof(*ids));

        for (size_t i = 0; i < profile->functions.count; i++) {
                const char *name = function_source_name(pool, profile->functions.items[i].name);

                of_function[i] = table_intern(names, &(const char *){names_intern(pool, name)});
        }
        for (size_t i = 0; i < report->tree.nodes.count; i++)
                ids[i] = of_function[report->tree.nodes.items[i].function];
        return ids;
}

/* For each name, -1 if it fell, 1 if it grew, or 0. The caller frees the result. */
static int *judge(const struct report *report, const struct comparison *comparison,
                  uint32_t *const ids[SIDE_COUNT], size_t count, bool inclusive)
{
        const struct report *base = report->base;
        const struct sampled_event *old_event =
                &base->profile->events.items[comparison->base_event];
        const struct sampled_event *event = &report->profile->events.items[comparison->event];
        AUTO_FREE struct dispersion *old_rows = query_dispersion(
                base->profile, (struct query){BY_TREE_NODE, ids[SIDE_BASE], &base->tree, inclusive},
                count, comparison->base_event, LABEL_RUN);
        AUTO_FREE struct dispersion *rows = query_dispersion(
                report->profile,
                (struct query){BY_TREE_NODE, ids[SIDE_CURRENT], &report->tree, inclusive}, count,
                comparison->event, LABEL_RUN);
        int *verdicts = alloc_zeroed(count, sizeof(*verdicts));

        for (size_t i = 0; i < count; i++) {
                struct observation old =
                        noise_observe(old_event, &old_rows[i], comparison->base_runs);
                struct observation new = noise_observe(event, &rows[i], comparison->runs);

                if (noise_is_real(
                            &old, &new,
                            noise_share(&old, &new, old_event->total.amount, event->total.amount)))
                        verdicts[i] = COMPARE(new.amount / new.runs, old.amount / old.runs);
        }
        return verdicts;
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        GUARD(table_deinit) struct table names = table_of_keys(char *);

        (void)argument, (void)err;
        if (!report->comparisons.items)
                return true;
        AUTO_FREE uint32_t *base_ids = name_nodes(report->base, &report->profile->names, &names);
        AUTO_FREE uint32_t *current_ids = name_nodes(report, &report->profile->names, &names);
        uint32_t *const ids[] = {base_ids, current_ids};

        vec_each(each, &report->comparisons) {
                AUTO_FREE int *self = judge(report, each, ids, names.count, false);
                AUTO_FREE int *inclusive = judge(report, each, ids, names.count, true);

                for (size_t i = 0; i < names.count; i++)
                        if (self[i] || inclusive[i])
                                *vec_push(&report->frame_changes) = (struct frame_change){
                                        each->event, *(const char **)table_at(&names, i), self[i],
                                        inclusive[i]};
        }
        return true;
}

const struct view frame_changes_view = {.build = build};
