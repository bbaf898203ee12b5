/* Turning the agent's messages into records. */
#include "psrun/source/agent/decode.h"

#include <string.h>

#include "psrun/proc/maps.h"
#include "psrun/source/agent/remedy.h"

#define MAPPING_LINE_MAX (4 * PATH_MAX + 1024)

void decoder_init(struct decoder *decoder, const struct measurement *measurement, struct sink *sink)
{
        *decoder = (struct decoder){measurement, sink};
        decoder->pids = table_of_keys(int32_t);
        decoder->threads = table_empty(sizeof(int32_t), sizeof(struct decoded_thread));
}

void decoder_deinit(struct decoder *decoder)
{
        table_deinit(&decoder->pids);
        table_deinit(&decoder->threads);
}

void decoder_end_process(struct decoder *decoder, int32_t pid)
{
        if (!table_remove(&decoder->pids, &pid))
                return;
        if (decoder->measurement->heap_interval)
                sink_add(decoder->sink,
                         &(struct record){RECORD_HEAP, pid, pid, .heap = {HEAP_ENDED}});
        sink_add(decoder->sink, &(struct record){RECORD_PROCESS_END, pid, pid});
        for (size_t i = decoder->threads.count; i-- > 0;) {
                struct decoded_thread thread =
                        *(struct decoded_thread *)table_at(&decoder->threads, i);

                if (thread.pid == pid)
                        table_remove(&decoder->threads, &thread.tid);
        }
}

static void add(struct decoder *decoder, const struct message *message, struct record record)
{
        record.pid = message->pid;
        record.tid = message->tid;
        record.time_ns = message->time_ns;
        sink_add(decoder->sink, &record);
}

/* It follows the message's first head_bytes. False if the message is too short. */
static bool read_context(const struct message *message, const unsigned char *body,
                         size_t head_bytes, struct user_context *context)
{
        struct message_context sent;
        size_t fixed_bytes = head_bytes + sizeof(sent);

        if (message->body_bytes < fixed_bytes)
                return false;
        memcpy(&sent, body + head_bytes, sizeof(sent));
        if (sent.outer_bytes > message->body_bytes - fixed_bytes)
                return false;
        *context = (struct user_context){
                .pc = sent.pc,
                .known = sent.known & UINT32_MAX,
                .stack = body + fixed_bytes,
                .stack_address = sent.stack_address,
                .stack_size = message->body_bytes - fixed_bytes - sent.outer_bytes,
                .stack_room = sent.stack_room,
                .outer_stack = body + message->body_bytes - sent.outer_bytes,
                .outer_address = sent.outer_address,
                .outer_size = sent.outer_bytes};
        /* A shorter copy reached the end of its stack, so no limit has cut it. */
        if (context->stack_size >= sent.stack_room)
                context->stack_room_max = sent.stack_room;
        memcpy(context->registers, sent.registers, sizeof(context->registers));
        return true;
}

static bool take_heap(struct decoder *decoder, const struct message *message,
                      const unsigned char *body)
{
        struct message_heap sent;
        struct user_context context;

        if (!decoder->measurement->heap_interval || message->body_bytes < sizeof(sent))
                return false;
        memcpy(&sent, body, sizeof(sent));
        if (sent.change > HEAP_BYPASSED || sent.interval > decoder->measurement->heap_interval ||
            (sent.change == HEAP_ALLOCATED && !sent.interval))
                return false;

        struct heap_record heap = {(enum heap_change)sent.change, sent.address, sent.size,
                                   sent.interval};

        if (heap_change_has_stack(heap.change) &&
            !read_context(message, body, sizeof(sent), &context))
                return false;
        heap.context = heap_change_has_stack(heap.change) ? &context : NULL;
        if (heap.change == HEAP_BYPASSED)
                sink_diagnose(decoder->sink, 0, DIAG_HEAP_OWN_MALLOC);
        else
                add(decoder, message, (struct record){RECORD_HEAP, .heap = heap});
        return true;
}

static bool take_sample(struct decoder *decoder, const struct message *message,
                        const unsigned char *body)
{
        bool stacks = decoder->measurement->stacks;
        struct message_sample sample;
        struct user_context context;

        if (message->body_bytes < sizeof(sample) ||
            (stacks && !read_context(message, body, sizeof(sample), &context)))
                return false;
        memcpy(&sample, body, sizeof(sample));
        if (sample.event >= decoder->measurement->events.count || sample.weight == 0)
                return false;
        add(decoder, message,
            (struct record){RECORD_SAMPLE, .sample = {.event = sample.event,
                                                      .weight = {sample.weight},
                                                      .address = sample.address,
                                                      .context = stacks ? &context : NULL}});
        return true;
}

static bool take_mapping(struct decoder *decoder, const struct message *message,
                         const unsigned char *body)
{
        struct record record = {RECORD_MAPPING};
        char line[MAPPING_LINE_MAX + 1];

        if (message->body_bytes > MAPPING_LINE_MAX)
                return false;
        memcpy(line, body, message->body_bytes);
        line[message->body_bytes] = '\0';
        if (!proc_maps_parse(line, &record.mapping))
                return false;
        add(decoder, message, record);
        return true;
}

static bool take_reads(struct decoder *decoder, const struct message *message,
                       const unsigned char *body)
{
        struct message_reads reads;

        if (message->body_bytes != sizeof(reads))
                return false;
        memcpy(&reads, body, sizeof(reads));
        add(decoder, message,
            (struct record){RECORD_AGENT_READS, .reads = {reads.bytes, reads.calls}});
        return true;
}

