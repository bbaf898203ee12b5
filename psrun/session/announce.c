/* What psrun says on standard error about a session that goes well. */
#include "psrun/session/announce.h"

#include <inttypes.h>

#include "psprof/clock.h"
#include "psprof/progress.h"
#include "psrun/session/interval.h"

void announce_start(const struct session *session)
{
        /* One rank speaks for a job. */
        if (session->options->quiet || session->job.rank > 0)
                return;
        if (session->is_privileged)
                say("%s is setuid, setgid or has capabilities, so the kernel lets nothing measure "
                    "it; it runs unmeasured",
                    session->executable->path);
        else if (session->plan.fallback_cause)
                say("using class itimer: %s", session->plan.fallback_cause);
}

void announce_progress(const struct session *session)
{
        uint64_t seconds = (clock_now_ns() - session->start_ns) / NS_PER_SECOND;

        if (session->options->quiet)
                return;
        if (session->plan.measurement.counting)
                progress_show("counting for %" PRIu64 " s; Ctrl-C ends it", seconds);
        else
                progress_show("%" PRIu64 " samples in %" PRIu64 " s; Ctrl-C ends it",
                              interval_run_totals(session).samples, seconds);
}

static void describe_samples(const struct session *session, text_buffer *line)
{
        const struct measurement *measurement = &session->plan.measurement;
        struct event_totals totals = interval_run_totals(session);

        text_printf(line, "%" PRIu64 " sample%s", totals.samples, text_plural(totals.samples));
        if (totals.lost)
                text_printf(line, " (%" PRIu64 " more lost)", totals.lost);
        text_printf(line, ", class %s, event%s ", sampling_class_names[measurement->class],
                    text_plural(measurement->events.count));
        vec_each(measured, &measurement->events)
                text_printf(line, "%s%s", measured == measurement->events.items ? "" : ",",
                            measured->event.name);
}

void announce_end(const struct session *session)
{
        const struct measurement *measurement = &session->plan.measurement;
        const struct publisher *publisher = &session->publisher;
        size_t event_count = measurement->events.count;
        AUTO_VEC text_buffer line = {0};

        if (session->options->quiet)
                return;
        if (measurement->counting)
                text_printf(&line, "%zu event%s counted%s", event_count, text_plural(event_count),
                            session->plan.standing.count ? " (the Notes name those left out)" : "");
        else
                describe_samples(session, &line);
        if (publisher->document_count > 1)
                text_printf(&line, ", %" PRIu64 " documents, the last", publisher->document_count);
        say("%s: %s", text_string(&line), publisher->files.items[publisher->files.count - 1].path);
}
