/* Preloaded into psrun: each time that it lists the threads of process GROWING_PID, that process
 * has just started one, as it must on SIGUSR1. */
#include <dirent.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static nlink_t count_entries(const char *path)
{
        struct stat status;

        return stat(path, &status) == 0 ? status.st_nlink : 0;
}

DIR *opendir(const char *name)
{
        DIR *(*real)(const char *) = dlsym(RTLD_NEXT, "opendir");
        const char *pid = getenv("GROWING_PID");
        char wanted[64];

        snprintf(wanted, sizeof(wanted), "/proc/%s/task", pid ? pid : "");
        if (pid && strcmp(name, wanted) == 0) {
                nlink_t before = count_entries(name);

                kill((pid_t)strtol(pid, NULL, 10), SIGUSR1);
                while (count_entries(name) == before)
                        usleep(200);
        }
        return real(name);
}
