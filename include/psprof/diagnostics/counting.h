/* What psrun says of counters. */
#ifndef PSPROF_DIAGNOSTICS_COUNTING_H
#define PSPROF_DIAGNOSTICS_COUNTING_H

/* clang-format off */

/* psrun: counting. */
#define DIAG_COUNT_ATTACH_RACE "count-attach-race", "Threads kept starting while psrun attached, " \
        "and a few may not be counted. Start the program under psrun instead."
#define DIAG_NAMED_NOT_COUNTED "named-not-counted", "A process with a wanted name was not " \
        "counted: %s."
#define DIAG_COUNT_NAME_SEARCH "count-name-search", "New processes were found by searching " \
        "/proc, so their first moments, and very short ones, were not counted. Start the command " \
        "under psrun to count everything."
#define DIAG_COUNT_LATE_THREADS "count-late-threads", "Threads that began after psrun attached " \
        "were counted from up to 0.1 s after their start. Totals without -f and -p miss nothing."
#define DIAG_COUNT_UNWATCHED "count-unwatched", "If a setuid, setgid or unreadable program ran, " \
        "it is missing from the counts. psrun could not watch for one: %s."
#define DIAG_COUNT_IDLE_TIME "count-idle-time", "The whole machine is counted by CPU, so its " \
        "clock includes idle time. For the time that was worked, sample instead."
#define DIAG_THREADS_NOT_COUNTED "threads-not-counted", "Some threads were not counted: %s."
#define DIAG_COUNT_THREADS_OUTLIVED "count-threads-outlived", "Some threads outlived the " \
        "counting. The kernel separates a thread's counts only when it ends, so theirs are with " \
        "the command's first thread. Count until they end."
#define DIAG_COUNT_REPORTS_LOST "count-reports-lost", "Threads ended faster than their counts " \
        "could be read, so some were added to the first thread's. The totals are right."

/* psrun: counting and sampling. */
#define DIAG_GUEST_TIME "guest-time", "A virtual machine's guest ran, and hardware events and " \
        "samples of domain user leave its time out. Measure inside the guest to see its code."

/* clang-format on */

#endif
