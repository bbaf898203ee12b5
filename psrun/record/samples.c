/* Placing, unwinding and counting samples. */
#include <inttypes.h>
#include <sys/param.h>

#include "psprof/clock.h"
#include "psrun/proc/maps.h"
#include "psrun/record/state.h"
#include "psrun/space/late_code.h"
#include "psrun/unwind/unwind.h"

#define REFRESH_GAP_NS (10 * NS_PER_MS)

uint32_t recorder_module_of(void *context, struct image *image)
{
        struct recorder *recorder = context;

        if (image->number)
                return image->number - 1;
        *vec_push(&recorder->sampled_images) = image;
        image->number = (uint32_t)recorder->sampled_images.count;
        if (image->kind == IMAGE_FILE && recorder->measurement->keep_binaries)
                keeper_add(&recorder->keeper, image);
        if (image->kind == IMAGE_LOST_FILE && !text_ends_with(image->path, MARK_NOT_OPENED))
                sink_diagnose(&recorder->sink, 0, DIAG_FILE_NOT_OPENED);
        return image->number - 1;
}

static enum stack_cut find_callers(struct recorder *recorder, struct process *process,
                                   const struct sample_record *sample)
{
        const struct user_context *context = sample->context;
        const struct abi *abi = context ? arch_abi(context->is_32_bit) : NULL;

        for (size_t i = 0; i < sample->kernel_caller_count && i < STACK_FRAMES_MAX; i++)
                *vec_push(&recorder->places) =
                        (struct place){recorder->images.kernel, sample->kernel_callers[i] - 1};
        /* The kernel's own threads have no user mode, nor has a process that is ending. */
        if (sample->in_kernel && (!context || process->mappings.count == 0))
                return CUT_NONE;
        if (sample->in_kernel)
                *vec_push(&recorder->places) = tasks_place(process->tasks, process, context->pc);
        if (!abi)
                return CUT_REGISTERS;
        for (size_t known = recorder->places.count;; recorder->places.count = known) {
                enum stack_cut cut =
                        unwind(process->tasks, process, abi, context, &recorder->places);

                /* The search for a frame pointer ends with the copy too. */
                if (cut == CUT_NONE || cut == CUT_DEPTH || cut == CUT_RULES || !context->extend ||
                    !context->extend(context->owner))
                        return cut;
        }
}

/* Leaves the stack in the recorder's places. False if its outermost frame is in no mapping. */
static bool place_sample(struct recorder *recorder, struct process *process,
                         const struct sample_record *sample)
{
        place_vec *places = &recorder->places;

        places->count = 0;
        process->stray_address = 0;
        *vec_push(places) = sample->outside ? (struct place){recorder->images.outside}
                            : sample->in_kernel
                                    ? (struct place){recorder->images.kernel, sample->address}
                                    : tasks_place(process->tasks, process, sample->address);

        enum stack_cut cut = recorder->measurement->stacks && !sample->outside
                                     ? find_callers(recorder, process, sample)
                                     : CUT_NONE;
        bool is_mapped = places->items[places->count - 1].image->kind != IMAGE_UNMAPPED;

        if (cut)
                *vec_push(places) = (struct place){NULL, cut};
        return is_mapped;
}

static void find_places(struct recorder *recorder, struct process *process,
                        const struct sample_record *sample)
{
        bool is_mapped = place_sample(recorder, process, sample);

        while (late_code_find(process->tasks, process))
                is_mapped = place_sample(recorder, process, sample);
        if (!is_mapped && sample->may_precede_mapping && process->live_threads.count > 0 &&
            clock_now_ns() - process->refreshed_ns >= REFRESH_GAP_NS &&
            !(proc_announce_mappings(process->pid, &recorder->sink, ERROR_IGNORED) &&
              place_sample(recorder, process, sample)))
                process->refreshed_ns = clock_now_ns();
}

