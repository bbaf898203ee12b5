/* The module that samples through PAPI_overflow: lib/psprof/agent-papi.so.
 *
 * The agent loads it with dlmopen, into a link-map namespace that holds only the module, PAPI and a
 * second C library. PAPI then shares nothing with the program: not a copy of PAPI that the program
 * loads, not its heap and not its locks. That is also why PAPI may be called from a signal handler.
 * psrun and psinv load it the same way in a child process, to learn whether it works here. */
#ifndef PSPROF_PAPI_MODULE_H
#define PSPROF_PAPI_MODULE_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "psprof/event.h"

#define PAPI_MODULE_FILE "lib/psprof/agent-papi.so"
#define PAPI_MODULE_SYMBOL "papi_module"
#define OVERFLOW_EVENTS_MAX 16
#define OVERFLOW_NAME_MAX 256

/* The native events of every thread's event set. */
struct overflow_events {
        uint32_t count;
        struct overflow_event {
                char name[OVERFLOW_NAME_MAX];
                uint32_t period;
                uint32_t type; /* the rest as in perf_event_attr */
                uint64_t config, config1, config2;
                bool excludes_guest;
        } items[OVERFLOW_EVENTS_MAX];
};

/* It leaves the padding alone, which a checksum may cover. */
static inline void overflow_event_set(struct overflow_event *event, const struct event_part *part,
                                      uint32_t period)
{
        _Static_assert(sizeof(part->papi_name) == OVERFLOW_NAME_MAX, "names are copied whole");
        memcpy(event->name, part->papi_name, sizeof(event->name));
        event->period = period;
        event->type = part->type;
        event->config = part->config;
        event->config1 = part->config1;
        event->config2 = part->config2;
        event->excludes_guest = event_type_is_hardware(part->type);
}

enum overflow_status {
        OVERFLOW_STARTED,
        OVERFLOW_NO_PAPI,
        OVERFLOW_NO_EVENT,
        OVERFLOW_NO_DESCRIPTOR,
        OVERFLOW_NO_LOCKED_MEMORY,
};

/* index is the event's among the overflow_events. */
typedef void overflow_handler(uint32_t index, uint64_t address, void *context);

struct overflow_setup {
        const struct overflow_events *events; /* must stay valid */
        int signal_number;
        overflow_handler *handler;
};

/* Call each with all signals blocked. start, stop and dispatch concern the calling thread. */
struct papi_module {
        /* One thread at a time may be in these. They need a few hundred KB of stack. */
        bool (*initialize)(const struct overflow_setup *setup);
        /* chance is a random number, which places the first overflow within the first period. */
        enum overflow_status (*start)(uint64_t chance);
        void (*stop)(void);
        /* Why initialize or start last failed. */
        const char *(*failure)(void);

        /* Has PAPI handle each event that has overflowed. False if the program has closed one's
         * descriptor: stop and start again. */
        bool (*dispatch)(siginfo_t *info, void *context);
        /* In a forked child, before stop: lets go of the events of the parent's threads. */
        void (*enter_child)(void);
        /* Disables the events of all threads, for good. */
        void (*disable_all)(void);
};

#endif
