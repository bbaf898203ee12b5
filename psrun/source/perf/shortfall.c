/* Accounts for the samples that the kernel lost or never took. */
#include "psrun/source/perf/shortfall.h"

#include <math.h>
#include <stdlib.h>

#include "psprof/number.h"

/* Throttling ends at the next tick, but that is reported only when the thread next runs. */
#define TICK_MAX_NS (10 * NS_PER_MS)
/* Less than this part of the time is not worth a remark. */
#define NOTABLE_SHARE 0.03
/* Nor are fewer samples than this. */
#define NOTABLE_SAMPLES 30

void shortfall_init(struct shortfall *shortfall, const struct measurement *measurement,
                    const struct probes *probes, struct follower *follower)
{
        *shortfall = (struct shortfall){
                .measurement = measurement,
                .probes = probes,
                .follower = follower,
                .reported = alloc_zeroed(probes->list.count, sizeof(struct probe_totals)),
                .samples = alloc_zeroed(probes->list.count, sizeof(uint64_t)),
                .throttled_since_ns = alloc_zeroed(probes->buffers->rings.count, sizeof(uint64_t))};
}

void shortfall_deinit(struct shortfall *shortfall)
{
        free(shortfall->reported);
        free(shortfall->samples);
        free(shortfall->throttled_since_ns);
}

void shortfall_add_loss(struct shortfall *shortfall, struct record *loss)
{
        bool from_full_ring = loss->loss.mappings_too;

        shortfall->ever_lost = true;
        shortfall->overflowed |= from_full_ring;
        /* A ring's own figure mixes all events and all kinds of record. */
        if (from_full_ring && shortfall->probes->counts_losses)
                return;
        shortfall->tracking_lost |= from_full_ring;
        if (loss->loss.event == PROBE_TRACKER)
                loss->loss.event = 0;
        recorder_add(shortfall->follower->recorder, loss);
}

void shortfall_add_throttling(struct shortfall *shortfall, size_t ring, bool begins,
                              uint64_t time_ns)
{
        uint64_t since_ns = shortfall->throttled_since_ns[ring];

        if (since_ns && !begins && time_ns > since_ns)
                shortfall->throttled_ns +=
                        time_ns - since_ns < TICK_MAX_NS ? time_ns - since_ns : TICK_MAX_NS;
        shortfall->throttled_since_ns[ring] = begins ? time_ns : 0;
}

void shortfall_notice_full_rings(struct shortfall *shortfall)
{
        size_t needed = decode_sample_size(shortfall->probes->layout);

        vec_each(ring, &shortfall->probes->buffers->rings)
                shortfall->overflowed |= ring_room(ring) <= needed;
}

static void report_losses(struct shortfall *shortfall, size_t index, struct probe_totals totals)
{
        uint32_t event = shortfall->probes->list.items[index].event;
        uint64_t lost = totals.lost - shortfall->reported[index].lost;
        struct record loss = {RECORD_LOSS, .loss = {.event = event, .samples = lost}};

        if (lost == 0)
                return;
        if (event == PROBE_TRACKER) {
                loss = (struct record){RECORD_LOSS, .loss.mappings_too = true};
                shortfall->tracking_lost = true;
        }
        shortfall->overflowed = true;
        recorder_add(shortfall->follower->recorder, &loss);
}

static void report_sharing(struct shortfall *shortfall, size_t index, struct probe_totals totals)
{
        const struct probe *probe = &shortfall->probes->list.items[index];
        const struct probe_totals *before = &shortfall->reported[index];
        double missed_ns = (double)(totals.enabled_ns - before->enabled_ns) -
                           (double)(totals.running_ns - before->running_ns);

        if (!event_type_is_hardware(probe->attr.type) ||
            missed_ns <= NOTABLE_SHARE * (double)(totals.enabled_ns - before->enabled_ns))
                return;
        /* In steps of 5, so that ranks and intervals share one remark. */
        recorder_remark(shortfall->follower->recorder, index == 0 ? (uint64_t)missed_ns : 0,
                        "%s had a counter for about %d%% of the time, so its totals are low by "
                        "that much. Another tool held the counters, there are more events than "
                        "counters, or only some cores have this event. Stop the other tool, or "
                        "sample fewer events.",
                        shortfall->measurement->events.items[probe->event].event.name,
                        5 * (int)(20 * (double)totals.running_ns / (double)totals.enabled_ns));
}

static void report_overflow(const struct shortfall *shortfall, bool final)
{
        struct recorder *recorder = shortfall->follower->recorder;

        if (shortfall->probes->buffers->shrunk)
                recorder_remark(recorder, 0,
                                "The kernel's buffers overflowed, and were small for want of "
                                "locked memory. Raise ulimit -l.");
        if (final && !shortfall->probes->counts_losses)
                recorder_remark(recorder, 0,
                                "The kernel's buffers were full at the end, and kernels before "
                                "Linux 6.0 do not count what is lost then. Sample less often.");
}

/* A clock's samples are compared with the CPU time instead, which psrun does for every class. */
static void report_unfinished_periods(const struct shortfall *shortfall, uint32_t event)
{
        const struct measured_event *measured = &shortfall->measurement->events.items[event];
        const struct probes *probes = shortfall->probes;
        double due = 0;

        for (size_t i = 0; i < probes->list.count; i++)
                if (probes->list.items[i].event == event)
                        due += (double)shortfall->reported[i].value / (double)measured->period;

        double missing = due - (double)shortfall->samples[event];

        if (measured->event.kind == EVENT_CPU_CLOCK || missing < NOTABLE_SAMPLES ||
            missing < NOTABLE_SHARE * due)
                return;
        recorder_remark(shortfall->follower->recorder, 0,
                        "About %d%% of %s was not sampled. No sample falls in a thread's last, "
                        "unfinished period, so short threads and processes are missed. Sample "
                        "more often.",
                        5 * (int)lround(20 * missing / due), measured->event.name);
}

void shortfall_report(struct shortfall *shortfall, bool final)
{
        const struct probes *probes = shortfall->probes;

        for (size_t i = 0; i < probes->list.count; i++) {
                if (!final && !shortfall->overflowed &&
                    !event_type_is_hardware(probes->list.items[i].attr.type))
                        continue;

                struct probe_totals totals = probes_read(probes, i);

                report_losses(shortfall, i, totals);
                report_sharing(shortfall, i, totals);
                shortfall->reported[i] = totals;
        }
        shortfall->ever_lost |= shortfall->overflowed;
        if (shortfall->overflowed)
                report_overflow(shortfall, final);
        if (final && !shortfall->ever_lost && !shortfall->measurement->counting)
                for (uint32_t i = 0; i < shortfall->measurement->events.count; i++)
                        report_unfinished_periods(shortfall, i);
        if (shortfall->tracking_lost && !final)
                follower_recover(shortfall->follower);
        if (shortfall->throttled_ns)
                recorder_remark(shortfall->follower->recorder, shortfall->throttled_ns,
                                "The kernel paused the sampling because it was faster than "
                                "kernel.perf_event_max_sample_rate. Sample less often.");
        shortfall->throttled_ns = 0;
        shortfall->overflowed = shortfall->tracking_lost = false;
}
