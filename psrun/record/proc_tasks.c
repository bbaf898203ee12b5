/* The threads of a running process, as /proc shows them. */
#include "psrun/record/proc_tasks.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "psprof/number.h"

bool proc_list_threads(int32_t pid, id_vec *tids, struct error *err)
{
        AUTO_FREE char *path = alloc_printf("/proc/%d/task", pid);
        DIR *folder = opendir(path);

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

bool proc_read_thread_file(int32_t pid, int32_t tid, const char *name, char *text, size_t size)
{
        char path[96];

        snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", pid, tid, name);

        AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
        ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);

        text[length < 0 ? 0 : length] = '\0';
        return length >= 0;
}

bool proc_read_thread(int32_t pid, int32_t tid, struct proc_thread *thread)
{
        uint64_t tick_ns = NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
        char text[1024];

        if (!proc_read_thread_file(pid, tid, "stat", text, sizeof(text)))
                return false;

        /* The name may hold anything, parentheses too. */
        const char *before = strchr(text, '(');
        const char *after = strrchr(text, ')');

        if (!before || !after ||
            sscanf(after,
                   ") %c %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %" SCNu64 " %" SCNu64
                   " %*s %*s %*s %*s %*s %*s %" SCNu64,
                   &thread->state, &thread->user_ns, &thread->system_ns,
                   &thread->start_boot_ns) != 4)
                return false;
        snprintf(thread->name, sizeof(thread->name), "%.*s", (int)(after - before - 1), before + 1);
        thread->user_ns *= tick_ns;
        thread->system_ns *= tick_ns;
        thread->start_boot_ns *= tick_ns;
        return true;
}
