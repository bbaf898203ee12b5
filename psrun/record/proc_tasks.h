/* The threads of a running process, as /proc shows them. */
#ifndef PSRUN_RECORD_PROC_TASKS_H
#define PSRUN_RECORD_PROC_TASKS_H

#include <stdint.h>

#include "psprof/vec.h"

typedef VEC(int32_t) id_vec;

/* Appends the ids, the main thread's first. */
bool proc_list_threads(int32_t pid, id_vec *tids, struct error *err);

/* Reads the start of /proc/PID/task/TID/name as a string. False, with errno, if it cannot. */
bool proc_read_thread_file(int32_t pid, int32_t tid, const char *name, char *text, size_t size);

/* The times advance by the clock tick. */
struct proc_thread {
        char name[64];
        char state;
        uint64_t user_ns;
        uint64_t system_ns;
        uint64_t start_boot_ns; /* by CLOCK_BOOTTIME */
};

bool proc_read_thread(int32_t pid, int32_t tid, struct proc_thread *thread);

#endif
