/* What only the page needs: how a comparison's frames pair and changed, and what was left out. */
#include "psprocess/format/html/page_extras.h"

#include <math.h>

#include "psprocess/format/html/heaviest.h"

/* Writes the key of each of a side's functions, and adds it to listed. */
static void write_side_keys(struct json_writer *json, const char *member,
                            const struct excerpt *excerpt, const struct frame_keys *keys,
                            enum side side, struct table *listed)
{
        const struct numbering *functions = &excerpt->sides[side].report.numbers.functions;
        const struct renumbering *used = &excerpt->sides[side].bounds.functions;

        json_open_array(json, member);
        if (used->new_of)
                json_string(json, NULL, OTHER_LABEL);
        for (uint32_t i = 0; i < (used->new_of ? used->old_of.count : functions->count); i++) {
                uint32_t function = functions->index_of[used->new_of ? used->old_of.items[i] : i];
                const char *name = keys->names.items[keys->of_function[side][function]];

                json_string(json, NULL, name);
                table_intern(listed, &name);
        }
        json_close_array(json);
}

static void write_frames(struct json_writer *json, const struct excerpt *excerpt,
                         const struct frame_keys *keys)
{
        GUARD(table_deinit) struct table listed = table_of_keys(const char *);

        json_open_object(json, "frame_keys");
        write_side_keys(json, "new", excerpt, keys, SIDE_CURRENT, &listed);
        write_side_keys(json, "base", excerpt, keys, SIDE_BASE, &listed);
        json_close_object(json);
        json_open_array(json, "frame_changes");
        vec_each(change, &excerpt->sides[SIDE_CURRENT].report.frame_changes) {
                if (!table_find(&listed, &change->name))
                        continue;
                json_open_object(json, NULL);
                json_unsigned(json, "event", change->event);
                json_string(json, "name", change->name);
                json_signed(json, "self", change->self);
                json_signed(json, "inclusive", change->inclusive);
                json_close_object(json);
        }
        json_close_array(json);
}

/* The most of any event, on either side. */
static double folded_percent(const struct excerpt *excerpt)
{
        double most = 0;

        for (enum side side = 0; side < SIDE_COUNT; side++) {
                const struct report *report = &excerpt->sides[side].report;

                if (!excerpt->sides[side].folded_nodes)
                        continue;

                AUTO_FREE struct weight *sum =
                        alloc_zeroed(report->profile->events.count, sizeof(*sum));

                vec_each(node, &report->tree.nodes)
                        if (node->function == NO_INDEX)
                                weights_add(report->profile, sum, node->self);
                most = fmax(most, heaviest_share(report, sum));
        }
        return ceil(10 * most) / 10;
}

/* A note is never cut. */
#define write_note(json, names, ...) json_data(json, NULL, diagnostic_make(names, __VA_ARGS__).text)

static void write_omissions(struct json_writer *json, const struct excerpt *excerpt)
{
        const struct excerpt_side *side = &excerpt->sides[SIDE_CURRENT];
        const struct excerpt_side *base = &excerpt->sides[SIDE_BASE];
        const struct json_bounds *bounds = &side->bounds;
        const char *noun = label_kinds[side->report.split].name;
        GUARD(names_deinit) struct names names = {0};

        json_open_array(json, "omissions");
        if (side->folded_nodes || base->folded_nodes)
                write_note(json, &names, DIAG_PAGE_TREE, side->folded_nodes + base->folded_nodes,
                           folded_percent(excerpt));
        if (bounds->cut_rows || base->bounds.cut_rows)
                write_note(json, &names, DIAG_PAGE_ROWS, bounds->limits[PART_ROWS]);
        if (side->dropped_code)
                write_note(json, &names, DIAG_PAGE_CODE, side->dropped_code);
        if (bounds->is_named && side->report.balances.count)
                write_note(json, &names, DIAG_PAGE_GROUPS,
                           names_printf(&names, "%s%s", noun,
                                        side->report.split == LABEL_PROCESS ? "es" : "s"),
                           report_groups(&side->report)->count, noun,
                           report_groups(&side->report)->count);
        if (bounds->cut_threads)
                write_note(json, &names, DIAG_PAGE_THREADS);
        if (bounds->stride)
                write_note(json, &names, DIAG_PAGE_TIMES, (unsigned long long)bounds->stride);
        if (json->string_bytes_max && json->longest_string > json->string_bytes_max)
                write_note(json, &names, DIAG_PAGE_TEXT, json->string_bytes_max);
        json_close_array(json);
}

void page_extras_write(struct json_writer *json, const struct excerpt *excerpt,
                       const struct frame_keys *keys)
{
        const struct excerpt_side *side = &excerpt->sides[SIDE_CURRENT];

        json->indented_depth = 0;
        json_open_object(json, NULL);
        json_bool(json, "counts_inlined", side->report.request->innermost);
        if (keys)
                write_frames(json, excerpt, keys);
        if (side->bounds.functions.new_of)
                json_unsigned(json, "other_function", OTHER_NUMBER);
        if (side->folded_nodes || excerpt->sides[SIDE_BASE].folded_nodes)
                json_real(json, "folded_percent", folded_percent(excerpt));
        write_omissions(json, excerpt);
        json_close_object(json);
}
