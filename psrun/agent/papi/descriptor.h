/* Keeping the events' descriptors out of the program's way. One thread at a time may hide or
 * release one. */
#ifndef PSRUN_AGENT_PAPI_DESCRIPTOR_H
#define PSRUN_AGENT_PAPI_DESCRIPTOR_H

#include <stdbool.h>

/* Moves an event's descriptor to a high number. Closes fd, and gives the new one or -1. */
int descriptor_hide(int fd);
/* Whether a hidden descriptor is still that event's: the program may have closed or replaced it. */
bool descriptor_is_intact(int fd);
/* Stops its event and closes it, if it is intact. */
void descriptor_end_event(int fd);
/* In a forked child. */
void descriptor_release_all(void);
void descriptor_disable_all(void);

#endif
