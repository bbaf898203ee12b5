/* Turning cycles into CPU time, so that they compare with a clock. */
#include <math.h>

#include "psprocess/transform/pool/restore.h"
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

/* Writes the spool anew, and the samples become its sums again, so that both round alike. */
static bool scale_spool(struct profile *profile, uint32_t event, double factor, struct error *err)
{
        GUARD(spool_deinit) struct spool old = profile->spool;
        AUTO_VEC spooled_sample_vec samples = {0};
        GUARD(timeline_deinit) struct timeline timeline = {0};
        struct sample *sums = profile->samples.items;

        profile->spool = (struct spool){0};
        restore_begin(profile);
        vec_each(document, &profile->documents) {
                if (document->is_pooled)
                        continue;
                if (!spool_read(&old, document->spool_offset, document->spool_bytes, &samples,
                                &timeline, err))
                        return false;
                vec_each(sample, &samples) {
                        if (sums[sample->sample].event == event)
                                scale(&sample->weight.amount, factor);
                        weight_add(&sums[sample->sample].weight, sample->weight);
                }
                vec_each(timed, &timeline.samples)
                        if (sums[timed->sample].event == event)
                                scale(&timed->weight.amount, factor);
                document->spool_offset = spool_size(&profile->spool);
                if (!spool_write(&profile->spool, &samples, &timeline, err))
                        return false;
                document->spool_bytes = spool_size(&profile->spool) - document->spool_offset;
        }
        return true;
}

static void scale_pool(struct pool *pool, uint32_t event, double factor)
{
        vec_each(subtotal, &pool->subtotals)
                if (subtotal->event == event)
                        scale(&subtotal->weight.amount, factor);
        vec_each(spread, &pool->spreads)
                if (spread->event == event) {
                        scale(&spread->min, factor);
                        scale(&spread->max, factor);
                }
}

static bool convert_to_time(struct profile *profile, uint32_t index, struct error *err)
{
        struct sampled_event *event = &profile->events.items[index];
        double cycle_ns = event_unit_ns(profile, index);

        if (cycle_ns == 0)
                return true;
        event->unit = UNIT_CPU_NS;
        event->description = names_intern(&profile->names, "as CPU time in nanoseconds");
        scale(&event->min_period, cycle_ns);
        scale(&event->max_period, cycle_ns);
        scale(&event->left_out.amount, cycle_ns);
        vec_each(sample, &profile->samples)
                if (sample->event == index)
                        scale(&sample->weight.amount, cycle_ns);
        vec_each(document, &profile->documents)
                vec_each(timed, &document->timeline.samples)
                        if (timed->event == index)
                                scale(&timed->weight.amount, cycle_ns);
        scale_pool(&profile->pool, index, cycle_ns);
        if (spool_size(&profile->spool) && !scale_spool(profile, index, cycle_ns, err))
                return false;
        event->total.amount = 0;
        vec_each(sample, &profile->samples)
                if (sample->event == index)
                        event->total.amount += sample->weight.amount;
        diagnose(profile, DIAG_CYCLES_AS_TIME, event->name, 1 / cycle_ns);
        return true;
}

static bool match_clock(struct profile *profile, const struct profile *other, struct error *err)
{
        for (uint32_t i = 0; i < profile->events.count; i++) {
                const struct sampled_event *event = &profile->events.items[i];
                struct sampled_event clock = {.domain = event->domain, .unit = UNIT_CPU_NS};

                if (event_is_cycles(event) && !has_comparable(other, event) &&
                    has_comparable(other, &clock) && !has_comparable(profile, &clock) &&
                    !convert_to_time(profile, i, err))
                        return false;
        }
        return true;
}

bool clocks_reconcile(struct profile *a, struct profile *b, struct error *err)
{
        return match_clock(a, b, err) && match_clock(b, a, err);
}
