/* The events opened on threads or on the whole machine, each once for every CPU. */
#include "psrun/source/perf/probes.h"

#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "psprof/clock.h"

/* Named by the headers of Linux 6.0 and later. */
#define FORMAT_LOST (1U << 4)

struct opened {
        int fd;
        size_t probe;
        uint64_t id;
};

struct attachment {
        int32_t tid;
        bool ended;
        VEC(struct opened) events; /* by probe, then by CPU */
};

static bool kernel_accepts(struct perf_event_attr attr, int cpu)
{
        attr.disabled = 1;

        AUTO_CLOSE int fd = event_open(&attr, 0, cpu, ERROR_IGNORED);

        return fd >= 0;
}

static void complete(const struct probes *probes, struct sample_layout layout,
                     struct perf_event_attr *attr)
{
        decode_request(layout, attr);
        ring_adapt(attr);
        attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
                            (probes->counts_losses ? FORMAT_LOST : 0);
}

/* Level 2 asks for no skid and level 3 demands it. Intel's CPUs have as little as one counter for
 * level 3, at which several events would take turns. */
static unsigned highest_precision(const struct probes *probes)
{
        vec_each(probe, &probes->list)
                if (probe->attr.precise_ip == 3)
                        return 2;
        return 3;
}

/* Every kind of core has to agree. */
static bool make_precise(const struct probes *probes, struct perf_event_attr *attr)
{
        for (unsigned level = highest_precision(probes); level >= 2; level--) {
                struct perf_event_attr precise = *attr;
                bool accepted = true;

                precise.precise_ip = level;
                vec_each(cpu, &probes->buffers->cpus)
                        accepted = accepted &&
                                   (kernel_accepts(precise, *cpu) || !kernel_accepts(*attr, *cpu));
                if (accepted) {
                        *attr = precise;
                        return true;
                }
        }
        return false;
}

static void add_event(struct probes *probes, struct measurement *measurement, uint32_t index)
{
        struct measured_event *measured = &measurement->events.items[index];
        const struct event *event = &measured->event;
        /* For precise cycles, CPUs substitute another event. And a precise address comes with the
         * stack of a later moment, from which it would be unwound to the wrong callers. */
        bool tries_precise = event->kind != EVENT_CYCLES && !measurement->stacks;

        for (size_t i = 0; i < event->part_count; i++)
                tries_precise &= event->parts[i].may_be_precise;
        measured->precise = tries_precise;
        for (size_t i = 0; i < event->part_count; i++) {
                struct probe *probe = vec_push(&probes->list);

                probe->event = index;
                probe->attr = event_attributes(&event->parts[i], measurement->domain);
                probe->attr.sample_period = measured->period;
                complete(probes, probes->layout, &probe->attr);
                if (tries_precise)
                        measured->precise &= make_precise(probes, &probe->attr);
        }
}

static void add_twins(struct probes *probes)
{
        for (size_t i = 0, count = probes->list.count; i < count; i++) {
                struct probe twin = probes->list.items[i];

                probes->list.items[i].turn = PROBE_LONG_STACKS;
                twin.turn = PROBE_SHORT_STACKS;
                twin.attr.sample_stack_user = SHORT_STACK_BYTES;
                *vec_push(&probes->list) = twin;
        }
        probes->has_twins = true;
}

static void add_tracker(struct probes *probes)
{
        struct probe *probe = vec_push(&probes->list);
        struct perf_event_attr *attr = &probe->attr;

        probe->event = PROBE_TRACKER;
        *attr = event_dummy_attributes();
        attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = 1;
        complete(probes, (struct sample_layout){0}, attr);
#ifdef PERF_RECORD_MISC_MMAP_BUILD_ID
        attr->build_id = 1;
        attr->build_id = kernel_accepts(*attr, EVENT_ANY);
#endif
}

