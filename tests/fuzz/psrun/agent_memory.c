/* psrun's reading of the memory that it shares with the agent. The input's first byte has flags;
 * then come a slot and a skipped program; the rest is the slot's ring. */
#include <string.h>
#include <unistd.h>

#include "psrun/record/recorder.h"
#include "psrun/source/agent/reader.h"
#include "tests/fuzz/target.h"

#define RING_BYTES (64 << 10)

struct input {
        uint8_t stacks;
        uint8_t honest_positions;
        uint16_t slots_used;
        uint32_t verdict;
        uint64_t written;
        uint64_t origin;
        uint64_t lost;
};

static void fill(struct shared *shared, const struct input *input, const uint8_t *ring, size_t size)
{
        struct channel *channel = shared->channel;
        struct channel_skip *skip = &channel->skips[0];

        channel->slots_used = input->slots_used;
        channel->slots[0].written = input->honest_positions ? size : input->written;
        channel->slots[0].origin = input->honest_positions ? 0 : input->origin;
        channel_count_add(&channel->lost_samples[0], input->lost);
        skip->program.verdict = input->verdict;
        memcpy(skip->program.path, ring,
               size < sizeof(skip->program.path) ? size : sizeof(skip->program.path));
        skip->claim = channel_checksum(&skip->program, sizeof(skip->program));
        if (pwrite(shared->fd, ring, size, CHANNEL_BYTES) < 0)
                __builtin_trap();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
        static const struct channel_settings settings = {.slot_count = 2, .ring_bytes = RING_BYTES};
        struct measured_event event = {.event.name = "cpu-clock", .period = 1};
        GUARD(shared_deinit) struct shared shared = {.fd = -1};
        struct input input;
        struct channel_reader reader;
        struct error err;

        if (size < sizeof(input) || size > RING_BYTES)
                return 0;
        memcpy(&input, data, sizeof(input));
        struct measurement measurement = {.events = {&event, 1},
                                          .stacks = input.stacks & 3,
                                          .heap_interval = input.stacks & 2 ? 4096 : 0,
                                          .first_heap_interval = input.stacks & 2 ? 1024 : 0,
                                          .timeline_samples = 64};

        if (!shared_init(&shared, &settings, &err))
                __builtin_trap();
        struct recorder *recorder = recorder_create(&measurement);

        fill(&shared, &input, data + sizeof(input), size - sizeof(input));
        reader_init(&reader, &shared, &measurement, recorder_sink(recorder));
        reader_drain(&reader);
        reader_drain_and_reap(&reader);
        reader_deinit(&reader);
        recorder_destroy(recorder);
        return 0;
}
