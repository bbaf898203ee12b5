/* Turning the agent's messages into records. */
#ifndef PSRUN_SOURCE_AGENT_DECODE_H
#define PSRUN_SOURCE_AGENT_DECODE_H

#include "psprof/table.h"
#include "psrun/agent/channel.h"
#include "psrun/source/source.h"

struct decoded_thread {
        int32_t tid;
        int32_t pid;
        bool is_noted; /* a diagnostic says that it is not sampled */
};

struct decoder {
        const struct measurement *measurement;
        struct sink *sink;
        struct table pids;    /* of int32_t: the processes that have begun and not been ended */
        struct table threads; /* of struct decoded_thread: likewise */
        bool has_retired;     /* some agent has, and what its process does is not known */
};

void decoder_init(struct decoder *decoder, const struct measurement *measurement,
                  struct sink *sink);
void decoder_deinit(struct decoder *decoder);

/* False if it makes no sense. body has message->body_bytes, which may change meanwhile. */
bool decoder_take(struct decoder *decoder, const struct message *message,
                  const unsigned char *body);
void decoder_end_process(struct decoder *decoder, int32_t pid);

static inline bool decoder_is_for_heap_alone(const struct decoder *decoder)
{
        return decoder->measurement->class == CLASS_PERF;
}

#endif
