/* The labels that tell whose a sample is, and how reports name their values. */
#include "psprocess/read/merge.h"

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
                [LABEL_PROCESS] = {task->program, document->host, task->pid, .rank = -1},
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
                if (document->rank < thread->rank)
                        thread->rank = document->rank;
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

/* The kernel cuts a thread's name, which starts as its program's, to 15 bytes. */
static bool has_own_name(const struct label_value *task)
{
        return task->thread_name && *task->thread_name &&
               !(task->text && text_starts_with(task->text, task->thread_name));
}

static void title_task(struct names *names, enum label label, struct label_value *task,
                       bool is_whole_rank, bool several_hosts)
{
        AUTO_VEC text_buffer title = {0};
        AUTO_VEC text_buffer selector = {0};

        if (task->rank >= 0)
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
        task->title = names_intern(names, text_string(&title));
        task->selector = names_intern(names, text_string(&selector));
}

static void title_value(struct names *names, enum label label, struct label_value *value,
                        bool several_hosts)
{
        if (label == LABEL_PROCESS) {
                title_task(names, label, value, false, several_hosts);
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
static void title_threads(struct profile *profile, bool several_hosts)
{
        struct label_value *threads = profile->labels[LABEL_THREAD].items;
        size_t count = profile->labels[LABEL_THREAD].count;

        for (size_t first = 0, end = 0; first < count; first = end) {
                bool is_whole_rank = threads[first].rank >= 0;

                for (; end < count && threads[end].rank == threads[first].rank; end++)
                        is_whole_rank &= labels_share_process(&threads[first], &threads[end]) &&
                                         threads[first].text == threads[end].text;
                for (size_t i = first; i < end; i++)
                        title_task(&profile->names, LABEL_THREAD, &threads[i], is_whole_rank,
                                   several_hosts);
        }
}

void merge_title_labels(struct profile *profile)
{
        bool several_hosts = false;

        vec_each(document, &profile->documents)
                several_hosts |= document->host != profile->documents.items[0].host;
        title_threads(profile, several_hosts);
        for (enum label label = LABEL_PROCESS; label < LABEL_COUNT; label++)
                vec_each(value, &profile->labels[label])
                        title_value(&profile->names, label, value, several_hosts);
}
