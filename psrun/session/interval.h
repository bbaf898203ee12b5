/* The stretch of a session that goes into one document, and what the target used during it.
 * Without --every, a session has one interval. */
#ifndef PSRUN_SESSION_INTERVAL_H
#define PSRUN_SESSION_INTERVAL_H

#include "psrun/session/session.h"

/* The target's CPU time, from a zero that stays fixed. The cpu arguments below are such readings.
 */
struct cpu_time interval_cpu_so_far(struct session *session);
/* What the measured processes that are still there have used. */
struct task_stat interval_sum_processes(const struct session *session);
/* attaching is as thread_poll_run takes it. */
void interval_poll_threads(struct session *session, bool attaching);
void interval_poll_resources(struct session *session);

void interval_open(struct session *session, struct cpu_time cpu);
/* Brings the session's run description up to now, and gives the CPU time in it. */
struct cpu_time interval_describe(struct session *session, struct cpu_time cpu, enum ending ending);
/* Adds psrun's diagnostics, and publishes the documents. */
bool interval_close(struct session *session, struct cpu_time cpu, enum ending ending,
                    struct error *err);

/* Over all events, and over this interval and the earlier ones. */
struct event_totals interval_run_totals(const struct session *session);
/* Whether --max-samples is reached. */
bool interval_has_enough_samples(const struct session *session);

#endif
