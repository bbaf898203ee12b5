/* The kernel's events behind the calling thread's event set, as PAPI opens and closes them. */
#ifndef PSRUN_AGENT_PAPI_EVENTS_H
#define PSRUN_AGENT_PAPI_EVENTS_H

#include <linux/perf_event.h>

#include "psprof/papi_module.h"
#include "psrun/agent/kernel.h"

struct thread_event {
        int fd; /* 0 while PAPI has it closed */
        bool on_first_period;
        struct perf_event_mmap_page *ring; /* NULL unless PAPI has mapped one */
};

struct thread_events {
        struct thread_event items[OVERFLOW_EVENTS_MAX]; /* in the order of the event set */
        bool lacks_descriptor, lacks_locked_memory;     /* causes that PAPI's errors hide */
        bool are_inherited;                             /* fork copied neither events nor rings */
};

/* NULL unless the thread has an event set, or is making one. */
extern THREAD_LOCAL struct thread_events *own_events;
/* The handler that PAPI believes it has installed. */
extern void (*papi_signal_handler)(int number, siginfo_t *info, void *context);

/* After PAPI_start: has the event signal this thread, first after a random part of its period. */
void thread_event_arm(struct thread_event *event, uint64_t period, int signal_number,
                      uint64_t chance);
/* Whether the last record in its ring is a sample that PAPI has yet to see. */
bool thread_event_has_overflowed(const struct thread_event *event);
/* Gives it its whole period, after the first overflow. */
void thread_event_settle(struct thread_event *event, uint64_t period);

#endif
