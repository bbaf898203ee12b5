/* The recorder: takes each record to its place. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "psrun/record/state.h"

static void begin_interval(struct recorder *recorder)
{
        table_init(&recorder->tallies, sizeof(struct tally_key), sizeof(struct tally));
        table_init(&recorder->counts, offsetof(struct event_count, tid) + sizeof(int32_t),
                   sizeof(struct event_count));
        table_init(&recorder->remarks, sizeof(const char *), sizeof(struct remark));
        calls_init(&recorder->calls);
        recorder->names = (struct names){0};
        recorder->sample_count = 0;
}

static void forget_interval(struct recorder *recorder)
{
        table_deinit(&recorder->tallies);
        table_deinit(&recorder->counts);
        table_deinit(&recorder->remarks);
        calls_deinit(&recorder->calls);
        names_deinit(&recorder->names);
        vec_deinit(&recorder->totals);
}

struct recorder *recorder_create(const struct measurement *measurement)
{
        struct recorder *recorder = alloc_zeroed(1, sizeof(*recorder));

        recorder->measurement = measurement;
        images_init(&recorder->images);
        tasks_init(&recorder->tasks, &recorder->images);
        begin_interval(recorder);
        return recorder;
}

void recorder_destroy(struct recorder *recorder)
{
        if (!recorder)
                return;
        recorder_finish_keeping(recorder);
        forget_interval(recorder);
        tasks_deinit(&recorder->tasks);
        images_deinit(&recorder->images);
        vec_deinit(&recorder->callers);
        free(recorder);
}

void recorder_reset(struct recorder *recorder)
{
        forget_interval(recorder);
        tasks_prune(&recorder->tasks);
        images_prune(&recorder->images);
        begin_interval(recorder);
}

void recorder_finish_keeping(struct recorder *recorder)
{
        struct error err;

        if (!keeper_finish(&recorder->keeper, &err))
                recorder_remark(recorder, 0,
                                "A binary could not be kept (%s). Make the report before "
                                "rebuilding it, or set XDG_CACHE_HOME to a folder with room.",
                                err.message);
}

struct event_totals *recorder_event_totals(struct recorder *recorder, uint32_t event)
{
        if (event >= recorder->totals.count)
                vec_extend(&recorder->totals, event + 1 - recorder->totals.count);
        return &recorder->totals.items[event];
}

static void add_loss(struct recorder *recorder, const struct record *record)
{
        if (record->loss.event < recorder->measurement->events.count)
                recorder_event_totals(recorder, record->loss.event)->lost += record->loss.samples;
        if (record->loss.mappings_too)
                recorder_remark(recorder, 0,
                                "Records of mappings may be among those that were lost, so some "
                                "samples may lack their module. A lower --rate loses fewer.");
}

void recorder_add(struct recorder *recorder, const struct record *record)
{
        struct tasks *tasks = &recorder->tasks;
        bool nameless = record->pid <= 0 || record->tid < 0 ||
                        (record->kind == RECORD_SAMPLE && record->sample.outside);
        int32_t pid = nameless ? 0 : record->pid;
        int32_t tid = nameless ? 0 : record->tid;
        struct thread *thread;
        struct process *process;

        switch (record->kind) {
        case RECORD_SAMPLE:
                recorder_add_sample(recorder, tasks_thread(tasks, pid, tid), &record->sample);
                break;
        case RECORD_MAPPING:
                tasks_map(tasks, pid, &record->mapping);
                break;
        case RECORD_THREAD_START:
                tasks_start(tasks, pid, tid, record->start.parent_pid, record->start.parent_tid);
                break;
        case RECORD_THREAD_END:
                if ((thread = tasks_find_thread(tasks, pid, tid)))
                        thread_end(thread);
                break;
        case RECORD_PROCESS_END:
                if ((process = tasks_find_process(tasks, pid)))
                        process_end(process);
                break;
        case RECORD_EXEC:
                tasks_exec(tasks, pid, record->name);
                break;
        case RECORD_THREAD_NAME:
                thread_set_name(tasks_thread(tasks, pid, tid), record->name);
                break;
        case RECORD_THREAD_USAGE:
                thread_set_usage(tasks_thread(tasks, pid, tid), record->usage.cpu_ns,
                                 record->usage.affinity);
                break;
        case RECORD_LOSS:
                add_loss(recorder, record);
                break;
        }
}

void recorder_set_count(struct recorder *recorder, const struct event_count *count)
{
        if (count->pid > 0 && count->tid > 0)
                tasks_thread(&recorder->tasks, count->pid, count->tid);
        *(struct event_count *)table_insert(&recorder->counts, count, NULL) = *count;
}

struct event_count recorder_count(const struct recorder *recorder, uint32_t event,
                                  struct document_scope scope)
{
        struct event_count sum = {event, scope.pid, scope.tid};
        const struct event_count *whole = table_find(&recorder->counts, &sum);
        double weights = 0;

        if (whole)
                return *whole;
        for (size_t i = 0; i < recorder->counts.count; i++) {
                const struct event_count *count = table_at(&recorder->counts, i);
                double weight = (double)count->value + 1;

                if (count->event != event || !scope_holds(scope, count->pid, count->tid))
                        continue;
                sum.value += count->value;
                sum.share += count->share * weight;
                weights += weight;
        }
        if (weights > 0)
                sum.share /= weights;
        return sum;
}

void recorder_remark(struct recorder *recorder, uint64_t unsampled_ns, const char *format, ...)
{
        char text[8192];
        va_list arguments;

        va_start(arguments, format);
        vsnprintf(text, sizeof(text), format, arguments);
        va_end(arguments);

        const char *key = names_intern(&recorder->names, text);
        struct remark *remark = table_insert(&recorder->remarks, &key, NULL);

        remark->unsampled_ns += unsampled_ns;
}

struct event_totals recorder_totals(const struct recorder *recorder, uint32_t event)
{
        return event < recorder->totals.count ? recorder->totals.items[event]
                                              : (struct event_totals){0};
}

uint64_t recorder_unsampled_ns(const struct recorder *recorder)
{
        uint64_t sum_ns = 0;

        for (size_t i = 0; i < recorder->remarks.count; i++)
                sum_ns += ((const struct remark *)table_at(&recorder->remarks, i))->unsampled_ns;
        return sum_ns;
}

double recorder_unsampled_share(const struct recorder *recorder, uint32_t event)
{
        struct event_totals totals = recorder_totals(recorder, event);
        uint64_t counted = recorder_count(recorder, event, (struct document_scope){0}).value;
        uint64_t sampled =
                (totals.samples + totals.lost) * recorder->measurement->events.items[event].period;

        return counted > sampled ? (double)(counted - sampled) / (double)counted : 0;
}

uint64_t recorder_clock_ns(const struct recorder *recorder)
{
        const struct measurement *measurement = recorder->measurement;
        uint32_t clock = measurement_find(measurement, EVENT_CPU_CLOCK);
        struct event_totals totals = recorder_totals(recorder, clock);

        if (clock == measurement->events.count)
                return 0;
        return measurement->counting
                       ? recorder_count(recorder, clock, (struct document_scope){0}).value
                       : (totals.samples + totals.lost) * measurement->events.items[clock].period;
}

/* A thread's samples are not tallied by event, so they tell only where the clock is alone. */
static uint64_t thread_clock_ns(const struct recorder *recorder, const struct thread *thread)
{
        const struct measurement *measurement = recorder->measurement;
        struct event_count wanted = {measurement_find(measurement, EVENT_CPU_CLOCK),
                                     thread->process->pid, thread->tid};
        const struct event_count *count = table_find(&recorder->counts, &wanted);

        if (count)
                return count->value;
        return measurement->events.count == 1 && wanted.event == 0
                       ? thread->samples * measurement->events.items[0].period
                       : 0;
}

size_t recorder_thread_count(const struct recorder *recorder)
{
        return recorder->tasks.threads.count;
}

struct thread_summary recorder_thread(const struct recorder *recorder, size_t index)
{
        const struct thread *thread = recorder->tasks.threads.items[index];
        const char *name = thread->name ? thread->name : thread->process->program;

        return (struct thread_summary){
                .pid = thread->process->pid,
                .tid = thread->tid,
                .number = thread->number,
                .name = name ? name : "",
                .affinity = thread->affinity,
                .samples = thread->samples,
                .cpu_ns = MAX(thread->cpu_ns - thread->earlier_cpu_ns,
                              thread_clock_ns(recorder, thread)),
                .ended = thread->ended,
        };
}
