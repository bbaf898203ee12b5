/* Opening and reading files with care, and the places of our own. */
#include "psprof/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool check_regular(int stat_result, const struct stat *status, const char *path,
                          struct error *err)
{
        if (stat_result != 0)
                return error_errno(err, "%s", path);
        if (S_ISREG(status->st_mode))
                return true;
        return error_set(err, "%s is %s, not a regular file", path,
                         S_ISDIR(status->st_mode)    ? "a folder"
                         : S_ISFIFO(status->st_mode) ? "a FIFO"
                         : S_ISSOCK(status->st_mode) ? "a socket"
                                                     : "a device");
}

int file_open_regular(const char *path, struct error *err)
{
        struct stat status;

        if (!check_regular(stat(path, &status), &status, path, err))
                return -1;
        int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

        /* The path may have been replaced since the first look. */
        if (!check_regular(fd < 0 ? -1 : fstat(fd, &status), &status, path, err))
                release_descriptor(&fd);
        return fd;
}

bool file_read(const char *path, size_t limit_bytes, text_buffer *contents, struct error *err)
{
        AUTO_CLOSE int fd = file_open_regular(path, err);
        size_t total = 0;

        while (fd >= 0) {
                char chunk[16384];
                ssize_t size = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof(chunk)));

                if (size <= 0)
                        return size == 0 || error_errno(err, "%s", path);
                total += (size_t)size;
                if (total > limit_bytes)
                        return error_set(err, "%s is larger than %zu bytes", path, limit_bytes);
                text_append(contents, chunk, (size_t)size);
        }
        return false;
}

bool file_lacked_descriptor(const struct error *err)
{
        return err->code == EMFILE || err->code == ENFILE;
}

char *file_kept_name(uint64_t size_bytes, int64_t modified_ns)
{
        return alloc_printf("%016" PRIx64 "%016" PRIx64, size_bytes, (uint64_t)modified_ns);
}

int file_in_memory(const void *bytes, size_t size)
{
        int fd = memfd_create("copy", MFD_CLOEXEC);

        if (fd >= 0 && pwrite(fd, bytes, size, 0) != (ssize_t)size)
                release_descriptor(&fd);
        return fd;
}

bool file_is_from_a_package(const char *path)
{
        static const char *const folders[] = {"/bin/",     "/sbin/",      "/lib/",
                                              "/lib64/",   "/usr/bin/",   "/usr/sbin/",
                                              "/usr/lib/", "/usr/lib64/", "/usr/libexec/"};

        for (size_t i = 0; i < ARRAY_COUNT(folders); i++)
                if (text_starts_with(path, folders[i]))
                        return true;
        return false;
}

bool file_make_folders(const char *path, mode_t mode, struct error *err)
{
        AUTO_FREE char *copy = alloc_printf("%s/", path);

        for (char *slash = strchr(copy + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
                *slash = '\0';
                if (access(copy, F_OK) != 0 && mkdir(copy, mode) != 0 && errno != EEXIST)
                        return error_errno(err, "cannot create %s", copy);
                *slash = '/';
        }
        return true;
}

char *file_installed_path(const char *relative)
{
        AUTO_FREE char *command = realpath("/proc/self/exe", NULL);

        if (!command)
                command = realpath((const char *)getauxval(AT_EXECFN), NULL);
        if (!command)
                return alloc_printf("/usr/local/%s", relative);
        for (int level = 0; level < 2; level++) {
                char *slash = strrchr(command, '/');

                if (slash)
                        *slash = '\0';
        }
        return alloc_printf("%s/%s", command, relative);
}

char *file_kept_binaries_folder(void)
{
        const char *cache = getenv("XDG_CACHE_HOME");
        const char *home = getenv("HOME");

        if (cache && cache[0] == '/')
                return alloc_printf("%s/psprof/binaries", cache);
        if (home && home[0] == '/')
                return alloc_printf("%s/.cache/psprof/binaries", home);
        return NULL;
}
