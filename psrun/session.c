/* A session: one measurement from its start to its last document, whatever the target. */
#include "psrun/session.h"

#include <poll.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "psprof/clock.h"
#include "psprof/progress.h"
#include "psrun/accounting.h"

#define NEVER UINT64_MAX
/* A killed psrun may lose 5 s, or a tenth of the run. These leave time for the writing. */
#define FIRST_CHECKPOINT_NS (250 * NS_PER_MS)
#define CHECKPOINT_GAP_MIN_NS (4 * NS_PER_SECOND)
#define CHECKPOINT_SHARE 11
#define CHECKPOINT_RETRY_NS (100 * NS_PER_MS)
/* Threads are polled often at first, for the sake of short runs, and for a small share of the time
 * however many they are. */
#define CENSUS_GAP_MIN_NS (40 * NS_PER_MS)
#define CENSUS_GAP_MAX_NS (2 * NS_PER_SECOND)
#define CENSUS_COST_FACTOR 500
#define SAMPLE_LIMIT_GAP_NS (50 * NS_PER_MS)

static char *find_user(void)
{
        const struct passwd *entry = getpwuid(getuid());

        return entry ? alloc_string(entry->pw_name) : alloc_printf("%u", (unsigned)getuid());
}

static const char *default_prefix(const struct options *options,
                                  const struct session_subject *subject)
{
        if (subject->kind == TARGET_MACHINE)
                return "all";
        if (subject->kind != TARGET_PROCESSES)
                return text_base_name(subject->arguments[0]);
        if (options->names.words.count)
                return text_base_name(options->names.words.items[0]);
        return subject->path ? text_base_name(subject->path) : "process";
}

static void describe_target(struct target *target, const struct options *options)
{
        target->per_thread = options->per_thread || options->per_process;
        vec_each(pid, &options->pids)
                *vec_push(&target->pids) = *pid;
        vec_each(name, &options->names.words)
                *vec_push(&target->names) = *name;
}

bool session_init(struct session *session, const struct options *options,
                  const struct session_subject *subject, struct error *err)
{
        const struct executable *executable = subject->executable;

        *session = (struct session){
                .options = options,
                .executable = executable,
                .target = {.kind = subject->kind,
                           .executable = executable ? executable->path : NULL},
                .user = find_user(),
        };
        describe_target(&session->target, options);
        census_init(&session->census);
        job_identify(&session->job);
        session->run = (struct run_description){
                .target = subject->kind,
                .host = session->job.host,
                .user = session->user,
                .executable = subject->path,
                .arguments = subject->arguments,
                .md5 = options->md5 && subject->path ? session->md5 : NULL,
                .annotation = options->annotation,
                .job = session->job.id,
                .rank = session->job.rank,
                .rank_count = session->job.rank_count,
                .sampled_ranks = options->ranks,
                .machine = &session->machine,
                .resources = options->resource_ns ? &session->resources.usage : NULL,
        };
        if (session->run.md5 && !executable_md5(subject->path, session->md5, err))
                return false;
        return publish_init(&session->publisher, options, default_prefix(options, subject),
                            &session->job, err);
}

void session_deinit(struct session *session)
{
        publish_deinit(&session->publisher);
        plan_deinit(&session->plan);
        census_deinit(&session->census);
        machine_deinit(&session->machine);
        vec_deinit(&session->target.pids);
        vec_deinit(&session->target.names);
        free(session->user);
}

static bool is_attached(const struct session *session)
{
        return session->target.kind == TARGET_PROCESSES;
}

/* What the measured processes that are still there have used. */
static struct task_stat sum_processes(const struct session *session)
{
        AUTO_VEC process_vec pids = {0};

        if (!is_attached(session))
                *vec_push(&pids) = session->run.pid;
        census_list_processes(session->plan.recorder, &pids);
        return census_sum(&pids);
}

