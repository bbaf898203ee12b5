/* What a session does by the clock. */
#include "psrun/session/timers.h"

#include <sys/param.h>

#include "psprof/clock.h"
#include "psprof/progress.h"
#include "psrun/session/interval.h"

#define NEVER UINT64_MAX
/* A killed psrun may lose 5 s, or a tenth of the run. These leave time for the writing. */
#define FIRST_CHECKPOINT_NS (250 * NS_PER_MS)
#define CHECKPOINT_GAP_MIN_NS (4 * NS_PER_SECOND)
#define CHECKPOINT_SHARE 11
#define CHECKPOINT_RETRY_NS (100 * NS_PER_MS)
/* Threads are polled often at first, for the sake of short runs, and for a small share of the time
 * however many they are. */
#define THREAD_POLL_GAP_MIN_NS (40 * NS_PER_MS)
#define THREAD_POLL_GAP_MAX_NS (2 * NS_PER_SECOND)
#define THREAD_POLL_COST_FACTOR 500
#define USAGE_POLL_COST_FACTOR 300

/* Each timer gives the time at which it is next due. */

static uint64_t begin(struct session *session, uint64_t now_ns)
{
        const struct options *options = session->options;
        bool has_run = options->delay_ns || session->target.kind != TARGET_COMMAND;

        if (has_run)
                interval_poll_threads(session, session_is_attached(session));
        if (options->delay_ns)
                sources_set_enabled(&session->plan.sources, !session->paused);
        children_begin(&session->children, &session->plan);
        session->measuring = true;
        interval_open(session, has_run ? interval_cpu_so_far(session) : (struct cpu_time){0});
        session->due_ns[TIMER_THREAD_POLL] = now_ns + THREAD_POLL_GAP_MIN_NS;
        session->due_ns[TIMER_CHECKPOINT] = now_ns + FIRST_CHECKPOINT_NS;
        if (!session->plan.measurement.counting && session->target.kind != TARGET_MACHINE) {
                recorder_begin_usage(session->plan.recorder, has_run ? 0 : session->pid);
                session->due_ns[TIMER_USAGE] = now_ns + USAGE_GAP_MIN_NS;
        }
        if (options->resource_ns && has_run) {
                interval_poll_resources(session);
                resources_restart(&session->resources);
        }
        if (options->resource_ns)
                session->due_ns[TIMER_RESOURCES] = now_ns + THREAD_POLL_GAP_MIN_NS;
        if (options->duration_ns)
                session->due_ns[TIMER_END] = now_ns + options->duration_ns;
        if (options->every_ns)
                session->due_ns[TIMER_INTERVAL] = now_ns + options->every_ns;
        return NEVER;
}

static uint64_t poll_threads(struct session *session, uint64_t now_ns)
{
        uint64_t before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        uint64_t gap_ns = MIN((now_ns - session->start_ns) / 2, THREAD_POLL_GAP_MAX_NS);

        interval_poll_threads(session, false);
        uint64_t cost_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;

        return now_ns + MAX(MAX(gap_ns, THREAD_POLL_GAP_MIN_NS),
                            MIN(cost_ns * THREAD_POLL_COST_FACTOR, now_ns - session->start_ns));
}

static uint64_t poll_resources(struct session *session, uint64_t now_ns)
{
        interval_poll_resources(session);
        return now_ns + session->options->resource_ns;
}

static uint64_t poll_usage(struct session *session, uint64_t now_ns)
{
        uint64_t before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        uint64_t gap_ns = recorder_poll_usage(session->plan.recorder, 0);
        uint64_t cost_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;

        return now_ns +
               MAX(gap_ns, MIN(cost_ns * USAGE_POLL_COST_FACTOR, (now_ns - session->start_ns) / 2));
}

static uint64_t end(struct session *session, uint64_t now_ns)
{
        (void)now_ns;
        session->ended = true;
        return NEVER;
}

static uint64_t next_interval(struct session *session, uint64_t now_ns)
{
        uint64_t every_ns = session->options->every_ns;
        uint64_t late_ns = now_ns - session->due_ns[TIMER_INTERVAL];
        struct event_totals totals = interval_run_totals(session);
        struct cpu_time cpu = interval_cpu_so_far(session);
        struct instant boundary = instant_now();
        struct error err = {0};

        interval_poll_threads(session, false);
        if (session->due_ns[TIMER_USAGE] != NEVER)
                session->due_ns[TIMER_USAGE] = poll_usage(session, now_ns);
        if (session->options->resource_ns)
                interval_poll_resources(session);
        /* An interval that cannot be written runs on into the next, so that nothing is lost. */
        if (interval_close(session, cpu, ENDING_DETACHED, &err)) {
                session->earlier_samples = totals.samples;
                session->earlier_lost = totals.lost;
                if (session->options->max_samples)
                        session->plan.measurement.sample_limit =
                                session->options->max_samples - totals.samples;
                plan_reset(&session->plan);
                interval_open(session, cpu);
                resources_restart(&session->resources);
                session->run.start = boundary;
                session->due_ns[TIMER_CHECKPOINT] = now_ns + CHECKPOINT_GAP_MIN_NS;
                session->write_failed = false;
        } else {
                publish_withdraw_interval(&session->publisher);
                progress_clear();
                if (!session->write_failed)
                        say("%s", err.message);
                session->write_failed = true;
        }
        return now_ns + every_ns - late_ns % every_ns;
}

static uint64_t checkpoint(struct session *session, uint64_t now_ns)
{
        interval_describe(session, interval_cpu_so_far(session), ENDING_PARTIAL);
        if (!publish_checkpoint(&session->publisher, session->plan.recorder, &session->run))
                return now_ns + CHECKPOINT_RETRY_NS;
        return now_ns + MAX(CHECKPOINT_GAP_MIN_NS, (now_ns - session->start_ns) / CHECKPOINT_SHARE);
}

static uint64_t (*const timers[TIMER_COUNT])(struct session *, uint64_t now_ns) = {
        [TIMER_BEGIN] = begin,
        [TIMER_THREAD_POLL] = poll_threads,
        [TIMER_RESOURCES] = poll_resources,
        [TIMER_USAGE] = poll_usage,
        [TIMER_END] = end,
        [TIMER_INTERVAL] = next_interval,
        [TIMER_CHECKPOINT] = checkpoint,
};

void timers_start(struct session *session)
{
        for (size_t i = 0; i < TIMER_COUNT; i++)
                session->due_ns[i] = NEVER;
        session->start_ns = clock_now_ns();
        if (session->options->delay_ns)
                session->due_ns[TIMER_BEGIN] = session->start_ns + session->options->delay_ns;
        else
                begin(session, session->start_ns);
}

uint64_t timers_wait_ns(const struct session *session)
{
        uint64_t now_ns = clock_now_ns();
        uint64_t next_ns = NEVER;

        for (size_t i = 0; i < TIMER_COUNT; i++)
                next_ns = MIN(next_ns, session->due_ns[i]);
        return next_ns - MIN(now_ns, next_ns);
}

void timers_run_due(struct session *session)
{
        uint64_t now_ns = clock_now_ns();

        for (size_t i = 0; i < TIMER_COUNT && !session->ended; i++)
                if (session->due_ns[i] <= now_ns)
                        session->due_ns[i] = timers[i](session, now_ns);
}
