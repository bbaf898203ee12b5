/* A session's sources, run as one. Each step goes through them in the order of their adding. */
#ifndef PSRUN_SESSION_SOURCES_H
#define PSRUN_SESSION_SOURCES_H

#include "psrun/source/source.h"

/* All zeroes has none. The sources point to it, so it cannot be moved. */
struct sources {
        struct sink sink; /* passes records on to the next, and then to the sources that observe */
        struct sink *next;
        VEC(struct source *) list;
};

void sources_init(struct sources *sources, struct sink *next);
/* Destroys them, and leaves none. */
void sources_deinit(struct sources *sources);

/* These do what source.h says. */
bool sources_add(struct sources *sources, const struct source_type *type,
                 struct measurement *measurement, const struct target *target, struct error *err);
void sources_set_enabled(struct sources *sources, bool enabled);
bool sources_drain(struct sources *sources);

/* Sleeps for at most wait_ns, until a drain is due or fd can be read, and tells whether it can. */
bool sources_wait(const struct sources *sources, int fd, uint64_t wait_ns);

#endif