uint32_t recorder_find_heap_stack(struct recorder *recorder, struct tasks *tasks,
                                  const struct record *record)
{
        const struct user_context *context = record->heap.context;
        place_vec *places = &recorder->places;
        size_t own = 0;

        find_places(recorder, tasks_thread(tasks, record->pid, record->tid)->process,
                    &(struct sample_record){.address = context->pc, .context = context});
        /* The first is the agent's. A stack that was cut within the agent keeps one frame. */
        while (own + 1 < places->count && places->items[own + 1].image &&
               places->items[own].image == places->items[0].image)
                own++;
        places->count -= own;
        memmove(places->items, places->items + own, places->count * sizeof(*places->items));

        uint32_t stack = stack_tree_add(&recorder->tree, places);

        return recorder->heaps.tally.sums.count < recorder->rows_max
                       ? stack
                       : stack_tree_cut_to_leaf(&recorder->tree, stack);
}

static uint32_t find_labels(struct profile *profile, struct thread *thread,
                            const char *const texts[LABEL_COUNT])
{
        static const char *const none[LABEL_COUNT];

        if (!thread->recorded.labels) {
                struct label_set set = label_set_empty();

                set.values[LABEL_TASK] = profile_add_label(
                        profile, LABEL_TASK, (struct label_value){.number = thread->index});
                thread->recorded.labels = profile_add_label_set(profile, set, none) + 1;
        }
        if (memcmp(texts, none, sizeof(none)) == 0)
                return thread->recorded.labels - 1;
        return profile_add_label_set(profile,
                                     profile->label_sets.items[thread->recorded.labels - 1], texts);
}

static uint32_t add_wait_label(struct recorder *recorder, uint32_t labels, enum label label,
                               struct label_value value, uint64_t samples)
{
        struct label_set set = recorder->profile.label_sets.items[labels];
        bool is_pooled = false;

        set.values[label] = wait_names_add(&recorder->wait_names, &recorder->profile, label, value,
                                           samples, &is_pooled);
        if (is_pooled)
                sink_diagnose(&recorder->sink, 0, DIAG_WAITS_POOLED);
        return table_intern(&recorder->profile.label_sets.table, &set);
}

static uint32_t add_lock_label(struct recorder *recorder, const struct thread *thread,
                               uint32_t labels, enum label label, uint64_t run_address,
                               uint64_t samples)
{
        struct place variable = process_place_data(thread->process, run_address);
        char text[32];

        snprintf(text, sizeof(text), "0x%" PRIx64, variable.image ? variable.address : run_address);
        return add_wait_label(
                recorder, labels, label,
                (struct label_value){
                        text, .number = variable.image
                                                ? recorder_module_of(recorder, variable.image) + 1
                                                : 0},
                samples);
}

static uint32_t without_label(struct profile *profile, uint32_t labels, enum label label)
{
        struct label_set set = profile->label_sets.items[labels];

        set.values[label] = NO_INDEX;
        return table_intern(&profile->label_sets.table, &set);
}

static uint32_t add_waits(struct recorder *recorder, const struct thread *thread, uint32_t labels,
                          const struct sample_record *sample)
{
        const struct sample_waits *waits = &sample->waits;
        uint64_t samples = sample->weight.samples;

        if (waits->file)
                labels = add_wait_label(recorder, labels, LABEL_FILE,
                                        (struct label_value){waits->file}, samples);
        if (waits->lock_text)
                labels = add_wait_label(recorder, labels, LABEL_LOCK,
                                        (struct label_value){waits->lock_text}, samples);
        if (waits->lock)
                labels = add_lock_label(recorder, thread, labels, LABEL_LOCK, waits->lock, samples);
        if (waits->held_lock)
                labels = add_lock_label(recorder, thread, labels, LABEL_HELD_LOCK, waits->held_lock,
                                        samples);
        return labels;
}

static uint64_t room_for_samples(const struct recorder *recorder)
{
        uint64_t limit = recorder->measurement->sample_limit;

        return limit == 0 ? UINT64_MAX : limit - recorder->sample_count;
}

