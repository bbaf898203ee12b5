/* A sample counts for its innermost own function, and for the line at which it left that. */
#include "psprocess/view/hot_spots.h"

#include "psprocess/view/attribution.h"
#include "psprocess/view/fields.h"
#include "psprocess/view/rows.h"
#include "psprof/text.h"

/* Of a function's samples, for a library call to be named. */
#define CALL_SHARE 0.25

/* Of the function's stacks, by their line or else by their call: the first stack of the heaviest.
 */
static uint32_t find_heaviest(const struct report *report, uint32_t function, const bool *sets,
                              bool by_line, uint64_t *amount)
{
        const struct profile *profile = report->profile;
        const struct own_place *places = report->own_places;
        AUTO_FREE uint32_t *ids = alloc_zeroed(profile->stacks.count, sizeof(*ids));
        GUARD(table_deinit) struct table known = id_table(2 * sizeof(uint64_t));
        uint32_t best = NO_INDEX;

        for (uint32_t stack = 0; stack < profile->stacks.count; stack++) {
                ids[stack] = NO_INDEX;
                if (report->owners[stack] != function)
                        continue;

                const struct frame *place = own_frame(report, stack);

                if (by_line && place->line && place->file)
                        ids[stack] = id_of_key(
                                &known, (uint64_t[]){(uintptr_t)place->file, place->line}, stack);
                else if (!by_line && places[stack].callee)
                        ids[stack] = id_of_key(
                                &known, (uint64_t[]){(uintptr_t)places[stack].callee, 0}, stack);
        }

        GUARD(result_deinit)
        struct result result = query_run(profile, (struct query){BY_STACK, ids, .sets = sets});

        *amount = 0;
        result_each(row, &result) {
                int order = COMPARE(row->weights[0].amount, *amount);

                if (!order && best != NO_INDEX)
                        order = by_line ? COMPARE(own_frame(report, best)->line,
                                                  own_frame(report, row->id)->line)
                                                  ?: strcmp(own_frame(report, best)->file,
                                                            own_frame(report, row->id)->file)
                                        : strcmp(places[best].callee, places[row->id].callee);
                if (order > 0) {
                        best = row->id;
                        *amount = row->weights[0].amount;
                }
        }
        return best;
}

static struct hot_spot describe_spot(struct report *report, const struct row *row, const bool *sets)
{
        struct profile *profile = report->profile;
        struct hot_spot spot = {row->function, report->short_labels[row->function],
                                .weight = row->self[0]};
        uint64_t amount;
        uint32_t stack = find_heaviest(report, row->function, sets, true, &amount);

        spot.has_lines = stack != NO_INDEX;
        if (spot.has_lines)
                spot.place = names_printf(&profile->names, "%s:%" PRIu32,
                                          text_base_name(own_frame(report, stack)->file),
                                          own_frame(report, stack)->line);
        else if (row->module != NO_INDEX && !strstr(row->label, "+0x"))
                spot.place = text_base_name(profile->modules.items[row->module].path);
        stack = find_heaviest(report, row->function, sets, false, &amount);
        if (stack != NO_INDEX && (double)amount >= CALL_SHARE * (double)spot.weight.amount)
                spot.remark = names_printf(
                        &profile->names, "%s of it in %s",
                        share_text(&profile->names, (double)amount / (double)spot.weight.amount),
                        report->own_places[stack].callee);
        return spot;
}

void hot_spots_find(struct report *report, hot_spot_vec *spots, size_t count)
{
        AUTO_FREE bool *sets = sets_with(report->profile, LABEL_ACTIVITY,
                                         report->request->activities ?: 1U << ACTIVITY_COMPUTE);
        AUTO_VEC row_vec rows = {0};

        rows_add(report, &rows, (struct query){BY_STACK, report->owners, .sets = sets},
                 row_describe_function);
        rows_sort(report, &rows, false);
        for (size_t i = 0; i < rows.count && i < count && rows.items[i].self[0].amount; i++)
                *vec_push(spots) = describe_spot(report, &rows.items[i], sets);
}
