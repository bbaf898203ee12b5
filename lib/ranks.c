/* Sets of ranks, as ranges, so that a job's size costs nothing. */
#include "psprof/ranks.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define PRINTED_RANGES_MAX 32

void ranks_add(rank_set *ranks, int64_t first, int64_t last)
{
        if (first <= last)
                *vec_push(ranks) = (struct rank_range){first, last};
}

static int compare_ranges(const void *left, const void *right)
{
        const struct rank_range *a = left;
        const struct rank_range *b = right;

        return COMPARE(a->first, b->first) ?: COMPARE(a->last, b->last);
}

void ranks_tidy(rank_set *ranks)
{
        size_t kept = 0;

        vec_sort(ranks, compare_ranges);
        vec_each(range, ranks) {
                if (!kept || range->first > ranks->items[kept - 1].last + 1)
                        ranks->items[kept++] = *range;
                else if (range->last > ranks->items[kept - 1].last)
                        ranks->items[kept - 1].last = range->last;
        }
        ranks->count = kept;
}

/* Moves *text past a rank and the spaces around it. -1 if there is none. */
static int64_t take_rank(const char **text)
{
        const char *start = *text + strspn(*text, " ");
        char *end;
        int64_t rank = strtoll(start, &end, 10);

        *text = end + strspn(end, " ");
        return isdigit((unsigned char)*start) && rank <= INT32_MAX ? rank : -1;
}

bool ranks_parse(const char *text, rank_set *ranks, struct error *err)
{
        const char *next = text;

        do {
                int64_t first = take_rank(&next);
                int64_t last = first;

                if (*next == '-') {
                        next++;
                        last = take_rank(&next);
                }
                if (first < 0 || last < first || (*next && *next != ','))
                        return error_set(err, "'%.80s' is not a list of ranks, such as 0-3,64",
                                         text);
                ranks_add(ranks, first, last);
        } while (*next++);
        ranks_tidy(ranks);
        return true;
}

bool ranks_hold(const rank_set *ranks, int64_t rank)
{
        vec_each(range, ranks)
                if (rank >= range->first && rank <= range->last)
                        return true;
        return false;
}

int64_t ranks_count(const rank_set *ranks)
{
        int64_t count = 0;

        vec_each(range, ranks)
                count += range->last - range->first + 1;
        return count;
}

void ranks_subtract(const rank_set *from, const rank_set *removed, rank_set *rest)
{
        size_t next = 0;

        vec_each(range, from) {
                int64_t first = range->first;

                for (; next < removed->count && removed->items[next].first <= range->last; next++) {
                        const struct rank_range *hole = &removed->items[next];

                        ranks_add(rest, first, hole->first - 1);
                        if (hole->last >= first)
                                first = hole->last + 1;
                        if (hole->last > range->last)
                                break;
                }
                ranks_add(rest, first, range->last);
        }
}

static void print_ranges(const rank_set *ranks, size_t most, text_buffer *text)
{
        for (size_t i = 0; i < ranks->count && i < most; i++) {
                text_printf(text, "%s%" PRId64, i ? "," : "", ranks->items[i].first);
                if (ranks->items[i].last > ranks->items[i].first)
                        text_printf(text, "-%" PRId64, ranks->items[i].last);
        }
        if (ranks->count > most)
                text_printf(text, ",...");
}

void ranks_print(const rank_set *ranks, text_buffer *text)
{
        print_ranges(ranks, PRINTED_RANGES_MAX, text);
}

void ranks_print_all(const rank_set *ranks, text_buffer *text)
{
        print_ranges(ranks, SIZE_MAX, text);
}
