/* Putting diagnostics into the record stream. */
#include "psrun/stream/record.h"

#include "psprof/number.h"

static void emit(struct sink *sink, uint64_t unsampled_ns, struct diagnostic diagnostic)
{
        diagnostic.unsampled_seconds = (double)unsampled_ns / NS_PER_SECOND;
        sink_add(sink, &(struct record){RECORD_DIAGNOSTIC, .diagnostic = &diagnostic});
}

void sink_diagnose(struct sink *sink, uint64_t unsampled_ns, const char *code, const char *format,
                   ...)
{
        GUARD(names_deinit) struct names names = {0};
        va_list arguments;

        va_start(arguments, format);
        emit(sink, unsampled_ns, diagnostic_word(&names, code, format, arguments));
        va_end(arguments);
}

void sink_diagnose_with(struct sink *sink, uint64_t unsampled_ns, struct wording wording,
                        const char *argument)
{
        GUARD(names_deinit) struct names names = {0};

        emit(sink, unsampled_ns, diagnostic_fill(&names, wording, argument));
}
