/* The module that samples through PAPI_overflow. */
#include <locale.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "psprof/papi_start.h"
#include "psrun/agent/papi/arch_tls.h"
#include "psrun/agent/papi/descriptor.h"
#include "psrun/agent/papi/encodings.h"
#include "psrun/agent/papi/events.h"
#include "psrun/agent/papi/namespace.h"

static struct overflow_setup setup;
static int codes[OVERFLOW_EVENTS_MAX];
static char failure_text[512];

static bool check(int status)
{
        if (status != PAPI_OK)
                snprintf(failure_text, sizeof(failure_text), "PAPI refuses it: %s",
                         PAPI_strerror(status));
        return status == PAPI_OK;
}

static const char *failure(void)
{
        return failure_text;
}

/* Unlike a pthread_t or a tid, this is never used twice and doesn't change at a fork. */
static unsigned long thread_number(void)
{
        static unsigned long count;
        static THREAD_LOCAL unsigned long number;

        if (!number)
                number = ++count;
        return number;
}

static bool initialize(const struct overflow_setup *given)
{
        setup = *given;
        namespace_filter_environment();
        encodings_offer(setup.events);
        if (!namespace_is_safe(failure_text, sizeof(failure_text)) ||
            !papi_start_library(failure_text, sizeof(failure_text)) ||
            !check(PAPI_thread_init(thread_number)))
                return false;
        for (uint32_t i = 0; i < setup.events->count; i++)
                if (!check(PAPI_event_name_to_code((char *)encodings_name(i), &codes[i])))
                        return false;
        return true;
}

static void on_overflow(int event_set, void *address, long long overflowed, void *context)
{
        (void)event_set;
        for (uint32_t i = 0; i < setup.events->count; i++)
                if (overflowed >> i & 1)
                        setup.handler(i, (uintptr_t)address, context);
}

static enum overflow_status start_event_set(void)
{
        const struct overflow_events *events = setup.events;
        int set = PAPI_NULL;
        bool works = check(PAPI_register_thread()) && check(PAPI_create_eventset(&set));

        for (uint32_t i = 0; i < events->count && works; i++)
                works = check(PAPI_add_event(set, codes[i]));
        for (uint32_t i = 0; i < events->count && works; i++)
                works = check(
                        PAPI_overflow(set, codes[i], (int)events->items[i].period, 0, on_overflow));
        if (!works || !check(PAPI_start(set)))
                return own_events->lacks_descriptor ? OVERFLOW_NO_DESCRIPTOR : OVERFLOW_NO_EVENT;
        if (own_events->lacks_locked_memory) {
                strcpy(failure_text, "PAPI's buffers need more than ulimit -l allows");
                return OVERFLOW_NO_LOCKED_MEMORY;
        }
        for (uint32_t i = 0; i < events->count; i++)
                works = works && own_events->items[i].ring;
        if (works && papi_signal_handler)
                return OVERFLOW_STARTED;
        strcpy(failure_text, "this PAPI opens its events in a way that psrun cannot follow");
        return OVERFLOW_NO_PAPI;
}

/* Unregistering also destroys the thread's event set, running or not. PAPI_stop would first read
 * the counts, through descriptors that may be the program's by now. */
static void stop(void)
{
        PAPI_unregister_thread();
        free(own_events);
        own_events = NULL;
        tls_release();
}

static enum overflow_status start(uint64_t chance)
{
        /* This C library didn't start the thread, so its character tables are not set up. */
        uselocale(LC_GLOBAL_LOCALE);
        own_events = tls_allocate() ? calloc(1, sizeof(*own_events)) : NULL;
        if (!own_events)
                return OVERFLOW_NO_PAPI;

        enum overflow_status status = start_event_set();

        if (status != OVERFLOW_STARTED)
                stop();
        for (uint32_t i = 0; own_events && i < setup.events->count; i++)
                thread_event_arm(&own_events->items[i], setup.events->items[i].period,
                                 setup.signal_number, chance);
        return status;
}

/* The signal is not queued, so one may stand for several events. */
static bool dispatch(siginfo_t *info, void *context)
{
        siginfo_t for_papi = *info;

        for (uint32_t i = 0; i < setup.events->count; i++) {
                struct thread_event *event = &own_events->items[i];

                if (!thread_event_has_overflowed(event))
                        continue;
                if (!descriptor_is_intact(event->fd))
                        return false;
                thread_event_settle(event, setup.events->items[i].period);
                for_papi.si_fd = event->fd;
                papi_signal_handler(setup.signal_number, &for_papi, context);
        }
        return true;
}

static void enter_child(void)
{
        descriptor_release_all();
        if (own_events)
                own_events->are_inherited = true;
}

EXPORTED const struct papi_module papi_module = {
        initialize, start, stop, failure, dispatch, enter_child, descriptor_disable_all,
};
