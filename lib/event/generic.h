/* The events whose names mean the same on every CPU. None of this starts PAPI or libpfm. */
#ifndef LIB_EVENT_GENERIC_H
#define LIB_EVENT_GENERIC_H

#include "lib/event/suggestion.h"

/* Finds one of perf's generic names, a raw code such as r01c2, or an ITIMER_ name. */
bool generic_find(const char *name, struct event *event);
/* Finds a preset that means the same as a generic event, defined as that event. */
bool generic_find_preset(const char *name, struct event *event);
/* Appends perf's generic events. */
void generic_list(event_vec *events);
void generic_suggest(struct suggestion *suggestion);

#endif
