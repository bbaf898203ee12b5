/* The recorder: takes each record to its place. */
#include <stdlib.h>
#include <sys/param.h>

#include "psprof/number.h"
#include "psrun/record/state.h"

struct scoped_count {
        struct count_key {
                uint32_t event;
                struct document_scope scope;
        } key;
        struct count_record count;
};

static void begin_interval(struct recorder *recorder)
{
        profile_init(&recorder->profile);
        recorder->counts = table_empty(sizeof(struct count_key), sizeof(struct scoped_count));
        vec_extend(&recorder->totals, recorder->measurement->events.count);
        recorder->sample_count = recorder->command_bytes = 0;
        timing_init(&recorder->timing, recorder->measurement);
        recorder->usage.gap_us = USAGE_GAP_MIN_NS / NS_PER_US;
        recorder->usage.first_us = 0;
}

static void forget_interval(struct recorder *recorder)
{
        profile_deinit(&recorder->profile);
        vec_deinit(&recorder->sampled_images);
        stack_tree_deinit(&recorder->tree);
        table_deinit(&recorder->counts);
        vec_deinit(&recorder->totals);
        timing_deinit(&recorder->timing);
        usage_forget(&recorder->usage);
        wait_names_deinit(&recorder->wait_names);
}

void recorder_destroy(struct recorder *recorder)
{
        if (!recorder)
                return;
        recorder_finish_keeping(recorder);
        forget_interval(recorder);
        heap_recorder_deinit(&recorder->heaps);
        tasks_deinit(&recorder->tasks);
        tasks_deinit(&recorder->agent_tasks);
        images_deinit(&recorder->images);
        vec_deinit(&recorder->places);
        free(recorder);
}

void recorder_reset(struct recorder *recorder)
{
        forget_interval(recorder);
        tasks_prune(&recorder->tasks);
        images_prune(&recorder->images);
        begin_interval(recorder);
}

bool recorder_is_keeping(struct recorder *recorder)
{
        return keeper_is_busy(&recorder->keeper);
}

void recorder_finish_keeping(struct recorder *recorder)
{
        struct error err;

        if (!keeper_finish(&recorder->keeper, &err))
                sink_diagnose(&recorder->sink, 0, DIAG_BINARY_NOT_KEPT, err.message,
                              keeper_remedy(&err));
}

void recorder_begin_usage(struct recorder *recorder, int32_t new_command)
{
        usage_begin(&recorder->usage, &recorder->tasks, new_command);
}

uint64_t recorder_poll_usage(struct recorder *recorder, int32_t unreaped)
{
        usage_poll(&recorder->usage, &recorder->tasks, unreaped);
        usage_fit(&recorder->usage, timing_usage_spans(&recorder->timing));
        return recorder->usage.gap_us * NS_PER_US;
}

static void add_loss(struct recorder *recorder, const struct record *record)
{
        if (record->loss.event < recorder->measurement->events.count)
                recorder->totals.items[record->loss.event].lost += record->loss.samples;
        if (record->loss.mappings_too)
                sink_diagnose(&recorder->sink, 0, DIAG_MAPPINGS_LOST);
}

static void set_count(struct recorder *recorder, const struct record *record)
{
        struct scoped_count count = {{record->count.event, {record->pid, record->tid}},
                                     record->count};

        if (record->pid > 0 && record->tid > 0)
                tasks_thread(&recorder->tasks, record->pid, record->tid);
        *(struct scoped_count *)table_insert(&recorder->counts, &count, NULL) = count;
}

