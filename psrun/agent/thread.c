/* Sampling the calling thread, by PAPI or by a timer. */
#include "psrun/agent/thread.h"

#include <sys/prctl.h>

#include "psprof/clock.h"
#include "psrun/agent/agent.h"
#include "psrun/agent/arch.h"
#include "psrun/agent/papi.h"
#include "psrun/agent/sample.h"
#include "psrun/agent/signals.h"
#include "psrun/agent/timer.h"

/* After so many samples a thread sends its name, and looks for code that came unannounced. */
#define SAMPLES_BETWEEN_CHECKS 1024
/* An event set, with its rings. */
#define PAPI_THREAD_BYTES (400 << 10)
/* The keys whose values glibc keeps in the thread's descriptor. */
#define INLINE_KEYS 32
/* Longer than a thread waits for room in its ring. */
#define RETIREMENT_PATIENCE_NS (500 * NS_PER_MS)

enum method { METHOD_NONE, METHOD_PAPI, METHOD_TIMER };

struct agent_thread {
        struct agent_ring ring;
        struct stack_bounds stack;
        struct cpu_timer timer;
        int32_t pid;
        enum method method;
        bool is_paused;
        enum sampling_failure failure;
        uint64_t reported_cpu_ns;
        uint64_t samples;
};

static THREAD_LOCAL struct agent_thread self;
static pthread_key_t ending_key;
static enum sampling_failure process_refusal;

/* Without a random first period, threads shorter than one would never be sampled. */
static uint64_t draw_chance(void)
{
        const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);

        return clock_now_ns() * golden_ratio >> 16;
}

static void report(enum message_kind kind, int32_t parent_pid, int32_t parent_tid)
{
        struct message_thread body = {
                .parent_pid = parent_pid,
                .parent_tid = parent_tid,
                .cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID),
                .failure = self.failure,
                .on_timer = self.method == METHOD_TIMER,
        };

        if (self.method == METHOD_NONE && kind >= MESSAGE_THREAD_STATUS)
                body.unsampled_ns = body.cpu_ns - self.reported_cpu_ns;
        self.reported_cpu_ns = body.cpu_ns;
        kernel_call(SYS_prctl, PR_GET_NAME, body.name);
        ring_send(&self.ring, kind, &body, sizeof(body));
}

/* A timer can stand in for PAPI where the event is a clock. */
static void start_sampling(void)
{
        uint32_t slot = (uint32_t)(self.ring.slot - agent.channel->slots);

        self.method = METHOD_NONE;
        self.failure = process_refusal;
        if (process_refusal || (!agent.settings.counters.count && !agent.settings.timer_period_ns))
                return;
        if (agent.settings.counters.count && !(self.failure = papi_start(draw_chance())))
                self.method = METHOD_PAPI;
        else if (cpu_timer_start(&self.timer, slot, draw_chance()))
                self.method = METHOD_TIMER;
        else if (!self.failure)
                self.failure = errno == EAGAIN ? FAILURE_NO_TIMER : FAILURE_TIMER_REFUSED;
}

static void stop_sampling(void)
{
        papi_stop();
        cpu_timer_stop(&self.timer);
}

static uint64_t address_space_bytes(void)
{
        return agent.settings.ring_bytes + (agent.settings.counters.count ? PAPI_THREAD_BYTES : 0);
}

static bool open_ring(void)
{
        self.pid = agent.pid;
        if (agent_is_orphaned())
                return false;
        if (!agent_reserve_address_space(address_space_bytes())) {
                channel_count_add(&agent.channel->threads_without_address_space, 1);
                return false;
        }
        if (ring_open(&self.ring))
                return true;
        agent_release_address_space(address_space_bytes());
        return false;
}

static void end(void *unused)
{
        (void)unused;
        if (!agent_is_active() || !self.ring.slot || !agent_enter())
                return;
        uint64_t mask = signals_block_all();

        stop_sampling();
        report(MESSAGE_THREAD_END, 0, 0);
        ring_close(&self.ring);
        agent_release_address_space(address_space_bytes());
        self.method = METHOD_NONE;
        agent_leave();
        signals_restore(mask);
}

/* Threads keep their values by the key's number, whichever C library made the key. So this takes
 * the last number that needs no allocation, and leaves the program its usual ones. */
bool thread_make_ending_key(struct thread_library library, pthread_key_t *key)
{
        pthread_key_t keys[INLINE_KEYS];
        size_t count = 0;

        while (count < INLINE_KEYS && (!count || keys[count - 1] < INLINE_KEYS - 1) &&
               library.key_create(&keys[count], end) == 0)
                count++;
        for (size_t i = 0; i + 1 < count; i++)
                library.key_delete(keys[i]);
        if (count)
                *key = keys[count - 1];
        return count;
}

/* With all signals blocked. */
static void begin(enum message_kind kind, int32_t parent_pid, int32_t parent_tid)
{
        if (!open_ring())
                return;
        report(kind, parent_pid, parent_tid);
        /* Later on, /proc may be out of the process's reach. */
        if (kind == MESSAGE_EXEC)
                maps_cover(&self.ring, 0);
        start_sampling();
        if (self.failure)
                report(MESSAGE_THREAD_STATUS, 0, 0);
}

static void give_up(enum sampling_failure failure)
{
        stop_sampling();
        report(MESSAGE_THREAD_STATUS, 0, 0);
        self.method = METHOD_NONE;
        self.failure = failure;
        report(MESSAGE_THREAD_STATUS, 0, 0);
}

static void give_up_signal(void)
{
        if (!agent_enter())
                return;
        give_up(FAILURE_SIGNAL_TAKEN);
        agent_leave();
}

