/* Telling apart the runs that a script makes within one launch. */
#include "psrun/target/repetition.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "psprof/file.h"
#include "psrun/proc/tasks.h"

static bool has_setting(int32_t pid, const char *setting)
{
        AUTO_VEC text_buffer text = {0};
        AUTO_VEC string_vec settings = {0};

        proc_read_strings(pid, "environ", &text, &settings, ERROR_IGNORED);
        vec_each(each, &settings)
                if (strcmp(*each, setting) == 0)
                        return true;
        return false;
}

/* The oldest ancestor that has this rank, or psrun itself. */
static int32_t find_launched_script(const char *rank_variable)
{
        AUTO_FREE char *setting = alloc_printf("%s=%s", rank_variable, getenv(rank_variable));
        struct task_stat stat;
        int32_t script = getpid();

        for (int32_t pid = getppid();
             pid > 0 && task_stat_read(pid, 0, &stat) && has_setting(pid, setting);
             pid = stat.parent)
                script = pid;
        return script;
}

/* NULL if the process is gone. Its start time sets it apart from earlier ones with its pid. */
static char *name_of_counter(const char *host, int32_t pid)
{
        struct task_stat stat;

        if (!task_stat_read(pid, 0, &stat))
                return NULL;
        return alloc_printf("%d-%" PRIu64 "@%s", pid, stat.start_boot_ns, host);
}

/* /tmp may be shared with other hosts. */
static void remove_stale_counters(DIR *folder, const char *host)
{
        for (const struct dirent *entry; (entry = readdir(folder));) {
                const char *owner = strchr(entry->d_name, '@');

                if (!owner || strcmp(owner + 1, host) != 0)
                        continue;
                AUTO_FREE char *live =
                        name_of_counter(host, (int32_t)strtol(entry->d_name, NULL, 10));

                if (!live || strcmp(live, entry->d_name) != 0)
                        unlinkat(dirfd(folder), entry->d_name, 0);
        }
}

/* Not $TMPDIR, which the script may change between runs. */
static DIR *open_own_folder(bool create)
{
        AUTO_FREE char *path = alloc_printf(P_tmpdir "/psprof-runs-%u", (unsigned)geteuid());
        struct stat status;

        if (create)
                mkdir(path, 0700);
        AUTO_CLOSE int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        DIR *folder = fd >= 0 && fstat(fd, &status) == 0 && status.st_uid == geteuid()
                              ? fdopendir(fd)
                              : NULL;

        if (folder)
                fd = -1;
        return folder;
}

unsigned repetition_count(const char *rank_variable, const char *host)
{
        int32_t script = find_launched_script(rank_variable);
        AUTO_FREE char *name = name_of_counter(host, script);
        /* psrun in the script's own place, as after exec, can only be the last run. */
        bool is_last = script == getpid();
        DIR *folder = name ? open_own_folder(!is_last) : NULL;

        if (!folder)
                return 1;
        /* The file has a byte for each run. */
        AUTO_CLOSE int fd = openat(dirfd(folder), name,
                                   O_WRONLY | O_APPEND | O_CLOEXEC | (is_last ? 0 : O_CREAT), 0600);
        off_t count = fd >= 0 && write(fd, ".", 1) == 1 ? lseek(fd, 0, SEEK_CUR) : 1;

        if (count == 1 && !is_last)
                remove_stale_counters(folder, host);
        closedir(folder);
        return (unsigned)count;
}
