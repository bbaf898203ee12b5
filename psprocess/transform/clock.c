/* Turning cycles into CPU time, so that they compare with a clock. */
#include <math.h>

#include "psprocess/transform/transform.h"
#include "psprof/sampled_event.h"

static bool has_comparable(const struct profile *profile, const struct sampled_event *event)
{
        vec_each(own, &profile->events)
                if (events_are_comparable(own, event))
                        return true;
        return false;
}

static void scale(uint64_t *amount, double factor)
{
        *amount = (uint64_t)fmax(*amount > 0, round((double)*amount * factor));
}

static void convert_to_time(struct profile *profile, uint32_t index)
{
        struct sampled_event *event = &profile->events.items[index];
        double cycle_ns = event_unit_ns(profile, index);

        if (cycle_ns == 0)
                return;
        event->unit = UNIT_CPU_NS;
        event->description = names_intern(&profile->names, "as CPU time in nanoseconds");
        scale(&event->min_period, cycle_ns);
        scale(&event->max_period, cycle_ns);
        scale(&event->left_out.amount, cycle_ns);
        event->total.amount = 0;
        vec_each(sample, &profile->samples)
                if (sample->event == index) {
                        scale(&sample->weight.amount, cycle_ns);
                        event->total.amount += sample->weight.amount;
                }
        vec_each(document, &profile->documents)
                vec_each(timed, &document->timeline.samples)
                        if (timed->event == index)
                                scale(&timed->weight.amount, cycle_ns);
        diagnose(profile, DIAG_CYCLES_AS_TIME, event->name, 1 / cycle_ns);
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
