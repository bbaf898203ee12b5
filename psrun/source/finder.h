/* Finds the processes that --pid and --name mean, for a source to attach to. */
#ifndef PSRUN_SOURCE_FINDER_H
#define PSRUN_SOURCE_FINDER_H

#include "psrun/source/source.h"

struct finder {
        const struct target *target;
        struct sink *sink;
        /* Does nothing, and succeeds, for a process that it has already. */
        bool (*attach)(void *context, int32_t pid, bool by_name, struct error *err);
        void *context;
        struct wording refusal;  /* for a named process that cannot be attached to */
        struct wording lateness; /* of finding new ones by searching */
        bool knows_heirs; /* attach also passes over a process that has inherited the events */
        uint64_t next_search_ns;
};

/* Fails if a process that was given by its pid cannot be attached to. */
bool finder_start(struct finder *finder, struct error *err);
/* Searches for the names again, if that is due, and tells whether it was. */
bool finder_update(struct finder *finder);

#endif
