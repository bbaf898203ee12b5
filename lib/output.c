/* Writing a file aside, and giving it its name once it is whole. */
#include "psprof/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "psprof/clock.h"
#include "psprof/text.h"

#define LINKS_MAX 40
#define ASIDE_ATTEMPTS 100

static char *folder_of(const char *path)
{
        AUTO_FREE char *copy = alloc_string(path);

        return alloc_string(dirname(copy));
}

/* The path at which symbolic links end, so that we replace the file and keep the links.
 * NULL if they lead to an open descriptor, as /dev/stdout does. */
static char *follow_links(const char *path)
{
        char *current = alloc_string(path);
        char target[PATH_MAX];
        ssize_t size;

        for (int i = 0; i < LINKS_MAX && (size = readlink(current, target, sizeof(target))) > 0;
             i++) {
                AUTO_FREE char *folder = folder_of(current);
                struct statfs system;

                free(current);
                if (statfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC)
                        return NULL;
                current = target[0] == '/' ? alloc_printf("%.*s", (int)size, target)
                                           : alloc_printf("%s/%.*s", folder, (int)size, target);
        }
        return current;
}

/* Gives a hidden name to a new file or, if fd is not negative, to that nameless one. */
static int name_aside(struct output *output, int fd)
{
        AUTO_FREE char *folder = folder_of(output->path);
        AUTO_FREE char *descriptor = alloc_printf("/proc/self/fd/%d", fd);

        for (int i = 0; i < ASIDE_ATTEMPTS; i++) {
                char *path = alloc_printf("%s/.psprof-%d-%llx", folder, (int)getpid(),
                                          (unsigned long long)clock_now_ns());
                int result =
                        fd < 0 ? open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666)
                               : linkat(AT_FDCWD, descriptor, AT_FDCWD, path, AT_SYMLINK_FOLLOW);

                if (result >= 0) {
                        output->aside_path = path;
                        return result;
                }
                free(path);
                if (errno != EEXIST)
                        break;
        }
        return -1;
}

static int open_aside(struct output *output)
{
        AUTO_FREE char *folder = folder_of(output->path);
        /* Naming a nameless file takes /proc. */
        int fd = access("/proc/self/fd", F_OK) == 0
                         ? open(folder, O_RDWR | O_TMPFILE | O_CLOEXEC, 0666)
                         : -1;

        output->aside = true;
        return fd >= 0 ? fd : name_aside(output, -1);
}

/* A standard stream is shared with whoever writes to it next, and so must its offset be. */
static int open_in_place(const char *path, const struct stat *status)
{
        struct stat stream;

        for (int fd = STDOUT_FILENO; S_ISREG(status->st_mode) && fd <= STDERR_FILENO; fd++)
                if (fstat(fd, &stream) == 0 && stream.st_dev == status->st_dev &&
                    stream.st_ino == status->st_ino)
                        return fcntl(fd, F_DUPFD_CLOEXEC, 0);
        return open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
}

static int open_path(struct output *output, const char *path)
{
        struct stat status = {0};
        bool exists = stat(path, &status) == 0;

        if (!exists && errno != ENOENT)
                return -1;
        if (!exists || S_ISREG(status.st_mode))
                output->path = follow_links(path);
        if (!output->path) {
                output->path = alloc_string(path);
                return open_in_place(path, &status);
        }
        if (exists && access(path, W_OK) != 0)
                return -1;
        int fd = open_aside(output);

        /* A file system without modes refuses this, and loses nothing by it. */
        if (fd >= 0 && exists)
                (void)fchmod(fd, status.st_mode & 0777);
        return fd;
}

const char *output_naming = " with -o";

bool output_advise(struct error *err)
{
        switch (err->code) {
        case ENOSPC:
        case EDQUOT:
                return error_advise(err, "free some space, or write elsewhere%s", output_naming);
        case EFBIG:
                return error_advise(err, "raise the limit on a file's size (ulimit -f)");
        case ENOENT:
                return error_advise(err, "create the folder, or name another%s", output_naming);
        case EACCES:
        case EROFS:
        case EISDIR:
                return error_advise(err, "write where you may%s", output_naming);
        default:
                return false;
        }
}

static bool fail(const char *path, struct error *err)
{
        error_errno(err, "cannot write %s", path ? path : "to standard output");
        return output_advise(err);
}

bool output_open(struct output *output, const char *path, struct error *err)
{
        *output = (struct output){0};
        if (!path || strcmp(path, "-") == 0) {
                output->stream = stdout;
                return true;
        }
        int fd = open_path(output, path);

        if (fd >= 0 && (output->stream = fdopen(fd, "w")))
                return true;
        fail(path, err);
        release_descriptor(&fd);
        output_deinit(output);
        return false;
}

static bool flush(struct output *output)
{
        /* An earlier write that failed has left its cause in errno, unless that was since cleared.
         */
        int earlier = errno ? errno : EIO;

        if (fflush(output->stream) != 0)
                return false;
        errno = earlier;
        if (ferror(output->stream))
                return false;
        /* Network file systems report a full disk only when a descriptor is closed. */
        int copy = fcntl(fileno(output->stream), F_DUPFD_CLOEXEC, 0);

        return copy < 0 || close(copy) == 0;
}

static int rename_if_free(const char *from, const char *to)
{
        if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
                return 0;
        /* NFS and Lustre lack that flag, but a hard link also fails on a name that is taken. */
        if (link(from, to) == 0)
                return unlink(from);
        if (errno == EEXIST || access(to, F_OK) == 0) {
                errno = EEXIST;
                return -1;
        }
        return rename(from, to);
}

static bool commit(struct output *output, int (*move)(const char *, const char *),
                   struct error *err)
{
        if (!flush(output))
                return fail(output->path, err);
        if (output->aside) {
                if (!output->aside_path && name_aside(output, fileno(output->stream)) < 0)
                        return fail(output->path, err);
                if (move(output->aside_path, output->path) != 0)
                        return fail(output->path, err);
                free(output->aside_path);
                output->aside_path = NULL;
        }
        output_deinit(output);
        return true;
}

bool output_commit(struct output *output, struct error *err)
{
        return commit(output, rename, err);
}

bool output_commit_new(struct output *output, struct error *err)
{
        return commit(output, rename_if_free, err);
}

void output_rename(struct output *output, const char *path)
{
        char *copy = alloc_string(path);

        free(output->path);
        output->path = copy;
}

void output_deinit(struct output *output)
{
        if (output->stream && output->stream != stdout)
                fclose(output->stream);
        if (output->aside_path)
                unlink(output->aside_path);
        free(output->aside_path);
        free(output->path);
        *output = (struct output){0};
}
