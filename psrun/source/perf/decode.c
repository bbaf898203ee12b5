/* The layout of the kernel's records, as perf_event_open(2) describes it. */
#include "psrun/source/perf/decode.h"

#include <string.h>
#include <sys/param.h>
#include <sys/sysmacros.h>

#include "psrun/source/perf/arch.h"

/* Named by the headers of Linux 5.12 and later. */
#define MISC_HAS_BUILD_ID (1 << 14)

/* The kernel's limit. */
#define STACK_BYTES_MAX 65528
/* What is left of that beside the rest of a sample, with a long call chain. */
#define STACK_BYTES_SURE 64000

struct sample_start {
        uint64_t id;
        uint64_t address;
        int32_t pid, tid;
        uint64_t time_ns;
};

/* Ends every record but a sample. */
struct trailer {
        int32_t pid, tid;
        uint64_t time_ns;
        uint64_t id;
};

struct mapping_start {
        int32_t pid, tid;
        uint64_t start, size, file_offset;
        union {
                struct {
                        uint32_t major, minor;
                        uint64_t inode, generation;
                };
                struct {
                        uint8_t build_id_size, reserved[3], build_id[20];
                };
        };
        uint32_t protection, flags;
};

struct task_change {
        int32_t pid, parent_pid, tid, parent_tid;
};

struct sample_layout decode_layout_for(const struct measurement *measurement)
{
        uint64_t bytes = measurement->stack_bytes;
        struct sample_layout layout = {0};

        vec_each(measured, &measurement->events)
                layout.undoes_kernel_skid |= measurement->domain == DOMAIN_USER &&
                                             event_type_is_hardware(measured->event.parts[0].type);
        if (measurement->stacks) {
                layout.stack_bytes =
                        bytes < STACK_BYTES_MAX ? (bytes + 7) / 8 * 8 : STACK_BYTES_MAX;
                layout.kernel_callers = measurement->domain != DOMAIN_USER;
        }
        return layout;
}

void decode_request(struct sample_layout layout, struct perf_event_attr *attr)
{
        attr->sample_type =
                PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
        attr->sample_id_all = 1;
        if (layout.stack_bytes) {
                attr->sample_type |=
                        PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
                attr->exclude_callchain_kernel = !layout.kernel_callers;
                attr->sample_regs_user = arch_sampled_registers;
                attr->sample_stack_user = layout.stack_bytes;
        } else if (layout.undoes_kernel_skid) {
                attr->sample_type |= PERF_SAMPLE_REGS_USER;
                attr->sample_regs_user = arch_program_counter;
        }
}

static size_t register_count(void)
{
        return (size_t)__builtin_popcountll(arch_sampled_registers);
}

size_t decode_sample_size(struct sample_layout layout)
{
        size_t size = sizeof(struct perf_event_header) + sizeof(struct sample_start);

        if (layout.stack_bytes)
                size += (register_count() + 4) * sizeof(uint64_t) + layout.stack_bytes;
        else if (layout.undoes_kernel_skid)
                size += 2 * sizeof(uint64_t);
        return size;
}

size_t decode_time_offset(const struct perf_event_header *header)
{
        if (header->type == PERF_RECORD_SAMPLE)
                return sizeof(*header) + offsetof(struct sample_start, time_ns);
        return header->size - sizeof(struct trailer) + offsetof(struct trailer, time_ns);
}

struct record_cursor {
        const unsigned char *at;
        const unsigned char *end;
};

/* The next count items, or NULL if the record ends first. */
static const void *take(struct record_cursor *cursor, uint64_t count, size_t size)
{
        const void *items = cursor->at;

        if (count > (size_t)(cursor->end - cursor->at) / size)
                return NULL;
        cursor->at += count * size;
        return items;
}

static uint64_t take_word(struct record_cursor *cursor)
{
        const uint64_t *word = take(cursor, 1, sizeof(*word));

        return word ? *word : 0;
}

static const char *take_string(const struct record_cursor *cursor)
{
        return memchr(cursor->at, 0, (size_t)(cursor->end - cursor->at)) ? (const char *)cursor->at
                                                                         : NULL;
}

/* Takes the part of a call chain that opens with that marker and the sampled address. */
static const uint64_t *take_callers(struct record_cursor *chain, uint64_t marker, size_t *count)
{
        const uint64_t *words = (const void *)chain->at;
        size_t available = (size_t)(chain->end - chain->at) / sizeof(*words);
        size_t taken = available > 0 && words[0] == marker;

        /* Where frame pointers are not kept, the user's part holds any values. */
        while (taken > 0 && taken < available &&
               (marker == (uint64_t)PERF_CONTEXT_USER || words[taken] < (uint64_t)PERF_CONTEXT_MAX))
                taken++;
        take(chain, taken, sizeof(*words));
        *count = taken > 2 ? taken - 2 : 0;
        return *count ? words + 2 : NULL;
}

