/* The command lines of sampled processes. They are read from /proc, so a process that has ended by
 * the time that its samples are taken in has none. */
#include <sys/param.h>

#include "psrun/proc/tasks.h"
#include "psrun/record/state.h"

/* A longer one keeps its two ends. */
#define COMMAND_BYTES_MAX 4096
/* Each time that a document's command lines grow by this much, a process needs twice the samples.
 */
#define COMMAND_BUDGET_BYTES (256 << 10)
#define THREAD_NAME_BYTES 15

static bool has_name(const char *name, const char *running)
{
        return name && strncmp(name, running, THREAD_NAME_BYTES) == 0;
}

/* The records lag behind /proc, where the process may have become another program. */
static bool is_still_running(struct recorder *recorder, const struct process *process)
{
        const struct thread *first =
                tasks_find_thread(&recorder->tasks, process->pid, process->pid);
        struct task_stat status;

        return task_stat_read(process->pid, 0, &status) &&
               (has_name(process->program, status.name) ||
                (first && has_name(first->name, status.name)));
}

void recorder_seek_command(struct recorder *recorder, const struct thread *thread)
{
        struct process *process = thread->process;

        if (process->command_is_sought || !recorder->measurement->command_lines ||
            process->pid <= 0 ||
            !(thread->samples >> MIN(recorder->command_bytes / COMMAND_BUDGET_BYTES, 63)))
                return;

        AUTO_VEC text_buffer text = {0};
        AUTO_VEC text_buffer line = {0};
        AUTO_VEC string_vec words = {0};

        process->command_is_sought = true;
        proc_read_arguments(process->pid, &text, &words);
        if (!words.count || !is_still_running(recorder, process))
                return;
        vec_each(word, &words) {
                text_printf(&line, "%s", line.count ? " " : "");
                text_append_shell_word(&line, *word);
        }

        const char *whole = text_string(&line);

        process->command_line = line.count <= COMMAND_BYTES_MAX
                                        ? alloc_string(whole)
                                        : alloc_printf("%.*s ... %s", COMMAND_BYTES_MAX / 2, whole,
                                                       whole + line.count - COMMAND_BYTES_MAX / 2);
        recorder->command_bytes += strlen(process->command_line);
}
