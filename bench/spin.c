/* Spins alone or, given an argument, sampled into a kernel ring that nobody reads. */
#include "bench/spin.h"

#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define RING_PAGES 16

static int spin_with_ring(void)
{
        struct perf_event_attr event = {
                .size = sizeof(event),
                .type = PERF_TYPE_SOFTWARE,
                .config = PERF_COUNT_SW_TASK_CLOCK,
                .sample_period = PERIOD_NS,
                .sample_type = PERF_SAMPLE_IP,
                .exclude_kernel = 1,
        };
        int fd = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
        struct perf_event_mmap_page *ring = mmap(NULL, (RING_PAGES + 1) * (size_t)getpagesize(),
                                                 PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

        if (ring == MAP_FAILED) {
                fputs("spin: cannot open a perf event\n", stderr);
                return 1;
        }
        spin();
        printf("samples %llu\n",
               ring->data_head / (sizeof(struct perf_event_header) + sizeof(uint64_t)));
        return 0;
}

int main(int argc, char **argv)
{
        (void)argv;
        if (argc > 1)
                return spin_with_ring();
        spin();
        return 0;
}
