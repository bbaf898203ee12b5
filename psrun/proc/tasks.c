/* What /proc tells of a process or thread. */
#include "psrun/proc/tasks.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "psprof/file.h"
#include "psprof/number.h"

#define FILE_BYTES_MAX (256 << 20)

/* The fields of /proc/PID/stat, numbered as in proc(5). */
enum {
        FIELD_PARENT = 4,
        FIELD_MINOR_FAULTS = 10,
        FIELD_CHILD_MINOR_FAULTS,
        FIELD_MAJOR_FAULTS,
        FIELD_CHILD_MAJOR_FAULTS,
        FIELD_USER,
        FIELD_SYSTEM,
        FIELD_CHILD_USER,
        FIELD_CHILD_SYSTEM,
        FIELD_START = 22,
        FIELD_VIRTUAL_BYTES,
        FIELD_RESIDENT_PAGES,
        FIELD_GUEST = 43,
        FIELD_CHILD_GUEST,
        FIELD_COUNT
};

/* The columns of the first line of /proc/stat. */
enum {
        CPU_USER,
        CPU_NICE,
        CPU_SYSTEM,
        CPU_IDLE,
        CPU_IO_WAIT,
        CPU_IRQ,
        CPU_SOFT_IRQ,
        CPU_STEAL,
        CPU_GUEST,
        CPU_NICE_GUEST,
        CPU_COLUMNS
};

bool proc_is_ours(void)
{
        static enum { UNKNOWN, OURS, FOREIGN } known;
        char self[32] = "";

        if (known == UNKNOWN)
                known = readlink("/proc/self", self, sizeof(self) - 1) > 0 &&
                                        strtol(self, NULL, 10) == getpid()
                                ? OURS
                                : FOREIGN;
        if (known == FOREIGN)
                errno = ESRCH;
        return known == OURS;
}

bool proc_list_threads(int32_t pid, id_vec *tids, struct error *err)
{
        AUTO_FREE char *path = alloc_printf("/proc/%d/task", pid);
        DIR *folder = proc_is_ours() ? opendir(path) : NULL;

        if (!folder)
                return error_errno(err, "cannot list the threads of process %d", pid);
        for (struct dirent *entry; (entry = readdir(folder));) {
                long tid = strtol(entry->d_name, NULL, 10);

                if (tid > 0)
                        *vec_push(tids) = (int32_t)tid;
        }
        closedir(folder);
        return true;
}

static bool read_start(const char *path, char *text, size_t size)
{
        AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
        ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);

        text[length < 0 ? 0 : length] = '\0';
        return length >= 0;
}

bool proc_read_thread_file(int32_t pid, int32_t tid, const char *name, char *text, size_t size)
{
        char path[96];

        if (tid)
                snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", pid, tid, name);
        else
                snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
        return proc_is_ours() && read_start(path, text, size);
}

bool proc_read_file(int32_t pid, const char *name, text_buffer *text, struct error *err)
{
        AUTO_FREE char *path = alloc_printf("/proc/%d/%s", pid, name);

        if (!proc_is_ours())
                return error_errno(err, "cannot read %s", path);
        return file_read(path, FILE_BYTES_MAX, text, err) && text_string(text);
}

bool proc_read_strings(int32_t pid, const char *name, text_buffer *text, string_vec *strings,
                       struct error *err)
{
        if (!proc_read_file(pid, name, text, err))
                return false;
        for (size_t at = 0; at < text->count; at += strlen(text->items + at) + 1)
                *vec_push(strings) = text->items + at;
        return true;
}

void proc_read_arguments(int32_t pid, text_buffer *text, string_vec *words)
{
        proc_read_strings(pid, "cmdline", text, words, ERROR_IGNORED);
        while (words->count && !*words->items[words->count - 1])
                words->count--;
}

char *proc_executable(int32_t pid)
{
        AUTO_FREE char *link = alloc_printf("/proc/%d/exe", pid);

        return realpath(link, NULL);
}

bool proc_is_gone(int32_t pid, int32_t tid)
{
        char path[64];

        snprintf(path, sizeof(path), tid ? "/proc/%d/task/%d" : "/proc/%d", pid, tid);
        return access(path, F_OK) != 0 && errno == ENOENT;
}

static void parse_numbers(char *text, uint64_t *numbers, size_t count)
{
        for (size_t i = 0; i < count; i++)
                numbers[i] = strtoull(text, &text, 10);
}

static uint64_t ticks_ns(uint64_t ticks)
{
        return ticks * (NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
}

static struct cpu_time from_ticks(uint64_t user, uint64_t system, uint64_t guest)
{
        return (struct cpu_time){ticks_ns(user), ticks_ns(system), ticks_ns(guest)};
}

bool task_stat_read(int32_t pid, int32_t tid, struct task_stat *stat)
{
        char text[1024];
        uint64_t field[FIELD_COUNT];

        if (!proc_read_thread_file(pid, tid, "stat", text, sizeof(text)))
                return false;

        /* The name may hold anything, parentheses too. */
        const char *name = strchr(text, '(');
        char *state = strrchr(text, ')');

        if (!name || !state || strlen(state) < 3)
                return false;
        parse_numbers(state + 3, &field[FIELD_PARENT], FIELD_COUNT - FIELD_PARENT);
        *stat = (struct task_stat){
                .state = state[2],
                .parent = (int32_t)field[FIELD_PARENT],
                .start_boot_ns = ticks_ns(field[FIELD_START]),
                .cpu = from_ticks(field[FIELD_USER] + field[FIELD_CHILD_USER],
                                  field[FIELD_SYSTEM] + field[FIELD_CHILD_SYSTEM],
                                  field[FIELD_GUEST] + field[FIELD_CHILD_GUEST]),
                .minor_faults = field[FIELD_MINOR_FAULTS] + field[FIELD_CHILD_MINOR_FAULTS],
                .major_faults = field[FIELD_MAJOR_FAULTS] + field[FIELD_CHILD_MAJOR_FAULTS],
                .own_cpu = from_ticks(field[FIELD_USER], field[FIELD_SYSTEM], field[FIELD_GUEST]),
                .virtual_kb = field[FIELD_VIRTUAL_BYTES] / 1024,
                .resident_kb = field[FIELD_RESIDENT_PAGES] * (uint64_t)(getpagesize() / 1024),
        };
        snprintf(stat->name, sizeof(stat->name), "%.*s", (int)(state - name - 1), name + 1);
        return true;
}

bool task_is_stopped(int32_t pid)
{
        struct task_stat stat;

        return task_stat_read(pid, 0, &stat) && stat.state == 'T';
}

uint64_t task_reaped_guest_ns(void)
{
        struct task_stat own;

        return task_stat_read(getpid(), 0, &own) ? own.cpu.guest_ns : 0;
}

struct cpu_time task_machine_cpu(void)
{
        char text[256];
        uint64_t ticks[CPU_COLUMNS] = {0};

        if (read_start("/proc/stat", text, sizeof(text)))
                parse_numbers(text + strcspn(text, " "), ticks, CPU_COLUMNS);
        return from_ticks(ticks[CPU_USER] + ticks[CPU_NICE],
                          ticks[CPU_SYSTEM] + ticks[CPU_IRQ] + ticks[CPU_SOFT_IRQ],
                          ticks[CPU_GUEST] + ticks[CPU_NICE_GUEST]);
}
