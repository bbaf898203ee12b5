/* What this user can do about something that the agent missed. */
#include "psrun/source/agent/remedy.h"

#include "psprof/diagnostic.h"
#include "psprof/event_open.h"

static bool opens_event(enum domain domain)
{
        const struct event_part clock = {.type = PERF_TYPE_SOFTWARE,
                                         .config = PERF_COUNT_SW_TASK_CLOCK};
        struct perf_event_attr attributes = event_attributes(&clock, domain);
        AUTO_CLOSE int fd = event_open(&attributes, 0, EVENT_ANY, ERROR_IGNORED);

        return fd >= 0;
}

bool remedy_perf_may_sample(enum domain domain)
{
        static enum { UNTRIED, WORKS, REFUSED } answers[DOMAIN_ALL + 1];

        if (answers[domain] == UNTRIED)
                answers[domain] = opens_event(domain) ? WORKS : REFUSED;
        return answers[domain] == WORKS;
}

const char *remedy_by_perf(const struct measurement *measurement, const char *otherwise)
{
        if (measurement->class != CLASS_ITIMER || remedy_perf_may_sample(DOMAIN_USER))
                return CLAUSE_USE_PERF;
        return otherwise ? otherwise : CLAUSE_NO_PERF;
}

const char *remedy_for_program(const struct measurement *measurement, enum preload_verdict verdict)
{
        switch (verdict) {
        case PRELOAD_PRIVILEGED:
                return CLAUSE_USE_PRIVILEGES;
        case PRELOAD_UNREADABLE:
                return CLAUSE_MAKE_READABLE;
        case PRELOAD_STATIC:
                return remedy_by_perf(measurement, CLAUSE_LINK_DYNAMICALLY);
        case PRELOAD_SANITIZED:
                return remedy_by_perf(measurement, CLAUSE_DROP_SANITIZER);
        case PRELOAD_NO_ADDRESS_SPACE:
                return remedy_by_perf(measurement, CLAUSE_RAISE_ADDRESS_SPACE);
        default:
                return remedy_by_perf(measurement, NULL);
        }
}
