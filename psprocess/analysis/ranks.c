/* Compares the ranks that wrote documents with those that should have. */
#include "psprocess/analysis/ranks.h"

#include <inttypes.h>
#include <stdlib.h>

#include "psprof/text.h"

#define RANGES_SHOWN 24

struct range {
        int64_t first;
        int64_t last;
};

/* Ascending, with gaps between. */
typedef VEC(struct range) range_vec;

/* first must not be below that of the ranges so far. */
static void add_range(range_vec *ranges, int64_t first, int64_t last)
{
        struct range *previous = ranges->count ? &ranges->items[ranges->count - 1] : NULL;

        if (first > last)
                return;
        if (!previous || first > previous->last + 1)
                *vec_push(ranges) = (struct range){first, last};
        else if (last > previous->last)
                previous->last = last;
}

static int compare_ranges(const void *left, const void *right)
{
        const struct range *a = left;
        const struct range *b = right;

        return a->first != b->first ? COMPARE(a->first, b->first) : COMPARE(a->last, b->last);
}

static void list_expected(const struct run *run, range_vec *expected)
{
        AUTO_VEC range_vec asked = {0};
        int64_t last_rank = (int64_t)run->rank_count - 1;

        if (!run->sampled_ranks)
                *vec_push(&asked) = (struct range){0, last_rank};
        for (const char *next = run->sampled_ranks; next && *next;) {
                char *end;
                int64_t first = strtoll(next, &end, 10);
                int64_t last = *end == '-' ? strtoll(end + 1, &end, 10) : first;

                if (end != next && first >= 0)
                        *vec_push(&asked) = (struct range){first, last};
                next = *end ? end + 1 : end;
        }
        vec_sort(&asked, compare_ranges);
        vec_each(range, &asked)
                add_range(expected, range->first,
                          range->last < last_rank ? range->last : last_rank);
}

static void subtract(const range_vec *expected, const range_vec *present, range_vec *missing)
{
        size_t next = 0;

        vec_each(range, expected) {
                int64_t first = range->first;

                for (; next < present->count && present->items[next].first <= range->last; next++) {
                        add_range(missing, first, present->items[next].first - 1);
                        if (present->items[next].last >= first)
                                first = present->items[next].last + 1;
                        if (first > range->last)
                                break;
                }
                add_range(missing, first, range->last);
        }
}

static const char *describe(struct names *names, const range_vec *ranges, size_t *count)
{
        AUTO_VEC text_buffer text = {0};

        for (size_t i = 0; i < ranges->count; i++) {
                const struct range *range = &ranges->items[i];

                *count += (size_t)(range->last - range->first + 1);
                if (i == RANGES_SHOWN)
                        text_printf(&text, ",...");
                if (i >= RANGES_SHOWN)
                        continue;
                text_printf(&text, "%s%" PRId64, i ? "," : "", range->first);
                if (range->last > range->first)
                        text_printf(&text, "-%" PRId64, range->last);
        }
        return ranges->count ? names_intern(names, text_string(&text)) : NULL;
}

struct rank_census ranks_count(struct profile *profile, uint32_t run)
{
        AUTO_VEC range_vec present = {0};
        AUTO_VEC range_vec expected = {0};
        AUTO_VEC range_vec missing = {0};
        struct rank_census census = {0};

        vec_each(document, &profile->documents)
                if (document->run == run && document->rank >= 0)
                        add_range(&present, document->rank, document->rank);
        if (present.count)
                list_expected(&profile->runs.items[run], &expected);
        subtract(&expected, &present, &missing);
        census.present = describe(&profile->names, &present, &census.present_count);
        census.missing = describe(&profile->names, &missing, &census.missing_count);
        return census;
}
