/* How busy the machine is just now. */
#include "psrun/proc/load.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "psprof/alloc.h"

/* The file has three averages, and then RUNNABLE/ALL. */
size_t load_runnable_threads(void)
{
        AUTO_CLOSE int fd = open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
        char text[128] = "";
        const char *slash =
                fd >= 0 && read(fd, text, sizeof(text) - 1) > 0 ? strchr(text, '/') : NULL;
        const char *space = slash ? memrchr(text, ' ', (size_t)(slash - text)) : NULL;

        return space ? strtoul(space, NULL, 10) : 0;
}
