/* Finding, from outside, the work that the agent cannot know it misses.
 *
 * A bare system call can make a thread or a process, replace the program, or block the sample's
 * signal. /proc shows each of these. A task must show it at two looks, and have worked between
 * them, since the agent's news of it may just be on its way. */
#include "psrun/source/agent/unseen.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "psprof/clock.h"
#include "psrun/agent/signals.h"
#include "psrun/proc/tasks.h"
#include "psrun/source/agent/remedy.h"

#define LOOK_GAP_MIN_NS (50 * NS_PER_MS)
#define LOOK_COST_FACTOR 300
#define NOTABLE_NS (30 * NS_PER_MS)
/* The agent's own handler blocks these too, and the C library lets no program do so. */
#define C_LIBRARY_SIGNALS (UINT64_C(3) << 31)

enum sign { SIGN_NONE, SIGN_UNKNOWN_THREAD, SIGN_NO_AGENT, SIGN_BLOCKED };

struct watched_task {
        int32_t tid;
        uint32_t look;         /* the last that found it */
        uint64_t user_ns;      /* at that look */
        uint64_t unsampled_ns; /* that has yet to be told */
        enum sign sign;        /* the last that it showed */
};

struct look {
        struct unseen *unseen;
        const struct decoder *decoder;
        struct unseen_excuses excuses;
};

void unseen_init(struct unseen *unseen)
{
        *unseen = (struct unseen){table_empty(sizeof(int32_t), sizeof(struct watched_task)),
                                  clock_now_ns()};
        unseen->next_look_ns = unseen->began_ns + LOOK_GAP_MIN_NS;
}

void unseen_deinit(struct unseen *unseen)
{
        table_deinit(&unseen->tasks);
}

static uint64_t signal_set(const char *status, const char *label)
{
        const char *field = strstr(status, label);

        return field ? strtoull(field + strlen(label), NULL, 16) : 0;
}

static enum sign read_signals(int32_t pid, int32_t tid)
{
        char status[4096];

        /* A thread that is ending shows no handlers at all. */
        if (!proc_read_thread_file(pid, tid, "status", status, sizeof(status)) ||
            !strstr(status, "\nSigCgt:") || !strstr(status, "\nVmSize:"))
                return SIGN_NONE;
        uint64_t blocked = signal_set(status, "\nSigBlk:");

        if (!(signal_set(status, "\nSigCgt:") & SAMPLE_BIT))
                return SIGN_NO_AGENT;
        return (signal_set(status, "\nSigPnd:") & blocked & SAMPLE_BIT) &&
                               (blocked & C_LIBRARY_SIGNALS) != C_LIBRARY_SIGNALS
                       ? SIGN_BLOCKED
                       : SIGN_NONE;
}

static enum sign find_sign(const struct look *look, int32_t pid, int32_t tid)
{
        const struct decoded_thread *thread = table_find(&look->decoder->threads, &tid);
        enum sign sign = SIGN_NO_AGENT;

        if (table_find(&look->decoder->pids, &pid))
                sign = !thread            ? SIGN_UNKNOWN_THREAD
                       : thread->is_noted ? SIGN_NONE
                                          : read_signals(pid, tid);
        bool is_excused = (look->excuses.threads && !thread) ||
                          (look->excuses.processes && sign == SIGN_NO_AGENT);

        return is_excused ? SIGN_NONE : sign;
}

static void tell(const struct look *look, struct watched_task *task, const char *name)
{
        struct sink *sink = look->decoder->sink;
        const char *remedy = remedy_by_perf(look->decoder->measurement, NULL);

        if (task->sign == SIGN_UNKNOWN_THREAD)
                sink_diagnose(sink, task->unsampled_ns, DIAG_THREADS_UNSEEN, remedy);
        else if (task->sign == SIGN_NO_AGENT)
                sink_diagnose(sink, task->unsampled_ns, DIAG_PROGRAM_UNSEEN, name, remedy);
        else
                sink_diagnose(sink, 0, DIAG_SIGNAL_BLOCKED, remedy);
        task->unsampled_ns = 0;
}

/* With tid 0, the whole process and the children that it has waited for. */
static void look_at_task(const struct look *look, int32_t pid, int32_t tid)
{
        int32_t id = tid ? tid : pid;
        struct task_stat stat;

        if (!task_stat_read(pid, tid, &stat))
                return;
        struct watched_task *task = table_insert(&look->unseen->tasks, &id, NULL);
        uint64_t user_ns = tid ? stat.own_cpu.user_ns : stat.cpu.user_ns;
        uint64_t worked_ns = user_ns - MIN(task->user_ns, user_ns);
        enum sign sign =
                worked_ns && !look->excuses.is_paused ? find_sign(look, pid, id) : SIGN_NONE;
        bool is_known = table_find(&look->decoder->threads, &id);

        task->look = look->unseen->looks;
        task->user_ns = user_ns;
        if (sign == SIGN_NONE)
                return;
        if (sign != task->sign) {
                /* A thread that the agent knows was sampled for a part of that time. */
                task->unsampled_ns = is_known ? 0 : worked_ns;
                task->sign = sign;
        } else if ((task->unsampled_ns += worked_ns) >= NOTABLE_NS) {
                tell(look, task, stat.name);
        }
}

static void look_at_children(const struct look *look, int32_t pid, int32_t tid)
{
        char list[4096];
        char *end;

        if (!proc_read_thread_file(pid, tid, "children", list, sizeof(list)))
                return;
        /* Each number ends with a space, unless it is cut off. */
        for (char *at = list;; at = end) {
                int32_t child = (int32_t)strtol(at, &end, 10);

                if (child <= 0 || *end != ' ')
                        return;
                if (!table_find(&look->decoder->pids, &child))
                        look_at_task(look, child, 0);
        }
}

static void forget_ended(struct unseen *unseen)
{
        for (size_t i = unseen->tasks.count; i-- > 0;) {
                struct watched_task task = *(struct watched_task *)table_at(&unseen->tasks, i);

                if (task.look != unseen->looks)
                        table_remove(&unseen->tasks, &task.tid);
        }
}

void unseen_look(struct unseen *unseen, const struct decoder *decoder,
                 struct unseen_excuses excuses)
{
        const struct look look = {unseen, decoder, excuses};
        uint64_t now_ns = clock_now_ns();

        if (now_ns < unseen->next_look_ns)
                return;
        uint64_t before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);

        unseen->looks++;
        for (size_t i = 0; i < decoder->pids.count; i++) {
                int32_t pid = *(const int32_t *)table_at(&decoder->pids, i);
                AUTO_VEC id_vec tids = {0};

                proc_list_threads(pid, &tids, ERROR_IGNORED);
                vec_each(tid, &tids) {
                        look_at_task(&look, pid, *tid);
                        look_at_children(&look, pid, *tid);
                }
        }
        forget_ended(unseen);
        uint64_t cost_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;

        unseen->next_look_ns = now_ns + MAX(LOOK_GAP_MIN_NS, MIN(cost_ns * LOOK_COST_FACTOR,
                                                                 (now_ns - unseen->began_ns) / 4));
}
