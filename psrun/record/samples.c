/* Placing, unwinding and counting samples. */
#include "psprof/clock.h"
#include "psrun/record/polling.h"
#include "psrun/record/state.h"
#include "psrun/unwind/unwind.h"

#define REFRESH_GAP_NS (10 * NS_PER_MS)

static void note_first_sample(struct recorder *recorder, struct image *image)
{
        image->sampled = true;
        if (image->kind == IMAGE_FILE && recorder->measurement->keep_binaries)
                keeper_add(&recorder->keeper, image);
        if (image->kind == IMAGE_LOST_FILE)
                recorder_remark(recorder, 0,
                                "psrun could not open some files that were mapped: those marked "
                                "(deleted) were gone or replaced by then, and those marked "
                                "(unreadable) lack read permission. Their addresses are file "
                                "offsets. Leave them in place and readable during the run.");
}

static uint64_t room_for_samples(const struct recorder *recorder)
{
        uint64_t limit = recorder->measurement->sample_limit;

        return limit == 0 ? UINT64_MAX : limit - recorder->sample_count;
}

static void count_samples(struct recorder *recorder, struct thread *thread,
                          const struct tally_key *key, uint64_t weight)
{
        if (weight > room_for_samples(recorder))
                weight = room_for_samples(recorder);
        if (weight == 0)
                return;

        struct tally *tally = table_insert(&recorder->tallies, key, NULL);
        struct event_totals *totals = recorder_event_totals(recorder, key->event);
        size_t number = table_index_of(&recorder->tallies, tally) + 1;

        tally->samples += weight;
        thread->samples += weight;
        if (key->state == THREAD_RUNNING)
                thread->running_samples += weight;
        /* System time is no place to put other samples. */
        if (key->state != THREAD_RUNNING || key->place.image->kind != IMAGE_KERNEL ||
            key->place.address != 0)
                thread->last_tallies[key->state] = thread->last_tallies[THREAD_RUNNABLE] = number;
        totals->samples += weight;
        totals->interrupts++;
        recorder->sample_count += weight;
        if (!key->place.image->sampled)
                note_first_sample(recorder, key->place.image);
}

static enum stack_cut find_callers(struct recorder *recorder, struct process *process,
                                   const struct sample_record *sample)
{
        const struct user_context *context = sample->context;
        const struct abi *abi = context ? arch_abi(context->is_32_bit) : NULL;

        for (size_t i = 0; i < sample->kernel_caller_count && i < STACK_FRAMES_MAX; i++)
                *vec_push(&recorder->callers) =
                        (struct place){recorder->images.kernel, sample->kernel_callers[i] - 1};
        /* The kernel's own threads have no user mode, nor has a process that is ending. */
        if (sample->in_kernel && (!context || process->mappings.count == 0))
                return CUT_NONE;
        if (sample->in_kernel)
                *vec_push(&recorder->callers) = tasks_place(&recorder->tasks, process, context->pc);
        if (!abi)
                return CUT_REGISTERS;
        return unwind(&recorder->tasks, process, abi, context, &recorder->callers);
}

/* Leaves the callers in the recorder. */
static enum stack_cut place_sample(struct recorder *recorder, struct process *process,
                                   const struct sample_record *sample, struct place *place)
{
        recorder->callers.count = 0;
        if (sample->outside) {
                *place = (struct place){recorder->images.outside};
                return CUT_NONE;
        }
        *place = sample->in_kernel ? (struct place){recorder->images.kernel, sample->address}
                                   : tasks_place(&recorder->tasks, process, sample->address);
        return recorder->measurement->stacks ? find_callers(recorder, process, sample) : CUT_NONE;
}

/* A sample of this instant may be ahead of the records of its mappings. */
static bool refresh_if_unmapped(struct recorder *recorder, struct process *process,
                                struct place place)
{
        const place_vec *callers = &recorder->callers;
        struct error ignored;

        if (callers->count > 0)
                place = callers->items[callers->count - 1];
        if (place.image->kind != IMAGE_UNMAPPED || process->live_threads.count == 0 ||
            clock_now_ns() - process->refreshed_ns < REFRESH_GAP_NS)
                return false;
        process->refreshed_ns = clock_now_ns();
        return recorder_refresh_mappings(recorder, process->pid, &ignored);
}

void recorder_add_sample(struct recorder *recorder, struct thread *thread,
                         const struct sample_record *sample)
{
        struct tally_key key = {.thread = thread->index, .event = sample->event};

        if (sample->event >= recorder->measurement->events.count || sample->weight == 0 ||
            room_for_samples(recorder) == 0)
                return;

        enum stack_cut cut = place_sample(recorder, thread->process, sample, &key.place);

        if (sample->state == THREAD_BLOCKED) {
                if (refresh_if_unmapped(recorder, thread->process, key.place))
                        cut = place_sample(recorder, thread->process, sample, &key.place);
                key.system_call = names_intern(&recorder->names, sample->system_call);
        }
        if (sample->state == THREAD_RUNNABLE || sample->state == THREAD_BLOCKED)
                key.state = sample->state;
        vec_each(caller, &recorder->callers) {
                if (!caller->image->sampled)
                        note_first_sample(recorder, caller->image);
        }
        key.caller = calls_add(&recorder->calls, &recorder->callers, cut);
        count_samples(recorder, thread, &key, sample->weight);
        recorder_event_totals(recorder, sample->event)->skidded += !sample->is_exact;
}

void recorder_take_new_processes(struct recorder *recorder, id_vec *pids)
{
        vec_each(thread, &recorder->tasks.threads) {
                struct process *process = (*thread)->process;

                if (!process->polled && process->mappings.count > 0) {
                        process->polled = true;
                        *vec_push(pids) = process->pid;
                }
        }
}

bool recorder_knows_thread(const struct recorder *recorder, int32_t pid, int32_t tid)
{
        return tasks_find_thread(&recorder->tasks, pid, tid) != NULL;
}

uint64_t recorder_running_samples(const struct recorder *recorder, int32_t pid, int32_t tid)
{
        const struct thread *thread = tasks_find_thread(&recorder->tasks, pid, tid);

        return thread ? thread->running_samples : 0;
}

bool recorder_needs_more_stack(struct recorder *recorder, int32_t pid,
                               const struct user_context *context)
{
        struct process *process = tasks_find_process(&recorder->tasks, pid);

        if (!process)
                return false;
        recorder->callers.count = 0;

        enum stack_cut cut =
                find_callers(recorder, process, &(struct sample_record){.context = context});

        /* The search for a frame pointer ends with the copy too. */
        return cut == CUT_COPY || cut == CUT_REGISTERS;
}

bool recorder_repeat_sample(struct recorder *recorder, int32_t pid, int32_t tid,
                            enum thread_state state, uint64_t weight)
{
        struct thread *thread = tasks_find_thread(&recorder->tasks, pid, tid);
        size_t number = thread ? thread->last_tallies[state] : 0;

        if (number == 0)
                return false;

        struct tally_key key =
                ((const struct tally *)table_at(&recorder->tallies, number - 1))->key;

        /* Asking again gives the mappings a chance to arrive. */
        if (state == THREAD_BLOCKED && key.place.image->kind == IMAGE_UNMAPPED)
                return false;
        key.state = state;
        if (state != THREAD_BLOCKED)
                key.system_call = NULL;
        count_samples(recorder, thread, &key, weight);
        return true;
}
