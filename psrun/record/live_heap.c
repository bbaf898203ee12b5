/* One process's sampled blocks. */
#include "psrun/record/live_heap.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "psprof/by_start.h"
#include "psprof/random.h"
#include "psrun/stream/heap.h"

#define BOTH_HALVES 2
#define STILL_LIVE UINT64_MAX
#define DEPARTED_LIMIT_MIN 1024

double heap_chance(uint64_t size, uint64_t interval)
{
        double intervals = ((double)size + HEAP_BLOCK_CHARGE) / (double)interval;

        return intervals >= 1 ? 1 : -expm1(-intervals);
}

void live_heap_init(struct live_heap *heap, uint64_t seed)
{
        *heap = (struct live_heap){.departed_limit = DEPARTED_LIMIT_MIN, .random = seed};
        heap->blocks.table = table_empty(sizeof(uint64_t), sizeof(struct heap_block));
}

void live_heap_deinit(struct live_heap *heap)
{
        table_deinit(&heap->blocks.table);
        vec_deinit(&heap->mappings);
        vec_deinit(&heap->departed);
}

static uint64_t bytes_of(const struct heap_block *block)
{
        return block->chance == 1 ? block->size : (uint64_t)((double)block->size / block->chance);
}

static uint64_t bytes_in_half(const struct heap_block *block, int half)
{
        return bytes_of(block) * (block->half == BOTH_HALVES ? 1 : block->half == half ? 2 : 0);
}

static double peak_share(const struct live_heap *heap, const struct heap_block *block)
{
        bool was_live[2];

        for (int half = 0; half < 2; half++)
                was_live[half] = block->born <= heap->halves[half].peak_moment &&
                                 heap->halves[half].peak_moment < block->died;
        return block->half == BOTH_HALVES ? (was_live[0] + was_live[1]) / 2.0
                                          : was_live[!block->half];
}

static void insert_mapping(struct live_heap *heap, struct heap_block piece)
{
        size_t index = count_up_to(BY_START(&heap->mappings), piece.address);

        vec_push(&heap->mappings);
        memmove(&heap->mappings.items[index + 1], &heap->mappings.items[index],
                (heap->mappings.count - 1 - index) * sizeof(piece));
        heap->mappings.items[index] = piece;
}

void live_heap_add(struct live_heap *heap, struct heap_block block)
{
        block.half = block.chance == 1 ? BOTH_HALVES : random_next(&heap->random) % 2;
        block.born = ++heap->moment;
        block.died = STILL_LIVE;
        heap->bytes += bytes_of(&block);
        for (int i = 0; i < 2; i++) {
                struct heap_half *half = &heap->halves[i];

                half->bytes += bytes_in_half(&block, i);
                /* While it stays at its peak, the other half's blocks still belong to that. */
                if (half->bytes >= half->peak_bytes)
                        *half = (struct heap_half){half->bytes, half->bytes, heap->moment};
        }
        if (block.is_mapping)
                insert_mapping(heap, block);
        else
                table_intern(&heap->blocks.table, &block);
}

static void drop_stale_departed(struct live_heap *heap)
{
        size_t kept = 0;

        vec_each(block, &heap->departed)
                if (peak_share(heap, block) > 0)
                        heap->departed.items[kept++] = *block;
        heap->departed.count = kept;
        heap->departed_limit = MAX(2 * kept, DEPARTED_LIMIT_MIN);
}

static void release(struct live_heap *heap, struct heap_block block, heap_block_vec *released)
{
        block.died = ++heap->moment;
        heap->bytes -= bytes_of(&block);
        for (int half = 0; half < 2; half++)
                heap->halves[half].bytes -= bytes_in_half(&block, half);
        *vec_push(released) = block;
        if (peak_share(heap, &block) > 0)
                *vec_push(&heap->departed) = block;
        if (heap->departed.count > heap->departed_limit)
                drop_stale_departed(heap);
}

void live_heap_free(struct live_heap *heap, uint64_t address, heap_block_vec *released)
{
        const struct heap_block *block = table_find(&heap->blocks.table, &address);

        if (!block)
                return;
        release(heap, *block, released);
        table_remove(&heap->blocks.table, &address);
}

static uint64_t end_of(const struct heap_block *block)
{
        return block->address + block->size;
}

static struct heap_block piece_of(struct heap_block mapping, uint64_t start, uint64_t end,
                                  bool is_rest)
{
        mapping.address = start;
        mapping.size = end - start;
        mapping.is_rest |= is_rest;
        return mapping;
}

void live_heap_unmap(struct live_heap *heap, uint64_t start, uint64_t end, heap_block_vec *released)
{
        heap_block_vec *mappings = &heap->mappings;

        for (size_t index; start < end && (index = count_up_to(BY_START(mappings), end - 1)) > 0 &&
                           end_of(&mappings->items[index - 1]) > start;) {
                struct heap_block mapping = mappings->items[index - 1];

                memmove(&mappings->items[index - 1], &mappings->items[index],
                        (mappings->count-- - index) * sizeof(mapping));
                release(heap,
                        piece_of(mapping, MAX(start, mapping.address), MIN(end, end_of(&mapping)),
                                 false),
                        released);
                if (mapping.address < start)
                        insert_mapping(heap, piece_of(mapping, mapping.address, start, true));
                if (end_of(&mapping) > end)
                        insert_mapping(heap, piece_of(mapping, end, end_of(&mapping), true));
        }
}

void live_heap_free_all(struct live_heap *heap, heap_block_vec *released)
{
        vec_each(block, &heap->blocks)
                release(heap, *block, released);
        table_deinit(&heap->blocks.table);
        live_heap_unmap(heap, 0, UINT64_MAX, released);
}

static double peak_bytes_of(const struct live_heap *heap, const struct heap_block *blocks,
                            size_t count)
{
        double bytes = 0;

        for (size_t i = 0; i < count; i++)
                bytes += peak_share(heap, &blocks[i]) * (double)bytes_of(&blocks[i]);
        return bytes;
}

void live_heap_visit(const struct live_heap *heap,
                     void (*visit)(void *context, const struct heap_block *block, bool is_live,
                                   double peak_share),
                     void *context)
{
        /* By chance, the estimate for the peak can be less than that for the present. */
        bool peak_is_now = (double)heap->bytes >
                           peak_bytes_of(heap, heap->blocks.items, heap->blocks.count) +
                                   peak_bytes_of(heap, heap->mappings.items, heap->mappings.count) +
                                   peak_bytes_of(heap, heap->departed.items, heap->departed.count);

        vec_each(block, &heap->blocks)
                visit(context, block, true, peak_is_now ? 1 : peak_share(heap, block));
        vec_each(block, &heap->mappings)
                visit(context, block, true, peak_is_now ? 1 : peak_share(heap, block));
        vec_each(block, &heap->departed)
                if (!peak_is_now && peak_share(heap, block) > 0)
                        visit(context, block, false, peak_share(heap, block));
}