/* False for a thread of the kernel, which has no user-mode state. */
static bool decode_context(struct record_cursor *cursor, struct user_context *context)
{
        uint64_t abi = take_word(cursor);
        const uint64_t *values = take(cursor, register_count(), sizeof(*values));

        if (abi == PERF_SAMPLE_REGS_ABI_NONE || !values)
                return false;
        *context = (struct user_context){.is_32_bit = abi == PERF_SAMPLE_REGS_ABI_32};
        arch_load_registers(context, values);

        uint64_t room = take_word(cursor);

        context->stack = take(cursor, room, 1);

        uint64_t copied = take_word(cursor);

        context->stack_size = context->stack && copied <= room ? copied : 0;
        context->stack_room = room;
        context->stack_room_max = STACK_BYTES_SURE;
        return true;
}

bool decode_stamp(const struct perf_event_header *header, struct sample_stamp *stamp)
{
        const struct sample_start *start = (const void *)(header + 1);

        if (header->type != PERF_RECORD_SAMPLE || header->size < sizeof(*header) + sizeof(*start))
                return false;
        *stamp = (struct sample_stamp){start->id, start->time_ns};
        return true;
}

/* Leaves the cursor at the size of a sample's stack. False if it has none. */
static bool skip_to_stack(struct record_cursor *cursor)
{
        return take(cursor, 1, sizeof(struct sample_start)) &&
               take(cursor, take_word(cursor), sizeof(uint64_t)) &&
               take_word(cursor) != PERF_SAMPLE_REGS_ABI_NONE &&
               take(cursor, register_count(), sizeof(uint64_t));
}

struct stack_trim decode_copy_tightly(const struct perf_event_header *header, size_t stack_bytes,
                                      struct perf_event_header *copy)
{
        const unsigned char *start = (const void *)header;
        struct record_cursor cursor = {start + sizeof(*header), start + header->size};
        uint64_t room = header->type == PERF_RECORD_SAMPLE && skip_to_stack(&cursor)
                                ? take_word(&cursor)
                                : 0;
        const unsigned char *stack = room ? take(&cursor, room, 1) : NULL;

        if (!stack || cursor.end - cursor.at != sizeof(uint64_t)) {
                memcpy(copy, header, header->size);
                return (struct stack_trim){0};
        }

        uint64_t copied = take_word(&cursor);
        uint64_t kept = copied > room ? 0 : MIN(copied, stack_bytes);
        uint64_t new_room = roundup(kept, sizeof(uint64_t));
        unsigned char *new_stack = (unsigned char *)copy + (stack - start);

        memcpy(copy, header, (size_t)(stack - start) + new_room);
        memcpy(new_stack - sizeof(new_room), &new_room, sizeof(new_room));
        memcpy(new_stack + new_room, &kept, sizeof(kept));
        copy->size = (uint16_t)(header->size - room + new_room);
        return (struct stack_trim){(uint16_t)room, kept < copied};
}

static bool decode_stacks(struct record_cursor *cursor, struct decoded *decoded)
{
        struct sample_record *sample = &decoded->record.sample;
        struct user_context *context = &decoded->context;
        uint64_t count = take_word(cursor);
        struct record_cursor chain = {take(cursor, count, sizeof(uint64_t))};

        if (!chain.at)
                return false;
        chain.end = cursor->at;
        sample->kernel_callers =
                take_callers(&chain, (uint64_t)PERF_CONTEXT_KERNEL, &sample->kernel_caller_count);
        if (!decode_context(cursor, context))
                return true;
        context->chain = take_callers(&chain, (uint64_t)PERF_CONTEXT_USER, &context->chain_count);
        sample->context = context;
        return true;
}

static void undo_kernel_skid(struct record_cursor *cursor, struct sample_layout layout,
                             struct sample_record *sample)
{
        uint64_t pc = sample->context ? sample->context->pc : 0;

        if (!layout.stack_bytes && take_word(cursor) != PERF_SAMPLE_REGS_ABI_NONE)
                pc = take_word(cursor);
        if (!pc)
                return;
        sample->address = pc;
        sample->in_kernel = sample->is_exact = false;
}

static bool decode_sample(struct record_cursor *cursor, uint16_t misc, struct sample_layout layout,
                          struct decoded *decoded)
{
        const struct sample_start *start = take(cursor, 1, sizeof(*start));
        struct record *record = &decoded->record;

