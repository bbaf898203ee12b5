/* The labels that tell whose a sample is, and how reports name their values. */
#include "psprocess/read/merge.h"

struct pid_owner {
        struct pid_key {
                const char *host;
                int64_t pid;
        } key;
        int32_t rank;
        bool is_shared; /* by several ranks, each in its own PID namespace */
};

void merge_labels_init(struct merge *merge)
{
        merge->pids = table_empty(sizeof(struct pid_key), sizeof(struct pid_owner));
}

void merge_note_pids(struct merge *merge, const struct document *document)
{
        const char *host = merge_intern(merge, document->host);

        vec_each(task, &document->tasks) {
                bool added;
                struct pid_owner *owner =
                        table_insert(&merge->pids, &(struct pid_key){host, task->pid}, &added);

                if (added)
                        owner->rank = document->rank;
                owner->is_shared |= owner->rank != document->rank;
        }
}

static bool shares_pid(const struct merge *merge, const struct label_value *task)
{
        const struct pid_owner *owner =
                table_find(&merge->pids, &(struct pid_key){task->host, task->number});

        return task->rank >= 0 && owner && owner->is_shared;
}

struct label_set merge_task_labels(struct merge *merge, size_t index)
{
        struct merged_task *merged = &merge->tasks.items[index];

        if (merged->is_labelled)
                return merged->labels;

        struct profile *profile = merge->profile;
        const struct task *task = &merge->report->document->tasks.items[index];
        const struct document *document = &profile->documents.items[merge->document];
        const struct label_value values[] = {
                [LABEL_THREAD] = {task->program, document->host, task->pid, task->number,
                                  .rank = document->rank},
                [LABEL_PROCESS] = {task->program, document->host, task->pid,
                                   .rank = document->rank},
                [LABEL_RANK] = {.number = document->rank},
                [LABEL_HOST] = {.host = document->host},
                [LABEL_PROGRAM] = {task->program},
                [LABEL_RUN] = {.number = document->run},
                [LABEL_DOCUMENT] = {.number = merge->document},
                [LABEL_TASK] = {.number = (int64_t)index},
        };

        merged->is_labelled = true;
        merged->labels = label_set_empty();
        for (enum label label = LABEL_THREAD; label < ARRAY_COUNT(values); label++)
                if (merge->options->labels & LABEL_BIT(label))
                        merged->labels.values[label] =
                                profile_add_label(profile, label, values[label]);
        if (merge->options->labels & LABEL_BIT(LABEL_THREAD)) {
                struct label_value *thread =
                        &profile->labels[LABEL_THREAD].items[merged->labels.values[LABEL_THREAD]];

                if (names_compare(task->name, thread->thread_name) > 0)
                        thread->thread_name = names_intern(&profile->names, task->name);
                transfers_add(&thread->transfers, task->transfers);
                if (task->gone > thread->gone)
                        thread->gone = task->gone;
        }
        if (merge->options->labels & LABEL_BIT(LABEL_PROCESS)) {
                struct label_value *process =
                        &profile->labels[LABEL_PROCESS].items[merged->labels.values[LABEL_PROCESS]];

                if (names_compare(task->command_line, process->command_line) > 0)
                        process->command_line = names_intern(&profile->names, task->command_line);
        }
        return merged->labels;
}

struct label_set merge_sample_labels(struct merge *merge, size_t task)
{
        struct label_set set = merge_task_labels(merge, task);
        struct label_set of_run = label_set_empty();

        of_run.values[LABEL_RUN] = set.values[LABEL_RUN];
        return read_spools(merge->options) ? of_run : set;
}

uint32_t merge_plain_labels(struct merge *merge, struct label_set set,
                            const char *const texts[LABEL_COUNT],
                            const uint32_t modules[LABEL_COUNT], module_merger *need_module,
                            void *context)
{
        for (enum label label = 0; label < LABEL_COUNT; label++) {
                if (!texts[label] || !(merge->options->labels & LABEL_BIT(label)))
                        continue;

                struct label_value value = {texts[label]};

                if (modules[label])
                        value.number = need_module(context, modules[label] - 1) + 1;
                set.values[label] = profile_add_label(merge->profile, label, value);
        }
        return table_intern(&merge->profile->label_sets.table, &set);
}

