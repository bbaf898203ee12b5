/* What this user can do about something that the agent missed. */
#include "psrun/source/agent/remedy.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "psprof/diagnostic.h"
#include "psprof/event_open.h"

/* In a child: the user may have named class itimer because a seccomp filter kills for this call. */
static bool try_perf_event(void)
{
        pid_t child = fork();
        int status = -1;

        if (child == 0) {
                struct perf_event_attr attributes = event_dummy_attributes();

                prctl(PR_SET_DUMPABLE, 0);
                _exit(event_open(&attributes, 0, EVENT_ANY, ERROR_IGNORED) < 0);
        }
        return child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && status == 0;
}

const char *remedy_by_perf(const struct measurement *measurement, const char *otherwise)
{
        static enum { UNTRIED, WORKS, REFUSED } perf;

        if (measurement->class != CLASS_ITIMER)
                return CLAUSE_USE_PERF;
        if (perf == UNTRIED)
                perf = try_perf_event() ? WORKS : REFUSED;
        return perf == WORKS ? CLAUSE_USE_PERF : otherwise ? otherwise : CLAUSE_NO_PERF;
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
