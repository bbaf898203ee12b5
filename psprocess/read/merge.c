/* Merging what reports say of their runs, machines and tasks. */
#include "psprocess/read/merge.h"

#include <stdlib.h>
#include <string.h>

#include "psprof/sampled_event.h"

/* Reports that agree in all of this are taken for copies. */
struct fingerprint {
        struct {
                const char *job, *host, *date, *event;
                int64_t rank, pid, thread;
                uint64_t total;
                double wall_seconds;
        } key;
        const char *source;
};

void merge_init(struct merge *merge, const struct read_options *options, struct profile *profile)
{
        *merge = (struct merge){.profile = profile, .options = options};
        selection_init(&merge->selection, options);
        vec_each(filter, &options->filters)
                *(filter->key < FILTER_MODULE ? &merge->selects_tasks : &merge->cuts_samples) =
                        true;
        merge->runs = table_empty(sizeof(char *), sizeof(struct run_facts));
        merge->machines = table_of_keys(char *);
        merge->fingerprints =
                table_empty(offsetof(struct fingerprint, source), sizeof(struct fingerprint));
        merge_labels_init(merge);
        merge_samples_init(merge);
}

void merge_deinit(struct merge *merge)
{
        for (size_t i = 0; i < merge->runs.count; i++)
                vec_deinit(&((struct run_facts *)table_at(&merge->runs, i))->ranks);
        table_deinit(&merge->runs);
        table_deinit(&merge->machines);
        table_deinit(&merge->modules);
        table_deinit(&merge->pids);
        table_deinit(&merge->fingerprints);
        free(merge->recent);
        vec_deinit(&merge->event_places);
        vec_deinit(&merge->tasks);
        vec_deinit(&merge->report_modules);
        vec_deinit(&merge->events);
        vec_deinit(&merge->elements);
        vec_deinit(&merge->spooled);
        vec_deinit(&merge->callers);
        vec_deinit(&merge->missing_callers);
        selection_deinit(&merge->selection);
}

/* The operand that is the source's own folder, or NULL. */
static const char *folder_operand(const struct merge *merge)
{
        size_t size = (size_t)(text_base_name(merge->source) - merge->source);

        vec_each(folder, merge->options->runs)
                if (strlen(*folder) + !text_ends_with(*folder, "/") == size &&
                    text_starts_with(merge->source, *folder))
                        return *folder;
        return NULL;
}

static const char *run_name(struct merge *merge, const struct document *document,
                            const struct run *stated)
{
        struct names *names = &merge->profile->names;

        if (!merge->options->runs)
                return merge_intern(merge, stated->job);

        const char *folder = folder_operand(merge);

        if (!folder && document->rank >= 0)
                return names_printf(names, "%s of size %" PRId32, stated->job ?: "",
                                    stated->rank_count);
        return names_printf(names, "%s in %s", stated->job ?: "", folder ?: merge->source);
}

uint32_t merge_run(struct merge *merge, const struct document *document, const struct run *stated)
{
        const char *job = run_name(merge, document, stated);
        bool added;
        struct run_facts *facts = table_insert(&merge->runs, &job, &added);
        uint32_t index = table_index_of(&merge->runs, facts);

        if (added)
                vec_push(&merge->profile->runs)->job = job;
        if (added ||
            (COMPARE(document->start_epoch, facts->start_epoch)
                     ?: COMPARE(document->start_microseconds, facts->start_microseconds)) < 0) {
                facts->start_epoch = document->start_epoch;
                facts->start_microseconds = document->start_microseconds;
        }
        if (document->rank >= 0)
                ranks_add(&facts->ranks, document->rank, document->rank);

        struct run *run = &merge->profile->runs.items[index];
        if (stated->rank_count > run->rank_count)
                run->rank_count = stated->rank_count;
        if (names_compare(stated->sampled_ranks, run->sampled_ranks) > 0)
                run->sampled_ranks = merge_intern(merge, stated->sampled_ranks);
        return index;
}

/* Appends a VEC's items to bytes, and zeroes the VEC. */
#define FLATTEN(bytes, vec)                                                                        \
        (text_printf(bytes, "%zu:", (vec)->count),                                                 \
         (vec)->count                                                                              \
                 ? text_append(bytes, (char *)(vec)->items, (vec)->count * vec_item_size(vec))     \
                 : (void)0,                                                                        \
         memset(vec, 0, sizeof(*(vec))))

