/* What this user can do about something that the agent missed. Each is a sentence without its stop.
 */
#ifndef PSRUN_SOURCE_AGENT_REMEDY_H
#define PSRUN_SOURCE_AGENT_REMEDY_H

#include "psrun/agent/preload_check.h"
#include "psrun/stream/measurement.h"

/* Whether the kernel would let class perf sample that domain. */
bool remedy_perf_may_sample(enum domain domain);
/* Class perf if it works here; else otherwise, or with NULL the fact that it does not. */
const char *remedy_by_perf(const struct measurement *measurement, const char *otherwise);
const char *remedy_for_program(const struct measurement *measurement, enum preload_verdict verdict);

#endif
