/* Dividing the time axis, and what ran in each part. */
#include "psprocess/view/time/stretches.h"

#include <math.h>
#include <sys/param.h>

#include "psprocess/view/attribution.h"
#include "psprof/sampled_event.h"

#define STEP_MIN_US 1000
#define LEADER_SHARE 0.05

void stretches_divide(const struct time_axis *axis, size_t count, stretch_vec *stretches)
{
        uint64_t step = STEP_MIN_US;

        for (int turn = 0;
             step < axis->to_us && (axis->to_us - 1) / step - axis->from_us / step >= count; turn++)
                step = turn % 3 == 1 ? step / 2 * 5 : step * 2;
        for (uint64_t from_us = axis->from_us; from_us < axis->to_us;) {
                uint64_t to_us = MIN((from_us / step + 1) * step, axis->to_us);

                *vec_push(stretches) = (struct stretch){from_us, to_us};
                from_us = to_us;
        }
}

/* The first that ends after that time. */
static size_t first_after(const stretch_vec *stretches, uint64_t time_us)
{
        size_t low = 0, high = stretches->count;

        while (low < high) {
                size_t middle = (low + high) / 2;

                if (stretches->items[middle].to_us <= time_us)
                        low = middle + 1;
                else
                        high = middle;
        }
        return low;
}

static void visit_timeline(const struct profile *profile, const struct timeline *timeline,
                           const stretch_vec *stretches, stretch_visitor *visit, void *context)
{
        vec_each(timed, &timeline->samples) {
                const struct sample *sample = &profile->samples.items[timed->sample];
                uint64_t start_us = timeline->offset_us + timed->start_us;

                if (timed->event != 0 ||
                    label_value_of(profile, sample->labels, LABEL_ACTIVITY) == ACTIVITY_HELPER)
                        continue;
                for (size_t i = first_after(stretches, start_us);
                     i < stretches->count &&
                     stretches->items[i].from_us <= start_us + timed->span_us;
                     i++) {
                        struct weight part = timed_sample_part(timed, timeline->offset_us,
                                                               stretches->items[i].from_us,
                                                               stretches->items[i].to_us);

                        if (part.samples)
                                visit(context, i, sample, part, timeline->stride);
                }
        }
}

void stretches_visit(const struct report *report, const stretch_vec *stretches,
                     stretch_visitor *visit, void *context)
{
        vec_each(document, &report->profile->documents)
                visit_timeline(report->profile, &document->timeline, stretches, visit, context);
}

/* One of the program's own functions, or its calls to one function of a run-time. */
struct leader_sum {
        uint32_t stretch;
        uint32_t function;
        const char *call;
        uint64_t amount;
};

struct stretch_sums {
        const struct report *report;
        stretch_vec *stretches;
        TABLE(struct leader_sum) leaders;
};

static void add_part(void *context, size_t index, const struct sample *sample, struct weight weight,
                     uint64_t stride)
{
        struct stretch_sums *sums = context;
        const struct report *report = sums->report;
        const struct stack_context *place = &report->profile->contexts.items[sample->stack];
        struct stretch *stretch = &sums->stretches->items[index];
        uint32_t activity = label_value_of(report->profile, sample->labels, LABEL_ACTIVITY);
        struct leader_sum key = {(uint32_t)index, report->owners[sample->stack],
                                 place->activity == ACTIVITY_COMPUTE ? NULL : place->call};

        (void)stride;
        /* With no caller to name, a run-time's own functions say less than its activity. */
        if (place->owner == NO_INDEX && activity != ACTIVITY_COMPUTE)
                key = (struct leader_sum){key.stretch, NO_INDEX, activity_words[activity]};
        weight_add(&stretch->weight, weight);
        stretch->activities[activity] += (double)weight.amount;
        ((struct leader_sum *)table_insert(&sums->leaders.table, &key, NULL))->amount +=
                weight.amount;
}

static const char *name_of(const struct report *report, const struct leader_sum *sum)
{
        return sum->function == NO_INDEX ? NULL : report->short_labels[sum->function];
}

static int compare_leaders(const void *left, const void *right, void *report)
{
        const struct leader_sum *a = left, *b = right;

        return COMPARE(a->stretch, b->stretch) ?: COMPARE(b->amount, a->amount)
               ?: names_compare(name_of(report, a), name_of(report, b))
               ?: names_compare(a->call, b->call);
}

static void add_leader(const struct report *report, struct stretch *stretch,
                       const struct leader_sum *sum)
{
        double share = percent_of((double)sum->amount, (double)stretch->weight.amount) / 100;
        const char *name = name_of(report, sum);

        if (stretch->leader_count == LEADERS_MAX || (stretch->leader_count && share < LEADER_SHARE))
                return;
        if (sum->call)
                name = names_printf(&report->profile->names, "%s%s%s",
                                    brief_name(report, sum->call), name ? " in " : "", name ?: "");
        stretch->leaders[stretch->leader_count++] =
                (struct leading_function){sum->function, name ?: "??", share};
}

/* A process's resident memory, or its heap, comes into the sum, or leaves it. */
struct memory_step {
        uint64_t time_us;
        double kb;
};