        if (!start)
                return false;
        decoded->id = start->id;
        *record = (struct record){RECORD_SAMPLE, start->pid, start->tid, .time_ns = start->time_ns};
        record->sample = (struct sample_record){
                .weight = {1},
                .address = start->address,
                .in_kernel = (misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER,
                .is_exact = misc & PERF_RECORD_MISC_EXACT_IP};
        if (layout.stack_bytes && !decode_stacks(cursor, decoded))
                return false;
        if (layout.undoes_kernel_skid && record->sample.in_kernel)
                undo_kernel_skid(cursor, layout, &record->sample);
        return true;
}

static bool decode_mapping(struct record_cursor *cursor, uint16_t misc, struct decoded *decoded)
{
        const struct mapping_start *start = take(cursor, 1, sizeof(*start));
        const char *path = take_string(cursor);
        struct mapping_record *mapping = &decoded->record.mapping;

        if (!start || !path)
                return false;
        decoded->record = (struct record){RECORD_MAPPING, start->pid, start->tid};
        *mapping = (struct mapping_record){.start = start->start,
                                           .size = start->size,
                                           .file_offset = start->file_offset,
                                           .path = path};
        if (!(misc & MISC_HAS_BUILD_ID)) {
                mapping->device = makedev(start->major, start->minor);
                mapping->inode = start->inode;
        } else if (start->build_id_size <= sizeof(start->build_id)) {
                mapping->build_id_size = start->build_id_size;
                memcpy(mapping->build_id, start->build_id, start->build_id_size);
        }
        return true;
}

static bool decode_name(struct record_cursor *cursor, uint16_t misc, struct record *record)
{
        const int32_t *ids = take(cursor, 2, sizeof(*ids));
        const char *name = take_string(cursor);

        if (!ids || !name)
                return false;
        *record = (struct record){misc & PERF_RECORD_MISC_COMM_EXEC ? RECORD_EXEC
                                                                    : RECORD_THREAD_NAME,
                                  ids[0], ids[1], .name = name};
        return true;
}

static bool decode_task(struct record_cursor *cursor, enum record_kind kind, struct record *record)
{
        const struct task_change *task = take(cursor, 1, sizeof(*task));

        if (task)
                *record = (struct record){kind, task->pid, task->tid,
                                          .start = {task->parent_pid, task->parent_tid}};
        return task != NULL;
}

static bool decode_loss(struct record_cursor *cursor, struct record *record)
{
        const uint64_t *id_and_count = take(cursor, 2, sizeof(*id_and_count));

        if (id_and_count)
                *record = (struct record){
                        RECORD_LOSS, .loss = {.samples = id_and_count[1], .mappings_too = true}};
        return id_and_count != NULL;
}

static bool decode_other(const struct perf_event_header *header, struct record_cursor *cursor,
                         struct decoded *decoded)
{
        switch (header->type) {
        case PERF_RECORD_MMAP2:
                return decode_mapping(cursor, header->misc, decoded);
        case PERF_RECORD_COMM:
                return decode_name(cursor, header->misc, &decoded->record);
        case PERF_RECORD_FORK:
                return decode_task(cursor, RECORD_THREAD_START, &decoded->record);
        case PERF_RECORD_EXIT:
                return decode_task(cursor, RECORD_THREAD_END, &decoded->record);
        case PERF_RECORD_LOST:
                return decode_loss(cursor, &decoded->record);
        case PERF_RECORD_LOST_SAMPLES: /* dropped by the hardware */
                decoded->record = (struct record){RECORD_LOSS, .loss.samples = take_word(cursor)};
                return true;
        default:
                return false;
        }
}

enum decoded_kind decode(const struct perf_event_header *header, struct sample_layout layout,
                         struct decoded *decoded)
{
        struct record_cursor cursor = {(const void *)(header + 1),
                                       (const unsigned char *)header + header->size};

        if (header->size < sizeof(*header) + sizeof(struct trailer))
                return DECODED_NOTHING;
        if (header->type == PERF_RECORD_SAMPLE)
                return decode_sample(&cursor, header->misc, layout, decoded) ? DECODED_RECORD
                                                                             : DECODED_NOTHING;
        cursor.end -= sizeof(struct trailer);

        const struct trailer *trailer = (const void *)cursor.end;
        bool is_record = decode_other(header, &cursor, decoded);

        decoded->id = trailer->id;
        decoded->record.time_ns = trailer->time_ns;
        if (header->type == PERF_RECORD_THROTTLE)
                return DECODED_THROTTLE;
        if (header->type == PERF_RECORD_UNTHROTTLE)
                return DECODED_UNTHROTTLE;
        return is_record ? DECODED_RECORD : DECODED_NOTHING;
}
