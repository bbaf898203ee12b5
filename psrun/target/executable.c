/* Finding the command's file, and what about it limits the choice of class. */
#include "psrun/target/executable.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "psprof/alloc.h"

/* The C library's, for when PATH is not set. */
#define DEFAULT_PATH "/bin:/usr/bin"

/* From libiberty, whose md5.h distributions do not install. */
int md5_stream(FILE *stream, void *digest);

/* 0, or the errno that exec would give. */
static int check_runnable(const char *path)
{
        struct stat status;

        if (stat(path, &status) != 0 || eaccess(path, X_OK) != 0)
                return errno;
        return S_ISREG(status.st_mode) ? 0 : EACCES;
}

static char *search_path(const char *name, int *code)
{
        const char *path = getenv("PATH");
        AUTO_FREE char *folders = alloc_string(path ? path : DEFAULT_PATH);
        char *rest = folders;

        *code = ENOENT;
        for (const char *folder; *name && (folder = strsep(&rest, ":"));) {
                char *candidate = alloc_printf("%s/%s", *folder ? folder : ".", name);

                if (check_runnable(candidate) == 0)
                        return candidate;
                if (access(candidate, F_OK) == 0)
                        *code = EACCES;
                free(candidate);
        }
        return NULL;
}

static enum preload_verdict check_preload(const char *path)
{
        enum preload_verdict verdict = preload_check(path, preload_own_loader());
        const char *preload = getenv("LD_PRELOAD");

        /* A missing interpreter is for exec to report. */
        if (verdict == PRELOAD_NOT_RUNNABLE)
                return PRELOAD_FINE;
        if (verdict != PRELOAD_PRIVILEGED && preload && preload_has_sanitizer(preload))
                return PRELOAD_SANITIZED;
        return verdict;
}

static bool refuse(const char *name, int code, struct error *err)
{
        bool searched = !strchr(name, '/');

        errno = code;
        error_errno(err, "cannot run %s", name);
        if (code == ENOENT && searched && check_runnable(name) == 0)
                return error_advise(err, "it is not in PATH, so write ./%s", name);
        return false;
}

bool executable_find(struct executable *executable, const char *name, struct error *err)
{
        int code = 0;

        *executable = (struct executable){0};
        if (!strchr(name, '/'))
                executable->path = search_path(name, &code);
        else if ((code = check_runnable(name)) == 0)
                executable->path = alloc_string(name);
        if (!executable->path)
                return refuse(name, code, err);
        executable->full_path = realpath(executable->path, NULL);
        if (!executable->full_path)
                executable->full_path = alloc_string(executable->path);
        executable->verdict = check_preload(executable->path);
        return true;
}

void executable_deinit(struct executable *executable)
{
        free(executable->path);
        free(executable->full_path);
        *executable = (struct executable){0};
}

bool executable_md5(const char *path, char text[MD5_TEXT_SIZE], struct error *err)
{
        _Alignas(uint32_t) unsigned char digest[MD5_TEXT_SIZE / 2];
        FILE *stream = fopen(path, "re");
        bool done = stream && md5_stream(stream, digest) == 0;

        if (!done)
                error_errno(err, "--md5: cannot read %s", path);
        if (stream)
                fclose(stream);
        for (size_t i = 0; done && i < sizeof(digest); i++)
                snprintf(text + 2 * i, 3, "%02x", digest[i]);
        return done;
}
