/* From the names of the events that the user wants to the events themselves. */
#include "psrun/cli/events.h"

#include <errno.h>
#include <string.h>

static bool holds_event(const event_vec *events, const char *name)
{
        vec_each(event, events)
                if (strcmp(event->name, name) == 0)
                        return true;
        return false;
}

bool events_to_sample(const struct options *options, event_vec *events, struct error *err)
{
        vec_each(name, &options->events.words) {
                struct event event;

                if (!event_find(*name, &event, err))
                        return false;
                if (holds_event(events, event.name))
                        return error_set(err, "%s is named twice", event.name);
                *vec_push(events) = event;
        }
        return true;
}

/* err gets the cause of the first that the machine lacks. */
static bool sort_out(const struct options *options, enum domain domain, event_vec *events,
                     diagnostic_list *left_out, struct names *names, struct error *err)
{
        AUTO_VEC text_buffer lacking = {0};

        vec_each(name, &options->events.words) {
                struct event event;
                struct error cause = {0};
                bool found = event_find(*name, &event, &cause);

                if (found && event_check_counting(&event, domain, &cause)) {
                        if (!holds_event(events, event.name))
                                *vec_push(events) = event;
                } else if (found || cause.code == ENOTSUP) {
                        if (!lacking.count)
                                *err = cause;
                        text_printf(&lacking, "%s%s", lacking.count ? ", " : "", *name);
                } else if (options->events_configured) {
                        diagnostics_add(
                                left_out, names,
                                diagnostic_make(names, DIAG_EVENT_UNKNOWN, cause.message,
                                                text_ends_with(cause.message, "?") ? "" : "."));
                } else {
                        *err = cause;
                        return false;
                }
        }
        if (lacking.count)
                diagnostics_add(left_out, names,
                                diagnostic_make(names, DIAG_EVENTS_LACKING, text_string(&lacking)));
        return events->count || (options->events_configured && options->command);
}

bool events_to_count(const struct options *options, enum domain domain, event_vec *events,
                     diagnostic_list *left_out, struct names *names, struct error *err)
{
        struct event clock;

        if (!event_check_class(CLASS_PERF, domain, &clock, err))
                return error_wrap(err, "cannot count events");
        /* For when no event gives a cause of its own. */
        error_set(err, "none of the events can be counted here; psinv -p lists those that can");
        if (options->events.words.count)
                return sort_out(options, domain, events, left_out, names, err);
        event_list_usual(domain, events);
        return events->count;
}