static struct cpu_time cpu_so_far(struct session *session)
{
        if (session->target.kind == TARGET_MACHINE)
                return task_machine_cpu();
        if (is_attached(session))
                return census_attached_cpu(&session->census, session->plan.recorder, false);
        return sum_processes(session).cpu;
}

static void poll_threads(struct session *session, bool attaching)
{
        if (session->target.kind == TARGET_MACHINE)
                return;
        census_poll(&session->census, session->plan.recorder, session->machine.cpu_count,
                    attaching);
        if (is_attached(session))
                census_attached_cpu(&session->census, session->plan.recorder, attaching);
}

static void open_interval(struct session *session, struct cpu_time cpu)
{
        session->interval_start_ns = clock_now_ns();
        session->interval_start_cpu = cpu;
        session->was_paused = session->paused;
        session->run.start_epoch_ns = clock_read_ns(CLOCK_REALTIME);
        accounting_note_class(&session->plan);
}

static void describe_interval(struct session *session, struct cpu_time cpu, enum run_ending ending)
{
        struct cpu_time used = cpu_time_since(cpu, session->interval_start_cpu);

        session->run.wall_ns = clock_now_ns() - session->interval_start_ns;
        session->run.user_ns = used.user_ns;
        session->run.system_ns = used.system_ns;
        session->run.ending = ending;
}

static struct event_totals interval_totals(const struct session *session)
{
        struct event_totals sum = {0};

        for (uint32_t i = 0; i < session->plan.measurement.events.count; i++) {
                struct event_totals totals = recorder_totals(session->plan.recorder, i);

                sum.samples += totals.samples;
                sum.lost += totals.lost;
        }
        return sum;
}

struct event_totals session_totals(const struct session *session)
{
        struct event_totals sum = interval_totals(session);

        sum.samples += session->earlier_samples;
        sum.lost += session->earlier_lost;
        return sum;
}

static bool has_enough_samples(const struct session *session)
{
        uint64_t limit = session->options->max_samples;

        return limit && session_totals(session).samples >= limit;
}

static bool close_interval(struct session *session, struct cpu_time cpu, enum run_ending ending,
                           struct error *err)
{
        bool privileged = session->executable && session->executable->gains_privileges;

        describe_interval(session, cpu, ending);
        if (session->was_paused)
                recorder_remark(session->plan.recorder, 0,
                                "The program paused the measuring with ps_hwpc_suspend, so only a "
                                "part of the run is here. PS_HWPC=off in the program's own "
                                "environment has it all measured.");
        else if (session->measuring && !privileged && !has_enough_samples(session) &&
                 (session->target.kind == TARGET_COMMAND || is_attached(session)))
                accounting_compare(&session->plan,
                                   (struct cpu_time){session->run.user_ns, session->run.system_ns});
        if (census_take_crowding(&session->census))
                accounting_note_crowding(&session->plan);
        return publish_interval(&session->publisher, session->plan.recorder, &session->run, err);
}

/* Each chore gives the time at which it is next due. */

static uint64_t begin(struct session *session, uint64_t now_ns)
{
        const struct options *options = session->options;
        struct source *source = session->plan.source;
        bool has_run = options->delay_ns || session->target.kind != TARGET_COMMAND;

        if (has_run)
                poll_threads(session, is_attached(session));
        if (source && options->delay_ns)
                source->type->set_enabled(source, !session->paused);
        session->measuring = true;
        open_interval(session, has_run ? cpu_so_far(session) : (struct cpu_time){0});
        session->due_ns[CHORE_CENSUS] = now_ns + CENSUS_GAP_MIN_NS;
        session->due_ns[CHORE_CHECKPOINT] = now_ns + FIRST_CHECKPOINT_NS;
        if (options->resource_ns)
                session->due_ns[CHORE_RESOURCES] = now_ns + CENSUS_GAP_MIN_NS;
        if (options->duration_ns)
                session->due_ns[CHORE_END] = now_ns + options->duration_ns;
        if (options->every_ns)
                session->due_ns[CHORE_INTERVAL] = now_ns + options->every_ns;
        return NEVER;
}

