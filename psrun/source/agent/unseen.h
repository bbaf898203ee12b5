/* Finding, from outside, the work that the agent cannot know it misses. */
#ifndef PSRUN_SOURCE_AGENT_UNSEEN_H
#define PSRUN_SOURCE_AGENT_UNSEEN_H

#include "psrun/source/agent/decode.h"

/* What the agents have owned up to. It would explain the same signs. */
struct unseen_excuses {
        bool threads;   /* some got no buffer */
        bool processes; /* some were started without the agent, or have yet to report */
        bool is_paused;
};

struct unseen {
        struct table tasks;
        uint64_t began_ns;
        uint64_t next_look_ns;
        uint32_t looks;
};

void unseen_init(struct unseen *unseen);
void unseen_deinit(struct unseen *unseen);

/* Looks at the decoder's processes, if that is due, and tells its sink. Call it after a drain. */
void unseen_look(struct unseen *unseen, const struct decoder *decoder,
                 struct unseen_excuses excuses);

#endif