/* Gives the sample's index plus one, or 0 if there is no room for it. */
static uint32_t count_samples(struct recorder *recorder, struct thread *thread, struct sample added,
                              struct sample_time when)
{
        struct event_totals *totals = &recorder->totals.items[added.event];
        uint64_t samples = MIN(added.weight.samples, room_for_samples(recorder));

        if (samples == 0)
                return 0;
        if (!added.weight.amount)
                added.weight.amount =
                        samples * recorder->measurement->events.items[added.event].period;
        else if (samples < added.weight.samples)
                added.weight.amount = added.weight.amount / added.weight.samples * samples;
        if (recorder->profile.samples.count >= recorder->rows_max &&
            !table_find(&recorder->profile.samples.table, &added))
                added.stack = stack_tree_cut_to_leaf(&recorder->tree, added.stack);

        struct sample *sum = profile_add_sample(&recorder->profile, added);

        weight_add(&sum->weight, (struct weight){samples, added.weight.amount});
        thread->samples += samples;
        totals->samples += samples;
        totals->interrupts++;
        recorder->sample_count += samples;

        uint32_t index = table_index_of(&recorder->profile.samples.table, sum);

        added.weight.samples = samples;
        timing_add(&recorder->timing, thread, &added, index, when,
                   profile_thread_state(&recorder->profile, added.labels) == THREAD_RUNNING);
        return index + 1;
}

/* A thread that waits for a CPU is where it was last seen. Until it has been seen, the time waits.
 */
static void add_runnable(struct recorder *recorder, struct thread *thread,
                         const struct sample_record *sample, struct sample_time when)
{
        const char *texts[LABEL_COUNT] = {[LABEL_STATE] = thread_state_words[THREAD_RUNNABLE]};
        uint32_t last = thread->recorded.last[THREAD_RUNNABLE];

        thread->unplaced_samples += sample->weight.samples;
        if (!last || !thread->unplaced_samples)
                return;

        struct sample added = recorder->profile.samples.items[last - 1];

        added.labels =
                add_waits(recorder, thread, find_labels(&recorder->profile, thread, texts), sample);
        added.weight = (struct weight){thread->unplaced_samples};
        thread->unplaced_samples = 0;
        count_samples(recorder, thread, added, when);
}

void recorder_add_sample(struct recorder *recorder, struct thread *thread,
                         const struct record *record)
{
        const struct sample_record *sample = &record->sample;
        struct sample_time when = {sample->since_ns, record->time_ns ?: clock_now_ns()};
        struct profile *profile = &recorder->profile;
        uint32_t *last = thread->recorded.last;

        if (sample->event >= recorder->totals.count || sample->weight.samples == 0 ||
            room_for_samples(recorder) == 0)
                return;

        struct sample added = {.labels = find_labels(profile, thread, sample->labels),
                               .event = sample->event};
        enum thread_state state = profile_thread_state(profile, added.labels);

        if (sample->repeats && state == THREAD_RUNNABLE)
                return add_runnable(recorder, thread, sample, when);
        if (sample->repeats && !last[state])
                return;
        if (sample->repeats) {
                added = profile->samples.items[last[state] - 1];
        } else {
                find_places(recorder, thread->process, sample);
                added.stack = stack_tree_add(&recorder->tree, &recorder->places);
                recorder->totals.items[sample->event].skidded += !sample->is_exact;
        }
        if (sample->repeats && state == THREAD_BLOCKED)
                added.labels = without_label(profile, added.labels, LABEL_HELD_LOCK);
        added.labels = add_waits(recorder, thread, added.labels, sample);
        added.weight = sample->weight;

        uint32_t number = count_samples(recorder, thread, added, when);

        /* Time somewhere in the kernel has no place that other samples could take over. */
        if (state == THREAD_BLOCKED || !sample->in_kernel || sample->address != 0)
                last[state] = last[THREAD_RUNNABLE] = number;
        if (thread->unplaced_samples)
                add_runnable(recorder, thread, &(struct sample_record){0}, when);
}
