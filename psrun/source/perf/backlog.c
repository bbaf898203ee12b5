/* The records that have left the kernel's rings, and wait for psrun to get to them. */
#include "psrun/source/perf/backlog.h"

#include <sys/mman.h>

/* An entry in place of a record, which fills the end of the backlog. */
#define PADDING UINT32_MAX
#define ENTRY_BYTES_MAX (sizeof(struct backlog_entry) + UINT16_MAX + 1)

_Static_assert(sizeof(struct backlog_entry) == sizeof(uint64_t), "records stay aligned");

bool backlog_init(struct backlog *backlog, size_t size)
{
        void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

        if (memory == MAP_FAILED)
                return false;
        /* The copy of psrun that writes a checkpoint has no use for it. */
        madvise(memory, size, MADV_DONTFORK);
        *backlog = (struct backlog){memory, size};
        return true;
}

void backlog_deinit(struct backlog *backlog)
{
        if (backlog->bytes)
                munmap(backlog->bytes, backlog->size);
        backlog->bytes = NULL;
}

static size_t offset_of(const struct backlog *backlog, uint64_t position)
{
        return (position - backlog->origin) & (backlog->size - 1);
}

size_t backlog_bytes(const struct backlog *backlog)
{
        uint64_t consumed = backlog->consumed;

        return backlog->written - consumed;
}

/* A record may need padding before it. */
bool backlog_has_room(const struct backlog *backlog)
{
        return backlog_bytes(backlog) + 2 * ENTRY_BYTES_MAX <= backlog->size;
}

static size_t stack_bytes_allowed(const struct backlog *backlog, uint64_t used)
{
        if (used < backlog->size / 2)
                return SIZE_MAX;
        return used < backlog->size / 4 * 3 ? SHORT_STACK_BYTES : 0;
}

void backlog_add(struct backlog *backlog, size_t ring, const struct perf_event_header *record)
{
        uint64_t position = backlog->written;
        uint64_t used = position - backlog->consumed;

        /* Starting over keeps all but the first pages untouched. */
        if (used == 0)
                backlog->origin = position;

        size_t offset = offset_of(backlog, position);
        struct backlog_entry *entry = (void *)(backlog->bytes + offset);

        if (backlog->size - offset < ENTRY_BYTES_MAX) {
                entry->ring = PADDING;
                position += backlog->size - offset;
                entry = (void *)backlog->bytes;
        }

        struct perf_event_header *copy = (void *)(entry + 1);

        *entry = (struct backlog_entry){
                (uint32_t)ring,
                decode_copy_tightly(record, stack_bytes_allowed(backlog, used), copy)};
        atomic_store_explicit(&backlog->written, position + sizeof(*entry) + copy->size,
                              memory_order_release);
}

void backlog_deliver(struct backlog *backlog, backlog_reader *reader, void *context)
{
        uint64_t end = backlog->written;

        for (uint64_t position = backlog->consumed; position < end;) {
                size_t offset = offset_of(backlog, position);
                const struct backlog_entry *entry = (const void *)(backlog->bytes + offset);
                const struct perf_event_header *record = (const void *)(entry + 1);

                if (entry->ring == PADDING) {
                        position += backlog->size - offset;
                } else {
                        reader(context, entry, record);
                        position += sizeof(*entry) + record->size;
                }
                atomic_store_explicit(&backlog->consumed, position, memory_order_release);
        }
}
