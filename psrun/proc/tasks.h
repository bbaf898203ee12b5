/* What /proc tells of a process or thread. */
#ifndef PSRUN_PROC_TASKS_H
#define PSRUN_PROC_TASKS_H

#include "psprof/number.h"
#include "psprof/text.h"
#include "psrun/stream/measurement.h"

/* False if /proc is missing, or numbers the processes of another PID namespace. Then the functions
 * here find no process, instead of a stranger. */
bool proc_is_ours(void);

/* Appends the ids, the main thread's first. */
bool proc_list_threads(int32_t pid, id_vec *tids, struct error *err);

/* Reads the start of /proc/PID/task/TID/name as a string, or with tid 0 of /proc/PID/name. False,
 * with errno, if it cannot. */
bool proc_read_thread_file(int32_t pid, int32_t tid, const char *name, char *text, size_t size);

/* All of /proc/PID/name, up to 256 MB. */
bool proc_read_file(int32_t pid, const char *name, text_buffer *text, struct error *err);
/* Appends the strings of cmdline or environ, which point into text. */
bool proc_read_strings(int32_t pid, const char *name, text_buffer *text, string_vec *strings,
                       struct error *err);
/* Those of cmdline, without the empty ones that a rewritten title leaves at its end; or none. */
void proc_read_arguments(int32_t pid, text_buffer *text, string_vec *words);
/* The file that the process runs, or NULL. The caller frees it. */
char *proc_executable(int32_t pid);
/* These ids are as /proc numbers them, whatever proc_is_ours says. */
bool proc_is_gone(int32_t pid, int32_t tid);

struct cpu_time {
        uint64_t user_ns;
        uint64_t system_ns;
        uint64_t guest_ns; /* the part of user_ns in which a virtual machine's guest ran */
};

static inline struct cpu_time cpu_time_add(struct cpu_time a, struct cpu_time b)
{
        return (struct cpu_time){a.user_ns + b.user_ns, a.system_ns + b.system_ns,
                                 a.guest_ns + b.guest_ns};
}

/* Never less than 0. */
static inline struct cpu_time cpu_time_since(struct cpu_time now, struct cpu_time then)
{
        return (struct cpu_time){saturating_sub(now.user_ns, then.user_ns),
                                 saturating_sub(now.system_ns, then.system_ns),
                                 saturating_sub(now.guest_ns, then.guest_ns)};
}

/* The times advance by the clock tick. */
struct task_stat {
        char name[64];
        char state; /* 'R' running or runnable, 'T' stopped, 'Z' ended, ... */
        int32_t parent;
        uint64_t start_boot_ns; /* by CLOCK_BOOTTIME */
        /* These three include the children that a process has waited for. */
        struct cpu_time cpu;
        uint64_t minor_faults;
        uint64_t major_faults;
        struct cpu_time own_cpu;
        uint64_t virtual_kb;
        uint64_t resident_kb;
};

/* With tid 0, the whole process. False if it is gone. */
bool task_stat_read(int32_t pid, int32_t tid, struct task_stat *stat);
bool task_is_stopped(int32_t pid);
/* The guest time of the children that psrun has waited for, which their rusage lacks. */
uint64_t task_reaped_guest_ns(void);
/* The time for which all CPUs have worked since the machine started. */
struct cpu_time task_machine_cpu(void);

#endif
