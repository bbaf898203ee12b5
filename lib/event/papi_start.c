/* Starting PAPI. */
#include "psprof/papi_start.h"

#include <papi.h>
#include <stdio.h>
#include <string.h>

/* Components such as cuda, rocm, rapl and sysdetect load libraries, start threads, keep devices
 * open or move the thread from CPU to CPU. One that is disabled beforehand never runs. */
static const PAPI_component_info_t *keep_cpu_component(void)
{
        const PAPI_component_info_t *cpu = NULL;
        const PAPI_component_info_t *component;

        for (int i = 0; (component = PAPI_get_component_info(i)); i++) {
                if (strcmp(component->name, "perf_event") == 0)
                        cpu = component;
                else
                        PAPI_disable_component(i);
        }
        return cpu;
}

bool papi_start_library(char *reason, size_t size)
{
        const PAPI_component_info_t *cpu = keep_cpu_component();
        int status = PAPI_library_init(PAPI_VER_CURRENT);

        if (status < 0)
                snprintf(reason, size, "PAPI does not start: %s", PAPI_strerror(status));
        else if (status != PAPI_VER_CURRENT)
                snprintf(reason, size,
                         "the PAPI library is not the %d.%d that psprof was built for",
                         PAPI_VERSION_MAJOR(PAPI_VERSION), PAPI_VERSION_MINOR(PAPI_VERSION));
        else if (!cpu)
                snprintf(reason, size, "PAPI has no component for the CPU");
        else if (cpu->disabled)
                snprintf(reason, size, "PAPI %s (%.300s)",
                         strstr(cpu->disabled_reason, "libpfm") ? "does not know this CPU"
                                                                : "cannot use perf events",
                         cpu->disabled_reason);
        else
                return PAPI_set_debug(PAPI_QUIET) == PAPI_OK;
        return false;
}
