/* Who measures this process. Hold the lock for all but process_mode and process_generation. */
#ifndef LIB_PSHWPC_PROCESS_H
#define LIB_PSHWPC_PROCESS_H

#include <stdbool.h>

#include "lib/pshwpc/collector.h"

enum mode {
        MODE_UNSET,
        MODE_OFF, /* PS_HWPC=off */
        MODE_UNDER_PSRUN,
        MODE_COLLECTED,
};

/* The thread cannot be cancelled between these. */
void process_lock(void);
void process_unlock(void);

/* Settles the mode, unless that is done. */
int process_set_up(void);
void process_shut_down(void);
enum mode process_mode(void);
/* Changes when a shutdown or a fork has made the threads' regions void. */
unsigned process_generation(void);

/* In MODE_COLLECTED: see collector_ask. */
int process_ask(const struct region_request *request, const struct region_reply **reply,
                struct switches *switches);
/* In MODE_UNDER_PSRUN: change is to the number of threads between start and suspend. The measuring
 * pauses when there is none. */
void process_vote(int change);

#endif
