/* A document's profile: its tasks, its events, and its samples or counts. */
#include "psrun/record/snapshot.h"

#include <math.h>
#include <sys/param.h>
#include <time.h>

#include "psprof/number.h"
#include "psprof/text.h"
#include "psprof/version.h"
#include "psrun/record/heap_snapshot.h"
#include "psrun/record/modules.h"

void run_set_times(struct run_description *run, uint64_t wall_ns, uint64_t user_ns,
                   uint64_t system_ns)
{
        run->document.wall_seconds = (double)wall_ns / NS_PER_SECOND;
        run->document.user_seconds = (double)user_ns / NS_PER_SECOND;
        run->document.system_seconds = (double)system_ns / NS_PER_SECOND;
}

/* numbers gets each of the recorder's threads' place among the document's tasks, or NO_INDEX. */
static void add_tasks(const struct recorder *recorder, struct document_scope scope,
                      struct document *document, uint32_t *numbers)
{
        bool is_total =
                recorder->measurement->counting && document->target == TARGET_COMMAND && !scope.pid;

        vec_each(each, &recorder->tasks.threads) {
                const struct thread *thread = *each;
                bool chosen = !is_total && scope_holds(scope, thread->process->pid, thread->tid) &&
                              (thread->samples > 0 || document->target != TARGET_MACHINE);

                numbers[thread->index] = chosen ? (uint32_t)document->tasks.count : NO_INDEX;
                if (chosen)
                        *vec_push(&document->tasks) = (struct task){
                                (uint32_t)thread->process->pid,
                                (uint32_t)thread->tid,
                                thread->number,
                                thread->name,
                                thread->process->program,
                                thread->affinity,
                                (double)(thread->cpu_ns - thread->earlier_cpu_ns) / NS_PER_SECOND,
                                thread->gone,
                                thread->number ? NULL : thread->process->command_line,
                                thread->moved};
        }
}

static void describe_subject(struct document *document, struct document_scope scope)
{
        const struct task *first = document->tasks.items;
        const char *command =
                document->arguments.count ? document->arguments.items[0] : document->executable;

        if (first && scope.pid != 0 && scope.pid != document->pid) {
                command = first->program ?: command;
                document->md5 = NULL;
        }
        document->command = text_base_name(command ?: "");
        document->pid = scope.pid ?: document->pid;
        document->thread = first && scope.tid != 0 ? (int64_t)first->number : 0;
}

static struct document *add_document(struct profile *profile, const struct run_description *run)
{
        struct document *document = vec_push(&profile->documents);
        time_t now = time(NULL);
        struct tm fields;
        char date[64];

        strftime(date, sizeof(date), "%a %b %e %H:%M:%S %Y", gmtime_r(&now, &fields));
        *document = run->document;
        document->collector = "psrun " PSPROF_VERSION;
        document->date = names_intern(&profile->names, date);
        document->start_epoch = (int64_t)(run->start.epoch_ns / NS_PER_SECOND);
        document->start_microseconds = (uint32_t)(run->start.epoch_ns % NS_PER_SECOND / 1000);
        vec_unshare(&document->arguments);
        *vec_push(&profile->runs) = run->run;
        machine_copy(vec_push(&profile->machines), run->machine);
        return document;
}

static void add_counts(const struct recorder *recorder, struct document_scope scope,
                       struct document *document)
{
        const struct measurement *measurement = recorder->measurement;

        document->count_class = sampling_class_names[measurement->class];
        document->count_domain = domain_names[measurement->domain];
        for (uint32_t i = 0; i < measurement->events.count; i++) {
                const struct event *event = &measurement->events.items[i].event;
                struct count_record count = recorder_count(recorder, i, scope);

                document->multiplexed |= count.share > 0 && count.share < 0.9999995;
                *vec_push(&document->counts) = (struct counted_event){
                        event->name,   event->description[0] ? event->description : NULL,
                        event->preset, event->part_count > 1,
                        count.value,   count.share};
        }
}

static void add_event(const struct recorder *recorder, uint32_t index, uint64_t samples,
                      struct profile *profile)
{
        const struct measurement *measurement = recorder->measurement;
        const struct measured_event *measured = &measurement->events.items[index];
        const struct event *event = &measured->event;
        struct event_totals totals = recorder_totals(recorder, index);
        bool is_exact = (measured->precise && !totals.skidded) || event->kind == EVENT_EXACT;
        /* Interrupts and losses are not known by thread, so a part of the run gets its share. */
        double share = samples == totals.samples ? 1 : (double)samples / (double)totals.samples;

        *vec_push(&profile->events) = (struct sampled_event){
                .name = event->name,
                .description = event->description[0] ? event->description : NULL,
                .domain = domain_names[measurement->domain],
                .preset = event->preset,
                .derived = event->part_count > 1,
                .unit = event->kind == EVENT_WALL_CLOCK  ? UNIT_WALL_NS
                        : event->kind == EVENT_CPU_CLOCK ? UNIT_CPU_NS
                                                         : UNIT_EVENTS,
                .skid = is_exact                      ? SKID_NONE
                        : event->kind == EVENT_MEMORY ? SKID_MEMORY
                                                      : SKID_NEXT,
        };
        *vec_push(&profile->documents.items[0].samplings) = (struct sampling){
                .event = index,
                .class_name = sampling_class_names[measurement->class],
                .class_version = measurement->class == CLASS_PAPI ? event_papi_version() : NULL,
                .period = measured->period,
                .interrupts = (uint64_t)round(share * (double)totals.interrupts),
                .lost = (uint64_t)round(share * (double)MIN(totals.lost, INT64_MAX)),
        };
}