static void take_sample(struct message_sample sample, const ucontext_t *context)
{
        if (agent.channel->state == CHANNEL_PAUSED)
                return;
        sample_send(&self.ring, sample, context, self.stack);
        if (++self.samples % SAMPLES_BETWEEN_CHECKS == 0)
                maps_want_scan();
        if (self.samples == 1 || self.samples % SAMPLES_BETWEEN_CHECKS == 0)
                report(MESSAGE_THREAD_STATUS, 0, 0);
}

static void take_overflow(uint32_t counter, uint64_t address, void *context)
{
        /* A counter's interrupt can come late, when the thread has entered the kernel. */
        if (address > INT64_MAX)
                address = arch_pc(context);
        if (agent.settings.uses_hardware && arch_call_was_interrupted(context))
                channel_count_add(&agent.channel->interrupted_calls, 1);
        take_sample((struct message_sample){address, agent.settings.counter_events[counter], 1},
                    context);
}

static void take_tick(const siginfo_t *info, const ucontext_t *context)
{
        struct message_sample sample = {arch_pc(context), agent.settings.timer_event,
                                        cpu_timer_weigh(&self.timer, info)};

        if (sample.weight)
                take_sample(sample, context);
}

static bool take_signal(siginfo_t *info, ucontext_t *context)
{
        bool is_tick = cpu_timer_sent(info);
        bool is_ours = is_tick || (agent.settings.counters.count &&
                                   (info->si_code == POLL_IN || info->si_code == POLL_HUP));

        /* Someone else's signal may hide an overflow's. In a child made by vfork or clone it is
         * the only kind that comes, and this state is the parent's. */
        if ((!is_ours && !agent_is_active()) || !agent_enter())
                return is_ours;
        if (agent_is_orphaned()) {
                stop_sampling();
                self.method = METHOD_NONE;
        } else if (is_tick && self.method == METHOD_TIMER) {
                take_tick(info, context);
        } else if (self.method == METHOD_PAPI && !papi_dispatch(info, context)) {
                stop_sampling();
                start_sampling();
                report(MESSAGE_THREAD_STATUS, 0, 0);
        }
        agent_leave();
        return is_ours;
}

struct thread_origin thread_as_origin(const pthread_attr_t *attributes)
{
        struct thread_origin origin = {self.ring.tid, signals_seem_blocked()};
        pthread_attr_t defaults;

        pthread_attr_init(&defaults);
        pthread_attr_getstacksize(attributes ? attributes : &defaults, &origin.stack_bytes);
        pthread_attr_destroy(&defaults);
        return origin;
}

void thread_begin(struct thread_origin origin, const void *outermost)
{
        if (self.pid || !agent_enter())
                return;
        self.stack = sample_thread_stack(outermost, origin.stack_bytes);
        signals_enter_thread(origin.signal_seems_blocked);
        pthread_setspecific(ending_key, &self);
        uint64_t mask = signals_block_all();

        begin(MESSAGE_THREAD_START, agent.pid, origin.creator_tid);
        agent_leave();
        signals_restore(mask);
}

void thread_begin_first(enum sampling_failure refusal)
{
        process_refusal = refusal;
        self.stack = sample_main_stack();
        signals_install((struct signal_taker){take_signal, give_up_signal});
        signals_enter_thread(false);
        thread_make_ending_key(
                (struct thread_library){NULL, pthread_key_create, pthread_key_delete}, &ending_key);
        pthread_setspecific(ending_key, &self);
        uint64_t mask = signals_block_all();

        if (!refusal)
                papi_load(SAMPLE_SIGNAL, take_overflow);
        ring_release_stale();
        begin(MESSAGE_EXEC, getppid(), getppid());
        signals_restore(mask);
}

void thread_restart_in_child(void)
{
        struct agent_thread parent = self;

        self = (struct agent_thread){.stack = parent.stack, .failure = parent.failure};
        papi_enter_child();
        cpu_timer_forget_all();
        ring_release_stale();
        if (parent.ring.slot)
                agent_release_address_space(address_space_bytes());
        if (parent.failure != FAILURE_SIGNAL_TAKEN)
                begin(MESSAGE_FORK, parent.pid, parent.ring.tid);
}

int32_t thread_id(void)
{
        return self.ring.tid ?: agent_thread_id();
}

struct stack_bounds thread_stack(void)
{
        return self.stack;
}

void thread_report_status(void)
{
        uint64_t mask = signals_block_all();

        report(MESSAGE_THREAD_STATUS, 0, 0);
        signals_restore(mask);
}

void thread_announce_code(const struct code_segment *segments, size_t count)
{
        uint64_t mask = signals_block_all();

        for (size_t i = 0; i < count; i++)
                maps_announce(&self.ring, segments[i]);
        signals_restore(mask);
}

void thread_pause(void)
{
        uint64_t mask = signals_block_all();

        stop_sampling();
        self.is_paused |= self.method != METHOD_NONE;
        self.method = METHOD_NONE;
        signals_restore(mask);
}

void thread_resume(void)
{
        uint64_t mask = signals_block_all();

        if (self.is_paused)
                start_sampling();
        self.is_paused = false;
        signals_restore(mask);
}

void thread_retire_all(enum sampling_failure cause)
{
        uint64_t mask = signals_block_all();
        uint64_t deadline_ns = clock_now_ns() + RETIREMENT_PATIENCE_NS;

        give_up(cause);
        agent.is_retired = true;
        while (agent.busy_threads && clock_now_ns() < deadline_ns)
                kernel_call(SYS_sched_yield);
        papi_disable_all();
        cpu_timer_disarm_all();
        signals_restore(mask);
        signals_hand_over();
}