static uint64_t take_census(struct session *session, uint64_t now_ns)
{
        uint64_t before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        uint64_t gap_ns = MIN((now_ns - session->start_ns) / 2, CENSUS_GAP_MAX_NS);

        poll_threads(session, false);
        uint64_t cost_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;

        return now_ns + MAX(MAX(gap_ns, CENSUS_GAP_MIN_NS), cost_ns * CENSUS_COST_FACTOR);
}

static uint64_t poll_resources(struct session *session, uint64_t now_ns)
{
        struct task_stat processes = sum_processes(session);

        resources_poll(&session->resources, &processes);
        return now_ns + session->options->resource_ns;
}

static uint64_t end(struct session *session, uint64_t now_ns)
{
        (void)now_ns;
        session->ended = true;
        return NEVER;
}

static uint64_t next_interval(struct session *session, uint64_t now_ns)
{
        struct source *source = session->plan.source;
        uint64_t every_ns = session->options->every_ns;
        uint64_t late_ns = now_ns - session->due_ns[CHORE_INTERVAL];
        struct event_totals totals = session_totals(session);
        struct cpu_time cpu = cpu_so_far(session);
        uint64_t boundary_ns = clock_now_ns();
        struct error err = {0};

        poll_threads(session, false);
        /* An interval that cannot be written runs on into the next, so that nothing is lost. */
        if (close_interval(session, cpu, ENDING_DETACHED, &err)) {
                session->earlier_samples = totals.samples;
                session->earlier_lost = totals.lost;
                if (session->options->max_samples)
                        session->plan.measurement.sample_limit =
                                session->options->max_samples - totals.samples;
                recorder_reset(session->plan.recorder);
                if (source && source->type->reset)
                        source->type->reset(source);
                open_interval(session, cpu);
                session->run.start_epoch_ns -= session->interval_start_ns - boundary_ns;
                session->interval_start_ns = boundary_ns;
                session->due_ns[CHORE_CHECKPOINT] = now_ns + CHECKPOINT_GAP_MIN_NS;
                session->write_failed = false;
        } else if (!session->write_failed) {
                progress_clear();
                say("%s", err.message);
                session->write_failed = true;
        }
        return now_ns + every_ns - late_ns % every_ns;
}

static uint64_t checkpoint(struct session *session, uint64_t now_ns)
{
        describe_interval(session, cpu_so_far(session), ENDING_PARTIAL);
        if (!publish_checkpoint(&session->publisher, session->plan.recorder, &session->run))
                return now_ns + CHECKPOINT_RETRY_NS;
        return now_ns + MAX(CHECKPOINT_GAP_MIN_NS, (now_ns - session->start_ns) / CHECKPOINT_SHARE);
}

static uint64_t (*const chores[CHORE_COUNT])(struct session *, uint64_t now_ns) = {
        [CHORE_BEGIN] = begin, [CHORE_CENSUS] = take_census,     [CHORE_RESOURCES] = poll_resources,
        [CHORE_END] = end,     [CHORE_INTERVAL] = next_interval, [CHORE_CHECKPOINT] = checkpoint,
};

static void give_up_on_privileges(struct session *session)
{
        plan_drop_source(&session->plan);
        recorder_remark(session->plan.recorder, 0,
                        "%s is setuid, setgid or has capabilities, so the kernel lets nothing "
                        "measure it. Measure a copy without them, or run psrun as its owner.",
                        session->executable->full_path);
}