typedef VEC(struct memory_step) memory_step_vec;

static int compare_steps(const void *left, const void *right)
{
        const struct memory_step *a = left, *b = right;

        return COMPARE(a->time_us, b->time_us) ?: COMPARE(a->kb, b->kb);
}

static void add_peaks(stretch_vec *stretches, int kind, memory_step_vec *steps)
{
        size_t next = 0;
        double kb = 0;

        vec_sort(steps, compare_steps);
        vec_each(stretch, stretches) {
                for (; next < steps->count && steps->items[next].time_us <= stretch->from_us;
                     next++)
                        kb += steps->items[next].kb;
                stretch->usage[kind] = kb;
                for (; next < steps->count && steps->items[next].time_us < stretch->to_us; next++) {
                        kb += steps->items[next].kb;
                        stretch->usage[kind] = fmax(stretch->usage[kind], kb);
                }
        }
}

static void add_span(stretch_vec *stretches, struct usage_span span,
                     memory_step_vec steps[USAGE_KIND_COUNT])
{
        span.end_us = MAX(span.end_us, span.start_us + 1);
        for (int kind = 0; kind < USAGE_KIND_COUNT; kind++)
                if (usage_is_level(kind) && span.values[kind]) {
                        *vec_push(&steps[kind]) =
                                (struct memory_step){span.start_us, (double)span.values[kind]};
                        *vec_push(&steps[kind]) =
                                (struct memory_step){span.end_us, -(double)span.values[kind]};
                }
        for (size_t i = first_after(stretches, span.start_us);
             i < stretches->count && stretches->items[i].from_us < span.end_us; i++) {
                struct stretch *stretch = &stretches->items[i];
                uint64_t shared_us =
                        MIN(stretch->to_us, span.end_us) - MAX(stretch->from_us, span.start_us);

                stretch->has_usage = true;
                for (int kind = 0; kind < USAGE_KIND_COUNT; kind++)
                        if (!usage_is_level(kind))
                                stretch->usage[kind] += (double)span.values[kind] *
                                                        (double)shared_us /
                                                        (double)(span.end_us - span.start_us);
        }
}

static void add_pooled_usage(const struct profile *profile, stretch_vec *stretches,
                             memory_step_vec steps[USAGE_KIND_COUNT])
{
        AUTO_FREE uint64_t *run_starts_us = alloc_zeroed(profile->runs.count, sizeof(uint64_t));

        vec_each(document, &profile->documents)
                run_starts_us[document->run] =
                        document_start_us(document) - document->timeline.offset_us;
        vec_each(bin, &profile->pool.usage) {
                int64_t start_us = (int64_t)((bin->bin << bin->shift) - run_starts_us[bin->run]);

                if (start_us > (int64_t)TIMELINE_US_MAX || start_us <= -(INT64_C(1) << bin->shift))
                        continue;

                struct usage_span span = {0, (uint64_t)MAX(start_us, 0),
                                          (uint64_t)(start_us + (INT64_C(1) << bin->shift))};

                memcpy(span.values, bin->values, sizeof(span.values));
                add_span(stretches, span, steps);
        }
}

static void measure_usage(const struct profile *profile, stretch_vec *stretches)
{
        memory_step_vec steps[USAGE_KIND_COUNT] = {0};

        vec_each(document, &profile->documents)
                vec_each(span, &document->timeline.usage) {
                        struct usage_span on_axis = *span;

                        on_axis.start_us += document->timeline.offset_us;
                        on_axis.end_us += document->timeline.offset_us;
                        add_span(stretches, on_axis, steps);
                }
        add_pooled_usage(profile, stretches, steps);
        for (int kind = 0; kind < USAGE_KIND_COUNT; kind++)
                if (usage_is_level(kind)) {
                        add_peaks(stretches, kind, &steps[kind]);
                        vec_deinit(&steps[kind]);
                }
        vec_each(stretch, stretches)
                for (int kind = 0; kind < USAGE_KIND_COUNT; kind++)
                        stretch->usage[kind] /= (double)profile->runs.count;
}

void stretches_measure(const struct report *report, stretch_vec *stretches)
{
        struct stretch_sums sums = {report, stretches};
        double unit_seconds = report->parallel.unit_seconds ?: NAN;
        double runs = events_count_runs(report->profile, 0);

        sums.leaders.table =
                table_empty(offsetof(struct leader_sum, amount), sizeof(struct leader_sum));
        stretches_visit(report, stretches, add_part, &sums);
        vec_sort_with(&sums.leaders, compare_leaders, (void *)report);
        vec_each(sum, &sums.leaders)
                add_leader(report, &stretches->items[sum->stretch], sum);
        table_deinit(&sums.leaders.table);
        vec_each(stretch, stretches) {
                double amount = (double)stretch->weight.amount;

                stretch->threads = amount * unit_seconds / stretch_seconds(stretch) / runs;
                for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
                        stretch->activities[activity] =
                                percent_of(stretch->activities[activity], amount) / 100;
        }
        measure_usage(report->profile, stretches);
}
