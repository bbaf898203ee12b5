/* The module that samples through PAPI_overflow.
 *
 * It comes first in a link-map namespace that holds only PAPI and a C library, so PAPI's calls of
 * the functions that it exports come here. That is how PAPI is kept from taking the program's
 * descriptors, signals and heap, and how its events are replaced after a fork. */
#ifndef PSRUN_AGENT_PAPI_MODULE_H
#define PSRUN_AGENT_PAPI_MODULE_H

#include <signal.h>

#include "psrun/agent/channel.h"

/* counter is an index into the settings' counters. */
typedef void overflow_taker(uint32_t counter, uint64_t address, void *context);

/* Each function concerns the calling thread, which has all signals blocked. */
struct papi_module {
        /* One thread at a time may be in these three. settings must stay valid. */
        enum trouble (*initialize)(const struct channel_settings *settings, int signal_number);
        enum trouble (*start)(uint64_t chance);
        void (*stop)(void);

        /* Passes a signal to PAPI. False if the program has closed a descriptor of the thread's. */
        bool (*dispatch)(siginfo_t *info, void *context, overflow_taker *take);
        void (*pause)(void);
        /* Goes on sampling with new events: after a pause, a fork or the loss of a descriptor. */
        enum trouble (*reopen)(uint64_t chance);
        void (*enter_child)(void);
};

#endif
