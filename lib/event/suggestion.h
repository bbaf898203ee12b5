/* The known name that is nearest to a misspelt one. */
#ifndef LIB_EVENT_SUGGESTION_H
#define LIB_EVENT_SUGGESTION_H

#include "psprof/event.h"

struct suggestion {
        const char *typed;
        char name[EVENT_NAME_MAX]; /* "" while nothing is near enough */
        size_t distance;
};

/* Keeps name if it is plausibly what was meant, and nearer than all before it. */
void suggestion_consider(struct suggestion *suggestion, const char *name);

#endif
