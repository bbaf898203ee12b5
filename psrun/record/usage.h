/* The series of each process's memory, CPU use and I/O. */
#ifndef PSRUN_RECORD_USAGE_H
#define PSRUN_RECORD_USAGE_H

#include "psrun/space/tasks.h"

struct usage_log {
        usage_span_vec spans;   /* by CLOCK_MONOTONIC; each process's are in order */
        uint64_t gap_us;        /* between polls, at least */
        uint64_t first_us;      /* when the first span ended */
        uint64_t begun_boot_ns; /* an older process's first reading only sets its counters */
        /* The command's own file io takes in its ended threads and the children that it waited for.
         * It is opened early, since only root may open that of a process that has ended. */
        int command_fd;
        struct transfers command; /* as that file had them at the last poll */
        struct transfers agent;
};

/* As recorder_begin_usage. */
void usage_begin(struct usage_log *log, struct tasks *tasks, int32_t new_command);
/* Ends an interval. */
void usage_forget(struct usage_log *log);
/* The command's transfers that no poll of a thread has seen. */
struct transfers usage_unseen_transfers(const struct usage_log *log, const struct tasks *tasks);
/* Adds a span for each live process, and for unreaped unless that is 0. */
void usage_poll(struct usage_log *log, struct tasks *tasks, int32_t unreaped);
/* Doubles the gap, and joins spans, until there are at most so many. */
void usage_fit(struct usage_log *log, size_t count);
/* Appends those of one process, or with 0 of all, with their times from start_us. */
void usage_copy(const struct usage_log *log, int32_t pid, uint64_t start_us, usage_span_vec *spans);

#endif
