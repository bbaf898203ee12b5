/* The first event's samples one by one, in order of time, for a format that lists them. */
#include <sys/param.h>

#include "psprocess/view/report.h"

/* A wait is listed as the samples that it stands for, or as fewer if that would pass this. */
#define WAIT_SAMPLES_MAX 4000000
/* Above any pid. The tasks of each further host or run are told apart by a multiple of it. */
#define ID_STEP 10000000

static void add_timeline(timed_stack_vec *stacks, const struct timeline *timeline, uint64_t unit,
                         uint64_t first_id)
{
        vec_each(timed, &timeline->samples) {
                uint64_t count = timed->span_us ? MAX(timed->weight.samples / unit, 1) : 1;
                uint64_t amount = timed->weight.amount;

                for (uint64_t i = 0; timed->event == 0 && i < count; i++) {
                        struct timed_stack *stack = vec_push(stacks);

                        *stack = (struct timed_stack){
                                timeline->offset_us + timed->start_us +
                                        (uint64_t)((unsigned __int128)timed->span_us * i / count),
                                first_id + timeline->tasks.items[timed->task].pid,
                                first_id + timeline->tasks.items[timed->task].tid,
                                amount / (count - i),
                                timed->sample,
                                (uint32_t)stacks->count};
                        amount -= stack->amount;
                }
        }
}

static int compare_stacks(const void *left, const void *right)
{
        const struct timed_stack *a = left, *b = right;

        return COMPARE(a->time_us, b->time_us) ?: COMPARE(a->order, b->order);
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        const struct profile *profile = report->profile;
        GUARD(table_deinit) struct table places = table_of_keys(uint64_t[2]);
        uint64_t samples = 0;

        (void)argument, (void)err;
        vec_each(document, &profile->documents)
                vec_each(timed, &document->timeline.samples)
                        samples += timed->event == 0 && timed->span_us ? timed->weight.samples : 0;
        vec_each(document, &profile->documents) {
                uint64_t place[] = {document->run, (uintptr_t)document->host};

                add_timeline(&report->timed_stacks, &document->timeline,
                             MAX(document->timeline.stride, samples / WAIT_SAMPLES_MAX + 1),
                             (uint64_t)table_intern(&places, place) * ID_STEP);
        }
        vec_sort(&report->timed_stacks, compare_stacks);
        time_axis_diagnose(report);
        return true;
}

const struct view timed_stacks_view = {
        .needs = NEEDS_ALL_TIMES | REFUSES_TIMELESS | NEEDS_INLINE_CHAINS,
        .labels = LABEL_BIT(LABEL_THREAD),
        .build = build,
};
