/* The events opened on threads or on the whole machine, each once for every CPU. */
#ifndef PSRUN_SOURCE_PERF_PROBES_H
#define PSRUN_SOURCE_PERF_PROBES_H

#include <pthread.h>
#include <stdatomic.h>

#include "psrun/source/perf/buffers.h"
#include "psrun/source/perf/decode.h"
#include "psrun/source/source.h"

#define PROBE_TRACKER UINT32_MAX

/* The kernel cannot change an event that threads have inherited, but it can switch it on and off.
 * So a probe with stacks may have a twin, which stands in for it and copies less of the stack. */
enum probe_turn { PROBE_ALWAYS, PROBE_LONG_STACKS, PROBE_SHORT_STACKS };

struct probe_totals {
        uint64_t value;
        uint64_t enabled_ns;
        uint64_t running_ns; /* with a counter */
        uint64_t lost;       /* records that found their ring full, if counts_losses */
};

/* One part of a sampled event; or the tracker, which reports mappings, names, starts and ends. */
struct probe {
        uint32_t event; /* an index into the measurement's events, or PROBE_TRACKER */
        enum probe_turn turn;
        struct perf_event_attr attr;
        struct probe_totals closed; /* of the attachments that are over */
};

/* Where a record came from. */
struct probe_origin {
        uint64_t id;
        uint32_t event;
        int32_t root; /* the thread attached to */
        enum probe_turn turn;
};

struct attachment;

struct probes {
        const struct buffers *buffers;
        struct sample_layout layout;
        VEC(struct probe) list; /* the tracker is last */
        VEC(struct attachment) attachments;
        struct table origins;
        bool counts_losses; /* Linux 6.0 and later */
        bool needs_anchors; /* see anchors.h */
        bool has_twins;
        pthread_mutex_t switch_lock; /* of the rest */
        bool enabled;
        atomic_bool has_short_stacks;
};

/* Settles the attributes, and marks the events that can be sampled without skid. A counting
 * measurement gets only the tracker. may_have_twins is for a target with one attachment: the
 * others cannot spare the descriptors. */
void probes_init(struct probes *probes, const struct buffers *buffers, struct sample_layout layout,
                 struct measurement *measurement, bool may_have_twins);
void probes_deinit(struct probes *probes);

/* Measures a thread and all that it starts from now on, or from its next exec; with EVENT_ANY, the
 * whole machine. err->code is ESRCH if the thread has ended. */
bool probes_attach(struct probes *probes, int32_t tid, bool from_exec, struct error *err);
/* Closes the attachments of which nothing runs any more. Their records must have been read before
 * the next call. */
void probes_close_ended(struct probes *probes);
/* The tracker goes on regardless, and is not among the switches. */
void probes_list_switches(const struct probes *probes, descriptor_vec *switches);
void probes_set_enabled(struct probes *probes, bool enabled);
/* Switches between the twins. Both run for a moment, and the time that this gives lies within it.
 * Once the attaching is over, another thread may call this and probes_origin. */
uint64_t probes_set_short_stacks(struct probes *probes, bool are_short);

/* NULL if the id is not ours. */
const struct probe_origin *probes_origin(const struct probes *probes, uint64_t id);
/* Since the start. Reading interrupts the CPUs that are being measured, so do it rarely. */
struct probe_totals probes_read(const struct probes *probes, size_t probe);

#endif