/* The kernel never trades a set that has an inherited event whose samples hold its count. */
static bool forbid_trading(struct perf_event_attr *tracker)
{
        struct perf_event_attr reading = *tracker;

        reading.sample_type |= PERF_SAMPLE_READ;
        reading.inherit = 1;
        if (!kernel_accepts(reading, EVENT_ANY))
                return false;
        tracker->sample_type = reading.sample_type;
        return true;
}

void probes_init(struct probes *probes, const struct buffers *buffers, struct sample_layout layout,
                 struct measurement *measurement, bool may_have_twins)
{
        struct perf_event_attr trial = event_dummy_attributes();

        trial.read_format = FORMAT_LOST;
        *probes = (struct probes){.buffers = buffers,
                                  .layout = layout,
                                  .switch_lock = PTHREAD_MUTEX_INITIALIZER,
                                  .counts_losses = kernel_accepts(trial, EVENT_ANY)};
        probes->origins = table_empty(sizeof(uint64_t), sizeof(struct probe_origin));
        for (uint32_t i = 0; !measurement->counting && i < measurement->events.count; i++)
                add_event(probes, measurement, i);
        if (may_have_twins && layout.stack_bytes > SHORT_STACK_BYTES)
                add_twins(probes);
        add_tracker(probes);
        if (!measurement->counting && !buffers->is_region)
                probes->needs_anchors =
                        !forbid_trading(&probes->list.items[probes->list.count - 1].attr);
}

static void close_attachment(struct probes *probes, struct attachment *attachment)
{
        vec_each(opened, &attachment->events) {
                table_remove(&probes->origins, &opened->id);
                close(opened->fd);
        }
        vec_deinit(&attachment->events);
}

void probes_deinit(struct probes *probes)
{
        vec_each(attachment, &probes->attachments)
                close_attachment(probes, attachment);
        vec_deinit(&probes->attachments);
        vec_deinit(&probes->list);
        table_deinit(&probes->origins);
}

static struct perf_event_attr attributes_for(const struct probes *probes, const struct probe *probe,
                                             int32_t tid)
{
        struct perf_event_attr attr = probe->attr;

        attr.inherit = tid != EVENT_ANY && !probes->buffers->is_region;
        if (tid == EVENT_ANY && attr.type == PERF_TYPE_SOFTWARE &&
            attr.config == PERF_COUNT_SW_TASK_CLOCK) {
                attr.config = PERF_COUNT_SW_CPU_CLOCK;
                attr.exclude_idle = 1;
        }
        return attr;
}

static bool is_due(const struct probes *probes, const struct probe *probe)
{
        return probe->event == PROBE_TRACKER ||
               (probes->enabled &&
                probe->turn != (probes->has_short_stacks ? PROBE_LONG_STACKS : PROBE_SHORT_STACKS));
}

static bool open_probe(struct probes *probes, struct attachment *attachment, size_t index,
                       bool from_exec, struct error *err)
{
        const struct probe *probe = &probes->list.items[index];
        const struct buffers *buffers = probes->buffers;
        struct perf_event_attr attr = attributes_for(probes, probe, attachment->tid);
        bool enabled = is_due(probes, probe);
        size_t before = attachment->events.count;

        attr.disabled = !enabled || from_exec;
        attr.enable_on_exec = enabled && from_exec;
        for (size_t i = 0; i < buffers->cpus.count; i++) {
                int fd = event_open(&attr, attachment->tid, buffers->cpus.items[i], err);

                /* The CPU is offline, or is a kind of core that lacks the event. */
                if (fd < 0 && (err->code == ENODEV || err->code == ENOENT))
                        continue;
                if (fd < 0)
                        return false;

                struct opened *opened = vec_push(&attachment->events);

                *opened = (struct opened){.fd = fd, .probe = index};
                ioctl(fd, PERF_EVENT_IOC_ID, &opened->id);
                *(struct probe_origin *)table_insert(&probes->origins, &opened->id, NULL) =
                        (struct probe_origin){opened->id, probe->event, attachment->tid,
                                              probe->turn};
                if (!ring_connect(&buffers->rings.items[i], fd, err))
                        return false;
        }
        return attachment->events.count > before;
}

