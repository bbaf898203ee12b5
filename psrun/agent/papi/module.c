/* The module that samples through PAPI_overflow. */
#include "psrun/agent/papi/module.h"

#include <locale.h>
#include <papi.h>
#include <stdlib.h>

#include "psrun/agent/papi/calls.h"
#include "psrun/agent/papi/counter.h"
#include "psrun/agent/papi/descriptor.h"

static const struct channel_settings *settings;
static int signal_number;
static int codes[CHANNEL_EVENTS_MAX];
static overflow_taker *_Atomic taker;

/* Unlike a pthread_t or a tid, this is never used twice and doesn't change at a fork. */
static unsigned long thread_number(void)
{
        static unsigned long count;
        static THREAD_LOCAL unsigned long number;

        if (!number)
                number = ++count;
        return number;
}

static enum trouble initialize(const struct channel_settings *given, int given_signal)
{
        settings = given;
        signal_number = given_signal;
        if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
            PAPI_thread_init(thread_number) != PAPI_OK)
                return TROUBLE_NO_PAPI;
        PAPI_set_debug(PAPI_QUIET);
        for (uint32_t i = 0; i < settings->counter_count; i++)
                if (PAPI_event_name_to_code(settings->counters[i].name, &codes[i]) != PAPI_OK)
                        return TROUBLE_NO_PAPI;
        return TROUBLE_NONE;
}

static void on_overflow(int event_set, void *address, long long overflowed, void *context)
{
        (void)event_set;
        for (uint32_t i = 0; i < settings->counter_count; i++)
                if (overflowed >> i & 1)
                        taker(i, (uintptr_t)address, context);
}

static bool fill_event_set(int *event_set)
{
        if (PAPI_register_thread() != PAPI_OK || PAPI_create_eventset(event_set) != PAPI_OK)
                return false;
        for (uint32_t i = 0; i < settings->counter_count; i++)
                if (PAPI_add_event(*event_set, codes[i]) != PAPI_OK)
                        return false;
        for (uint32_t i = 0; i < settings->counter_count; i++)
                if (PAPI_overflow(*event_set, codes[i], (int)settings->counters[i].period, 0,
                                  on_overflow) != PAPI_OK)
                        return false;
        /* PAPI carries on without a ring, and then no sample ever comes. */
        for (uint32_t i = 0; i < settings->counter_count; i++) {
                if (!own_counters->items[i].ring) {
                        own_counters->trouble = TROUBLE_NO_LOCKED_MEMORY;
                        return false;
                }
        }
        return papi_signal_handler;
}

static void release_thread(void)
{
        if (own_counters->event_set != PAPI_NULL) {
                PAPI_cleanup_eventset(own_counters->event_set);
                PAPI_destroy_eventset(&own_counters->event_set);
        }
        PAPI_unregister_thread();
        free(own_counters);
        own_counters = NULL;
}

static enum trouble start(uint64_t chance)
{
        /* This C library didn't start the thread, so its character tables are not set up. */
        uselocale(LC_GLOBAL_LOCALE);
        own_counters = calloc(1, sizeof(*own_counters));
        if (!own_counters)
                return TROUBLE_NO_PAPI;
        own_counters->signal_number = signal_number;
        own_counters->event_set = PAPI_NULL;
        own_counters->trouble = TROUBLE_NO_COUNTER;
        if (!fill_event_set(&own_counters->event_set) ||
            PAPI_start(own_counters->event_set) != PAPI_OK) {
                enum trouble trouble = own_counters->trouble;

                release_thread();
                return trouble;
        }
        counters_arm(chance);
        return TROUBLE_NONE;
}

static void stop(void)
{
        counters_drop_events();
        /* PAPI would read and unmap addresses that may be another's by now. */
        for (uint32_t i = 0; i < settings->counter_count; i++)
                if (!own_counters->items[i].ring_is_mapped)
                        return;
        PAPI_stop(own_counters->event_set, NULL);
        release_thread();
}

static bool dispatch(siginfo_t *info, void *context, overflow_taker *take)
{
        if (taker != take)
                taker = take;
        for (uint32_t i = 0; i < settings->counter_count; i++) {
                struct counter *counter = &own_counters->items[i];

                /* With an empty ring, the signal is from an event that this one replaced. */
                if (counter->fd != info->si_fd || counter->ring->data_head == 0)
                        continue;
                counter_settle(counter);
                info->si_fd = COUNTER_FIRST_HANDLE + (int)i;
                papi_signal_handler(signal_number, info, context);
        }
        return !own_counters->lost_descriptor;
}

static enum trouble reopen(uint64_t chance)
{
        counters_drop_events();
        if (!counters_reopen()) {
                counters_drop_events();
                return own_counters->trouble;
        }
        counters_arm(chance);
        return TROUBLE_NONE;
}

static void enter_child(void)
{
        descriptor_release_all();
        for (uint32_t i = 0; own_counters && i < settings->counter_count; i++) {
                struct counter *counter = &own_counters->items[i];

                counter->ring_is_mapped &= counter->fd < 0;
                counter->fd = -1;
        }
}

EXPORTED const struct papi_module papi_module = {
        initialize, start, stop, dispatch, counters_drop_events, reopen, enter_child,
};
