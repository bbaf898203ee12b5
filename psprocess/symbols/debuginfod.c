/* libdebuginfod, loaded on request: it is optional, and brings libcurl and dozens of others. */
#include "psprocess/symbols/debuginfod.h"

#include <dlfcn.h>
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
                return true;
        return error_set(err,
                         "--debuginfod: %s; install libdebuginfod1 (apt) or "
                         "elfutils-debuginfod-client (dnf)",
                         dlerror());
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

char *download_file(enum download kind, const char *build_id)
{
        void *client = library.begin();
        char *path = NULL;

        if (!client)
                return NULL;
        library.set_progress(client, keep_waiting);
        AUTO_CLOSE int fd = library.find[kind](client, build_id, 0, &path);

        library.end(client);
        return fd < 0 ? NULL : path;
}
