/* The stretch of a session that goes into one document. */
#include "psrun/session/interval.h"

#include "psprof/clock.h"
#include "psrun/session/accounting.h"

struct task_stat interval_sum_processes(const struct session *session)
{
        AUTO_VEC id_vec pids = {0};

        if (!session_is_attached(session))
                *vec_push(&pids) = session->pid;
        thread_poll_list_processes(session->plan.recorder, &pids);
        return thread_poll_sum(&pids);
}

struct cpu_time interval_cpu_so_far(struct session *session)
{
        if (session->target.kind == TARGET_MACHINE)
                return task_machine_cpu();
        if (session_is_attached(session))
                return thread_poll_attached_cpu(&session->thread_poll, session->plan.recorder,
                                                false);
        return interval_sum_processes(session).cpu;
}

void interval_poll_threads(struct session *session, bool attaching)
{
        if (session->target.kind == TARGET_MACHINE)
                return;
        thread_poll_run(&session->thread_poll, session->plan.recorder, session->machine.cpu_count,
                        attaching);
        if (session_is_attached(session))
                thread_poll_attached_cpu(&session->thread_poll, session->plan.recorder, attaching);
        children_poll(&session->children);
}

void interval_open(struct session *session, struct cpu_time cpu)
{
        session->run.start = instant_now();
        session->interval_start_cpu = cpu;
        session->was_paused = session->paused;
}

static uint64_t uncharged_ns(const struct session *session, struct cpu_time cpu)
{
        return session->target.kind == TARGET_MACHINE
                       ? 0
                       : accounting_uncharged_ns(&session->plan,
                                                 cpu_time_since(cpu, session->interval_start_cpu));
}

struct cpu_time interval_describe(struct session *session, struct cpu_time cpu, enum ending ending)
{
        struct cpu_time used = cpu_time_since(cpu, session->interval_start_cpu);
        bool in_kernel = session->plan.measurement.domain == DOMAIN_KERNEL;

        *(in_kernel ? &used.system_ns : &used.user_ns) += uncharged_ns(session, cpu);
        run_set_times(&session->run, clock_now_ns() - session->run.start.monotonic_ns, used.user_ns,
                      used.system_ns);
        session->run.document.ending = ending;
        session->run.document.resources = session->resources.usage;
        session->run.document.resources.present = session->options->resource_ns;
        return used;
}

static struct event_totals own_totals(const struct session *session)
{
        struct event_totals sum = {0};

        for (uint32_t i = 0; i < session->plan.measurement.events.count; i++) {
                struct event_totals totals = recorder_totals(session->plan.recorder, i);

                sum.samples += totals.samples;
                sum.lost += totals.lost;
        }
        return sum;
}

struct event_totals interval_run_totals(const struct session *session)
{
        struct event_totals sum = own_totals(session);

        sum.samples += session->earlier_samples;
        sum.lost += session->earlier_lost;
        return sum;
}

bool interval_has_enough_samples(const struct session *session)
{
        uint64_t limit = session->options->max_samples;

        return limit && interval_run_totals(session).samples >= limit;
}

bool interval_close(struct session *session, struct cpu_time cpu, enum ending ending,
                    struct error *err)
{
        struct cpu_time used = interval_describe(session, cpu, ending);

        vec_each(source, &session->plan.sources.list)
                if ((*source)->type->conclude)
                        (*source)->type->conclude(*source);
        if (session->was_paused)
                plan_diagnose(&session->plan, 0, DIAG_PAUSED);
        else if (session->measuring && !session->is_privileged &&
                 !interval_has_enough_samples(session) &&
                 (session->target.kind == TARGET_COMMAND || session_is_attached(session)))
                accounting_compare(&session->plan, used);
        accounting_note_guest(&session->plan, used);
        if (uncharged_ns(session, cpu))
                plan_diagnose(&session->plan, 0, DIAG_UNCHARGED_TIME);
        if (session->target.names.count && !session->plan.measurement.counting &&
            !recorder_thread_count(session->plan.recorder))
                plan_diagnose(&session->plan, 0, DIAG_NO_SUCH_NAME);
        if (session->measuring)
                children_note(&session->children, &session->plan);
        if (session->target.kind == TARGET_MACHINE && session->plan.measurement.counting &&
            measurement_find(&session->plan.measurement, EVENT_CPU_CLOCK) <
                    session->plan.measurement.events.count)
                plan_diagnose(&session->plan, 0, DIAG_COUNT_IDLE_TIME);
        if (thread_poll_take_crowding(&session->thread_poll))
                plan_diagnose(&session->plan, 0, DIAG_CROWDED);
        return publish_interval(&session->publisher, session->plan.recorder, &session->run, err);
}

void interval_poll_resources(struct session *session)
{
        struct task_stat processes = interval_sum_processes(session);

        resources_poll(&session->resources, &processes);
}
