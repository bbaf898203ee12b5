/* The series of each process's memory, CPU use and I/O, from /proc. */
#include "psrun/record/usage.h"

#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

#include "psprof/clock.h"
#include "psrun/proc/tasks.h"

#define SPANS_A_PROCESS 512
#define POOLED_PID 0

static uint64_t less_agent(uint64_t count, uint64_t *agent_count)
{
        uint64_t taken = MIN(count, *agent_count);

        *agent_count -= taken;
        return count - taken;
}

/* A process's own counters would take in those of each child that it waits for. */
static void add_transfers(struct thread *thread, bool counts, uint64_t *values)
{
        struct transfers before = thread->transfers;

        if (thread->tid > 0)
                probe_transfers(thread->process->pid, thread->tid, &thread->transfers);

        struct transfers moved = transfers_since(thread->transfers, before);

        moved.read_bytes = less_agent(moved.read_bytes, &thread->agent_transfers.read_bytes);
        moved.reads = less_agent(moved.reads, &thread->agent_transfers.reads);
        if (!counts)
                return;
        transfers_add(&thread->moved, moved);
        values[USAGE_READ_BYTES] += moved.read_bytes;
        values[USAGE_WRITTEN_BYTES] += moved.written_bytes;
        values[USAGE_READ_CALLS] += moved.reads;
        values[USAGE_WRITE_CALLS] += moved.writes;
}

/* The times in stat advance by 10 ms, which is much of a short span. */
static uint64_t cpu_ms_of(int32_t pid, const struct task_stat *stat)
{
        clockid_t clock;
        uint64_t cpu_ns = clock_getcpuclockid(pid, &clock) == 0 ? clock_read_ns(clock) : 0;

        return (cpu_ns ?: stat->own_cpu.user_ns + stat->own_cpu.system_ns) / NS_PER_MS;
}

static void poll_process(struct usage_log *log, struct thread *first, uint64_t now_us)
{
        struct process *process = first->process;
        struct usage_reading before = process->usage, *now = &process->usage;
        struct usage_span span = {(uint32_t)process->pid, before.time_us, now_us};
        struct task_stat stat;

        if (process->pid <= 0 || before.time_us == now_us ||
            !task_stat_read(process->pid, 0, &stat))
                return;
        /* One that has ended has no memory left to show. */
        *now = (struct usage_reading){now_us, cpu_ms_of(process->pid, &stat),
                                      stat.resident_kb ?: before.resident_kb};
        span.values[USAGE_RESIDENT_KB] = now->resident_kb;
        span.values[USAGE_HEAP_KB] = howmany(process->heap.most_bytes, 1024);
        process->heap.most_bytes = process->heap.bytes;
        span.values[USAGE_CPU_MS] = saturating_sub(now->cpu_ms, before.cpu_ms);

        bool counts = before.time_us || stat.start_boot_ns >= log->begun_boot_ns;

        add_transfers(first, counts, span.values);
        vec_each(thread, &process->live_threads)
                if (*thread != first)
                        add_transfers(*thread, counts, span.values);
        if (!counts)
                return;
        if (!before.time_us)
                span.start_us = saturating_sub(
                        now_us, saturating_sub(clock_read_ns(CLOCK_BOOTTIME), stat.start_boot_ns) /
                                        NS_PER_US);
        *vec_push(&log->spans) = span;
}

void usage_poll(struct usage_log *log, struct tasks *tasks, int32_t unreaped)
{
        uint64_t now_us = clock_now_ns() / NS_PER_US;
        char text[256] = "";

        if (log->command_fd >= 0 && pread(log->command_fd, text, sizeof(text) - 1, 0) > 0)
                transfers_parse(text, &log->command);
        vec_each(thread, &tasks->threads)
                if (!(*thread)->ended || (unreaped && (*thread)->tid == unreaped))
                        poll_process(log, *thread, now_us);
}

void usage_begin(struct usage_log *log, struct tasks *tasks, int32_t new_command)
{
        if (new_command) {
                AUTO_FREE char *path = alloc_printf("/proc/%d/io", new_command);

                log->command_fd = proc_is_ours() ? open(path, O_RDONLY | O_CLOEXEC) : -1;
                return;
        }
        log->begun_boot_ns = clock_read_ns(CLOCK_BOOTTIME);
        usage_poll(log, tasks, 0);
}

/* A child brings all its transfers at its end, so they cannot be divided among intervals. */
void usage_forget(struct usage_log *log)
{
        vec_deinit(&log->spans);
        release_descriptor(&log->command_fd);
        log->command = (struct transfers){0};
}

struct transfers usage_unseen_transfers(const struct usage_log *log, const struct tasks *tasks)
{
        struct transfers seen = log->agent;

        vec_each(thread, &tasks->threads)
                transfers_add(&seen, (*thread)->moved);
        return transfers_since(log->command, seen);
}

static int compare_spans(const void *left, const void *right)
{
        const struct usage_span *a = left, *b = right;

        return COMPARE(a->pid, b->pid) ?: COMPARE(a->end_us, b->end_us)
               ?: COMPARE(a->start_us, b->start_us);
}

/* Joins the spans of a process that end in the same gap. Pooled ones may overlap, and then their
 * memory adds up. */
static void join_spans(struct usage_log *log)
{
        size_t kept = 0;

        vec_sort(&log->spans, compare_spans);
        vec_each(span, &log->spans) {
                struct usage_span *last = kept ? &log->spans.items[kept - 1] : NULL;

                if (!last || last->pid != span->pid ||
                    last->end_us / log->gap_us != span->end_us / log->gap_us) {
                        log->spans.items[kept++] = *span;
                        continue;
                }
                for (int kind = 0; kind < USAGE_KIND_COUNT; kind++)
                        last->values[kind] = usage_is_level(kind) && span->end_us > last->end_us
                                                     ? MAX(last->values[kind], span->values[kind])
                                                     : last->values[kind] + span->values[kind];
                last->start_us = MIN(last->start_us, span->start_us);
                last->end_us = span->end_us;
        }
        log->spans.count = kept;
}

static void pool_lone_spans(struct usage_log *log)
{
        uint32_t previous = POOLED_PID;

        vec_each(span, &log->spans) {
                uint32_t pid = span->pid;

                if (pid != previous &&
                    (span + 1 == log->spans.items + log->spans.count || span[1].pid != pid))
                        span->pid = POOLED_PID;
                previous = pid;
        }
        join_spans(log);
}

void usage_fit(struct usage_log *log, size_t count)
{
        uint64_t now_us = clock_now_ns() / NS_PER_US;

        log->first_us = log->first_us ?: now_us;
        while (log->spans.count > count ||
               (now_us - log->first_us) / log->gap_us > SPANS_A_PROCESS) {
                log->gap_us *= 2;
                join_spans(log);
                if (4 * log->spans.count > 3 * count)
                        pool_lone_spans(log);
        }
}

void usage_copy(const struct usage_log *log, int32_t pid, uint64_t start_us, usage_span_vec *spans)
{
        vec_each(span, &log->spans)
                if (span->end_us > start_us && (!pid || span->pid == (uint32_t)pid))
                        *vec_push(spans) = *span;
        vec_sort(spans, compare_spans);
        vec_each(span, spans) {
                span->start_us = saturating_sub(span->start_us, start_us);
                span->end_us -= start_us;
                if (span > spans->items && span[-1].pid == span->pid)
                        span->start_us = MAX(span->start_us, span[-1].end_us);
        }
}
