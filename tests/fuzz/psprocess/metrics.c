/* Any bytes as a file of metrics, each of which is then evaluated. */
#include "psprocess/view/metrics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/fuzz/target.h"

static double length_of_name(const void *context, const char *variable)
{
        (void)context;
        return (double)strlen(variable);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
        AUTO_CLOSE int fd = memfd_create("metrics", 0);
        GUARD(names_deinit) struct names names = {0};
        GUARD(metrics_deinit) metric_vec metrics = {0};
        struct error err;

        if (pwrite(fd, data, size, 0) != (ssize_t)size)
                abort();
        if (metrics_read(fd, &names, &metrics, &err))
                vec_each(metric, &metrics)
                        if (isinf(metric_evaluate(metric, length_of_name, NULL)))
                                abort();
        return 0;
}
