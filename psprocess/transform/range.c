/* --from and --to: the samples' weights become those of their timed samples in the range. */
#include <math.h>
#include <sys/param.h>

#include "psprocess/transform/transform.h"
#include "psprof/heap.h"

struct time_cut {
        struct profile *profile;
        uint64_t from_us, to_us;
        double *chosen; /* by event: the samples that were really timed, of those that it keeps */
};

static uint64_t clamp_to(const struct time_cut *cut, const struct timeline *timeline,
                         uint64_t time_us)
{
        uint64_t on_axis = MIN(MAX(timeline->offset_us + time_us, cut->from_us), cut->to_us);

        return MAX(on_axis, timeline->offset_us) - timeline->offset_us;
}

static void scale_count(uint64_t *count, double share)
{
        if (share < 1)
                *count = (uint64_t)round((double)*count * share);
}

/* Gives the share of the document's running samples that it keeps, or NAN if there were none. */
static double cut_samples(struct time_cut *cut, struct timeline *timeline)
{
        struct profile *profile = cut->profile;
        double running = 0, running_kept = 0;
        size_t kept = 0;

        vec_each(timed, &timeline->samples) {
                struct sample *sample = &profile->samples.items[timed->sample];
                struct timed_sample part = *timed;

                part.weight =
                        timed_sample_part(timed, timeline->offset_us, cut->from_us, cut->to_us);
                if (timed->event == 0 &&
                    profile_thread_state(profile, sample->labels) == THREAD_RUNNING) {
                        running += (double)timed->weight.samples;
                        running_kept += (double)part.weight.samples;
                }
                if (!part.weight.samples)
                        continue;
                part.start_us = clamp_to(cut, timeline, timed->start_us);
                part.span_us =
                        clamp_to(cut, timeline, timed->start_us + timed->span_us) - part.start_us;
                weight_add(&sample->weight, part.weight);
                /* The heap's events are thinned apart from the others. */
                cut->chosen[timed->event] +=
                        event_is_heap(&profile->events.items[timed->event])
                                ? 1
                                : (double)part.weight.samples / (double)timeline->stride;
                timeline->samples.items[kept++] = part;
        }
        timeline->samples.count = kept;
        return running > 0 ? running_kept / running : NAN;
}

/* The CPU time follows the running samples. */
static void cut_document(struct time_cut *cut, struct document *document)
{
        struct timeline *timeline = &document->timeline;
        uint64_t end_us = (uint64_t)fmin(document->wall_seconds * US_PER_SECOND, TIMELINE_US_MAX);
        uint64_t kept_us = clamp_to(cut, timeline, end_us) - clamp_to(cut, timeline, 0);
        double share = cut_samples(cut, timeline);

        if (isnan(share))
                share = end_us ? (double)kept_us / (double)end_us : 0;
        document->wall_seconds = seconds_of(kept_us);
        document->user_seconds *= document->user_seconds > 0 ? share : 1;
        document->system_seconds *= document->system_seconds > 0 ? share : 1;
        document->resources.present = false;
        vec_each(sampling, &document->samplings) {
                scale_count(&sampling->interrupts, share);
                scale_count(&sampling->lost, share);
        }
}

/* What has no time is taken to be spread as the samples are. */
static void cut_event(const struct time_cut *cut, size_t index, double cpu_share)
{
        struct profile *profile = cut->profile;
        struct sampled_event *event = &profile->events.items[index];
        struct weight total = {0};

        vec_each(sample, &profile->samples)
                if (sample->event == index)
                        weight_add(&total, sample->weight);

        double share =
                event->total.samples ? (double)total.samples / (double)event->total.samples : 0;
        double chosen = fmax(1, round(cut->chosen[index]));

        event->total = total;
        event->cpu_seconds *= cpu_share;
        scale_count(&event->interrupts, share);
        scale_count(&event->lost, share);
        scale_count(&event->left_out.samples, share);
        scale_count(&event->left_out.amount, share);
        if (chosen >= (double)total.samples)
                return;
        event->thinning = (double)total.samples / chosen;
        diagnose(profile, DIAG_RANGE_ESTIMATED, (uint64_t)chosen, event->name, total.samples,
                 timed_share_error(chosen));
}

void range_select(struct profile *profile, uint64_t from_us, uint64_t to_us, const char *flags)
{
        AUTO_FREE double *chosen = alloc_zeroed(profile->events.count, sizeof(*chosen));
        struct time_cut cut = {profile, from_us, to_us, chosen};
        struct weight before = profile->events.items[0].total;
        double cpu_seconds = profile_cpu_seconds(profile);

        vec_each(sample, &profile->samples)
                sample->weight = (struct weight){0};
        vec_each(document, &profile->documents)
                cut_document(&cut, document);
        samples_drop_empty(profile);

        double cpu_share = cpu_seconds > 0 ? profile_cpu_seconds(profile) / cpu_seconds : 0;

        for (size_t event = 0; event < profile->events.count; event++)
                cut_event(&cut, event, cpu_share);
        vec_each(stated, &profile->run_diagnostics)
                if (cpu_share > 0)
                        stated->unsampled_seconds *= cpu_share;
        diagnose(profile, DIAG_RANGE, flags,
                 samples_describe_part(profile, profile->events.items[0].total, before));
}
