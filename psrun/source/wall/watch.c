/* The scheduler's account says how long a thread ran and waited for a CPU, and the rest of the
 * time it was blocked. So the shares hold even when psrun itself gets to look late. */
#include "psrun/source/wall/watch.h"

#include "psprof/clock.h"
#include "psrun/record/polling.h"

#define SETTLE_GAP_NS (50 * NS_PER_MS)
/* Blocked time that went unseen for longer is taken to be stolen by a hypervisor. */
#define UNSEEN_BLOCKED_NS (200 * NS_PER_MS)
/* A thread's start is rounded down to 10 ms. */
#define START_ERROR_NS (5 * NS_PER_MS)
#define FIRST_STACK_BYTES (32 << 10)
#define STACK_BYTES_MAX (8 << 20)

static uint64_t smaller(uint64_t a, uint64_t b)
{
        return a < b ? a : b;
}

static uint64_t excess(uint64_t a, uint64_t b)
{
        return a > b ? a - b : 0;
}

static void add_sample(struct watcher *watcher, const struct watch *watch,
                       struct sample_record sample, uint64_t weight)
{
        struct record record = {RECORD_SAMPLE, watch->pid, watch->tid, .sample = sample};

        record.sample.weight = (uint32_t)smaller(weight, UINT32_MAX);
        recorder_add(watcher->recorder, &record);
}

/* With many threads, a new one can be found long after its start. Its account begins there. */
static void make_up_for_lateness(const struct watcher *watcher, struct watch *watch,
                                 uint64_t start_boot_ns)
{
        uint64_t age_ns = excess(clock_read_ns(CLOCK_BOOTTIME), start_boot_ns + START_ERROR_NS);

        if (start_boot_ns < watcher->enabled_boot_ns || age_ns < 2 * START_ERROR_NS)
                return;
        watch->runnable_ns = watch->schedule.runnable_ns;
        watch->blocked_ns =
                (int64_t)excess(age_ns, watch->schedule.running_ns + watch->schedule.runnable_ns);
}

static void begin(struct watcher *watcher, struct watch *watch)
{
        struct task_stat thread = {0};

        watch->still_blocked = false;
        watch->blocked_ns = 0;
        watch->runnable_ns = 0;
        watch->settled_ns = watch->looked_ns;
        watch->settled_running_ns = watch->earlier_running_ns = watch->schedule.running_ns;
        watch->earlier_samples =
                recorder_running_samples(watcher->recorder, watch->pid, watch->tid);
        watch->ended = !task_stat_read(watch->pid, watch->tid, &thread);
        watch->counted_system_ns = watch->system_ns = thread.own_cpu.system_ns;
        if (!watch->begun)
                make_up_for_lateness(watcher, watch, thread.start_boot_ns);
        watch->begun = true;
        if (!watch->ended)
                recorder_add(watcher->recorder, &(struct record){RECORD_THREAD_NAME, watch->pid,
                                                                 watch->tid, .name = thread.name});
}

static uint64_t missing_samples(const struct watcher *watcher, const struct watch *watch,
                                uint64_t running_ns)
{
        uint64_t samples = recorder_running_samples(watcher->recorder, watch->pid, watch->tid);

        return excess(excess(running_ns, watch->earlier_running_ns) / watcher->period_ns,
                      excess(samples, watch->earlier_samples));
}

/* The CPU clock's samples arrive late, so the comparison is with the running time of a while ago.
 */
static void add_system_time(struct watcher *watcher, struct watch *watch, uint64_t running_ns)
{
        uint64_t missing = missing_samples(watcher, watch, running_ns);
        uint64_t unspent_ns = excess(watch->system_ns, watch->counted_system_ns);

        missing = smaller(missing, unspent_ns / watcher->period_ns);
        watch->counted_system_ns += missing * watcher->period_ns;
        add_sample(watcher, watch, (struct sample_record){.in_kernel = true}, missing);
}

static void add_runnable_time(struct watcher *watcher, struct watch *watch)
{
        uint64_t weight = watch->runnable_ns / watcher->period_ns;

        if (weight > 0 && recorder_repeat_sample(watcher->recorder, watch->pid, watch->tid,
                                                 THREAD_RUNNABLE, weight))
                watch->runnable_ns -= weight * watcher->period_ns;
}

static bool has_not_run(const struct schedule *before, const struct schedule *after)
{
        return before->turns == after->turns && before->running_ns == after->running_ns;
}

/* False if the thread ran meanwhile, since the copy could then show callers that never were. */
static bool copy_stack(struct watcher *watcher, struct watch *watch, struct blockage *blockage)
{
        struct schedule schedule;
        struct blockage again;
        size_t stack_bytes = FIRST_STACK_BYTES;

        while (probe_stack(watch->tid, &blockage->context, stack_bytes, &watcher->stack) &&
               stack_bytes < STACK_BYTES_MAX &&
               recorder_needs_more_stack(watcher->recorder, watch->pid, &blockage->context))
                stack_bytes *= 4;
        if (!probe_schedule(watch->pid, watch->tid, &schedule) ||
            !has_not_run(&watch->schedule, &schedule))
                return false;
        return schedule.turns > 0 ||
               (probe_state(watch->pid, watch->tid, &again) == SEEN_BLOCKED &&
                again.context.pc == blockage->context.pc &&
                again.context.stack_address == blockage->context.stack_address);
}

