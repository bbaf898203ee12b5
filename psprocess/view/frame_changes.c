/* The keys and the verdicts behind a differential flame graph. Both are those of the table of
 * functions, so that the two cannot disagree. */
#include "psprocess/view/frame_changes.h"

#include <stdlib.h>

#include "psprocess/view/comparer.h"
#include "psprof/text.h"

/* The functions that bear one name. */
struct namesakes {
        const char *name;
        const char *qualified[SIDE_COUNT]; /* of the last that was met */
        bool are_several;                  /* on one side */
};

struct qualified_row {
        const char *qualified;
        uint32_t row;
};

static const struct report *side_of(const struct report *report, enum side side)
{
        return side == SIDE_BASE ? report->base : report;
}

/* "name (file, module)" for each function of a side. The caller frees the array. */
static const char **qualify(const struct pairing *pairing, const struct report *report,
                            enum side side)
{
        const struct profile *profile = side_of(report, side)->profile;
        AUTO_FREE const char **paths = alloc_zeroed(profile->modules.count, sizeof(*paths));
        const char **names = alloc_zeroed(profile->functions.count, sizeof(*names));

        for (size_t i = 0; i < profile->modules.count; i++)
                paths[i] = profile->modules.items[i].path;
        /* The table's label outlasts a new name for the executable, or a library's new version. */
        result_each(sampled, side_of(report, side)->by_location)
                paths[profile->locations.items[sampled->id].module] = *(const char **)table_at(
                        &pairing->labels[SUMMARY_MODULE],
                        pairing->row_of_location[SUMMARY_MODULE][side][sampled->id]);
        for (size_t i = 0; i < profile->functions.count; i++) {
                const struct function *function =
                        &profile->functions.items[side_of(report, side)->representatives[i]];

                names[i] = pairing_qualify(
                        &report->profile->names, report->paired_names[side][i], function,
                        function->module == NO_INDEX ? NULL
                                                     : text_base_name(paths[function->module]));
        }
        return names;
}

/* Notes a side's namesakes, and the rows of its sampled functions. */
static void survey(struct frame_keys *keys, const struct report *report, enum side side,
                   const char *const *qualified, struct table *namesakes, struct table *rows)
{
        const struct report *own = side_of(report, side);

        keys->of_function[side] = alloc_zeroed(own->profile->functions.count, sizeof(uint32_t));
        for (size_t i = 0; i < own->profile->functions.count; i++) {
                struct namesakes *met =
                        table_insert(namesakes, &report->paired_names[side][i], NULL);

                met->are_several |= met->qualified[side] && met->qualified[side] != qualified[i];
                met->qualified[side] = qualified[i];
                keys->of_function[side][i] = NO_INDEX;
        }
        result_each(sampled, own->by_location) {
                uint32_t function = own->row_ids[SUMMARY_FUNCTION][sampled->id];
                struct qualified_row *row = table_insert(rows, &qualified[function], NULL);

                row->row = keys->pairing.row_of_location[SUMMARY_FUNCTION][side][sampled->id];
                keys->of_function[side][function] = row->row;
        }
}

void frame_keys_init(struct frame_keys *keys, const struct report *report)
{
        GUARD(table_deinit)
        struct table namesakes = table_empty(sizeof(char *), sizeof(struct namesakes));
        GUARD(table_deinit)
        struct table rows = table_empty(sizeof(char *), sizeof(struct qualified_row));
        const char **qualified[SIDE_COUNT];

        *keys = (struct frame_keys){.names = {table_of_keys(char *)}};
        pairing_init(&keys->pairing, report->base, report);
        for (size_t i = 0; i < keys->pairing.labels[SUMMARY_FUNCTION].count; i++)
                table_intern(&keys->names.table,
                             table_at(&keys->pairing.labels[SUMMARY_FUNCTION], i));
        for (enum side side = 0; side < SIDE_COUNT; side++) {
                qualified[side] = qualify(&keys->pairing, report, side);
                survey(keys, report, side, qualified[side], &namesakes, &rows);
        }
        for (enum side side = 0; side < SIDE_COUNT; side++) {
                for (size_t i = 0; i < side_of(report, side)->profile->functions.count; i++) {
                        const struct qualified_row *row = table_find(&rows, &qualified[side][i]);
                        const struct namesakes *met =
                                table_find(&namesakes, &report->paired_names[side][i]);

                        if (keys->of_function[side][i] != NO_INDEX)
                                continue;
                        keys->of_function[side][i] =
                                row ? row->row
                                    : table_intern(&keys->names.table, met->are_several
                                                                               ? &qualified[side][i]
                                                                               : &met->name);
                }
                free(qualified[side]);
        }
}

void frame_keys_deinit(struct frame_keys *keys)
{
        pairing_deinit(&keys->pairing);
        table_deinit(&keys->names.table);
        for (enum side side = 0; side < SIDE_COUNT; side++)
                free(keys->of_function[side]);
}

static struct dispersion *disperse(const struct comparer *comparer, const struct frame_keys *keys,
                                   enum side side, bool inclusive)
{
        const struct call_tree *tree = &side_of(comparer->report, side)->tree;
        AUTO_VEC index_vec ids = {0};
        struct query query = {BY_LOCATION, keys->pairing.row_of_location[SUMMARY_FUNCTION][side]};

        if (inclusive) {
                vec_each(node, &tree->nodes)
                        *vec_push(&ids) = keys->of_function[side][node->function];
                query = (struct query){BY_TREE_NODE, ids.items, tree, true};
        }
        return comparer_disperse(comparer, side, query, keys->names.count);
}

/* For each key, -1 if it fell, 1 if it grew, or 0. The caller frees the result. */
static int *judge(const struct comparer *comparer, const struct frame_keys *keys, bool inclusive)
{
        AUTO_FREE struct dispersion *base = disperse(comparer, keys, SIDE_BASE, inclusive);
        AUTO_FREE struct dispersion *current = disperse(comparer, keys, SIDE_CURRENT, inclusive);
        int *verdicts = alloc_zeroed(keys->names.count, sizeof(*verdicts));

        for (size_t i = 0; i < keys->names.count; i++) {
                if (!base[i].max && !current[i].max)
                        continue;

                struct change change =
                        comparer_try(comparer, keys->names.items[i], &base[i], &current[i]).change;

                verdicts[i] = change.real ? COMPARE(change.current, change.base) : 0;
        }
        return verdicts;
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        (void)argument, (void)err;
        if (!report->comparisons.items)
                return true;

        GUARD(frame_keys_deinit) struct frame_keys keys;
        /* Otherwise only one side's inclusive amounts would hold the callees. */
        bool inclusive_compares = report->profile->has_stacks == report->base->profile->has_stacks;

        frame_keys_init(&keys, report);
        vec_each(each, &report->comparisons) {
                struct comparer comparer = {report, each};
                AUTO_FREE int *self = judge(&comparer, &keys, false);
                AUTO_FREE int *inclusive = judge(&comparer, &keys, inclusive_compares);

                for (size_t i = 0; i < keys.names.count; i++)
                        if (self[i] || inclusive[i])
                                *vec_push(&report->frame_changes) = (struct frame_change){
                                        each->event, keys.names.items[i], self[i], inclusive[i]};
        }
        return true;
}

const struct view frame_changes_view = {.build = build};