bool session_start(struct session *session, int32_t pid, struct error *err)
{
        const struct plan_request request = {
                .options = session->options,
                .target = &session->target,
                .executable = session->executable,
                .machine = &session->machine,
                .child = session->target.kind == TARGET_COMMAND ? pid : 0,
        };

        session->run.pid = pid;
        if (!publish_check(&session->publisher, pid, err))
                return false;
        machine_probe(&session->machine, NULL);
        if (!plan_start(&session->plan, &request, err))
                return false;
        if (session->executable && session->executable->gains_privileges)
                give_up_on_privileges(session);
        for (size_t i = 0; i < CHORE_COUNT; i++)
                session->due_ns[i] = NEVER;
        session->start_ns = clock_now_ns();
        if (session->options->delay_ns)
                session->due_ns[CHORE_BEGIN] = session->start_ns + session->options->delay_ns;
        else
                begin(session, session->start_ns);
        return true;
}

bool session_wait(struct session *session, int fd)
{
        const struct source *source = session->plan.source;
        struct pollfd wakers[] = {{fd, POLLIN}, {source ? source->wake_fd : -1, POLLIN}};
        uint64_t now_ns = clock_now_ns();
        uint64_t wait_ns = source && source->interval_ns ? source->interval_ns : NEVER;

        if (session->options->max_samples)
                wait_ns = MIN(wait_ns, SAMPLE_LIMIT_GAP_NS);
        for (size_t i = 0; i < CHORE_COUNT; i++)
                wait_ns = MIN(wait_ns, session->due_ns[i] - MIN(now_ns, session->due_ns[i]));
        struct timespec timeout = {(time_t)(wait_ns / NS_PER_SECOND),
                                   (long)(wait_ns % NS_PER_SECOND)};

        return ppoll(wakers, ARRAY_COUNT(wakers), &timeout, NULL) > 0 && wakers[0].revents;
}

bool session_advance(struct session *session)
{
        struct source *source = session->plan.source;

        if (source && !source->type->drain(source) && is_attached(session))
                session->target_is_gone = true;
        session->ended = session->ended || has_enough_samples(session);
        uint64_t now_ns = clock_now_ns();

        for (size_t i = 0; i < CHORE_COUNT && !session->ended; i++)
                if (session->due_ns[i] <= now_ns)
                        session->due_ns[i] = chores[i](session, now_ns);
        return !session->ended && !session->target_is_gone;
}

void session_set_paused(struct session *session, bool paused)
{
        struct source *source = session->plan.source;

        session->paused = paused;
        session->was_paused |= paused;
        if (source && session->measuring)
                source->type->set_enabled(source, !paused);
}

void session_request_checkpoint(struct session *session)
{
        if (session->measuring)
                session->due_ns[CHORE_CHECKPOINT] = 0;
}

void session_stop(struct session *session)
{
        struct source *source = session->plan.source;

        poll_threads(session, false);
        if (source)
                source->type->finish(source);
}

static uint64_t timeval_ns(struct timeval time)
{
        return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_usec * 1000;
}

/* The command is gone from /proc, but its parent has the exact figures. */
static struct cpu_time settle_command(struct session *session, const struct rusage *usage)
{
        struct cpu_time cpu = {timeval_ns(usage->ru_utime), timeval_ns(usage->ru_stime)};

        accounting_note_background(&session->plan, session->run.pid);
        resources_close(&session->resources, usage);
        return cpu_time_add(cpu, sum_processes(session).cpu);
}

bool session_finish(struct session *session, const struct session_outcome *outcome,
                    struct error *err)
{
        bool reaped = session->target.kind == TARGET_COMMAND && outcome->ending != ENDING_DETACHED;
        struct cpu_time cpu =
                reaped ? settle_command(session, &outcome->usage) : cpu_so_far(session);

        if (!session->measuring) {
                open_interval(session, cpu);
                recorder_remark(session->plan.recorder, 0,
                                "The run ended before --delay was over, so nothing was measured. "
                                "Shorten the delay.");
        }
        if (!reaped && session->options->resource_ns)
                poll_resources(session, 0);
        session->run.status = outcome->status;
        plan_drop_source(&session->plan);
        return close_interval(session, cpu, outcome->ending, err);
}
