/* What PAPI knows and can do here. PAPI installs signal handlers, and its components may open
 * devices and start threads, so it is only ever asked in a child process. */
#ifndef LIB_EVENT_PAPI_QUERY_H
#define LIB_EVENT_PAPI_QUERY_H

#include "psprof/event.h"

#define PRESETS_MAX 128

struct preset {
        char name[32];
        char description[256];
        enum event_kind kind;
        size_t term_count; /* 0 if it has no definition, as a weighted sum, for this CPU */
        char terms[EVENT_PARTS_MAX][EVENT_TERM_MAX]; /* native events */
        double factors[EVENT_PARTS_MAX];
};

struct preset_catalog {
        char failure[512]; /* why PAPI defines none of them here; "" if it works */
        size_t count;
        struct preset presets[PRESETS_MAX];
};

/* All presets, defined for this CPU or not. PAPI is asked once. */
const struct preset_catalog *papi_presets(void);

/* Whether PAPI_overflow takes all the parts of the event together. */
bool papi_check_overflow(const struct event *event, struct error *err);

#endif
