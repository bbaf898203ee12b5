/* A counter does not tell that it was taken away, but class perf's records of threads do. Totals
 * need none of its other records, so those are dropped. */
#include "psrun/source/count/exec_watch.h"

#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <unistd.h>

#include "psrun/proc/cpus.h"
#include "psrun/proc/processes.h"

/* For documents, and for reading /proc. */
#define SPARE_DESCRIPTORS 32

static void pass_hidden_programs(struct sink *filter, const struct record *record)
{
        const struct exec_watch *watch = (struct exec_watch *)filter;

        if (record->kind == RECORD_DIAGNOSTIC &&
            strcmp(record->diagnostic->code, (struct wording){DIAG_HIDDEN_PROGRAM}.code) == 0)
                sink_add(watch->sink, record);
}

/* The tracker takes one for each thread and CPU, and as many again if threads start meanwhile.
 * Descriptors are given out in order, so the lowest free one tells how many are in use. */
static bool check_descriptors(const struct count_set *set, struct error *err)
{
        AUTO_CLOSE int lowest_free = dup(set->wake_fd);
        AUTO_VEC cpu_vec cpus = {0};
        struct rlimit limit = {0};

        cpus_list_online(&cpus);
        getrlimit(RLIMIT_NOFILE, &limit);
        return (lowest_free >= 0 &&
                (size_t)lowest_free + (2 * set->roots.count + 1) * cpus.count + SPARE_DESCRIPTORS <=
                        limit.rlim_cur) ||
               error_set(err, "that needs more open files than ulimit -n allows");
}

static bool start_tracker(struct exec_watch *watch, struct measurement *measurement,
                          const struct count_set *set, struct error *err)
{
        struct epoll_event filling = {.events = EPOLLIN};

        watch->tracker = perf_source.create(measurement, &watch->target, &watch->filter, err);
        return watch->tracker && perf_source.start(watch->tracker, 0, true, err) &&
               (epoll_ctl(set->wake_fd, EPOLL_CTL_ADD, watch->tracker->wake_fd, &filling) == 0 ||
                error_errno(err, "epoll_ctl"));
}

void exec_watch_start(struct exec_watch *watch, struct measurement *measurement,
                      const struct target *target, const struct count_set *set)
{
        struct error err;

        *watch = (struct exec_watch){{pass_hidden_programs}, set->sink, *target};
        memset(&watch->target.names, 0, sizeof(watch->target.names));
        if (!target->pids.count ||
            (check_descriptors(set, &err) && start_tracker(watch, measurement, set, &err)))
                return;
        exec_watch_deinit(watch);
        if (!process_target_is_gone(&watch->target))
                sink_diagnose(set->sink, 0, DIAG_COUNT_UNWATCHED, err.message);
}

void exec_watch_deinit(struct exec_watch *watch)
{
        if (watch->tracker)
                perf_source.destroy(watch->tracker);
        watch->tracker = NULL;
}

void exec_watch_drain(struct exec_watch *watch)
{
        if (watch->tracker)
                perf_source.drain(watch->tracker);
}
