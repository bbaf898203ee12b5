/* Applying the changes that the agent tells of to each process's heap. */
#include "psrun/record/heap.h"

#include <sys/param.h>
#include <unistd.h>

#include "psprof/clock.h"

/* No allocation that large succeeds, and sums of smaller ones do not overflow in practice. */
#define BLOCK_BYTES_MAX (UINT64_C(1) << 47)

/* What a thread's last call released. The call may yet fail. */
struct last_release {
        int64_t tid;
        heap_block_vec blocks;
};

struct process_heap {
        int64_t pid;
        struct live_heap live;
        TABLE(struct last_release) releases;
};

void heap_recorder_init(struct heap_recorder *heaps, uint64_t interval, size_t timed_samples)
{
        *heaps = (struct heap_recorder){interval};
        heaps->processes = table_empty(sizeof(int64_t), sizeof(struct process_heap));
        heap_tally_init(&heaps->tally, timed_samples, NULL);
}

static void process_heap_deinit(struct process_heap *heap)
{
        vec_each(release, &heap->releases)
                vec_deinit(&release->blocks);
        table_deinit(&heap->releases.table);
        live_heap_deinit(&heap->live);
}

void heap_recorder_deinit(struct heap_recorder *heaps)
{
        for (size_t i = 0; i < heaps->processes.count; i++)
                process_heap_deinit(table_at(&heaps->processes, i));
        table_deinit(&heaps->processes);
        heap_tally_deinit(&heaps->tally);
}

static struct process_heap *find_heap(struct heap_recorder *heaps, int64_t pid)
{
        bool is_new;
        struct process_heap *heap = table_insert(&heaps->processes, &pid, &is_new);

        if (is_new) {
                live_heap_init(&heap->live, clock_now_ns());
                heap->releases.table = table_empty(sizeof(int64_t), sizeof(struct last_release));
        }
        return heap;
}

static heap_block_vec *last_release(struct process_heap *heap, int64_t tid)
{
        return &((struct last_release *)table_insert(&heap->releases.table, &tid, NULL))->blocks;
}

/* The kernel unmaps whole pages. */
static void release(struct process_heap *heap, const struct heap_record *change, bool is_mapping,
                    heap_block_vec *released)
{
        if (is_mapping)
                live_heap_unmap(&heap->live, change->address,
                                roundup(change->address + change->size, (uint64_t)getpagesize()),
                                released);
        else
                live_heap_free(&heap->live, change->address, released);
}

static void count_released(struct heap_recorder *heaps, heap_block_vec *released, uint64_t time_ns)
{
        vec_each(block, released)
                heap_tally_add_released(&heaps->tally, block, time_ns);
}

/* What still lies at its address was freed by a call that the agent does not see. */
static void add_block(struct heap_recorder *heaps, struct process_heap *heap,
                      struct heap_block block, uint64_t time_ns)
{
        AUTO_VEC heap_block_vec replaced = {0};

        release(heap, &(struct heap_record){.address = block.address, .size = block.size},
                block.is_mapping, &replaced);
        count_released(heaps, &replaced, time_ns);
        live_heap_add(&heap->live, block);
}

static void apply(struct heap_recorder *heaps, struct process_heap *heap,
                  const struct record *record, struct heap_block block)
{
        const struct heap_record *change = &record->heap;
        heap_block_vec *released = last_release(heap, record->tid);

        switch (change->change) {
        case HEAP_ALLOCATED:
        case HEAP_MAPPED:
        case HEAP_REMAPPED:
                block.is_mapping = change->change != HEAP_ALLOCATED;
                block.chance = block.is_mapping ? 1 : heap_chance(block.size, change->interval);
                if ((change->change != HEAP_REMAPPED || released->count) &&
                    (block.size || !block.is_mapping))
                        add_block(heaps, heap, block, record->time_ns);
                heaps->interval = MAX(heaps->interval, change->interval);
                break;
        case HEAP_FREED:
        case HEAP_UNMAPPED:
                released->count = 0;
                release(heap, change, change->change == HEAP_UNMAPPED, released);
                count_released(heaps, released, record->time_ns);
                break;
        case HEAP_NOT_FREED:
        case HEAP_NOT_UNMAPPED:
                vec_each(kept, released)
                        add_block(heaps, heap, *kept, record->time_ns);
                released->count = 0;
                break;
        case HEAP_REPLACED:
                released->count = 0;
                live_heap_free_all(&heap->live, released);
                count_released(heaps, released, UINT64_MAX);
                vec_deinit(released);
                break;
        default:
                break;
        }
}

void heap_recorder_add(struct heap_recorder *heaps, struct thread *thread,
                       const struct record *record, uint32_t stack)
{
        const struct heap_record *change = &record->heap;
        struct process_heap *heap = find_heap(heaps, record->pid);
        struct heap_reading *reading = &thread->process->heap;

        if (change->size <= BLOCK_BYTES_MAX && change->address <= DOCUMENT_ADDRESS_MAX)
                apply(heaps, heap, record,
                      (struct heap_block){change->address, change->size, .time_ns = record->time_ns,
                                          .stack = stack, .thread = thread->index});
        reading->bytes = heap->live.bytes;
        reading->most_bytes = MAX(reading->most_bytes, reading->bytes);
        if (change->change != HEAP_ENDED)
                return;
        heap_tally_add_heap(&heaps->tally, &heap->live);
        process_heap_deinit(heap);
        table_remove(&heaps->processes, &(int64_t){record->pid});
}

void heap_recorder_sum(const struct heap_recorder *heaps, struct heap_tally *tally)
{
        heap_tally_init(tally, heaps->tally.budget, &heaps->tally);
        for (size_t i = 0; i < heaps->processes.count; i++)
                heap_tally_add_heap(
                        tally,
                        &((const struct process_heap *)table_at(&heaps->processes, i))->live);
}
