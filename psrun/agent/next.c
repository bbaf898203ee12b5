/* The functions that the agent stands in front of. */
#include "psrun/agent/next.h"

#include <stdatomic.h>

static atomic_bool found;

bool next_is_found(void)
{
        return found;
}

/* Other libraries' constructors may run before the agent starts, and already call its wrappers. */
const struct next_functions *next(void)
{
        static struct next_functions functions;

        if (!found) {
#define FIND(name) functions.name = dlsym(RTLD_NEXT, #name);
                NEXT_FUNCTIONS(FIND)
                found = true;
        }
        return &functions;
}
