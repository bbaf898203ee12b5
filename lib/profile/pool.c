/* The pool's lifetime, and its sums. */
#include "psprof/pool.h"

#include <sys/param.h>

/* A document's usage is divided into at most so many bins, and at least half as many. */
#define USAGE_BINS_MAX 256

void pool_init(struct pool *pool)
{
        *pool = (struct pool){0};
        pool->spreads.table =
                table_empty(offsetof(struct pool_spread, min), sizeof(struct pool_spread));
        pool->usage.table =
                table_empty(offsetof(struct pool_usage, values), sizeof(struct pool_usage));
}

void pool_deinit(struct pool *pool)
{
        vec_deinit(&pool->subtotals);
        table_deinit(&pool->spreads.table);
        table_deinit(&pool->usage.table);
}

void pool_spread_add(struct pool_spread *sum, const struct pool_spread *added)
{
        if (!sum->rank_count || added->min < sum->min)
                sum->min = added->min;
        if (!sum->rank_count ||
            (COMPARE(added->max, sum->max) ?: COMPARE(sum->max_rank, added->max_rank)) > 0) {
                sum->max = added->max;
                sum->max_rank = added->max_rank;
        }
        sum->rank_count += added->rank_count;
}

static uint64_t part_of(uint64_t value, uint64_t part_us, uint64_t whole_us)
{
        return (uint64_t)((double)MIN(value, INT64_MAX) * ((double)part_us / (double)whole_us));
}

/* A sum is shared out by time, and a level counts for the part of a bin that it lasts. */
static void add_span(struct pool *pool, struct pool_usage key, uint64_t start_us,
                     const struct usage_span *span)
{
        uint64_t width_us = UINT64_C(1) << key.shift;
        uint64_t length_us = MAX(span->end_us - span->start_us, 1);

        for (uint64_t done_us = 0, step_us; done_us < length_us; done_us += step_us) {
                uint64_t time_us = start_us + span->start_us + done_us;

                key.bin = time_us >> key.shift;
                step_us = MIN(length_us - done_us, width_us - time_us % width_us);

                struct pool_usage *bin = table_insert(&pool->usage.table, &key, NULL);

                for (int kind = 0; kind < USAGE_KIND_COUNT; kind++) {
                        uint64_t value = span->values[kind];

                        if (value)
                                bin->values[kind] = saturating_add(
                                        bin->values[kind],
                                        usage_is_level(kind)
                                                ? part_of(value, step_us, width_us)
                                                : part_of(value, done_us + step_us, length_us) -
                                                          part_of(value, done_us, length_us));
                }
        }
}

void pool_add_usage(struct pool *pool, uint32_t run, uint64_t start_us, const usage_span_vec *spans)
{
        struct pool_usage key = {.run = run};

        vec_each(span, spans)
                while (span->end_us >> key.shift >= USAGE_BINS_MAX)
                        key.shift++;
        vec_each(span, spans)
                add_span(pool, key, start_us, span);
}
