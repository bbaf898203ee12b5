/* Preloaded into psrun: each time that it has listed the threads of process GROWING_PID, that
 * process starts another, as it must on SIGUSR1. With REFUSE_LATE_THREADS, there is no descriptor
 * for the perf events of a thread that psrun did not find in its first pass. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static unsigned long first_pass_threads, threads_opened;

static nlink_t count_entries(const char *path)
{
        struct stat status;

        return stat(path, &status) == 0 ? status.st_nlink : 0;
}

int closedir(DIR *dirp)
{
        int (*real)(DIR *) = dlsym(RTLD_NEXT, "closedir");
        const char *pid = getenv("GROWING_PID");
        struct stat closed, threads;
        char path[64];

        snprintf(path, sizeof(path), "/proc/%s/task", pid ? pid : "");
        if (pid && fstat(dirfd(dirp), &closed) == 0 && stat(path, &threads) == 0 &&
            closed.st_ino == threads.st_ino) {
                /* The main thread may be tried before the first pass. */
                if (threads_opened <= 1)
                        first_pass_threads = threads.st_nlink - 2;
                kill((pid_t)strtol(pid, NULL, 10), SIGUSR1);
                while (count_entries(path) == threads.st_nlink)
                        usleep(200);
        }
        return real(dirp);
}

long syscall(long sysno, ...)
{
        long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
        static int last_tid;
        long values[6];
        va_list list;

        va_start(list, sysno);
        for (int i = 0; i < 6; i++)
                values[i] = va_arg(list, long);
        va_end(list);

        int tid = sysno == SYS_perf_event_open ? (int)values[1] : 0;

        if (tid > 0 && tid != last_tid) {
                last_tid = tid;
                threads_opened++;
        }
        if (tid > 0 && threads_opened > 1 && threads_opened > first_pass_threads &&
            getenv("REFUSE_LATE_THREADS")) {
                errno = EMFILE;
                return -1;
        }
        return real(sysno, values[0], values[1], values[2], values[3], values[4], values[5]);
}