/* A machine that was read started as zeroes, so equal machines have equal bytes. */
uint32_t merge_machine(struct merge *merge, const struct machine *machine)
{
        AUTO_VEC text_buffer bytes = {0};
        struct machine flat;
        bool added;

        memcpy(&flat, machine, sizeof(flat));
        FLATTEN(&bytes, &flat.caches);
        FLATTEN(&bytes, &flat.tlbs);
        FLATTEN(&bytes, &flat.core_kinds);
        FLATTEN(&bytes, &flat.huge_page_kb);
        text_append(&bytes, (const char *)&flat, sizeof(flat));

        const char *key = names_intern_bytes(&merge->profile->names, bytes.items, bytes.count);
        void *entry = table_insert(&merge->machines, &key, &added);
        if (added)
                machine_copy(vec_push(&merge->profile->machines), machine);
        return table_index_of(&merge->machines, entry);
}

/* Copies the report's document into the profile, with its strings. */
static void add_document(struct merge *merge, struct parsed_report *report, uint32_t run)
{
        struct document *document = vec_push(&merge->profile->documents);
        const char **strings[] = {
                &document->collector,    &document->date,        &document->host,
                &document->domain_name,  &document->user,        &document->command,
                &document->command_line, &document->executable,  &document->md5,
                &document->annotation,   &document->count_class, &document->count_domain,
        };

        *document = *report->document;
        vec_unshare(&document->arguments);
        vec_unshare(&document->counts);
        memset(&document->tasks, 0, sizeof(document->tasks));
        memset(&document->samplings, 0, sizeof(document->samplings));
        memset(&document->timeline, 0, sizeof(document->timeline));
        for (size_t i = 0; i < ARRAY_COUNT(strings); i++)
                *strings[i] = merge_intern(merge, *strings[i]);
        vec_each(word, &document->arguments)
                *word = merge_intern(merge, *word);
        vec_each(count, &document->counts) {
                count->name = merge_intern(merge, count->name);
                count->description = merge_intern(merge, count->description);
        }
        document->source = merge_intern(merge, document->source ?: merge->source);
        document->has_stacks = report->profile.has_stacks;
        document->run = run;
        ((struct run_facts *)table_at(&merge->runs, run))->has_documents = true;
        if (report->profile.machines.count)
                document->machine = merge_machine(merge, report->profile.machines.items);
}

static void keep_for_pack(struct merge *merge, const struct parsed_report *report,
                          struct document *document)
{
        const diagnostic_list *known = &merge->profile->run_diagnostics;

        vec_each(stated, &report->document->tasks) {
                struct task *task = vec_push(&document->tasks);

                *task = *stated;
                task->name = merge_intern(merge, task->name);
                task->program = merge_intern(merge, task->program);
                task->command_line = merge_intern(merge, task->command_line);
        }
        vec_each(stated, &report->profile.run_diagnostics) {
                struct diagnostic *remark = vec_push(&document->remarks);

                *remark = *(struct diagnostic *)table_find(
                        &known->table, &(const char *){merge_intern(merge, stated->text)});
                remark->unsampled_seconds = stated->unsampled_seconds;
        }
}

static void find_copy(struct merge *merge, const struct parsed_report *report)
{
        const struct document *document = report->document;
        struct fingerprint wanted = {.key = {merge_intern(merge, report->profile.runs.items[0].job),
                                             merge_intern(merge, document->host),
                                             merge_intern(merge, document->date), NULL,
                                             document->rank, document->pid, document->thread, 0,
                                             document->wall_seconds}};

        if (report->profile.events.count) {
                wanted.key.event = merge_intern(merge, report->profile.events.items[0].name);
                wanted.key.total = report->profile.events.items[0].total.samples;
        } else if (document->counts.count) {
                wanted.key.event = merge_intern(merge, document->counts.items[0].name);
                wanted.key.total = document->counts.items[0].value;
        }

        struct fingerprint *found = table_insert(&merge->fingerprints, &wanted, NULL);

        if (!found->source) {
                found->source = merge->source;
        } else if (!merge->copy_count++) {
                merge->first_copy[0] = found->source;
                merge->first_copy[1] = merge->source;
        }
}

static bool check_mode(struct merge *merge, bool is_counting, struct error *err)
{
        static const char *const holdings[] = {"samples", "counts"};

        if (!merge->report_count++) {
                merge->first_source = merge->source;
                merge->profile->is_counting = is_counting;
        }
        return is_counting == merge->profile->is_counting ||
               error_set(err,
                         "this report holds %s, but %s holds %s; report on each kind by itself",
                         holdings[is_counting], merge->first_source, holdings[!is_counting]);
}

/* What is of no known thread counts only if --only keeps them all. */
static void add_transfers(struct merge *merge, size_t first_listed)
{
        struct transfers *sum = &merge->profile->documents.items[merge->document].transfers;

        for (size_t i = first_listed; i < merge->tasks.count; i++)
                if (!merge->tasks.items[i].kept)
                        *sum = (struct transfers){0};
        for (size_t i = first_listed; i < merge->tasks.count; i++)
                if (merge->tasks.items[i].kept)
                        transfers_add(sum, merge->report->document->tasks.items[i].transfers);
}

