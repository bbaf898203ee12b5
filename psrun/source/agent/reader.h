/* Reading the shared memory, none of which is trusted, in the order in which things happened. */
#ifndef PSRUN_SOURCE_AGENT_READER_H
#define PSRUN_SOURCE_AGENT_READER_H

#include "psrun/source/agent/decode.h"
#include "psrun/source/agent/shared.h"
#include "psrun/source/agent/unseen.h"

struct arrival {
        struct message message; /* a copy */
        const unsigned char *body;
        size_t order;
};

struct channel_reader {
        struct shared *shared;
        struct decoder decoder;
        struct unseen unseen;
        VEC(uint64_t) consumed; /* by slot */
        VEC(struct arrival) arrivals;
        uint64_t lost_samples[CHANNEL_EVENTS_MAX]; /* these counts: as much as has been passed on */
        uint64_t constructors_ns;
        uint64_t papi_start_ns;
        uint64_t interrupted_calls;
        uint64_t threads_without_slot;
        uint64_t threads_without_mapping;
        uint64_t threads_without_address_space;
        uint64_t skips_without_room;
        uint64_t lost_heap_changes;
        uint64_t heaps_without_room;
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

/* Whether some process that was started with the agent has yet to report. */
bool reader_expects_process(const struct channel_reader *reader);
/* Notes the work that /proc shows and no agent knows of, if a look is due. */
void reader_look_for_unseen(struct channel_reader *reader, bool is_paused);

#endif
