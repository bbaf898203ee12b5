/* The module's answers to what PAPI asks of libpfm. */
#ifndef PSRUN_AGENT_PAPI_ENCODINGS_H
#define PSRUN_AGENT_PAPI_ENCODINGS_H

#include "psprof/papi_module.h"

/* Call it before PAPI starts. events must stay valid. */
void encodings_offer(const struct overflow_events *events);
/* The name by which PAPI, once started, knows that event. */
const char *encodings_name(uint32_t index);

#endif
