/* How many events make a sample. */
#include "psrun/cli/period.h"

#include <inttypes.h>
#include <linux/perf_event.h>

#include "psprof/number.h"
#include "psprof/text.h"

/* The defaults are prime, so that sampling does not lock onto periodic work. */
#define DEFAULT_RATE_HZ 997
#define DEFAULT_SOFTWARE_PERIOD 11
#define DEFAULT_MEMORY_PERIOD 10007
#define DEFAULT_PERIOD 1000003
#define NOMINAL_CLOCK_MHZ 2500
/* The kernel's timers for sampling go no faster. */
#define CLOCK_PERIOD_MIN_NS 10000

static bool is_clock(const struct event *event)
{
        return event->kind == EVENT_CPU_CLOCK || event->kind == EVENT_WALL_CLOCK;
}

static bool has_rate(const struct event *event)
{
        return is_clock(event) || event->kind == EVENT_CYCLES;
}

static uint64_t default_period(const struct event *event, uint64_t rate_hz, double clock_mhz)
{
        if (is_clock(event))
                return NS_PER_SECOND / rate_hz;
        if (event->kind == EVENT_CYCLES)
                return (uint64_t)((clock_mhz > 0 ? clock_mhz : NOMINAL_CLOCK_MHZ) * 1e6) / rate_hz;
        if (event->parts[0].type == PERF_TYPE_SOFTWARE)
                return DEFAULT_SOFTWARE_PERIOD;
        return event->is_frequent ? DEFAULT_PERIOD : DEFAULT_MEMORY_PERIOD;
}

static bool set_threshold(struct measured_event *measured, uint64_t threshold, bool in_us,
                          struct error *err)
{
        uint64_t unit = in_us ? NS_PER_US : 1;

        if (threshold > INT64_MAX / unit)
                return error_set(err, "the threshold %" PRIu64 " is too large", threshold);
        measured->period = threshold * unit;
        if (is_clock(&measured->event) && measured->period < CLOCK_PERIOD_MIN_NS)
                return error_set(
                        err,
                        "the threshold of %s is in %sseconds, and must be at least %" PRIu64
                        "; --rate takes samples a second",
                        measured->event.name, in_us ? "micro" : "nano", CLOCK_PERIOD_MIN_NS / unit);
        return true;
}

/* A lone threshold beside a rate is for the events that have no rate. */
static uint64_t threshold_of(const struct options *options, const struct event *event, size_t index)
{
        if (options->thresholds.count > 1)
                return options->thresholds.items[index];
        if (!options->thresholds.count || (options->rate_hz && has_rate(event)))
                return 0;
        return options->thresholds.items[0];
}

bool period_settle(struct measurement *measurement, const struct options *options, double clock_mhz,
                   struct error *err)
{
        bool rate_used = false;
        bool threshold_used = false;

        for (size_t i = 0; i < measurement->events.count; i++) {
                struct measured_event *measured = &measurement->events.items[i];
                const struct event *event = &measured->event;
                uint64_t threshold = threshold_of(options, event, i);
                bool in_us = text_starts_with(event->name, "ITIMER_");

                measured->period = default_period(
                        event, options->rate_hz ? options->rate_hz : DEFAULT_RATE_HZ, clock_mhz);
                if (threshold && !set_threshold(measured, threshold, in_us, err))
                        return false;
                threshold_used = threshold_used || threshold;
                rate_used = rate_used || (!threshold && has_rate(event));
        }
        if (options->rate_hz && !rate_used)
                return error_set(err, "--rate is for clocks and cycles that have no threshold; "
                                      "use -t N for a sample every N events");
        if (options->rate_hz && options->thresholds.count && !threshold_used)
                return error_set(err, "--rate and -t both set how often to sample; give one");
        return true;
}
