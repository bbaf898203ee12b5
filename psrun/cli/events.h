/* From the names of the events that the user wants to the events themselves. */
#ifndef PSRUN_CLI_EVENTS_H
#define PSRUN_CLI_EVENTS_H

#include "psprof/diagnostic.h"
#include "psprof/event.h"
#include "psrun/cli/options.h"

/* Appends each named event. Whether a class can sample it is for the caller to find out. */
bool events_to_sample(const struct options *options, event_vec *events, struct error *err);

/* Appends the named events that can be counted here, or with no names the usual ones, and tells of
 * the others in left_out. A configuration serves many machines, so it is taken even if none of its
 * events is left. Names on the command line must all be known, and one must be countable. */
bool events_to_count(const struct options *options, enum domain domain, event_vec *events,
                     diagnostic_list *left_out, struct names *names, struct error *err);

#endif
