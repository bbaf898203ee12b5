/* A session's sources, run as one. */
#include "psrun/session/sources.h"

#include <poll.h>
#include <sys/param.h>

#include "psprof/number.h"

static void pass_on(struct sink *sink, const struct record *record)
{
        struct sources *sources = (struct sources *)sink;
        struct record annotated;

        vec_each(source, &sources->list)
                if ((*source)->type->annotate && record->kind == RECORD_SAMPLE) {
                        annotated = *record;
                        (*source)->type->annotate(*source, &annotated);
                        record = &annotated;
                }
        sink_add(sources->next, record);
        vec_each(source, &sources->list)
                if ((*source)->type->observe && !record->is_for_heap)
                        (*source)->type->observe(*source, record);
}

void sources_init(struct sources *sources, struct sink *next)
{
        *sources = (struct sources){{pass_on}, next};
}

void sources_deinit(struct sources *sources)
{
        vec_each(source, &sources->list)
                (*source)->type->destroy(*source);
        vec_deinit(&sources->list);
}

bool sources_add(struct sources *sources, const struct source_type *type,
                 struct measurement *measurement, const struct target *target, struct error *err)
{
        struct source *source = type->create(measurement, target, &sources->sink, err);

        if (source)
                *vec_push(&sources->list) = source;
        return source;
}

void sources_set_enabled(struct sources *sources, bool enabled)
{
        vec_each(source, &sources->list)
                (*source)->type->set_enabled(*source, enabled);
}

bool sources_drain(struct sources *sources)
{
        bool goes_on = true;

        vec_each(source, &sources->list)
                goes_on &= (*source)->type->drain(*source);
        return goes_on;
}

bool sources_wait(const struct sources *sources, int fd, uint64_t wait_ns)
{
        AUTO_VEC VEC(struct pollfd) wakers = {0};

        *vec_push(&wakers) = (struct pollfd){fd, POLLIN};
        vec_each(source, &sources->list) {
                *vec_push(&wakers) = (struct pollfd){(*source)->wake_fd, POLLIN};
                wait_ns = MIN(wait_ns, (*source)->interval_ns);
        }

        struct timespec timeout = {(time_t)(wait_ns / NS_PER_SECOND),
                                   (long)(wait_ns % NS_PER_SECOND)};

        return ppoll(wakers.items, wakers.count, &timeout, NULL) > 0 && wakers.items[0].revents;
}
