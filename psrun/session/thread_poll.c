/* What the kernel says of the measured threads. */
#include "psrun/session/thread_poll.h"

#include "psprof/names.h"
#include "psrun/proc/cpus.h"
#include "psrun/proc/thread_state.h"

/* A thread's entry holds cpu_ns. A process's has tid 0, and holds last. */
struct earlier_use {
        struct {
                int32_t pid;
                int32_t tid;
        } key;
        uint64_t cpu_ns;
        struct cpu_time last;
};

/* The threads that want a CPU among those with one affinity. */
struct crowd {
        const char *affinity;
        unsigned runnable;
};

struct poll {
        struct names affinities;
        struct table crowds;
        unsigned machine_cpus;
        bool attaching;
        bool crowded;
};

void thread_poll_init(struct thread_poll *polls)
{
        *polls = (struct thread_poll){0};
        polls->earlier =
                table_empty(sizeof((struct earlier_use){0}.key), sizeof(struct earlier_use));
}

void thread_poll_deinit(struct thread_poll *polls)
{
        table_deinit(&polls->earlier);
}

static uint64_t cpu_since_attaching(struct thread_poll *polls, const struct thread_summary *thread,
                                    uint64_t cpu_ns, bool attaching)
{
        struct earlier_use wanted = {.key = {thread->pid, thread->tid}};
        struct earlier_use *earlier = attaching ? table_insert(&polls->earlier, &wanted, NULL)
                                                : table_find(&polls->earlier, &wanted);

        if (attaching)
                earlier->cpu_ns = cpu_ns;
        return earlier && earlier->cpu_ns <= cpu_ns ? cpu_ns - earlier->cpu_ns : cpu_ns;
}

static void poll_thread(struct thread_poll *polls, struct poll *poll, struct recorder *recorder,
                        const struct thread_summary *thread)
{
        unsigned cpus;
        AUTO_FREE char *affinity = cpus_of_thread(thread->tid, &cpus);
        bool confined = cpus && cpus < poll->machine_cpus;
        struct schedule schedule;
        struct task_stat stat = {0};

        if (!probe_schedule(thread->pid, thread->tid, &schedule) ||
            (confined && !task_stat_read(thread->pid, thread->tid, &stat)))
                return;
        struct record record = {
                .kind = RECORD_THREAD_USAGE,
                .pid = thread->pid,
                .tid = thread->tid,
                .usage = {cpu_since_attaching(polls, thread, schedule.running_ns, poll->attaching),
                          names_intern(&poll->affinities, affinity)},
        };

        sink_add(recorder_sink(recorder), &record);
        if (confined && stat.state == 'R') {
                struct crowd *crowd = table_insert(&poll->crowds, &record.usage.affinity, NULL);

                if (++crowd->runnable > cpus)
                        poll->crowded = true;
        }
}

void thread_poll_run(struct thread_poll *polls, struct recorder *recorder, unsigned machine_cpus,
                     bool attaching)
{
        struct poll poll = {.machine_cpus = machine_cpus, .attaching = attaching};

        poll.crowds = table_empty(sizeof(const char *), sizeof(struct crowd));
        for (size_t i = 0; i < recorder_thread_count(recorder); i++) {
                struct thread_summary thread = recorder_thread(recorder, i);

                if (!thread.ended && thread.tid > 0)
                        poll_thread(polls, &poll, recorder, &thread);
        }
        polls->polls++;
        polls->crowded_polls += poll.crowded;
        table_deinit(&poll.crowds);
        names_deinit(&poll.affinities);
}

bool thread_poll_take_crowding(struct thread_poll *polls)
{
        bool crowded = polls->crowded_polls >= 2 && polls->crowded_polls * 4 >= polls->polls;

        polls->polls = polls->crowded_polls = 0;
        return crowded;
}

void thread_poll_list_processes(const struct recorder *recorder, id_vec *pids)
{
        GUARD(table_deinit) struct table seen = table_of_keys(int32_t);

        vec_each(pid, pids)
                table_insert(&seen, pid, NULL);
        for (size_t i = 0; i < recorder_thread_count(recorder); i++) {
                struct thread_summary thread = recorder_thread(recorder, i);
                bool added = false;

                if (!thread.ended && thread.pid > 0)
                        table_insert(&seen, &thread.pid, &added);
                if (added)
                        *vec_push(pids) = thread.pid;
        }
}

struct task_stat thread_poll_sum(const id_vec *pids)
{
        struct task_stat sum = {0};
        struct task_stat stat;

        vec_each(pid, pids) {
                if (!task_stat_read(*pid, 0, &stat))
                        continue;
                sum.cpu = cpu_time_add(sum.cpu, stat.cpu);
                sum.minor_faults += stat.minor_faults;
                sum.major_faults += stat.major_faults;
                sum.virtual_kb += stat.virtual_kb;
                sum.resident_kb += stat.resident_kb;
        }
        return sum;
}

/* Forgets what has ended, so that memory stays flat and a pid can be used again. */
static void forget_ended(struct thread_poll *polls)
{
        struct task_stat stat;

        for (size_t i = polls->earlier.count; i-- > 0;) {
                struct earlier_use use = *(struct earlier_use *)table_at(&polls->earlier, i);

                if (!task_stat_read(use.key.pid, 0, &stat))
                        table_remove(&polls->earlier, &use);
        }
}

struct cpu_time thread_poll_attached_cpu(struct thread_poll *polls, const struct recorder *recorder,
                                         bool attaching)
{
        AUTO_VEC id_vec pids = {0};
        struct task_stat stat;

        thread_poll_list_processes(recorder, &pids);
        vec_each(pid, &pids) {
                if (!task_stat_read(*pid, 0, &stat))
                        continue;
                struct earlier_use *use =
                        table_insert(&polls->earlier, &(struct earlier_use){.key = {*pid}}, NULL);

                if (!attaching)
                        polls->attached_cpu = cpu_time_add(polls->attached_cpu,
                                                           cpu_time_since(stat.own_cpu, use->last));
                use->last = stat.own_cpu;
        }
        if (polls->earlier.count > 2 * recorder_thread_count(recorder) + pids.count || !pids.count)
                forget_ended(polls);
        return polls->attached_cpu;
}
