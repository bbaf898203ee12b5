/* A session: one measurement from its start to its last document, whatever the target. */
#include "psrun/session/session.h"

#include <poll.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "psprof/clock.h"
#include "psrun/session/accounting.h"
#include "psrun/session/interval.h"
#include "psrun/session/timers.h"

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
                .is_privileged = executable && executable->verdict == PRELOAD_PRIVILEGED,
        };
        describe_target(&session->target, options);
        thread_poll_init(&session->thread_poll);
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
                .sampled_ranks = options->ranks.text,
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
        thread_poll_deinit(&session->thread_poll);
        machine_deinit(&session->machine);
        vec_deinit(&session->target.pids);
        vec_deinit(&session->target.names);
        free(session->user);
}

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
        if (session->is_privileged)
                give_up_on_privileges(session);
        timers_start(session);
        return true;
}

bool session_wait(struct session *session, int fd)
{
        const struct source *source = session->plan.source;
        struct pollfd wakers[] = {{fd, POLLIN}, {source ? source->wake_fd : -1, POLLIN}};
        uint64_t wait_ns = timers_wait_ns(session);

        if (source && source->interval_ns)
                wait_ns = MIN(wait_ns, source->interval_ns);
        if (session->options->max_samples)
                wait_ns = MIN(wait_ns, SAMPLE_LIMIT_GAP_NS);
        struct timespec timeout = {(time_t)(wait_ns / NS_PER_SECOND),
                                   (long)(wait_ns % NS_PER_SECOND)};

        return ppoll(wakers, ARRAY_COUNT(wakers), &timeout, NULL) > 0 && wakers[0].revents;
}

bool session_advance(struct session *session)
{
        struct source *source = session->plan.source;

        if (source && !source->type->drain(source) && session_is_attached(session))
                session->target_is_gone = true;
        session->ended = session->ended || interval_has_enough_samples(session);
        timers_run_due(session);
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
                session->due_ns[TIMER_CHECKPOINT] = 0;
}

void session_stop(struct session *session)
{
        struct source *source = session->plan.source;

        interval_poll_threads(session, false);
        if (source)
                source->type->finish(source);
}

/* The command is gone from /proc, but its parent has the exact figures. */
static struct cpu_time settle_command(struct session *session, const struct rusage *usage)
{
        struct cpu_time cpu = {timeval_ns(usage->ru_utime), timeval_ns(usage->ru_stime)};

        accounting_note_background(&session->plan, session->run.pid);
        resources_close(&session->resources, usage);
        return cpu_time_add(cpu, interval_sum_processes(session).cpu);
}

bool session_finish(struct session *session, const struct session_outcome *outcome,
                    struct error *err)
{
        bool reaped = session->target.kind == TARGET_COMMAND && outcome->ending != ENDING_DETACHED;
        struct cpu_time cpu =
                reaped ? settle_command(session, &outcome->usage) : interval_cpu_so_far(session);

        if (!session->measuring) {
                interval_open(session, cpu);
                recorder_remark(session->plan.recorder, 0,
                                "The run ended before --delay was over, so nothing was measured. "
                                "Shorten the delay.");
        }
        if (!reaped && session->options->resource_ns)
                interval_poll_resources(session);
        session->run.status = outcome->status;
        plan_drop_source(&session->plan);
        if (interval_close(session, cpu, outcome->ending, err))
                return true;
        publish_rescue(&session->publisher, session->plan.recorder, &session->run, err);
        return false;
}
