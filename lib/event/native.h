/* The CPU's own events, which libpfm knows. */
#ifndef LIB_EVENT_NATIVE_H
#define LIB_EVENT_NATIVE_H

#include "lib/event/suggestion.h"

/* err->code is ENOENT if no event has that name. */
bool native_find(const char *name, struct event *event, struct error *err);
void native_suggest(struct suggestion *suggestion);

#endif
