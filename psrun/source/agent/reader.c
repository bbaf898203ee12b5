/* Reading the shared memory. */
#include "psrun/source/agent/reader.h"

#include <string.h>

#include "psprof/clock.h"
#include "psrun/proc/tasks.h"
#include "psrun/source/agent/remedy.h"

/* Less CPU time than this is not worth a diagnostic. */
#define NOTABLE_NS (30 * NS_PER_MS)

void reader_init(struct channel_reader *reader, struct shared *shared,
                 const struct measurement *measurement, struct sink *sink)
{
        *reader = (struct channel_reader){.shared = shared};
        decoder_init(&reader->decoder, measurement, sink);
        unseen_init(&reader->unseen);
}

void reader_deinit(struct channel_reader *reader)
{
        decoder_deinit(&reader->decoder);
        unseen_deinit(&reader->unseen);
        vec_deinit(&reader->consumed);
        vec_deinit(&reader->arrivals);
}

/* A message from after the start of this pass waits for the next: it may rely on one that was put
 * into a ring which this pass had already left. A time in the future is from another clock. */
static bool must_wait(const struct message *message, uint64_t pass_ns)
{
        return message->time_ns >= pass_ns && message->time_ns <= clock_now_ns();
}

/* False if the ring is damaged. */
static bool collect(struct channel_reader *reader, uint32_t index, uint64_t written,
                    uint64_t pass_ns)
{
        const unsigned char *ring = shared_ring(reader->shared, index);
        uint64_t origin = reader->shared->channel->slots[index].origin;
        uint64_t capacity = reader->shared->settings.ring_bytes;
        uint64_t *position = &reader->consumed.items[index];

        if (written - *position > capacity)
                return false;
        while (ring && *position != written) {
                uint64_t offset = (*position - origin) % capacity;
                struct message message;

                if (offset % MESSAGE_ALIGNMENT)
                        return false;
                memcpy(&message, ring + offset, sizeof(message));
                uint64_t size = message_bytes(message.body_bytes);

                if (message.kind < MESSAGE_PADDING || message.kind >= MESSAGE_KIND_END ||
                    size > capacity - offset || size > written - *position)
                        return false;
                if (must_wait(&message, pass_ns))
                        break;
                size_t order = reader->arrivals.count;

                if (message.kind != MESSAGE_PADDING)
                        *vec_push(&reader->arrivals) =
                                (struct arrival){message, ring + offset + sizeof(message), order};
                *position += size;
        }
        return true;
}

static int compare_arrivals(const void *first, const void *second)
{
        const struct arrival *a = first;
        const struct arrival *b = second;

        return a->message.time_ns != b->message.time_ns
                       ? COMPARE(a->message.time_ns, b->message.time_ns)
                       : COMPARE(a->order, b->order);
}

static bool read_rings(struct channel_reader *reader)
{
        uint64_t pass_ns = clock_now_ns();
        struct channel *channel = reader->shared->channel;
        uint32_t used = channel->slots_used;
        bool intact = used <= reader->shared->settings.slot_count;

        if (intact && used > reader->consumed.count)
                vec_extend(&reader->consumed, used - reader->consumed.count);
        if (!intact)
                channel->slots_used = (uint32_t)reader->consumed.count;
        reader->arrivals.count = 0;
        for (uint32_t i = 0; i < reader->consumed.count; i++) {
                uint64_t written = channel->slots[i].written;

                if (written != reader->consumed.items[i] && !collect(reader, i, written, pass_ns)) {
                        reader->consumed.items[i] = written;
                        intact = false;
                }
        }
        vec_sort(&reader->arrivals, compare_arrivals);
        vec_each(arrival, &reader->arrivals)
                intact &= decoder_take(&reader->decoder, &arrival->message, arrival->body);
        for (uint32_t i = 0; i < reader->consumed.count; i++)
                if (channel->slots[i].consumed != reader->consumed.items[i])
                        channel->slots[i].consumed = reader->consumed.items[i];
        reader->has_heard |= reader->arrivals.count > 0;
        return intact;
}

/* By how much it has grown since *seen. One that is changing just now counts next time. */
static uint64_t read_count(const struct channel_count *count, uint64_t *seen)
{
        uint64_t value = count->value;
        uint64_t before = *seen;

        for (int tries = 0; count->proof != value * CHANNEL_PROOF; value = count->value)
                if (++tries == 100)
                        return 0;
        if (value > before)
                *seen = value;
        return *seen - before;
}

static void read_unsampled_time(struct channel_reader *reader, const struct channel_count *count,
                                uint64_t *seen_ns, struct wording cause)
{
        uint64_t now_ns = *seen_ns;

        if (read_count(count, &now_ns) < NOTABLE_NS)
                return;
        sink_diagnose_with(reader->decoder.sink, now_ns - *seen_ns, cause,
                           remedy_by_perf(reader->decoder.measurement, NULL));
        *seen_ns = now_ns;
}

