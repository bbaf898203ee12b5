/* Keeping the events' descriptors out of the program's way. */
#include "psrun/agent/papi/descriptor.h"

#include <linux/perf_event.h>
#include <sys/resource.h>

#include "psrun/agent/kernel.h"

/* Higher numbers would make the kernel's table, which every fork copies, needlessly large. */
#define FIRST_NUMBER_MAX 4096
#define NUMBERS_MAX 16384
#define SPARE_NUMBERS_MIN 256
/* Stands for the id of an event where the number is the program's. */
#define FOREIGN UINT64_MAX

static long first_number;
static long numbers_used;
/* By number, from first_number. One that the program has closed stays taken until its thread
 * notices, so that no thread ever controls another's event. */
static _Atomic uint64_t event_ids[NUMBERS_MAX];

static uint64_t event_id(long fd)
{
        uint64_t id = 0;

        kernel_call(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &id);
        return id;
}

/* Where it can, this picks numbers past the program's limit, which cost the program nothing. */
static long choose_first_number(const struct rlimit *limit)
{
        rlim_t first = limit->rlim_max - limit->rlim_cur >= SPARE_NUMBERS_MIN
                               ? limit->rlim_cur
                               : limit->rlim_cur / 4 * 3;

        return first < FIRST_NUMBER_MAX ? (long)first : FIRST_NUMBER_MAX;
}

static long duplicate(int fd, long number, struct rlimit limit)
{
        struct rlimit raised = {limit.rlim_max, limit.rlim_max};
        bool is_past_limit = (rlim_t)number >= limit.rlim_cur;

        if (is_past_limit && prlimit(0, RLIMIT_NOFILE, &raised, &limit) != 0)
                return -1;
        long copy = kernel_call(SYS_fcntl, fd, F_DUPFD_CLOEXEC, number);

        struct rlimit found;

        /* Another thread may have set the limit meanwhile. */
        if (is_past_limit && prlimit(0, RLIMIT_NOFILE, &limit, &found) == 0 &&
            (found.rlim_cur != raised.rlim_cur || found.rlim_max != raised.rlim_max))
                prlimit(0, RLIMIT_NOFILE, &found, NULL);
        return copy;
}

static long move_to_free_number(int fd, struct rlimit limit)
{
        for (long i = 0; i < NUMBERS_MAX; i++) {
                if (event_ids[i])
                        continue;
                long copy = duplicate(fd, first_number + i, limit);

                if (copy < 0)
                        break;
                if (i >= numbers_used)
                        numbers_used = i + 1;
                event_ids[i] = copy == first_number + i ? event_id(copy) : FOREIGN;
                if (event_ids[i] != FOREIGN)
                        return copy;
                kernel_close((int)copy);
        }
        return -1;
}

int descriptor_hide(int fd)
{
        struct rlimit limit = {0};

        getrlimit(RLIMIT_NOFILE, &limit);
        if (!first_number)
                first_number = choose_first_number(&limit);
        long hidden = move_to_free_number(fd, limit);

        kernel_close(fd);
        return (int)hidden;
}

bool descriptor_is_intact(int fd)
{
        return event_id(fd) == event_ids[fd - first_number];
}

static void release(int fd)
{
        if (descriptor_is_intact(fd))
                kernel_close(fd);
        event_ids[fd - first_number] = 0;
}

/* A forked child may still hold a copy. The event would then live on, even through an exec, and its
 * signal would end the new program. */
void descriptor_end_event(int fd)
{
        if (descriptor_is_intact(fd))
                kernel_call(SYS_ioctl, fd, PERF_EVENT_IOC_DISABLE);
        release(fd);
}

void descriptor_release_all(void)
{
        for (long i = 0; i < numbers_used; i++)
                if (event_ids[i])
                        release((int)(first_number + i));
}

void descriptor_disable_all(void)
{
        for (long i = 0; i < numbers_used; i++)
                if (event_ids[i] && descriptor_is_intact((int)(first_number + i)))
                        kernel_call(SYS_ioctl, first_number + i, PERF_EVENT_IOC_DISABLE);
}
