/* A session: one measurement from its start to its last document, whatever the target. */
#include "psrun/session/session.h"

#include <pwd.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "psprof/clock.h"
#include "psrun/agent/signals.h"
#include "psrun/session/accounting.h"
#include "psrun/session/interval.h"
#include "psrun/session/timers.h"
#include "psrun/source/agent/remedy.h"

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
        target->has_descendants = options->children;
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
                .is_privileged = executable && executable->verdict == PRELOAD_PRIVILEGED,
        };
        describe_target(&session->target, options);
        thread_poll_init(&session->thread_poll);
        job_identify(&session->job);
        session->run = (struct run_description){
                .document = {.target = subject->kind,
                             .host = session->job.host,
                             .user = session->user,
                             .executable = subject->path,
                             .md5 = options->md5 && subject->path ? session->md5 : NULL,
                             .annotation = options->annotation,
                             .rank = session->job.rank},
                .run = {session->job.id, session->job.rank_count, options->ranks.text},
                .machine = &session->machine,
        };
        for (char *const *argument = subject->arguments; *argument; argument++)
                *vec_push(&session->run.document.arguments) = *argument;
        if (session->run.document.md5 && !executable_md5(subject->path, session->md5, err))
                return false;
        return publish_init(&session->publisher, options, default_prefix(options, subject),
                            &session->job, err);
}

void session_deinit(struct session *session)
{
        publish_deinit(&session->publisher);
        plan_deinit(&session->plan);
        thread_poll_deinit(&session->thread_poll);
        children_deinit(&session->children);
        machine_deinit(&session->machine);
        vec_deinit(&session->target.pids);
        vec_deinit(&session->target.names);
        vec_deinit(&session->run.document.arguments);
        free(session->user);
}

static void give_up_on_privileges(struct session *session)
{
        sources_deinit(&session->plan.sources);
        plan_diagnose(&session->plan, 0, DIAG_PRIVILEGED, session->executable->full_path);
}

bool session_start(struct session *session, int32_t pid, struct error *err)
{
        const struct plan_request request = {
                .options = session->options,
                .target = &session->target,
                .executable = session->executable,
                .machine = &session->machine,
                .child = session->target.kind == TARGET_COMMAND ? pid : 0,
                .rank_count = session->job.rank_count,
        };

        session->run.document.pid = session->pid = pid;
        if (!publish_check(&session->publisher, pid, err))
                return false;
        machine_probe(&session->machine, NULL);
        children_init(&session->children, &session->target);
        if (!plan_start(&session->plan, &request, err))
                return false;
        if (session->is_privileged)
                give_up_on_privileges(session);
        timers_start(session);
        return true;
}

bool session_wait(struct session *session, int fd)
{
        uint64_t wait_ns = timers_wait_ns(session);

        if (session->options->max_samples)
                wait_ns = MIN(wait_ns, SAMPLE_LIMIT_GAP_NS);
        return sources_wait(&session->plan.sources, fd, wait_ns);
}

bool session_advance(struct session *session)
{
        if (!sources_drain(&session->plan.sources) && session_is_attached(session))
                session->target_is_gone = true;
        session->ended = session->ended || interval_has_enough_samples(session);
        timers_run_due(session);
        return !session->ended && !session->target_is_gone;
}

void session_set_paused(struct session *session, bool paused)
{
        session->paused = paused;
        session->was_paused |= paused;
        if (session->measuring)
                sources_set_enabled(&session->plan.sources, !paused);
}

void session_request_checkpoint(struct session *session)
{
        if (session->measuring)
                session->due_ns[TIMER_CHECKPOINT] = 0;
}

void session_stop(struct session *session)
{
        interval_poll_threads(session, false);
        /* The live heap at the last poll comes from the records. */
        if (session->plan.measurement.heap_interval)
                sources_drain(&session->plan.sources);
        if (session->due_ns[TIMER_USAGE] != UINT64_MAX)
                recorder_poll_usage(session->plan.recorder,
                                    session->target.kind == TARGET_COMMAND ? session->pid : 0);
        vec_each(source, &session->plan.sources.list)
                (*source)->type->finish(*source);
}

/* The command is gone from /proc, but its parent has the exact figures. */
static struct cpu_time settle_command(struct session *session, const struct rusage *usage)
{
        struct cpu_time cpu = {timeval_ns(usage->ru_utime), timeval_ns(usage->ru_stime),
                               task_reaped_guest_ns()};

        accounting_note_background(&session->plan, session->pid);
        resources_close(&session->resources, usage);
        return cpu_time_add(cpu, interval_sum_processes(session).cpu);
}

static void note_fatal_sample(const struct plan *plan, const struct session_outcome *outcome)
{
        if (outcome->ending == ENDING_SIGNALED && outcome->status == SAMPLE_SIGNAL &&
            plan->measurement.class != CLASS_PERF)
                plan_diagnose(plan, 0, DIAG_SIGNAL_FATAL, remedy_by_perf(&plan->measurement, NULL));
}

bool session_finish(struct session *session, const struct session_outcome *outcome,
                    struct error *err)
{
        bool reaped = session->target.kind == TARGET_COMMAND && outcome->ending != ENDING_DETACHED;
        struct cpu_time cpu =
                reaped ? settle_command(session, &outcome->usage) : interval_cpu_so_far(session);

        if (!session->measuring) {
                interval_open(session, cpu);
                plan_diagnose(&session->plan, 0, DIAG_DELAY_TOO_LONG);
        }
        if (!reaped && session->options->resource_ns)
                interval_poll_resources(session);
        note_fatal_sample(&session->plan, outcome);
        session->run.document.status = outcome->status;
        sources_deinit(&session->plan.sources);
        if (interval_close(session, cpu, outcome->ending, err))
                return true;
        publish_rescue(&session->publisher, session->plan.recorder, &session->run, err);
        return false;
}