/* These happen in class PAPI alone, where a timer may stand in and class perf is sure to work. */
static void diagnose_papi_failure(struct decoder *decoder, const struct message_thread *thread)
{
        static const struct wording failures[FAILURE_COUNT] = {
                [FAILURE_NO_PAPI] = {DIAG_THREADS_PAPI},
                [FAILURE_NO_COUNTER] = {DIAG_THREADS_COUNTER},
                [FAILURE_NO_DESCRIPTOR] = {DIAG_THREADS_DESCRIPTOR},
                [FAILURE_NO_LOCKED_MEMORY] = {DIAG_THREADS_LOCKED_MEMORY},
                [FAILURE_NO_ADDRESS_SPACE] = {DIAG_THREADS_ADDRESS_SPACE},
        };

        sink_diagnose_with(decoder->sink, thread->unsampled_ns, failures[thread->failure],
                           !thread->on_timer                         ? CLAUSE_NOT_SAMPLED
                           : decoder->measurement->events.count == 1 ? CLAUSE_BY_TIMER
                                                                     : CLAUSE_CLOCK_ALONE);
}

static void diagnose_failure(struct decoder *decoder, const struct message_thread *thread)
{
        static const struct wording failures[FAILURE_COUNT] = {
                [FAILURE_NO_TIMER] = {DIAG_THREADS_TIMER},
                [FAILURE_TIMER_REFUSED] = {DIAG_THREADS_TIMER_REFUSED},
                [FAILURE_SIGNAL_TAKEN] = {DIAG_THREADS_SIGNAL},
                [FAILURE_DEBUGGER] = {DIAG_THREADS_DEBUGGER},
                [FAILURE_SECCOMP] = {DIAG_THREADS_SECCOMP},
        };
        bool retires = thread->failure == FAILURE_SECCOMP;

        if (!failures[thread->failure].code) {
                diagnose_papi_failure(decoder, thread);
                return;
        }
        decoder->has_retired |= retires;
        if (retires && decoder->measurement->heap_interval)
                sink_diagnose(decoder->sink, 0, DIAG_HEAP_CHANGES_LOST, CLAUSE_HEAP_SECCOMP);
        /* A retired agent sends nothing more, so how much is missed is not known. */
        sink_diagnose_with(
                decoder->sink, retires ? 0 : thread->unsampled_ns, failures[thread->failure],
                thread->failure == FAILURE_NO_TIMER ? CLAUSE_NOT_SAMPLED
                                                    : remedy_by_perf(decoder->measurement, NULL));
}

static bool take_thread(struct decoder *decoder, const struct message *message,
                        const unsigned char *body)
{
        struct message_thread thread;
        bool is_new_process;

        if (message->body_bytes != sizeof(thread))
                return false;
        memcpy(&thread, body, sizeof(thread));
        thread.name[sizeof(thread.name) - 1] = '\0';
        if (thread.failure >= FAILURE_COUNT)
                return false;
        /* Its pid may be that of a process whose end has yet to be noticed. */
        if (message->kind == MESSAGE_FORK)
                decoder_end_process(decoder, message->pid);
        table_insert(&decoder->pids, &message->pid, &is_new_process);
        if (is_new_process || message->kind == MESSAGE_THREAD_START)
                add(decoder, message,
                    (struct record){RECORD_THREAD_START,
                                    .start = {thread.parent_pid, thread.parent_tid}});
        if (message->kind == MESSAGE_EXEC && decoder->measurement->heap_interval)
                add(decoder, message, (struct record){RECORD_HEAP, .heap = {HEAP_REPLACED}});
        add(decoder, message,
            (struct record){message->kind == MESSAGE_EXEC ? RECORD_EXEC : RECORD_THREAD_NAME,
                            .name = thread.name});
        add(decoder, message, (struct record){RECORD_THREAD_USAGE, .usage = {thread.cpu_ns}});
        if (thread.failure)
                diagnose_failure(decoder, &thread);
        *(struct decoded_thread *)table_insert(&decoder->threads, &message->tid, NULL) =
                (struct decoded_thread){message->tid, message->pid,
                                        thread.failure && !thread.on_timer};
        if (message->kind == MESSAGE_THREAD_END) {
                add(decoder, message, (struct record){RECORD_THREAD_END});
                table_remove(&decoder->threads, &message->tid);
        }
        return true;
}

bool decoder_take(struct decoder *decoder, const struct message *message, const unsigned char *body)
{
        if (message->pid <= 0 || message->tid <= 0)
                return false;
        switch (message->kind) {
        case MESSAGE_SAMPLE:
                return take_sample(decoder, message, body);
        case MESSAGE_HEAP:
                return take_heap(decoder, message, body);
        case MESSAGE_MAPPING:
                return take_mapping(decoder, message, body);
        case MESSAGE_AGENT_READS:
                return take_reads(decoder, message, body);
        case MESSAGE_MAPS_UNREADABLE:
                if (table_find(&decoder->pids, &message->pid))
                        proc_announce_mappings(message->pid, decoder->sink, ERROR_IGNORED);
                return true;
        case MESSAGE_EXEC:
        case MESSAGE_FORK:
        case MESSAGE_THREAD_START:
        case MESSAGE_THREAD_STATUS:
        case MESSAGE_THREAD_END:
                return take_thread(decoder, message, body);
        default:
                return false;
        }
}
