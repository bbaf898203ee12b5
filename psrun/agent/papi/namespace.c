/* The link-map namespace that the module shares with PAPI. */
#include "psrun/agent/papi/namespace.h"

#include <gnu/libc-version.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "psrun/agent/kernel.h"

/* Until this version libpthread is a library of its own. A second copy takes over the dynamic
 * linker's hooks and the signals behind setuid, and knows none of the program's threads: they get
 * wrong thread-local data, or hang. */
#define GLIBC_WITH_THREADS "2.34"

static bool starts_with(const char *text, const char *prefix)
{
        return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Any other library's constructors might start threads or open devices, as CUDA's do. */
static bool is_harmless(const char *name)
{
        static const char *const harmless[] = {
                "agent-papi.so", "libpapi", "libpfm.",   "libsde.", "ld-",        "libc.",
                "libm.",         "libdl.",  "libgcc_s.", "librt.",  "libatomic.",
        };

        for (size_t i = 0; i < sizeof(harmless) / sizeof(harmless[0]); i++)
                if (starts_with(name, harmless[i]))
                        return true;
        return starts_with(name, "libpthread.") &&
               strverscmp(gnu_get_libc_version(), GLIBC_WITH_THREADS) >= 0;
}

static int find_harmful(struct dl_phdr_info *library, size_t size, void *found)
{
        const char **name = found;

        (void)size;
        *name = basename(library->dlpi_name);
        return !is_harmless(*name);
}

bool namespace_is_safe(char *reason, size_t size)
{
        const char *name;

        if (!dl_iterate_phdr(find_harmful, &name))
                return true;
        snprintf(reason, size,
                 "this PAPI is linked with %s, which is not safe to load into a program on glibc "
                 "%s",
                 name, gnu_get_libc_version());
        return false;
}

void namespace_filter_environment(void)
{
        static const char *const wanted[] = {"LIBPFM_FORCE_PMU=", "LIBPFM_DISABLED_PMUS="};
        static char no_presets[] = "PAPI_CSV_EVENT_FILE=/dev/null";
        static char *kept[sizeof(wanted) / sizeof(wanted[0]) + 2];
        size_t count = 0;

        for (char **each = environ; each && *each; each++)
                for (size_t i = 0; i < sizeof(wanted) / sizeof(wanted[0]); i++)
                        if (starts_with(*each, wanted[i]) &&
                            count < sizeof(wanted) / sizeof(wanted[0]))
                                kept[count++] = *each;
        kept[count] = no_presets;
        environ = kept;
}

/* PAPI lists the process's libraries as it starts, for a call that the module never makes. */
INTERPOSE(FILE *, fopen, (const char *path, const char *mode))
{
        bool is_maps = starts_with(path, "/proc/") && strcmp(basename(path), "maps") == 0;

        return fopen64(is_maps ? "/dev/null" : path, mode);
}