static bool begin_report(struct merge *merge, struct parsed_report *report, struct error *err)
{
        struct profile *profile = merge->profile;
        const struct document *document = report->document;
        /* A report that lists its tasks is more than any one thread. */
        size_t first_listed = document->tasks.count > 1 ? WHOLE_TASK + 1 : WHOLE_TASK;
        uint32_t run = merge_run(merge, document, report->profile.runs.items);
        bool kept = false;

        if (!check_mode(merge, report->profile.is_counting, err))
                return false;
        find_copy(merge, report);
        merge_note_pids(merge, document);
        merge->report = report;
        merge->tasks.count = merge->report_modules.count = merge->events.count =
                merge->callers.count = 0;
        vec_each(task, &document->tasks) {
                struct merged_task *merged = vec_push(&merge->tasks);

                merged->kept = selection_keeps_task(&merge->selection, document, task);
                kept |= merged->kept && merge->tasks.count > first_listed;
        }
        merge->tasks.items[WHOLE_TASK].kept &= kept;
        merge->document = kept ? (uint32_t)profile->documents.count : NO_INDEX;
        merge->elements.count = merge->spooled.count = 0;
        merge->keeps_times = kept && merge_wants_times(merge, report);
        if (!kept)
                return true;

        add_document(merge, report, run);
        vec_each(diagnostic, &report->profile.run_diagnostics)
                diagnostics_add(&profile->run_diagnostics, &profile->names, *diagnostic);
        if (merge->options->for_pack)
                keep_for_pack(merge, report, &profile->documents.items[merge->document]);
        else
                add_transfers(merge, first_listed);
        merge->reports_with_stacks += report->profile.has_stacks;
        for (size_t i = first_listed; i < merge->tasks.count; i++)
                if (merge->tasks.items[i].kept) {
                        merge_task_labels(merge, i);
                        profile->documents.items[merge->document].thread_count++;
                }
        return true;
}

/* There may be very many documents, so their arrays have no room to spare. */
static bool end_report(struct merge *merge, struct parsed_report *report, struct error *err)
{
        if (merge->document == NO_INDEX)
                return true;

        struct document *document = &merge->profile->documents.items[merge->document];
        AUTO_VEC index_vec task_labels = {0};
        AUTO_FREE struct sampling *samplings = document->samplings.items;

        vec_each(task, &merge->tasks)
                if (read_spools(merge->options))
                        *vec_push(&task_labels) =
                                task->is_labelled ? table_intern(&merge->profile->label_sets.table,
                                                                 &task->labels)
                                                  : NO_INDEX;
        document->task_labels = task_labels;
        vec_unshare(&document->task_labels);
        vec_unshare(&document->samplings);
        return merge_timeline(merge, report, err);
}

bool merge_report(struct merge *merge, const char *source, struct parsed_report *report,
                  bool is_last, struct error *err)
{
        merge->source = source;
        if (!merge->report && !begin_report(merge, report, err))
                return false;

        bool merged = merge_events(merge, err) && merge_samples(merge, err) &&
                      (!is_last || end_report(merge, report, err));

        if (is_last)
                merge->report = NULL;
        return merged;
}

static bool check_leader(const struct merge *merge, struct error *err)
{
        const struct profile *profile = merge->profile;
        const char *wanted = merge->options->leading_event;
        AUTO_VEC text_buffer list = {0};

        if (!wanted || !profile->events.count || event_is_named(profile->events.items, wanted))
                return true;
        vec_each(event, &profile->events)
                text_printf(&list, "%s%s", list.count ? ", " : "", event->name);
        return error_set(err, "--event %s was not sampled; these documents have %s", wanted,
                         text_string(&list));
}

bool merge_finish(struct merge *merge, struct error *err)
{
        struct profile *profile = merge->profile;

        if (!merge->report_count && merge->options->part.part_count)
                return true;
        if (!merge->report_count && profile->packed.skipped.count)
                return error_set(err, "no document could be read, for example %s: %s",
                                 profile->packed.skipped.items->file,
                                 profile->packed.skipped.items->cause);
        if (!merge->report_count)
                return error_set(err, "these parts of a pack hold no document; give all the parts");
        if (!selection_check(&merge->selection, err))
                return false;
        if (!profile->documents.count)
                return error_set(err, "nothing in these documents matches every --only at once");
        profile->has_stacks = merge->reports_with_stacks;
        merge_describe_presets(merge);
        merge_order(merge);
        merge_align_timelines(merge);
        merge_title_labels(merge);
        merge_diagnose(merge);
        merge_leave_out_losses(profile);
        merge_diagnose_parts(profile);
        return check_leader(merge, err);
}
