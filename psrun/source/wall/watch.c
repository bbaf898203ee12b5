/* The scheduler's account says how long a thread ran and waited for a CPU, and the rest of the
 * time it was blocked. So the shares hold even when psrun itself gets to look late. */
#include "psrun/source/wall/watch.h"

#include <sys/param.h>

#include "psprof/clock.h"
#include "psrun/proc/tasks.h"

#define SETTLE_GAP_NS (50 * NS_PER_MS)
/* Blocked time that went unseen for longer is taken to be stolen by a hypervisor. */
#define UNSEEN_BLOCKED_NS (200 * NS_PER_MS)
/* A thread's start is rounded down to 10 ms. */
#define START_ERROR_NS (5 * NS_PER_MS)
#define FIRST_STACK_BYTES (32 << 10)
#define STACK_BYTES_MAX (8 << 20)

static void add_sample(struct watcher *watcher, const struct watch *watch, enum thread_state state,
                       struct sample_record sample, uint64_t samples)
{
        struct record record = {RECORD_SAMPLE, watch->pid, watch->tid, watch->looked_ns,
                                .sample = sample};

        record.sample.weight.samples = samples;
        if (state != THREAD_RUNNING)
                record.sample.labels[LABEL_STATE] = thread_state_words[state];
        if (samples > 0)
                sink_add(watcher->sink, &record);
}

static void repeat_sample(struct watcher *watcher, const struct watch *watch,
                          enum thread_state state, uint64_t samples)
{
        add_sample(watcher, watch, state, (struct sample_record){.repeats = true}, samples);
}

/* With many threads, a new one can be found long after its start. Its account begins there. */
static void make_up_for_lateness(const struct watcher *watcher, struct watch *watch,
                                 uint64_t start_boot_ns)
{
        uint64_t age_ns =
                saturating_sub(clock_read_ns(CLOCK_BOOTTIME), start_boot_ns + START_ERROR_NS);

        if (start_boot_ns < watcher->enabled_boot_ns || age_ns < 2 * START_ERROR_NS)
                age_ns = 0;
        if (watch->born_ns)
                age_ns = MAX(age_ns, saturating_sub(watch->looked_ns, watch->born_ns));
        if (age_ns == 0)
                return;
        watch->runnable_ns = watch->schedule.runnable_ns;
        watch->blocked_ns = (int64_t)saturating_sub(age_ns, watch->schedule.running_ns +
                                                                    watch->schedule.runnable_ns);
}

static void begin(struct watcher *watcher, struct watch *watch)
{
        struct task_stat thread = {0};

        watch->holder = (struct holder){watch->pid, watch->tid};
        watch->still_blocked = false;
        watch->blocked_ns = 0;
        watch->runnable_ns = watch->late_ns = 0;
        watch->settled_ns = watch->looked_ns;
        watch->settled_running_ns = watch->schedule.running_ns;
        watch->ended = !task_stat_read(watch->pid, watch->tid, &thread);
        kernel_time_begin(&watch->kernel, watch->pid, watch->tid, watcher->period_ns,
                          watch->schedule.running_ns, thread.own_cpu.system_ns);
        if (!watch->begun)
                make_up_for_lateness(watcher, watch, thread.start_boot_ns);
        watch->begun = true;
        if (!watch->ended)
                sink_add(watcher->sink, &(struct record){RECORD_THREAD_NAME, watch->pid, watch->tid,
                                                         .name = thread.name});
}

/* sample says where. */
static void add_runnable_time(struct watcher *watcher, struct watch *watch,
                              struct sample_record sample, uint64_t time_ns)
{
        uint64_t samples = time_ns / watcher->period_ns;

        if (samples == 0)
                return;
        sample.waits.held_lock =
                holder_lock_since(&watcher->holders, &watch->holder,
                                  saturating_sub(watch->looked_ns, watch->runnable_ns));
        watch->runnable_ns -= samples * watcher->period_ns;
        add_sample(watcher, watch, THREAD_RUNNABLE, sample, samples);
}

static void add_all_runnable_time(struct watcher *watcher, struct watch *watch)
{
        add_runnable_time(watcher, watch, (struct sample_record){.repeats = true},
                          watch->runnable_ns);
}

/* A thread can lose its CPU in the kernel as well, where it leaves no sample. So while such time is
 * outstanding, its waits for a CPU are shared out in proportion to its running time. */
void watch_observe(struct watcher *watcher, struct watch *watch, const struct record *record)
{
        const struct sample_record *sample = &record->sample;
        bool is_placed = !sample->in_kernel || sample->address;

        kernel_time_observe(&watch->kernel, record, watch->schedule.running_ns, watcher->sink);
        if (!watch->begun || !sample->weight.samples)
                return;

        double hidden = (double)kernel_time_hidden(&watch->kernel, watch->schedule.running_ns);
        double share = (double)sample->weight.samples / ((double)sample->weight.samples + hidden);

        add_runnable_time(watcher, watch,
                          (struct sample_record){.since_ns = sample->since_ns,
                                                 .repeats = is_placed,
                                                 .in_kernel = !is_placed},
                          MIN(watch->runnable_ns, (uint64_t)(share * (double)watch->runnable_ns) +
                                                          watcher->period_ns / 2));
}

