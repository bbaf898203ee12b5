/* The kernel's events behind a thread's event set. PAPI knows each by a handle that stays the same
 * when the event and its descriptor are replaced. */
#ifndef PSRUN_AGENT_PAPI_COUNTER_H
#define PSRUN_AGENT_PAPI_COUNTER_H

#include <linux/perf_event.h>

#include "psrun/agent/channel.h"
#include "psrun/agent/kernel.h"

#define COUNTER_FIRST_HANDLE 0x7f000000

struct counter {
        bool in_use;
        bool on_first_period;
        int fd; /* -1 while it has no event */
        struct perf_event_attr attributes;
        struct perf_event_mmap_page *ring; /* where PAPI has it mapped, or NULL */
        size_t ring_bytes;
        bool ring_is_mapped; /* a fork leaves its addresses empty */
};

struct counters {
        struct counter items[CHANNEL_EVENTS_MAX];
        int signal_number;
        enum trouble trouble; /* the latest failure, which PAPI may hide */
        bool lost_descriptor;
        int event_set;
};

/* Those of the calling thread, or NULL. */
extern THREAD_LOCAL struct counters *own_counters;

/* NULL for an ordinary descriptor. */
struct counter *counter_of_handle(int handle);
/* Gives a handle, or -1 with errno. */
int counter_open(const struct perf_event_attr *attributes);
void counter_close(struct counter *counter);
/* NULL on failure. */
void *counter_map_ring(struct counter *counter, size_t size);

/* Has each event signal this thread, for the first time after a random part of its period. */
void counters_arm(uint64_t chance);
/* Gives an event its whole period, after that first signal. */
void counter_settle(struct counter *counter);
void counters_drop_events(void);
/* After counters_drop_events: new events, with their rings where PAPI expects them. */
bool counters_reopen(void);

#endif
