/* Opening events in the kernel, and explaining its refusals. */
#ifndef PSPROF_EVENT_OPEN_H
#define PSPROF_EVENT_OPEN_H

#include <linux/perf_event.h>

#include "psprof/event.h"

/* As a thread: whatever runs on a CPU. As a CPU: wherever a thread runs. */
#define EVENT_ANY (-1)

/* The attributes that select part in domain, and nothing else. An event that happens only in the
 * kernel, such as a context switch, ignores the domain. */
struct perf_event_attr event_attributes(const struct event_part *part, enum domain domain);
/* Those of an event that never happens, for carrying a ring or records about threads. */
struct perf_event_attr event_dummy_attributes(void);
bool event_part_is_kernel_only(const struct event_part *part);

/* A close-on-exec descriptor; or -1, with the cause and any remedy in err and errno in err->code.
 * tid 0 is the calling thread. */
int event_open(const struct perf_event_attr *attr, int32_t tid, int cpu, struct error *err);
/* The same, for an event that has a counter exactly when the event leader_fd has one. */
int event_open_beside(const struct perf_event_attr *attr, int32_t tid, int cpu, int leader_fd,
                      struct error *err);

/* A hybrid CPU has counters of a different type in each kind of core. Returns how many kinds there
 * are, with their types; 0 unless there are several. */
#define CORE_KINDS_MAX 4
size_t event_core_kinds(uint32_t types[CORE_KINDS_MAX]);

#endif
