/* Any bytes as a configuration. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "psprof/config.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
        AUTO_CLOSE int fd = memfd_create("config", 0);
        GUARD(config_deinit) struct config config = {0};
        struct error err;

        if (pwrite(fd, data, size, 0) != (ssize_t)size)
                abort();
        if (!config_read(fd, &config, &err))
                return 0;
        if (!config.counting && !config.events.count)
                abort();
        vec_each(event, &config.events)
                if (!event->name[0] || !event->line)
                        abort();
        return 0;
}