static uint32_t copy_labels(struct module_maker *maker, uint32_t recorded, uint32_t task)
{
        struct profile *profile = maker->profile;
        struct label_set set = label_set_empty();

        for (enum label label = 0; label < LABEL_COUNT; label++) {
                const struct label_value *value =
                        profile_label(&maker->recorder->profile, recorded, label);
                int64_t number = label == LABEL_TASK ? task : 0;

                if (value && label_kinds[label].image_attribute && value->number) {
                        uint32_t start = module_maker_locate(
                                maker, &(struct location){0, (uint32_t)value->number - 1});

                        number = profile->locations.items[start].module + 1;
                }
                if (value)
                        set.values[label] = profile_add_label(
                                profile, label,
                                (struct label_value){value->text, .number = number});
        }
        return table_intern(&profile->label_sets.table, &set);
}

/* copies gets each of the recorder's samples' index in the profile, or NO_INDEX. */
static void add_samples(struct recorder *recorder, const uint32_t *task_numbers,
                        struct profile *profile, index_vec *copies, timed_sample_vec *heap_times)
{
        const struct profile *recorded = &recorder->profile;
        AUTO_FREE uint64_t *totals = alloc_zeroed(recorder->totals.count, sizeof(*totals));
        struct module_maker maker;
        GUARD(stack_copier_deinit)
        struct stack_copier copier = {recorded, profile, module_maker_locate, &maker};
        AUTO_FREE uint32_t *label_sets =
                alloc_zeroed(recorded->label_sets.count, sizeof(*label_sets));

        module_maker_init(&maker, recorder, profile);
        for (uint32_t i = 0; i < recorded->label_sets.count; i++) {
                uint32_t task = task_numbers[profile_label(recorded, i, LABEL_TASK)->number];

                label_sets[i] = task == NO_INDEX ? NO_INDEX : copy_labels(&maker, i, task);
        }
        vec_each(sample, &recorded->samples) {
                struct sample copy = {.labels = label_sets[sample->labels], .event = sample->event};

                *vec_push(copies) = NO_INDEX;
                if (copy.labels == NO_INDEX)
                        continue;
                copy.stack = stack_copier_copy(&copier, sample->stack);

                struct sample *sum = profile_add_sample(profile, copy);

                weight_add(&sum->weight, sample->weight);
                copies->items[copies->count - 1] = table_index_of(&profile->samples.table, sum);
                totals[sample->event] += sample->weight.samples;
        }
        for (uint32_t event = 0; event < recorder->totals.count; event++)
                add_event(recorder, event, totals[event], profile);
        if (recorder->heaps.interval)
                heap_snapshot(&recorder->heaps, task_numbers, &copier, heap_times);
        module_maker_finish(&maker);
}

static void add_timeline(const struct recorder *recorder, const struct run_description *run,
                         struct document_scope scope, const index_vec *copies,
                         const timed_sample_vec *heap_times, struct profile *profile)
{
        struct timeline *timeline = &profile->documents.items[0].timeline;
        uint64_t start_us = run->start.monotonic_ns / NS_PER_US;
        const struct thread *thread = tasks_find_thread(&recorder->tasks, scope.pid, scope.tid);

        /* A process's series go with its first thread. */
        if (!scope.tid || (thread && thread->number == 0))
                usage_copy(&recorder->usage, scope.pid, start_us, &timeline->usage);
        timing_copy(&recorder->timing, copies, start_us, timeline);
        timing_add_copies(heap_times, start_us, timeline);
}

void recorder_snapshot(struct recorder *recorder, const struct run_description *run,
                       struct document_scope scope, struct profile *profile)
{
        int32_t pid = (int32_t)run->document.pid;
        AUTO_FREE uint32_t *task_numbers =
                alloc_zeroed(recorder->tasks.threads.count, sizeof(*task_numbers));

        if (run->document.ending != ENDING_PARTIAL)
                recorder_finish_keeping(recorder);
        profile_init(profile);
        profile->has_stacks = recorder->measurement->stacks;
        profile->is_counting = recorder->measurement->counting;

        struct document *document = add_document(profile, run);

        add_tasks(recorder, scope, document, task_numbers);
        describe_subject(document, scope);
        if (scope_holds(scope, pid, pid))
                document->transfers = usage_unseen_transfers(&recorder->usage, &recorder->tasks);
        vec_each(each, &recorder->profile.run_diagnostics) {
                struct diagnostic diagnostic = *each;

                /* The times are the whole run's, so of its several documents only one states them.
                 */
                if (!scope_holds(scope, pid, pid))
                        diagnostic.unsampled_seconds = 0;
                diagnostics_add(&profile->run_diagnostics, &profile->names, diagnostic);
        }
        if (recorder->tree.has_cut)
                diagnostics_add(&profile->run_diagnostics, &profile->names,
                                diagnostic_make(&profile->names, DIAG_STACKS_TOO_MANY));
        if (profile->is_counting)
                return add_counts(recorder, scope, document);

        AUTO_VEC index_vec copies = {0};
        AUTO_VEC timed_sample_vec heap_times = {0};

        add_samples(recorder, task_numbers, profile, &copies, &heap_times);
        if (recorder->measurement->timeline_samples)
                add_timeline(recorder, run, scope, &copies, &heap_times, profile);
}
