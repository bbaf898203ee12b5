/* Visits the tallies group by group, so that memory follows rows plus groups, not their product. */
#include "psprocess/analysis/groups.h"

/* The indexes of the event's tallies by group. Those of group g end at ends[g]. */
static uint32_t *sort_by_group(const struct profile *profile, size_t event, uint32_t *ends)
{
        uint32_t count = 0;

        vec_each(tally, &profile->tallies)
                ends[tally->group] += tally->event == event;
        for (size_t group = 0; group < profile->groups.count; group++) {
                uint32_t size = ends[group];

                ends[group] = count;
                count += size;
        }

        uint32_t *sorted = alloc_zeroed(count, sizeof(*sorted));

        for (uint32_t i = 0; i < profile->tallies.count; i++)
                if (profile->tallies.items[i].event == event)
                        sorted[ends[profile->tallies.items[i].group]++] = i;
        return sorted;
}

static void add_group(struct dispersion *row, uint32_t group, uint64_t amount)
{
        if (!row->groups_seen++ || amount < row->min)
                row->min = amount;
        if (amount > row->max) {
                row->max = amount;
                row->max_group = group;
        }
        row->sum_of_squares += (double)amount * (double)amount;
}

struct dispersion *groups_disperse(const struct profile *profile, size_t event,
                                   const uint32_t *row_of_site, size_t row_count)
{
        struct dispersion *rows = alloc_zeroed(row_count, sizeof(*rows));
        AUTO_FREE uint32_t *ends = alloc_zeroed(profile->groups.count, sizeof(*ends));
        AUTO_FREE uint32_t *sorted = sort_by_group(profile, event, ends);
        AUTO_FREE uint64_t *amounts = alloc_zeroed(row_count, sizeof(*amounts));
        AUTO_VEC index_vec touched = {0};

        for (uint32_t group = 0, next = 0; group < profile->groups.count; group++) {
                for (touched.count = 0; next < ends[group]; next++) {
                        const struct tally *tally = &profile->tallies.items[sorted[next]];
                        uint32_t row = row_of_site ? row_of_site[tally->site] : 0;

                        if (!amounts[row] && tally->weight.amount)
                                *vec_push(&touched) = row;
                        amounts[row] += tally->weight.amount;
                        weight_add(&rows[row].total, tally->weight);
                }
                vec_each(row, &touched) {
                        add_group(&rows[*row], group, amounts[*row]);
                        amounts[*row] = 0;
                }
        }
        for (size_t i = 0; i < row_count; i++)
                if (rows[i].groups_seen < profile->groups.count)
                        rows[i].min = 0;
        return rows;
}
