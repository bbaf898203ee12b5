/* Finding running processes and their threads in /proc. */
#include "psrun/proc/processes.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "psprof/table.h"

#define INITIAL_PID_NAMESPACE_INODE 0xEFFFFFFCU

static int compare_ids(const void *a, const void *b)
{
        return COMPARE(*(const int32_t *)a, *(const int32_t *)b);
}

void process_list(id_vec *ids)
{
        DIR *folder = opendir("/proc");

        ids->count = 0;
        if (!folder)
                return;
        for (const struct dirent *entry; (entry = readdir(folder));) {
                long id = strtol(entry->d_name, NULL, 10);

                if (id > 0)
                        *vec_push(ids) = (int32_t)id;
        }
        closedir(folder);
        vec_sort(ids, compare_ids);
}

void process_list_threads(int32_t pid, id_vec *ids)
{
        ids->count = 0;
        proc_list_threads(pid, ids, ERROR_IGNORED);
        vec_sort(ids, compare_ids);
}

struct parentage {
        int32_t parent;
        int32_t pid;
};

void process_list_descendants(const id_vec *ancestors, id_vec *ids)
{
        AUTO_VEC VEC(struct parentage) others = {0};
        TABLE(int32_t) found = {table_of_keys(int32_t)};
        struct task_stat status;

        process_list(ids);
        vec_each(pid, ids)
                if (*pid != getpid() && task_stat_read(*pid, 0, &status))
                        *vec_push(&others) = (struct parentage){status.parent, *pid};
        ids->count = 0;
        vec_each(pid, ancestors)
                table_intern(&found.table, pid);
        for (size_t known = 0; known < found.count;) {
                known = found.count;
                vec_each(other, &others)
                        if (table_find(&found.table, &other->parent) &&
                            !table_find(&found.table, &other->pid)) {
                                table_intern(&found.table, &other->pid);
                                *vec_push(ids) = other->pid;
                        }
        }
        table_deinit(&found.table);
}

bool id_is_listed(const id_vec *ids, int32_t id)
{
        return ids->count && bsearch(&id, ids->items, ids->count, sizeof(id), compare_ids);
}

/* The process that a thread belongs to, or 0 if that has ended. */
static int32_t live_process_of(int32_t tid)
{
        AUTO_VEC text_buffer text = {0};

        if (!proc_read_file(tid, "status", &text, ERROR_IGNORED))
                return 0;

        const char *status = text_string(&text);
        const char *group = strstr(status, "\nTgid:");

        /* A main thread that has ended is a zombie while the others run on. */
        if (!group || (strstr(status, "\nState:\tZ") && strstr(status, "\nThreads:\t1\n")))
                return 0;
        return (int32_t)strtol(group + strlen("\nTgid:"), NULL, 10);
}

bool process_check_target(const struct target *target, struct error *err)
{
        if (!proc_is_ours())
                return error_set(err, "/proc does not show the processes of this PID namespace; "
                                      "mount one that does, as unshare --mount-proc would");
        vec_each(pid, &target->pids) {
                int32_t process = live_process_of(*pid);

                if (!process)
                        return error_set(err, "no process %d is running", *pid);
                if (process != *pid)
                        return error_set(err, "%d is a thread of process %d; use --pid %d", *pid,
                                         process, process);
        }
        return true;
}

bool process_target_is_gone(const struct target *target)
{
        if (target->kind != TARGET_PROCESSES || target->names.count)
                return false;
        vec_each(pid, &target->pids) {
                errno = 0;
                /* Counters may have taken the last descriptor. */
                if (live_process_of(*pid) == *pid || (errno == EMFILE && !proc_is_gone(*pid, 0)))
                        return false;
        }
        return true;
}

bool name_is_listed(const string_vec *names, const char *path)
{
        vec_each(name, names)
                if (strcmp(text_base_name(*name), text_base_name(path)) == 0)
                        return true;
        return false;
}

static bool runs_file_named(int32_t pid, const string_vec *names)
{
        AUTO_FREE char *link = alloc_printf("/proc/%d/exe", pid);
        char path[PATH_MAX] = "";

        if (readlink(link, path, sizeof(path) - 1) < 0)
                return false;
        if (text_ends_with(path, " (deleted)"))
                path[strlen(path) - strlen(" (deleted)")] = '\0';
        return name_is_listed(names, path);
}

bool process_is_named(int32_t pid, const string_vec *names)
{
        AUTO_VEC text_buffer name = {0};

        if (pid == getpid() || !proc_read_file(pid, "comm", &name, ERROR_IGNORED) ||
            name.count == 0)
                return false;
        name.count--; /* the newline */
        return (name_is_listed(names, text_string(&name)) || runs_file_named(pid, names)) &&
               live_process_of(pid);
}

bool process_others_are_hidden(void)
{
        struct stat space;

        return stat("/proc/self/ns/pid", &space) == 0 &&
               space.st_ino != INITIAL_PID_NAMESPACE_INODE;
}

void process_allow_many_descriptors(void)
{
        struct rlimit limit;

        if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
                limit.rlim_cur = limit.rlim_max;
                setrlimit(RLIMIT_NOFILE, &limit);
        }
}
