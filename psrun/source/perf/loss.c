/* Accounts for the samples that the kernel lost or never took. */
#include "psrun/source/perf/loss.h"

#include <math.h>
#include <stdlib.h>

#include "psprof/number.h"

/* Throttling ends at the next tick, but that is reported only when the thread next runs. */
#define TICK_MAX_NS (10 * NS_PER_MS)
/* Less than this part of the time is not worth a diagnostic. */
#define NOTABLE_SHARE 0.03
/* Nor are fewer samples than this. */
#define NOTABLE_SAMPLES 30

void losses_init(struct losses *losses, const struct measurement *measurement,
                 const struct probes *probes, struct follower *follower)
{
        *losses = (struct losses){
                .measurement = measurement,
                .probes = probes,
                .follower = follower,
                .reported = alloc_zeroed(probes->list.count, sizeof(struct probe_totals)),
                .samples = alloc_zeroed(probes->list.count, sizeof(uint64_t)),
                .throttled_since_ns = alloc_zeroed(probes->buffers->rings.count, sizeof(uint64_t))};
}

void losses_deinit(struct losses *losses)
{
        free(losses->reported);
        free(losses->samples);
        free(losses->throttled_since_ns);
}

void losses_add_loss(struct losses *losses, struct record *loss)
{
        bool from_full_ring = loss->loss.mappings_too;

        losses->ever_lost = true;
        losses->overflowed |= from_full_ring;
        /* A ring's own figure mixes all events and all kinds of record. */
        if (from_full_ring && losses->probes->counts_losses)
                return;
        losses->tracking_lost |= from_full_ring;
        if (loss->loss.event == PROBE_TRACKER)
                loss->loss.event = 0;
        sink_add(losses->follower->sink, loss);
}

void losses_add_throttling(struct losses *losses, size_t ring, bool begins, uint64_t time_ns)
{
        uint64_t since_ns = losses->throttled_since_ns[ring];

        losses->ever_throttled = true;
        if (since_ns && !begins && time_ns > since_ns)
                losses->throttled_ns +=
                        time_ns - since_ns < TICK_MAX_NS ? time_ns - since_ns : TICK_MAX_NS;
        losses->throttled_since_ns[ring] = begins ? time_ns : 0;
}

static void report_losses(struct losses *losses, size_t index, struct probe_totals totals)
{
        uint32_t event = losses->probes->list.items[index].event;
        uint64_t lost = totals.lost - losses->reported[index].lost;
        struct record loss = {RECORD_LOSS, .loss = {.event = event, .samples = lost}};

        if (lost == 0)
                return;
        if (event == PROBE_TRACKER) {
                loss = (struct record){RECORD_LOSS, .loss.mappings_too = true};
                losses->tracking_lost = true;
        }
        losses->overflowed = true;
        sink_add(losses->follower->sink, &loss);
}

static void report_sharing(struct losses *losses, size_t index, struct probe_totals totals)
{
        const struct probe *probe = &losses->probes->list.items[index];
        const struct probe_totals *before = &losses->reported[index];
        double missed_ns = (double)(totals.enabled_ns - before->enabled_ns) -
                           (double)(totals.running_ns - before->running_ns);

        if (!event_type_is_hardware(probe->attr.type) ||
            missed_ns <= NOTABLE_SHARE * (double)(totals.enabled_ns - before->enabled_ns))
                return;
        /* In steps of 5, so that ranks and intervals share one diagnostic. */
        sink_diagnose(losses->follower->sink, index == 0 ? (uint64_t)missed_ns : 0,
                      DIAG_COUNTER_SHARED,
                      losses->measurement->events.items[probe->event].event.name,
                      5 * (int)(20 * (double)totals.running_ns / (double)totals.enabled_ns));
}

static void report_overflow(const struct losses *losses, bool final)
{
        struct sink *sink = losses->follower->sink;

        if (losses->probes->buffers->shrunk)
                sink_diagnose(sink, 0, DIAG_BUFFERS_SMALL);
        if (final && !losses->probes->counts_losses)
                sink_diagnose(sink, 0, DIAG_BUFFERS_FULL);
}

/* A clock's samples are compared with the CPU time instead, which psrun does for every class. */
static void report_unfinished_periods(const struct losses *losses, uint32_t event)
{
        const struct measured_event *measured = &losses->measurement->events.items[event];
        const struct probes *probes = losses->probes;
        double due = 0;

        for (size_t i = 0; i < probes->list.count; i++)
                if (probes->list.items[i].event == event)
                        due += (double)losses->reported[i].value / (double)measured->period;

        double missing = due - (double)losses->samples[event];
        /* Each thread leaves one period unfinished. */
        double unfinished = fmin(missing, (double)losses->follower->threads_seen);
        double least = fmax(NOTABLE_SAMPLES, NOTABLE_SHARE * due);

        if (measured->event.kind == EVENT_CPU_CLOCK)
                return;
        if (unfinished >= least)
                sink_diagnose(losses->follower->sink, 0, DIAG_UNFINISHED_PERIODS,
                              5 * (int)lround(20 * unfinished / due), measured->event.name);
        if (missing - unfinished >= least && !losses->ever_throttled)
                sink_diagnose(losses->follower->sink, 0, DIAG_EVENTS_UNEXPLAINED,
                              5 * (int)lround(20 * (missing - unfinished) / due),
                              measured->event.name);
}

void losses_report(struct losses *losses, bool final)
{
        const struct probes *probes = losses->probes;

        for (size_t i = 0; i < probes->list.count; i++) {
                if (!final && !losses->overflowed &&
                    !event_type_is_hardware(probes->list.items[i].attr.type))
                        continue;

                struct probe_totals totals = probes_read(probes, i);

                report_losses(losses, i, totals);
                report_sharing(losses, i, totals);
                losses->reported[i] = totals;
        }
        losses->ever_lost |= losses->overflowed;
        if (losses->overflowed)
                report_overflow(losses, final);
        if (final && !losses->ever_lost && !losses->measurement->counting)
                for (uint32_t i = 0; i < losses->measurement->events.count; i++)
                        report_unfinished_periods(losses, i);
        if (losses->tracking_lost && !final)
                follower_recover(losses->follower);
        if (losses->throttled_ns)
                sink_diagnose(losses->follower->sink, losses->throttled_ns, DIAG_THROTTLED);
        losses->throttled_ns = 0;
        losses->overflowed = losses->tracking_lost = false;
}
