/* A counter does not tell that it was taken away, but class perf's records of threads do. Totals
 * need none of its other records, so those are dropped. */
#include "psrun/source/count/exec_watch.h"

#include <string.h>
#include <sys/epoll.h>

static void pass_hidden_programs(struct sink *filter, const struct record *record)
{
        const struct exec_watch *watch = (struct exec_watch *)filter;

        if (record->kind == RECORD_DIAGNOSTIC &&
            strcmp(record->diagnostic->code, (struct wording){DIAG_HIDDEN_PROGRAM}.code) == 0)
                sink_add(watch->sink, record);
}

void exec_watch_start(struct exec_watch *watch, struct measurement *measurement,
                      const struct target *target, struct sink *sink, int epoll_fd)
{
        struct error ignored;

        *watch = (struct exec_watch){{pass_hidden_programs}, sink, *target};
        memset(&watch->target.names, 0, sizeof(watch->target.names));
        if (target->pids.count)
                watch->tracker =
                        perf_source.create(measurement, &watch->target, &watch->filter, &ignored);
        if (watch->tracker && (!perf_source.start(watch->tracker, 0, true, &ignored) ||
                               epoll_ctl(epoll_fd, EPOLL_CTL_ADD, watch->tracker->wake_fd,
                                         &(struct epoll_event){.events = EPOLLIN}) != 0))
                exec_watch_deinit(watch);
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