static bool has_not_run(const struct schedule *before, const struct schedule *after)
{
        return before->turns == after->turns && before->running_ns == after->running_ns;
}

/* A blocked thread's state, with a copy of its stack that the unwinder may want more of. */
struct stack_copy {
        struct watcher *watcher;
        struct watch *watch;
        struct blockage blockage;
        size_t count; /* of the copies made, which take turns in the watcher's room */
};

/* Whether all that was read since the thread was seen blocked is of that one wait. */
static bool is_unmoved(const struct watch *watch, const struct user_context *context)
{
        struct schedule schedule;
        struct blockage again;

        if (!probe_schedule(watch->pid, watch->tid, &schedule) ||
            !has_not_run(&watch->schedule, &schedule))
                return false;
        return schedule.turns > 0 || (probe_state(watch->pid, watch->tid, &again) == SEEN_BLOCKED &&
                                      again.context.pc == context->pc &&
                                      again.context.stack_address == context->stack_address);
}

/* Changes nothing if the thread ran meanwhile, since the copy could show callers that never were.
 */
static bool copy_stack(struct stack_copy *copy, size_t limit_bytes)
{
        struct watch *watch = copy->watch;
        struct user_context context = copy->blockage.context;

        if (!probe_stack(watch->tid, &context, limit_bytes,
                         &copy->watcher->stacks[copy->count % 2]) ||
            limit_bytes >= STACK_BYTES_MAX)
                context.extend = NULL;
        if (!is_unmoved(watch, &context))
                return false;
        context.stack_room = context.stack_room_max = STACK_BYTES_MAX;
        copy->blockage.context = context;
        copy->count++;
        return true;
}

/* If the thread wakes before the longer copy is made, its next sample starts with that length. */
static bool extend_stack(void *owner)
{
        struct stack_copy *copy = owner;
        size_t limit_bytes = 4 * copy->blockage.context.stack_size;
        bool extended = copy_stack(copy, limit_bytes);

        if (!extended)
                copy->watch->stack_bytes = limit_bytes;
        return extended;
}

/* The result points into awaited. */
static struct sample_waits describe_waits(struct awaited *awaited, uint64_t held_lock)
{
        struct sample_waits waits = {.lock = awaited->futex.address};

        if (awaited->file.count)
                *(awaited->is_file_lock ? &waits.lock_text : &waits.file) =
                        text_string(&awaited->file);
        else if (awaited->futex.kind == FUTEX_IDLE)
                waits.lock_text = NOT_A_LOCK;
        /* A mutex that serves as a semaphore names the waiter itself as its owner. */
        waits.held_lock = held_lock == waits.lock ? 0 : held_lock;
        return waits;
}

/* A long wait may earn its file a name. Others may have begun to wait for a lock that the thread
 * holds, or given up. */
static void repeat_blocked(struct watcher *watcher, struct watch *watch, uint64_t samples)
{
        uint64_t held_lock = holder_lock_since(&watcher->holders, &watch->holder, UINT64_MAX);

        add_sample(watcher, watch, THREAD_BLOCKED,
                   (struct sample_record){.repeats = true,
                                          .waits = describe_waits(&watch->awaited, held_lock)},
                   samples);
}

void watch_deinit(struct watch *watch)
{
        awaited_deinit(&watch->awaited);
}

/* False if the thread is not blocked now. */
static bool sample_blocked(struct watcher *watcher, struct watch *watch, uint64_t weight)
{
        struct sample_record sample = {.may_precede_mapping = true};
        struct stack_copy copy = {watcher, watch};
        struct user_context *context = &copy.blockage.context;

        awaited_deinit(&watch->awaited);
        switch (probe_state(watch->pid, watch->tid, &copy.blockage)) {
        case SEEN_ENDED:
                watch->ended = true;
                return false;
        case SEEN_ACTIVE:
                return false;
        case SEEN_BLOCKED_UNREADABLE:
                sink_diagnose(watcher->sink, 0, DIAG_BLOCKED_UNPLACED);
                sample.in_kernel = true;
                break;
        case SEEN_BLOCKED:
                context->extend = extend_stack;
                context->owner = &copy;
                probe_awaited(watch->pid, watch->tid, &copy.blockage, &watcher->sockets,
                              &watch->awaited);
                if (watch->awaited.is_memory_refused)
                        sink_diagnose(watcher->sink, 0, DIAG_MEMORY_REFUSED);
                sample.waits = describe_waits(&watch->awaited,
                                              holder_lock_now(&watcher->holders, &watch->holder));
                if (watcher->takes_stacks
                            ? !copy_stack(&copy, watch->stack_bytes ?: FIRST_STACK_BYTES)
                            : !is_unmoved(watch, context))
                        return false;
                sample.address = context->pc;
                sample.labels[LABEL_SYSTEM_CALL] =
                        copy.blockage.system_call[0] ? copy.blockage.system_call : NULL;
                sample.context = watcher->takes_stacks ? context : NULL;
                break;
        }
        add_sample(watcher, watch, THREAD_BLOCKED, sample, weight);
        return true;
}

