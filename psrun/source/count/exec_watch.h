/* Finds the programs at whose exec the kernel took the counters from an attached process, or from
 * one that it started. */
#ifndef PSRUN_SOURCE_COUNT_EXEC_WATCH_H
#define PSRUN_SOURCE_COUNT_EXEC_WATCH_H

#include "psrun/source/count/count_set.h"

/* All zeroes watches nothing. Once started, it must not be moved. */
struct exec_watch {
        struct sink filter;
        struct sink *sink;
        struct target target;
        struct source *tracker;
};

/* Watches the target's pids, and gives the set's sink a diagnostic for each such program. Where the
 * descriptors or the locked memory are lacking, it says so and watches nothing.
 * The set's wake_fd becomes readable when exec_watch_drain is due. */
void exec_watch_start(struct exec_watch *watch, struct measurement *measurement,
                      const struct target *target, const struct count_set *set);
void exec_watch_deinit(struct exec_watch *watch);
void exec_watch_drain(struct exec_watch *watch);

#endif