/* The kernel cuts a thread's name, which starts as its program's, to 15 bytes. */
static bool has_own_name(const struct label_value *task)
{
        return task->thread_name && *task->thread_name &&
               !(task->text && text_starts_with(task->text, task->thread_name));
}

static void title_task(struct merge *merge, enum label label, struct label_value *task,
                       bool is_whole_rank, bool several_hosts)
{
        struct names *names = &merge->profile->names;
        bool needs_rank = shares_pid(merge, task);
        AUTO_VEC text_buffer title = {0};
        AUTO_VEC text_buffer selector = {0};

        if (needs_rank || (label == LABEL_THREAD && task->rank >= 0))
                text_printf(&title, "rank %" PRId32 "%s", task->rank, is_whole_rank ? "" : ", ");
        if (!is_whole_rank)
                text_printf(&title, "%s (%" PRId64 ")", task->text ?: "process", task->number);
        text_printf(&selector, "%s=%" PRId64, label_kinds[label].name, task->number);
        if (label == LABEL_THREAD) {
                text_printf(&title, " thread %" PRIu64, task->thread);
                text_printf(&selector, ".%" PRIu64, task->thread);
        }
        if (has_own_name(task))
                text_printf(&title, " [%s]", task->thread_name);
        if (several_hosts && !is_whole_rank)
                text_printf(&title, " on %s", task->host);
        if (several_hosts)
                text_printf(&selector, "@%s", task->host);
        if (needs_rank)
                text_printf(&selector, FILTER_RANK_MARK "%" PRId32, task->rank);
        task->title = names_intern(names, text_string(&title));
        task->selector = names_intern(names, text_string(&selector));
}

static void title_value(struct merge *merge, enum label label, struct label_value *value,
                        bool several_hosts)
{
        struct names *names = &merge->profile->names;

        if (label == LABEL_PROCESS) {
                title_task(merge, label, value, false, several_hosts);
        } else if (label == LABEL_RANK && value->number >= 0) {
                value->title = names_printf(names, "rank %" PRId64, value->number);
                value->selector = names_printf(names, "rank=%" PRId64, value->number);
        } else if (label == LABEL_HOST) {
                value->title = value->host;
                value->selector = names_printf(names, "host=%s", value->host);
        } else if (label == LABEL_PROGRAM) {
                value->title = value->text ?: "(no name)";
                value->selector =
                        value->text ? names_printf(names, "program=%s", value->text) : NULL;
        } else {
                value->title = label == LABEL_RANK ? "no rank" : value->text;
        }
}

/* A rank's number stands for its process, if it has only one. */
static void title_threads(struct merge *merge, bool several_hosts)
{
        struct profile *profile = merge->profile;
        struct label_value *threads = profile->labels[LABEL_THREAD].items;
        size_t count = profile->labels[LABEL_THREAD].count;

        for (size_t first = 0, end = 0; first < count; first = end) {
                bool is_whole_rank = threads[first].rank >= 0;

                for (; end < count && threads[end].rank == threads[first].rank; end++)
                        is_whole_rank &= labels_share_process(&threads[first], &threads[end]) &&
                                         threads[first].text == threads[end].text;
                for (size_t i = first; i < end; i++)
                        title_task(merge, LABEL_THREAD, &threads[i], is_whole_rank, several_hosts);
        }
}

void merge_title_labels(struct merge *merge)
{
        struct profile *profile = merge->profile;
        bool several_hosts = false;

        vec_each(document, &profile->documents)
                several_hosts |= document->host != profile->documents.items[0].host;
        title_threads(merge, several_hosts);
        for (enum label label = LABEL_PROCESS; label < LABEL_COUNT; label++)
                vec_each(value, &profile->labels[label])
                        title_value(merge, label, value, several_hosts);
}