static void take(struct sink *sink, const struct record *record)
{
        struct recorder *recorder = (struct recorder *)sink;
        struct tasks *tasks = record->is_for_heap ? &recorder->agent_tasks : &recorder->tasks;
        bool nameless = record->pid <= 0 || record->tid < 0 ||
                        (record->kind == RECORD_SAMPLE && record->sample.outside);
        int32_t pid = nameless ? 0 : record->pid;
        int32_t tid = nameless ? 0 : record->tid;
        struct thread *thread;
        struct process *process;
        struct mapping_record mapping;

        switch (record->kind) {
        case RECORD_SAMPLE:
                thread = record->sample.repeats ? tasks_find_thread(tasks, pid, tid)
                                                : tasks_thread(tasks, pid, tid);
                if (!thread)
                        break;
                recorder_add_sample(recorder, thread, record);
                recorder_seek_command(recorder, thread);
                break;
        case RECORD_HEAP:
                heap_recorder_add(
                        &recorder->heaps, tasks_thread(&recorder->tasks, pid, tid), record,
                        record->heap.context ? recorder_find_heap_stack(recorder, tasks, record)
                                             : NO_INDEX);
                break;
        case RECORD_MAPPING:
                mapping = record->mapping;
                mapping.time_ns = record->time_ns;
                tasks_map(tasks, pid, &mapping);
                break;
        case RECORD_THREAD_START:
                tasks_start(tasks, pid, tid, record);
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
        case RECORD_AGENT_READS:
                transfers_add(
                        &recorder->usage.agent,
                        (struct transfers){record->reads.bytes, .reads = record->reads.calls});
                if ((thread = tasks_find_thread(tasks, pid, tid))) {
                        thread->agent_transfers.read_bytes += record->reads.bytes;
                        thread->agent_transfers.reads += record->reads.calls;
                }
                break;
        case RECORD_LOSS:
                add_loss(recorder, record);
                break;
        case RECORD_COUNT:
                set_count(recorder, record);
                break;
        case RECORD_DIAGNOSTIC:
                diagnostics_add(&recorder->profile.run_diagnostics, &recorder->profile.names,
                                *record->diagnostic);
                break;
        }
}

struct recorder *recorder_create(const struct measurement *measurement)
{
        struct recorder *recorder = alloc_zeroed(1, sizeof(*recorder));

        recorder->sink.take = take;
        recorder->usage.command_fd = -1;
        recorder->measurement = measurement;
        recorder->tree = (struct stack_tree){&recorder->profile, STACK_TREE_NODES_MAX,
                                             recorder_module_of, recorder};
        recorder->rows_max = STACK_TREE_NODES_MAX;
        images_init(&recorder->images);
        tasks_init(&recorder->tasks, &recorder->images);
        tasks_init(&recorder->agent_tasks, &recorder->images);
        begin_interval(recorder);
        heap_recorder_init(&recorder->heaps, measurement->first_heap_interval,
                           timing_heap_samples(&recorder->timing));
        return recorder;
}

struct sink *recorder_sink(struct recorder *recorder)
{
        return &recorder->sink;
}

struct count_record recorder_count(const struct recorder *recorder, uint32_t event,
                                   struct document_scope scope)
{
        const struct scoped_count *whole =
                table_find(&recorder->counts, &(struct count_key){event, scope});
        struct count_record sum = {event};
        double weights = 0;

        if (whole)
                return whole->count;
        for (size_t i = 0; i < recorder->counts.count; i++) {
                const struct scoped_count *part = table_at(&recorder->counts, i);
                double weight = (double)part->count.value + 1;

                if (part->key.event != event ||
                    !scope_holds(scope, part->key.scope.pid, part->key.scope.tid))
                        continue;
                sum.value += part->count.value;
                sum.share += part->count.share * weight;
                weights += weight;
        }
        if (weights > 0)
                sum.share /= weights;
        return sum;
}

struct event_totals recorder_totals(const struct recorder *recorder, uint32_t event)
{
        return event < recorder->totals.count ? recorder->totals.items[event]
                                              : (struct event_totals){0};
}

uint64_t recorder_unsampled_ns(const struct recorder *recorder)
{
        double seconds = 0;

        vec_each(diagnostic, &recorder->profile.run_diagnostics)
                seconds += diagnostic->unsampled_seconds;
        return (uint64_t)MIN(seconds * NS_PER_SECOND + 0.5, 0x1p62);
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

/* A thread's samples are not kept by event, so they tell only where the clock is alone. */
static uint64_t thread_clock_ns(const struct recorder *recorder, const struct thread *thread)
{
        const struct measurement *measurement = recorder->measurement;
        struct count_key wanted = {measurement_find(measurement, EVENT_CPU_CLOCK),
                                   {thread->process->pid, thread->tid}};
        const struct scoped_count *found = table_find(&recorder->counts, &wanted);

        if (found)
                return found->count.value;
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
                .cpu_ns = MAX(thread->cpu_ns - thread->earlier_cpu_ns,
                              thread_clock_ns(recorder, thread)),
                .ended = thread->ended,
        };
}
