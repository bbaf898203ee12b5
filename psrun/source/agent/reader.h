/* Reading the shared memory, none of which is trusted, in the order in which things happened. */
#ifndef PSRUN_SOURCE_AGENT_READER_H
#define PSRUN_SOURCE_AGENT_READER_H

#include "psrun/source/agent/decode.h"
#include "psrun/source/agent/shared.h"

struct arrival {
        struct message message; /* a copy */
        const unsigned char *body;
        size_t order;
};

struct channel_reader {
        struct shared *shared;
        struct decoder decoder;
        VEC(uint64_t) consumed; /* by slot */
        VEC(struct arrival) arrivals;
        uint64_t lost_samples[CHANNEL_EVENTS_MAX]; /* these five: as much as has been passed on */
        uint64_t threads_without_slot;
        uint64_t threads_without_address_space;
        uint64_t skips_without_room;
        uint64_t skip_claims[CHANNEL_SKIPS_MAX];
        bool has_heard; /* from any agent */
};

void reader_init(struct channel_reader *reader, struct shared *shared,
                 const struct measurement *measurement, struct sink *sink);
void reader_deinit(struct channel_reader *reader);

/* Gives the sink what has arrived. */
void reader_drain(struct channel_reader *reader);
/* The same, and then ends the processes that are gone and frees their slots. */
void reader_drain_and_reap(struct channel_reader *reader);

#endif
