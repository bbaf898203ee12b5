/* A launched program's requests, through libpshwpc, to pause and resume the measuring. */
#ifndef PSRUN_TARGET_PAUSES_H
#define PSRUN_TARGET_PAUSES_H

#include "psprof/vec.h"

struct pause_client;

struct pauses {
        int fd; /* polls readable when pauses_serve is due, or when other_fd is readable */
        int listener;
        VEC(struct pause_client) clients;
        bool is_listening;
        bool paused;
};

/* Where nothing can listen, fd is other_fd and no request ever comes. */
void pauses_init(struct pauses *pauses, int other_fd);
/* All zeroes can be deinited. Programs that are waiting for an answer go on. */
void pauses_deinit(struct pauses *pauses);

/* Calls set_paused for each change, while the thread that asked for it waits. */
void pauses_serve(struct pauses *pauses, void (*set_paused)(void *context, bool paused),
                  void *context);

#endif
