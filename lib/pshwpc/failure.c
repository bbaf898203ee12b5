/* The calling thread's latest failure. */
#include "lib/pshwpc/failure.h"

#include <stdarg.h>
#include <stdio.h>

static __thread int latest_code;
static __thread char latest_cause[1024];

int fail(int code, const char *format, ...)
{
        va_list arguments;

        va_start(arguments, format);
        vsnprintf(latest_cause, sizeof(latest_cause), format, arguments);
        va_end(arguments);
        latest_code = code;
        return code;
}

const char *ps_hwpc_error(void)
{
        return latest_cause;
}

void ps_perror(int code, const char *context)
{
        static const char *const meanings[] = {
                [PS_SUCCESS] = "success",
                [PS_ERROR_ARGUMENT] = "wrong argument",
                [PS_ERROR_NOT_STARTED] = "the thread has no region",
                [PS_ERROR_SETUP] = "the events cannot be measured",
                [PS_ERROR_WRITE] = "the document was not written",
                [PS_ERROR_SYSTEM] = "the system refused",
                [PS_ERROR_UNDER_PSRUN] = "psrun measures this process",
        };
        const char *cause = (unsigned)code < sizeof(meanings) / sizeof(meanings[0])
                                    ? meanings[code]
                                    : "unknown error";

        if (code && code == latest_code)
                cause = latest_cause;
        if (context && *context)
                fprintf(stderr, "%s: %s\n", context, cause);
        else
                fprintf(stderr, "%s\n", cause);
}
