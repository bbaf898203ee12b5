/* psrun's hold on the memory that it shares with the agent. */
#ifndef PSRUN_SOURCE_AGENT_SHARED_H
#define PSRUN_SOURCE_AGENT_SHARED_H

#include "psprof/vec.h"
#include "psrun/agent/channel.h"

/* The file has no name, so it leaves no litter, and only who may trace psrun can open it. */
struct shared {
        int fd;
        struct channel *channel;
        struct channel_settings settings; /* as they should be */
        VEC(const unsigned char *) rings; /* by slot; NULL until needed */
};

/* Has fewer slots than the settings ask for, if a limit on the size of files demands that. */
bool shared_init(struct shared *shared, const struct channel_settings *settings, struct error *err);
void shared_deinit(struct shared *shared);

/* The path by which another process opens a descriptor of psrun's. The caller frees it. */
char *shared_descriptor_path(int fd);
/* The value of CHANNEL_VARIABLE. The caller frees it. */
char *shared_address(const struct shared *shared);
/* NULL if it cannot be mapped. */
const unsigned char *shared_ring(struct shared *shared, uint32_t slot);

#endif
