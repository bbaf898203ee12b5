/* Adding the heap's events to a document's profile. */
#include "psrun/record/heap_snapshot.h"

#include <math.h>
#include <sys/param.h>

static uint32_t labels_of(const struct heap_sum *sum, uint32_t task, struct profile *profile)
{
        const char *texts[LABEL_COUNT] = {[LABEL_LIFETIME] =
                                                  sum->is_short_lived ? HEAP_SHORT_LIFE : NULL};
        struct label_set set = label_set_empty();

        set.values[LABEL_TASK] =
                profile_add_label(profile, LABEL_TASK, (struct label_value){.number = task});
        return profile_add_label_set(profile, set, texts);
}

/* Gives the index of the first. The smallest block stands for the most calls. */
static uint32_t add_events(uint64_t interval, struct profile *profile)
{
        uint32_t first = (uint32_t)profile->events.count;

        for (uint32_t event = 0; event < HEAP_EVENT_COUNT; event++) {
                *vec_push(&profile->events) = heap_events[event];
                *vec_push(&profile->documents.items[0].samplings) = (struct sampling){
                        .event = first + event,
                        .class_name = HEAP_CLASS,
                        .period = heap_chance(0, interval) == 1 ? 1
                                  : event == HEAP_EVENT_ALLOCATIONS
                                          ? (uint64_t)ceil(1 / heap_chance(0, interval))
                                          : interval};
        }
        return first;
}

void heap_snapshot(const struct heap_recorder *heaps, const uint32_t *task_numbers,
                   struct stack_copier *copier, timed_sample_vec *timed)
{
        struct profile *profile = copier->to;
        uint32_t first = add_events(heaps->interval, profile);
        GUARD(heap_tally_deinit) struct heap_tally tally;
        AUTO_VEC index_vec copies = {0};

        heap_recorder_sum(heaps, &tally);
        vec_each(sum, &tally.sums) {
                uint32_t task = task_numbers[sum->thread];

                *vec_push(&copies) = NO_INDEX;
                if (task == NO_INDEX)
                        continue;

                struct sampling *sampling =
                        &profile->documents.items[0].samplings.items[first + sum->event];
                struct sample *copy = profile_add_sample(
                        profile,
                        (struct sample){stack_copier_copy(copier, sum->stack),
                                        labels_of(sum, task, profile), first + sum->event});

                weight_add(
                        &copy->weight,
                        (struct weight){sum->samples, (uint64_t)fmin(round(sum->amount), 0x1p62)});
                sampling->interrupts += sum->samples;
                sampling->variance += sum->variance;
                copies.items[copies.count - 1] = table_index_of(&profile->samples.table, copy);
        }
        for (size_t event = 0; copies.items && event < HEAP_EVENT_COUNT; event++)
                vec_each(sample, &tally.timelines[event].samples)
                        if (copies.items[sample->sample] != NO_INDEX)
                                *vec_push(timed) = (struct timed_sample){
                                        sample->start_us, .sample = copies.items[sample->sample],
                                        .weight = sample->weight};
}