bool probes_attach(struct probes *probes, int32_t tid, bool from_exec, struct error *err)
{
        struct attachment attachment = {.tid = tid};

        /* The tracker comes first, so that no sample precedes the news of its mapping. */
        for (size_t i = probes->list.count; i-- > 0;) {
                if (!open_probe(probes, &attachment, i, from_exec, err)) {
                        close_attachment(probes, &attachment);
                        return false;
                }
        }
        *vec_push(&probes->attachments) = attachment;
        return true;
}

void probes_list_switches(const struct probes *probes, descriptor_vec *switches)
{
        vec_each(attachment, &probes->attachments)
                vec_each(opened, &attachment->events)
                        if (probes->list.items[opened->probe].event != PROBE_TRACKER)
                                *vec_push(switches) = opened->fd;
}

static void switch_probes(const struct probes *probes, bool on)
{
        vec_each(attachment, &probes->attachments) {
                vec_each(opened, &attachment->events) {
                        const struct probe *probe = &probes->list.items[opened->probe];

                        if (probe->event != PROBE_TRACKER && is_due(probes, probe) == on)
                                ioctl(opened->fd,
                                      on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
                }
        }
}

void probes_set_enabled(struct probes *probes, bool enabled)
{
        pthread_mutex_lock(&probes->switch_lock);
        probes->enabled = enabled;
        switch_probes(probes, false);
        switch_probes(probes, true);
        pthread_mutex_unlock(&probes->switch_lock);
}

uint64_t probes_set_short_stacks(struct probes *probes, bool are_short)
{
        pthread_mutex_lock(&probes->switch_lock);
        probes->has_short_stacks = are_short;
        switch_probes(probes, true);

        uint64_t time_ns = clock_now_ns();

        switch_probes(probes, false);
        pthread_mutex_unlock(&probes->switch_lock);
        return time_ns;
}

const struct probe_origin *probes_origin(const struct probes *probes, uint64_t id)
{
        return table_find(&probes->origins, &id);
}

static void add_readings(const struct attachment *attachment, size_t probe,
                         struct probe_totals *totals)
{
        uint64_t enabled_ns = 0;

        vec_each(opened, &attachment->events) {
                struct probe_totals reading = {0};

                if (opened->probe != probe || read(opened->fd, &reading, sizeof(reading)) <= 0)
                        continue;
                totals->value += reading.value;
                totals->running_ns += reading.running_ns;
                totals->lost += reading.lost;
                /* A thread's event for one CPU counts as enabled while it runs on any. */
                if (attachment->tid == EVENT_ANY)
                        enabled_ns += reading.enabled_ns;
                else if (reading.enabled_ns > enabled_ns)
                        enabled_ns = reading.enabled_ns;
        }
        totals->enabled_ns += enabled_ns;
}

struct probe_totals probes_read(const struct probes *probes, size_t probe)
{
        struct probe_totals totals = probes->list.items[probe].closed;

        vec_each(attachment, &probes->attachments)
                add_readings(attachment, probe, &totals);
        return totals;
}

static bool has_ended(const struct attachment *attachment)
{
        struct pollfd tracker = {.fd = attachment->events.items[0].fd};

        return poll(&tracker, 1, 0) > 0 && (tracker.revents & POLLHUP);
}

void probes_close_ended(struct probes *probes)
{
        size_t kept = 0;

        vec_each(attachment, &probes->attachments) {
                if (!attachment->ended) {
                        attachment->ended = has_ended(attachment);
                        probes->attachments.items[kept++] = *attachment;
                        continue;
                }
                for (size_t i = 0; i < probes->list.count; i++)
                        add_readings(attachment, i, &probes->list.items[i].closed);
                close_attachment(probes, attachment);
        }
        probes->attachments.count = kept;
}
