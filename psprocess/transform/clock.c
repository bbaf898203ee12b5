/* Turning cycles into CPU time, so that they compare with a clock. */
#include <math.h>

#include "psprocess/transform/transform.h"
#include "psprof/number.h"
#include "psprof/sampled_event.h"

static bool has_comparable(const struct profile *profile, const struct sampled_event *event)
{
        vec_each(own, &profile->events)
                if (events_are_comparable(own, event))
                        return true;
        return false;
}

/* The CPU time that the kernel charged in the event's domain; 0 if the documents don't say. */
static double seconds_in_domain(const struct profile *profile, uint32_t index)
{
        const struct sampled_event *event = &profile->events.items[index];
        double user = 0;
        double system = 0;

        vec_each(document, &profile->documents) {
                if (!document_sampled(document, index))
                        continue;
                if (document->user_seconds < 0)
                        return 0;
                user += document->user_seconds;
                system += document->system_seconds;
        }
        double part = names_compare(event->domain, "user") == 0     ? user
                      : names_compare(event->domain, "kernel") == 0 ? system
                                                                    : user + system;

        /* The event's time also covers the documents that --only left out. */
        return part > 0 ? event->cpu_seconds * part / (user + system) : 0;
}

static void scale(uint64_t *amount, double factor)
{
        *amount = (uint64_t)fmax(*amount > 0, round((double)*amount * factor));
}

static void convert_to_time(struct profile *profile, uint32_t index)
{
        struct sampled_event *event = &profile->events.items[index];
        double cycles = (double)event->total.amount + (double)event->left_out.amount +
                        (double)event->lost * (double)event->max_period;
        double nanoseconds = seconds_in_domain(profile, index) * NS_PER_SECOND;

        if (!(cycles > 0 && nanoseconds > 0 && nanoseconds < (double)INT64_MAX))
                return;
        event->unit = UNIT_CPU_NS;
        event->description = names_intern(&profile->names, "as CPU time in nanoseconds");
        scale(&event->min_period, nanoseconds / cycles);
        scale(&event->max_period, nanoseconds / cycles);
        scale(&event->left_out.amount, nanoseconds / cycles);
        event->total.amount = 0;
        vec_each(sample, &profile->samples)
                if (sample->event == index) {
                        scale(&sample->weight.amount, nanoseconds / cycles);
                        event->total.amount += sample->weight.amount;
                }
        diagnose(profile, DIAG_CYCLES_AS_TIME, event->name, cycles / nanoseconds);
}

static void match_clock(struct profile *profile, const struct profile *other)
{
        for (uint32_t i = 0; i < profile->events.count; i++) {
                const struct sampled_event *event = &profile->events.items[i];
                struct sampled_event clock = {.domain = event->domain, .unit = UNIT_CPU_NS};

                if (event_is_cycles(event) && !has_comparable(other, event) &&
                    has_comparable(other, &clock) && !has_comparable(profile, &clock))
                        convert_to_time(profile, i);
        }
}

void clocks_reconcile(struct profile *a, struct profile *b)
{
        match_clock(a, b);
        match_clock(b, a);
}