/* While a thread runs or waits for a CPU, its account lags, and blocked_ns is too high. It is
 * right again by the time that the thread is seen blocked. */
static void add_blocked_time(struct watcher *watcher, struct watch *watch, uint64_t elapsed_ns)
{
        uint64_t due_ns = watch->blocked_ns > 0 ? (uint64_t)watch->blocked_ns : 0;
        uint64_t stolen_ns =
                saturating_sub(due_ns, 2 * elapsed_ns + UNSEEN_BLOCKED_NS + watcher->period_ns);
        uint64_t weight = (due_ns - stolen_ns) / watcher->period_ns;
        struct blockage blockage;

        if (weight == 0)
                return;
        /* A thread that has been woken shows no change in its account until it gets a CPU. */
        if (watch->still_blocked && probe_state(watch->pid, watch->tid, &blockage) == SEEN_ACTIVE)
                return;
        if (watch->still_blocked)
                repeat_blocked(watcher, watch, weight);
        else if (!sample_blocked(watcher, watch, weight))
                return;
        watch->still_blocked = watch->schedule.turns > 0;
        watch->blocked_ns -= (int64_t)(weight * watcher->period_ns + stolen_ns);
        watch->runnable_ns += stolen_ns;
        watch->late_ns = 0;
}

void watch_look(struct watcher *watcher, struct watch *watch)
{
        struct schedule before = watch->schedule;
        uint64_t now_ns = clock_now_ns();
        uint64_t elapsed_ns = now_ns - watch->looked_ns;
        bool is_late = elapsed_ns > watcher->late_gap_ns;

        if (!probe_schedule(watch->pid, watch->tid, &watch->schedule)) {
                watch->ended = true;
                watch->looked_ns = watch->looked_ns ?: now_ns;
                watch->gone_ns = is_late ? now_ns : 0;
                /* It woke and ended at some time since the last look: halfway, on average. */
                if (watch->still_blocked)
                        repeat_blocked(watcher, watch, elapsed_ns / 2 / watcher->period_ns);
                return;
        }
        watch->looked_ns = now_ns;
        watch->looked_samples = watch->samples;
        /* After an exec by another thread, the main thread's id has that thread's account. */
        if (!watch->begun || watch->schedule.running_ns < before.running_ns ||
            watch->schedule.runnable_ns < before.runnable_ns) {
                begin(watcher, watch);
                return add_blocked_time(watcher, watch, (uint64_t)watch->blocked_ns);
        }

        uint64_t runnable_ns = watch->schedule.runnable_ns - before.runnable_ns;

        watch->runnable_ns += runnable_ns;
        watcher->runnable_ns += runnable_ns;
        watch->blocked_ns += (int64_t)(elapsed_ns - runnable_ns -
                                       (watch->schedule.running_ns - before.running_ns));
        watch->late_ns += is_late ? elapsed_ns : 0;
        watch->still_blocked &= has_not_run(&before, &watch->schedule);
        if (!kernel_time_hidden(&watch->kernel, watch->schedule.running_ns))
                add_all_runnable_time(watcher, watch);
        add_blocked_time(watcher, watch, elapsed_ns);
        if (now_ns - watch->settled_ns >= SETTLE_GAP_NS) {
                struct task_stat thread;

                if (watch->schedule.running_ns != watch->settled_running_ns &&
                    task_stat_read(watch->pid, watch->tid, &thread))
                        watch->kernel.system_ns = thread.own_cpu.system_ns;
                kernel_time_settle(&watch->kernel, watch->settled_running_ns, false, watcher->sink);
                watch->settled_ns = now_ns;
                watch->settled_running_ns = watch->schedule.running_ns;
        }
}

/* A CPU timer fires only on a tick that finds the thread running, so on a busy machine a thread can
 * end with many periods unreported. They go where its last overrun went. */
void watch_settle(struct watcher *watcher, struct watch *watch)
{
        if (!watch->begun)
                return;
        kernel_time_settle(&watch->kernel, watch->schedule.running_ns, true, watcher->sink);
        add_all_runnable_time(watcher, watch);
        if (watcher->by_timer)
                repeat_sample(watcher, watch, THREAD_RUNNING,
                              kernel_time_missing(&watch->kernel, watch->schedule.running_ns));
}

/* Blocked time waits for the place where the thread is next seen blocked, which may never come. */
uint64_t watch_take_late_ns(struct watch *watch)
{
        uint64_t missed_ns = MIN(watch->late_ns, (uint64_t)MAX(watch->blocked_ns, 0));

        watch->late_ns = 0;
        return watch->begun ? missed_ns : 0;
}

/* The scheduler's account goes with a thread that ends. */
uint64_t watch_take_missed_ns(const struct watcher *watcher, struct watch *watch)
{
        uint64_t last_ns = saturating_sub(MIN(watch->died_ns, watch->gone_ns), watch->looked_ns);

        if (!watch->begun)
                return 0;
        return watch_take_late_ns(watch) +
               saturating_sub(last_ns,
                              (watch->samples - watch->looked_samples) * watcher->period_ns);
}
