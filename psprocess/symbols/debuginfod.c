/* libdebuginfod, loaded on request: it is optional, and brings libcurl and dozens of others. */
#include "psprocess/symbols/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#include "psprocess/symbols/workers.h"
#include "psprof/alloc.h"

static struct {
        void *(*begin)(void);
        void (*end)(void *client);
        void (*set_progress)(void *client, int (*report)(void *client, long done, long total));
        /* With a size of 0, the build ID is in hex. Gives a descriptor. */
        int (*find[DOWNLOAD_COUNT])(void *client, const char *build_id, int size, char **path);
} library;

#define INSTALL_CLIENT "install libdebuginfod1 (apt) or elfutils-debuginfod-client (dnf)"

/* elfutils can be built with a library whose every function fails, as conda-forge's is. */
static bool check_client(struct error *err)
{
        void *client = library.begin();
        Dl_info found = {0};

        if (client) {
                library.end(client);
                return true;
        }
        dladdr((void *)library.begin, &found);
        return error_set(
                err,
                "--debuginfod: %s cannot make a client, as happens if it was built without "
                "libcurl; " INSTALL_CLIENT ", and load that one with LD_PRELOAD",
                found.dli_fname ?: "libdebuginfod");
}

bool downloads_enable(struct error *err)
{
        const char *servers = getenv("DEBUGINFOD_URLS");

        if (!servers || !*servers)
                return error_set(err, "--debuginfod: no server is named; set DEBUGINFOD_URLS");
        void *handle = dlopen("libdebuginfod.so.1", RTLD_LAZY);

        if (handle && (library.begin = dlsym(handle, "debuginfod_begin")) &&
            (library.end = dlsym(handle, "debuginfod_end")) &&
            (library.set_progress = dlsym(handle, "debuginfod_set_progressfn")) &&
            (library.find[DOWNLOAD_EXECUTABLE] = dlsym(handle, "debuginfod_find_executable")) &&
            (library.find[DOWNLOAD_DEBUG_FILE] = dlsym(handle, "debuginfod_find_debuginfo")))
                return check_client(err);
        return error_set(err, "--debuginfod: %s; " INSTALL_CLIENT, dlerror());
}

/* The client has its own time limit, DEBUGINFOD_TIMEOUT. */
static int keep_waiting(void *client, long done, long total)
{
        (void)client;
        (void)done;
        (void)total;
        worker_made_progress();
        return 0;
}

char *download_file(enum download kind, const char *build_id, int *failure)
{
        void *client = library.begin();
        char *path = NULL;

        *failure = ENOMEM;
        if (!client)
                return NULL;
        library.set_progress(client, keep_waiting);
        AUTO_CLOSE int fd = library.find[kind](client, build_id, 0, &path);

        library.end(client);
        *failure = fd < 0 && fd != -ENOENT ? -fd : 0;
        return fd < 0 ? NULL : path;
}
