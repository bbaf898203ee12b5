/* Sampling the calling thread, by PAPI or by a timer. */
#include "psrun/agent/thread.h"

#include <pthread.h>
#include <sys/prctl.h>

#include "psprof/clock.h"
#include "psrun/agent/agent.h"
#include "psrun/agent/arch.h"
#include "psrun/agent/maps.h"
#include "psrun/agent/papi.h"
#include "psrun/agent/sample.h"
#include "psrun/agent/signals.h"
#include "psrun/agent/timer.h"

/* After so many samples a thread sends its name, and looks for code that came unannounced. */
#define SAMPLES_BETWEEN_CHECKS 1024

enum method { METHOD_NONE, METHOD_PAPI, METHOD_TIMER };

struct thread {
        struct ring ring;
        struct stack_bounds stack;
        struct cpu_timer timer;
        int32_t pid;
        enum method method;
        enum method paused_method;
        enum trouble trouble;
        uint64_t reported_cpu_ns;
        uint64_t samples;
};

static THREAD_LOCAL struct thread self;
static pthread_key_t ending_key;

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
                .trouble = self.trouble,
                .on_timer = self.method == METHOD_TIMER,
        };

        if (self.method == METHOD_NONE && kind >= MESSAGE_THREAD_STATUS)
                body.unsampled_ns = body.cpu_ns - self.reported_cpu_ns;
        self.reported_cpu_ns = body.cpu_ns;
        prctl(PR_GET_NAME, body.name);
        ring_send(&self.ring, kind, &body, sizeof(body));
}

static void use_timer(void)
{
        self.method = cpu_timer_start(&self.timer, draw_chance()) ? METHOD_TIMER : METHOD_NONE;
        if (self.method == METHOD_NONE && !self.trouble)
                self.trouble = TROUBLE_NO_TIMER;
}

/* Takes the outcome of an attempt to have PAPI sample. A timer can stand in for a clock. */
static void use_papi(enum trouble trouble)
{
        self.method = METHOD_PAPI;
        self.trouble = trouble;
        if (trouble)
                use_timer();
}

static void start_sampling(void)
{
        if (agent.settings.counter_count)
                use_papi(papi_start(draw_chance()));
        else
                use_timer();
}

static void stop_sampling(void)
{
        if (self.method == METHOD_PAPI)
                papi_pause();
        cpu_timer_stop(&self.timer);
}

static bool open_ring(void)
{
        self.pid = agent.pid;
        if (agent_is_orphaned())
                return false;
        if (ring_open(&self.ring))
                return true;
        channel_count_add(&agent.channel->threads_without_slot, 1);
        return false;
}

static void end(void *unused)
{
        (void)unused;
        if (!agent_is_active())
                return;
        uint64_t mask = signals_block_all();

        stop_sampling();
        papi_stop();
        report(MESSAGE_THREAD_END, 0, 0);
        ring_close(&self.ring);
        self.method = METHOD_NONE;
        signals_restore(mask);
}

static void begin(enum message_kind kind, int32_t parent_pid, struct thread_origin origin)
{
        signals_enter_thread(origin.signal_seems_blocked);
        pthread_setspecific(ending_key, &self);
        uint64_t mask = signals_block_all();

        if (open_ring()) {
                report(kind, parent_pid, origin.creator_tid);
                /* Later on, /proc may be out of the process's reach. */
                if (kind == MESSAGE_EXEC)
                        maps_cover(&self.ring, 0);
                start_sampling();
                if (self.trouble)
                        report(MESSAGE_THREAD_STATUS, 0, 0);
        }
        signals_restore(mask);
}

struct thread_origin thread_as_origin(void)
{
        return (struct thread_origin){self.ring.tid, signals_seem_blocked()};
}

void thread_begin(struct thread_origin origin, const void *outermost)
{
        self.stack = sample_stack_bounds(outermost);
        begin(MESSAGE_THREAD_START, agent.pid, origin);
}

void thread_begin_first(void)
{
        pthread_key_create(&ending_key, end);
        self.stack = sample_stack_bounds(NULL);
        ring_release_stale();
        begin(MESSAGE_EXEC, getppid(), (struct thread_origin){getppid()});
}

void thread_restart_in_child(void)
{
        struct thread parent = self;

        self = (struct thread){.stack = parent.stack, .trouble = parent.trouble};
        ring_release_stale();
        if (parent.trouble == TROUBLE_SIGNAL_TAKEN || !open_ring())
                return;
        report(MESSAGE_FORK, parent.pid, parent.ring.tid);
        if (parent.method == METHOD_PAPI)
                use_papi(papi_reopen(draw_chance()));
        else
                use_timer();
        if (self.trouble)
                report(MESSAGE_THREAD_STATUS, 0, 0);
}

void thread_report_status(void)
{
        uint64_t mask = signals_block_all();

        report(MESSAGE_THREAD_STATUS, 0, 0);
        signals_restore(mask);
}

void thread_pause(void)
{
        uint64_t mask = signals_block_all();

        stop_sampling();
        self.paused_method = self.method;
        self.method = METHOD_NONE;
        signals_restore(mask);
}

void thread_resume(void)
{
        uint64_t mask = signals_block_all();

        if (self.paused_method == METHOD_PAPI)
                use_papi(papi_reopen(draw_chance()));
        else if (self.paused_method == METHOD_TIMER)
                use_timer();
        signals_restore(mask);
}

void thread_give_up(enum trouble trouble)
{
        stop_sampling();
        report(MESSAGE_THREAD_STATUS, 0, 0);
        self.method = METHOD_NONE;
        self.trouble = trouble;
        report(MESSAGE_THREAD_STATUS, 0, 0);
}

static void take_sample(struct message_sample sample, const ucontext_t *context)
{
        if (agent.channel->state == CHANNEL_PAUSED)
                return;
        sample_send(&self.ring, sample, context, self.stack);
        if (++self.samples % SAMPLES_BETWEEN_CHECKS == 0)
                maps_doubt();
        if (self.samples == 1 || self.samples % SAMPLES_BETWEEN_CHECKS == 0)
                report(MESSAGE_THREAD_STATUS, 0, 0);
}

static void take_overflow(uint32_t counter, uint64_t address, void *context)
{
        /* A counter's interrupt can come late, when the thread has entered the kernel. */
        if (address > INT64_MAX)
                address = arch_pc(context);
        take_sample((struct message_sample){address, agent.settings.counters[counter].event, 1},
                    context);
}

static void take_tick(const siginfo_t *info, const ucontext_t *context)
{
        struct message_sample sample = {arch_pc(context), agent.settings.timer_event,
                                        cpu_timer_weigh(&self.timer, info)};

        if (sample.weight)
                take_sample(sample, context);
}

bool thread_take_signal(siginfo_t *info, ucontext_t *context)
{
        bool is_tick = cpu_timer_sent(info);
        bool is_overflow = agent.settings.counter_count &&
                           (info->si_code == POLL_IN || info->si_code == POLL_HUP);

        if (agent_is_orphaned()) {
                stop_sampling();
                self.method = METHOD_NONE;
        } else if (is_tick && self.method == METHOD_TIMER) {
                take_tick(info, context);
        } else if (is_overflow && self.method == METHOD_PAPI &&
                   !papi_dispatch(info, context, take_overflow)) {
                use_papi(papi_reopen(draw_chance()));
                report(MESSAGE_THREAD_STATUS, 0, 0);
        }
        return is_tick || is_overflow;
}