static void read_losses(struct channel_reader *reader)
{
        const struct channel *channel = reader->shared->channel;
        const struct measurement *measurement = reader->decoder.measurement;
        struct sink *sink = reader->decoder.sink;

        for (uint32_t i = 0; i < measurement->events.count; i++) {
                uint64_t lost = read_count(&channel->lost_samples[i], &reader->lost_samples[i]);

                if (lost)
                        sink_add(sink, &(struct record){RECORD_LOSS, .loss = {i, lost}});
        }
        read_unsampled_time(reader, &channel->constructors_ns, &reader->constructors_ns,
                            (struct wording){DIAG_CONSTRUCTORS});
        read_unsampled_time(reader, &channel->papi_start_ns, &reader->papi_start_ns,
                            (struct wording){DIAG_PAPI_START});
        if (read_count(&channel->interrupted_calls, &reader->interrupted_calls))
                sink_diagnose(sink, 0, DIAG_CALLS_INTERRUPTED);
        if (read_count(&channel->threads_without_slot, &reader->threads_without_slot))
                sink_diagnose(sink, 0, DIAG_NO_BUFFER, reader->shared->settings.slot_count,
                              reader->shared->settings.slot_count < CHANNEL_SLOTS_MAX
                                      ? remedy_by_perf(measurement, CLAUSE_RAISE_FILE_SIZE)
                                      : remedy_by_perf(measurement, NULL));
        if (read_count(&channel->threads_without_mapping, &reader->threads_without_mapping))
                sink_diagnose(sink, 0, DIAG_NO_MAPPING, remedy_by_perf(measurement, NULL));
        if (read_count(&channel->threads_without_address_space,
                       &reader->threads_without_address_space))
                sink_diagnose(sink, 0, DIAG_NO_ADDRESS_SPACE,
                              remedy_by_perf(measurement, CLAUSE_RAISE_ADDRESS_SPACE));
        if (read_count(&channel->skips_without_room, &reader->skips_without_room))
                sink_diagnose(sink, 0, DIAG_MORE_SKIPPED, remedy_by_perf(measurement, NULL));
}

static void read_heap_losses(struct channel_reader *reader)
{
        const struct channel *channel = reader->shared->channel;
        struct sink *sink = reader->decoder.sink;

        if (read_count(&channel->lost_heap_changes, &reader->lost_heap_changes))
                sink_diagnose(sink, 0, DIAG_HEAP_CHANGES_LOST, CLAUSE_HEAP_UNREAD);
        if (read_count(&channel->heaps_without_room, &reader->heaps_without_room))
                sink_diagnose(sink, 0, DIAG_HEAP_NO_ROOM);
}

static void diagnose_skip(struct decoder *decoder, const struct skipped_program *program)
{
        const char *cause = preload_verdict_text(program->verdict);

        if (decoder_is_for_heap_alone(decoder))
                sink_diagnose(decoder->sink, 0, DIAG_HEAP_PROGRAM_SKIPPED,
                              (int)sizeof(program->path), program->path, cause);
        else
                sink_diagnose(decoder->sink, 0, DIAG_PROGRAM_SKIPPED, (int)sizeof(program->path),
                              program->path, cause,
                              remedy_for_program(decoder->measurement, program->verdict));
}

static void read_skips(struct channel_reader *reader)
{
        for (size_t i = 0; i < CHANNEL_SKIPS_MAX; i++) {
                const struct channel_skip *skip = &reader->shared->channel->skips[i];
                uint64_t claim = skip->claim;

                if (claim == 0)
                        break;
                if (reader->skip_claims[i])
                        continue;
                struct skipped_program program = skip->program;

                if (channel_checksum(&program, sizeof(program)) == claim &&
                    program.verdict < PRELOAD_VERDICT_COUNT) {
                        diagnose_skip(&reader->decoder, &program);
                        reader->skip_claims[i] = claim;
                }
        }
}

/* Agents that start later need them. */
static bool mend_settings(struct shared *shared)
{
        const unsigned char *right = (const unsigned char *)&shared->settings;
        unsigned char *present = (unsigned char *)&shared->channel->settings;

        if (memcmp(present, right, sizeof(shared->settings)) == 0)
                return true;
        memcpy(present, right, sizeof(shared->settings));
        return false;
}

void reader_drain(struct channel_reader *reader)
{
        bool intact = mend_settings(reader->shared);

        if (!read_rings(reader) || !intact)
                sink_diagnose(reader->decoder.sink, 0, DIAG_CHANNEL_DAMAGED);
        read_losses(reader);
        read_heap_losses(reader);
        read_skips(reader);
}

void reader_drain_and_reap(struct channel_reader *reader)
{
        struct table *pids = &reader->decoder.pids;
        AUTO_VEC VEC(int32_t) gone = {0};

        /* Looking first ensures that all their messages are read before their end. */
        for (size_t i = 0; i < pids->count; i++) {
                const int32_t *pid = table_at(pids, i);

                if (proc_is_gone(*pid, 0))
                        *vec_push(&gone) = *pid;
        }
        reader_drain(reader);
        vec_each(pid, &gone)
                decoder_end_process(&reader->decoder, *pid);
        for (uint32_t i = 0; i < reader->consumed.count; i++) {
                _Atomic int32_t *owner = &reader->shared->channel->slots[i].owner_pid;
                int32_t pid = *owner;

                if (pid && !table_find(pids, &pid) && proc_is_gone(pid, 0))
                        atomic_compare_exchange_strong(owner, &pid, 0);
        }
}

bool reader_expects_process(const struct channel_reader *reader)
{
        const struct channel *channel = reader->shared->channel;

        /* No agent expects the command itself. */
        return (int32_t)(channel->expected_processes + 1 - channel->arrived_processes) > 0;
}

void reader_look_for_unseen(struct channel_reader *reader, bool is_paused)
{
        bool has_retired = reader->decoder.has_retired;

        unseen_look(&reader->unseen, &reader->decoder,
                    (struct unseen_excuses){.threads = has_retired ||
                                                       reader->threads_without_slot ||
                                                       reader->threads_without_mapping ||
                                                       reader->threads_without_address_space,
                                            .processes = has_retired || reader->skip_claims[0] ||
                                                         reader_expects_process(reader),
                                            .is_paused = is_paused});
}