/* False if the thread is not blocked now. */
static bool sample_blocked(struct watcher *watcher, struct watch *watch, uint64_t weight)
{
        struct sample_record sample = {.state = THREAD_BLOCKED};
        struct blockage blockage;

        switch (probe_state(watch->pid, watch->tid, &blockage)) {
        case SEEN_ENDED:
                watch->ended = true;
                return false;
        case SEEN_ACTIVE:
                return false;
        case SEEN_BLOCKED_UNREADABLE:
                recorder_remark(watcher->recorder, 0,
                                "Some threads' blocked time has no place, and is shown as "
                                "[kernel]: the user may not read their /proc/PID/syscall. Start "
                                "the program with psrun, or run psrun with CAP_SYS_PTRACE.");
                sample.in_kernel = true;
                break;
        case SEEN_BLOCKED:
                if (watcher->stacks && !copy_stack(watcher, watch, &blockage))
                        return false;
                sample.address = blockage.context.pc;
                sample.system_call = blockage.system_call[0] ? blockage.system_call : NULL;
                sample.context = watcher->stacks ? &blockage.context : NULL;
                break;
        }
        add_sample(watcher, watch, sample, weight);
        return true;
}

/* While a thread runs or waits for a CPU, its account lags, and blocked_ns is too high. It is
 * right again by the time that the thread is seen blocked. */
static void add_blocked_time(struct watcher *watcher, struct watch *watch, uint64_t elapsed_ns)
{
        uint64_t due_ns = watch->blocked_ns > 0 ? (uint64_t)watch->blocked_ns : 0;
        uint64_t stolen_ns =
                excess(due_ns, 2 * elapsed_ns + UNSEEN_BLOCKED_NS + watcher->period_ns);
        uint64_t weight = (due_ns - stolen_ns) / watcher->period_ns;
        struct blockage blockage;

        if (weight == 0)
                return;
        /* A thread that has been woken shows no change in its account until it gets a CPU. */
        if (watch->still_blocked && probe_state(watch->pid, watch->tid, &blockage) == SEEN_ACTIVE)
                return;
        if (!(watch->still_blocked && recorder_repeat_sample(watcher->recorder, watch->pid,
                                                             watch->tid, THREAD_BLOCKED, weight)) &&
            !sample_blocked(watcher, watch, weight))
                return;
        watch->still_blocked = watch->schedule.turns > 0;
        watch->blocked_ns -= (int64_t)(weight * watcher->period_ns + stolen_ns);
        watch->runnable_ns += stolen_ns;
}

void watch_look(struct watcher *watcher, struct watch *watch)
{
        struct schedule before = watch->schedule;
        uint64_t now_ns = clock_now_ns();
        uint64_t elapsed_ns = now_ns - watch->looked_ns;

        if (!probe_schedule(watch->pid, watch->tid, &watch->schedule)) {
                watch->ended = true;
                /* It woke and ended at some time since the last look: halfway, on average. */
                if (watch->still_blocked)
                        recorder_repeat_sample(watcher->recorder, watch->pid, watch->tid,
                                               THREAD_BLOCKED, elapsed_ns / 2 / watcher->period_ns);
                return;
        }
        watch->looked_ns = now_ns;
        /* After an exec by another thread, the main thread's id has that thread's account. */
        if (!watch->begun || watch->schedule.running_ns < before.running_ns ||
            watch->schedule.runnable_ns < before.runnable_ns)
                return begin(watcher, watch);

        uint64_t runnable_ns = watch->schedule.runnable_ns - before.runnable_ns;

        watch->runnable_ns += runnable_ns;
        watch->blocked_ns += (int64_t)(elapsed_ns - runnable_ns -
                                       (watch->schedule.running_ns - before.running_ns));
        watch->still_blocked &= has_not_run(&before, &watch->schedule);
        add_runnable_time(watcher, watch);
        add_blocked_time(watcher, watch, elapsed_ns);
        if (now_ns - watch->settled_ns >= SETTLE_GAP_NS) {
                struct task_stat thread;

                if (watch->schedule.running_ns != watch->settled_running_ns &&
                    task_stat_read(watch->pid, watch->tid, &thread))
                        watch->system_ns = thread.own_cpu.system_ns;
                add_system_time(watcher, watch, watch->settled_running_ns);
                watch->settled_ns = now_ns;
                watch->settled_running_ns = watch->schedule.running_ns;
        }
}

/* A CPU timer fires only on a tick that finds the thread running, so on a busy machine a thread can
 * end with many periods unreported. They go where its last overrun went. */
void watch_settle(struct watcher *watcher, struct watch *watch)
{
        if (!watch->begun || !recorder_knows_thread(watcher->recorder, watch->pid, watch->tid))
                return;
        add_runnable_time(watcher, watch);
        add_system_time(watcher, watch, watch->schedule.running_ns);

        uint64_t missing = missing_samples(watcher, watch, watch->schedule.running_ns);

        if (missing > 0 && watcher->by_timer)
                recorder_repeat_sample(watcher->recorder, watch->pid, watch->tid, THREAD_RUNNING,
                                       missing);
}
