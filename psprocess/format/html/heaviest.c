/* Choosing which of too many rows or nodes a page keeps. */
#include "psprocess/format/html/heaviest.h"

#include <math.h>

float heaviest_share(const struct report *report, const struct weight *weights)
{
        double most = 0;

        for (size_t i = 0; i < report->profile->events.count; i++)
                most = fmax(most, percent_of((double)weights[i].amount,
                                             (double)report->totals[i].amount));
        return (float)most;
}

static int compare_weighed(const void *left, const void *right, void *context)
{
        const struct weighed_item *all = context;
        uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

        return COMPARE(all[b].share, all[a].share) ?: COMPARE(all[a].depth, all[b].depth)
               ?: COMPARE(a, b);
}

bool *heaviest_choose(const weighed_item_vec *weighed, size_t limit)
{
        bool *is_kept = alloc_zeroed(weighed->count, sizeof(*is_kept));
        AUTO_VEC index_vec order = {0};

        for (uint32_t i = 0; i < weighed->count; i++)
                *vec_push(&order) = i;
        vec_sort_with(&order, compare_weighed, weighed->items);
        for (size_t i = 0; i < order.count && i < limit; i++)
                is_kept[order.items[i]] = true;
        return is_kept;
}
