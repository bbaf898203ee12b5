/* Processes and threads as they come and go. */
#include "psrun/space/tasks.h"

#include <stdlib.h>
#include <string.h>

#include "psprof/by_start.h"
#include "psprof/clock.h"
#include "psprof/text.h"
#include "psrun/proc/tasks.h"
#include "psrun/space/jit_dump.h"
#include "psrun/space/moved_text.h"

struct thread_entry {
        int32_t ids[2];
        struct thread *thread;
};

struct process_entry {
        int32_t pid;
        struct process *process;
};

static void replace_string(char **string, const char *value)
{
        char *copy = value ? alloc_string(value) : NULL;

        free(*string);
        *string = copy;
}

static void count_mapping_use(void *image, int change)
{
        if (image)
                image_count_use(image, change);
}

static void drop_mappings(struct process *process)
{
        vec_each(mapping, &process->mappings)
                count_mapping_use(mapping->owner, -1);
        vec_deinit(&process->mappings);
        process->text_is_settled = false;
        if (process->anonymous) {
                jit_finish(process->anonymous->jit);
                image_count_use(process->anonymous, -1);
                process->anonymous = NULL;
        }
}

void tasks_init(struct tasks *tasks, struct images *images)
{
        *tasks = (struct tasks){.images = images, .start_epoch_ns = clock_read_ns(CLOCK_REALTIME)};
        tasks->threads_by_id = table_empty(2 * sizeof(int32_t), sizeof(struct thread_entry));
        tasks->processes_by_id = table_empty(sizeof(int32_t), sizeof(struct process_entry));
}

/* A process goes with the last of its threads. */
static void destroy_thread(struct thread *thread)
{
        struct process *process = thread->process;

        free(thread->name);
        free(thread->affinity);
        free(thread);
        if (--process->thread_count > 0)
                return;
        vec_deinit(&process->mappings);
        vec_deinit(&process->live_threads);
        free(process->program);
        free(process->command_line);
        free(process);
}

void tasks_deinit(struct tasks *tasks)
{
        vec_each(thread, &tasks->threads)
                destroy_thread(*thread);
        vec_deinit(&tasks->threads);
        table_deinit(&tasks->threads_by_id);
        table_deinit(&tasks->processes_by_id);
}

struct thread *tasks_find_thread(const struct tasks *tasks, int32_t pid, int32_t tid)
{
        const struct thread_entry *entry = table_find(&tasks->threads_by_id, (int32_t[]){pid, tid});

        return entry ? entry->thread : NULL;
}

struct process *tasks_find_process(const struct tasks *tasks, int32_t pid)
{
        const struct process_entry *entry = table_find(&tasks->processes_by_id, &pid);

        return entry ? entry->process : NULL;
}

static void list_thread(struct tasks *tasks, struct thread *thread)
{
        int32_t ids[] = {thread->process->pid, thread->tid};

        thread->index = (uint32_t)tasks->threads.count;
        *vec_push(&tasks->threads) = thread;
        ((struct thread_entry *)table_insert(&tasks->threads_by_id, ids, NULL))->thread = thread;
        ((struct process_entry *)table_insert(&tasks->processes_by_id, ids, NULL))->process =
                thread->process;
}

static struct thread *add_thread(struct tasks *tasks, int32_t pid, int32_t tid)
{
        struct process *process = tasks_find_process(tasks, pid);
        struct thread *thread = alloc_zeroed(1, sizeof(*thread));

        if (!process || process->live_threads.count == 0) {
                process = alloc_zeroed(1, sizeof(*process));
                process->tasks = tasks;
                process->pid = pid;
                process->origin.born_epoch_ns = tasks->start_epoch_ns;
                process->next_number = 1;
        }
        thread->process = process;
        thread->tid = tid;
        thread->number = tid == pid ? 0 : process->next_number++;
        process->thread_count++;
        if (thread->number > process->live_threads.count)
                thread->gone = thread->number - (uint32_t)process->live_threads.count;
        *vec_push(&process->live_threads) = thread;
        list_thread(tasks, thread);
        return thread;
}

struct thread *tasks_thread(struct tasks *tasks, int32_t pid, int32_t tid)
{
        struct thread *thread = tasks_find_thread(tasks, pid, tid);

        if (!thread)
                thread = add_thread(tasks, pid, tid);
        thread->active = true;
        return thread;
}

/* As tasks_thread, but one that has ended gives way to a new one. */
static struct thread *live_thread(struct tasks *tasks, int32_t pid, int32_t tid)
{
        struct thread *thread = tasks_thread(tasks, pid, tid);

        if (thread->ended && tid == pid && thread->process->live_threads.count > 0 &&
            thread->process == tasks_find_process(tasks, pid)) {
                /* A thread that calls exec takes the place of the main thread. */
                thread->ended = false;
                *vec_push(&thread->process->live_threads) = thread;
        } else if (thread->ended) {
                thread = add_thread(tasks, pid, tid);
                thread->active = true;
        }
        return thread;
}

void thread_end(struct thread *thread)
{
        struct process *process = thread->process;

        if (thread->ended)
                return;
        thread->ended = true;
        for (size_t i = process->live_threads.count; i-- > 0;) {
                if (process->live_threads.items[i] == thread) {
                        process->live_threads.items[i] =
                                process->live_threads.items[--process->live_threads.count];
                        break;
                }
        }
        if (process->live_threads.count == 0) {
                vec_deinit(&process->live_threads);
                drop_mappings(process);
        }
}

void process_end(struct process *process)
{
        while (process->live_threads.count > 0)
                thread_end(process->live_threads.items[process->live_threads.count - 1]);
}

void thread_set_name(struct thread *thread, const char *name)
{
        replace_string(&thread->name, name);
        if (!thread->process->program && thread->number == 0)
                replace_string(&thread->process->program, name);
}

void thread_set_usage(struct thread *thread, uint64_t cpu_ns, const char *affinity)
{
        if (cpu_ns > thread->cpu_ns)
                thread->cpu_ns = cpu_ns;
        if (affinity)
                replace_string(&thread->affinity, affinity);
}

static void inherit(struct process *process, const struct process *parent)
{
        drop_mappings(process);
        vec_each(mapping, &parent->mappings) {
                *vec_push(&process->mappings) = *mapping;
                count_mapping_use(mapping->owner, 1);
        }
        replace_string(&process->program, parent->program);
        process->origin.forked_from = parent->pid;
}

void tasks_start(struct tasks *tasks, int32_t pid, int32_t tid, const struct record *start)
{
        int32_t parent_pid = start->start.parent_pid;
        struct process *known = tasks_find_process(tasks, pid);
        bool is_child = pid == tid && parent_pid != 0 && parent_pid != pid;

        /* The id is in use again, and the end of its last holder was lost. */
        if (is_child && known && known->parent_pid != 0 && known->parent_pid != parent_pid)
                process_end(known);

        struct thread *thread = live_thread(tasks, pid, tid);
        const struct thread *creator =
                tasks_find_thread(tasks, parent_pid, start->start.parent_tid);
        const struct process *parent = tasks_find_process(tasks, parent_pid);

        if (creator && !thread->name)
                replace_string(&thread->name, creator->name);
        if (pid == tid && start->start.epoch_ns)
                thread->process->origin.born_epoch_ns = start->start.epoch_ns;
        if (!is_child)
                return;
        thread->process->parent_pid = parent_pid;
        if (parent && thread->process->mappings.count == 0)
                inherit(thread->process, parent);
}

void tasks_exec(struct tasks *tasks, int32_t pid, const char *name)
{
        struct thread *thread = live_thread(tasks, pid, pid);
        struct process *process = thread->process;

        while (process->live_threads.count > 1)
                thread_end(process->live_threads.items[process->live_threads.items[0] == thread]);
        drop_mappings(process);
        replace_string(&process->program, NULL);
        replace_string(&process->command_line, NULL);
        process->command_is_sought = false;
        process->origin.forked_from = 0;
        thread_set_name(thread, name ? text_base_name(name) : NULL);
}

static struct jit *jit_of(struct tasks *tasks, struct process *process)
{
        if (!process->anonymous) {
                process->anonymous = images_add_anonymous(
                        tasks->images, jit_create(process->pid, process->origin));
                image_count_use(process->anonymous, 1);
        }
        return process->anonymous->jit;
}

/* Takes over the ranges' uses of their images. */
static void restore_text(struct process *process, range_vec *text)
{
        vec_each(range, text) {
                ranges_put(&process->mappings, *range, count_mapping_use);
                image_count_use(range->owner, -1);
        }
}

/* Memory without a file that is about to cover a file's code may be a copy of it. A library may
 * have been unloaded instead, but a program is not. */
static void list_covered_programs(struct process *process, struct range cover, range_vec *text)
{
        const range_vec *mappings = &process->mappings;

        for (size_t i = count_up_to(BY_START(mappings), cover.end - 1);
             i-- > 0 && mappings->items[i].end > cover.start;) {
                struct image *image = mappings->items[i].owner;

                if (!image || image->kind != IMAGE_FILE)
                        continue;
                if (image->file.layout.is_program) {
                        image_count_use(image, 1);
                        *vec_push(text) = mappings->items[i];
                } else {
                        process->text_is_settled = false;
                }
        }
}

/* Most of a stack's frames are in the same mapping as their callee. */
static const struct range *find_range(struct process *process, uint64_t run_address)
{
        const range_vec *mappings = &process->mappings;
        const struct range *found = process->last_mapping < mappings->count
                                            ? &mappings->items[process->last_mapping]
                                            : NULL;

        if (found && run_address >= found->start && run_address < found->end)
                return found;
        found = ranges_find(mappings, run_address);
        if (found)
                process->last_mapping = (size_t)(found - mappings->items);
        return found;
}

static const struct range *find_mapping(struct tasks *tasks, struct process *process,
                                        uint64_t run_address)
{
        const struct range *mapping = find_range(process, run_address);
        const struct image *image = mapping ? mapping->owner : NULL;

        if (!mapping || process->text_is_settled || (image && image->kind != IMAGE_LOST_FILE))
                return mapping;

        AUTO_VEC range_vec text = {0};

        process->text_is_settled = true;
        moved_text_find(tasks->images, process->pid, &text);
        restore_text(process, &text);
        return ranges_find(&process->mappings, run_address);
}

void tasks_map(struct tasks *tasks, int32_t pid, const struct mapping_record *mapping)
{
        struct process *process = tasks_find_process(tasks, pid);
        struct range range = {mapping->start, mapping->start + mapping->size, mapping->file_offset};
        AUTO_VEC range_vec text = {0};

        if (range.end <= range.start)
                return;
        if (!process || process->live_threads.count == 0)
                process = live_thread(tasks, pid, pid)->process;
        if (mapping->path && jit_dump_is_named(mapping->path))
                return jit_follow_dump(jit_of(tasks, process), mapping->path);
        if (moved_text_may_be_in(mapping))
                list_covered_programs(process, range, &text);
        range.owner = images_get(tasks->images, pid, mapping);
        ranges_put(&process->mappings, range, count_mapping_use);
        restore_text(process, &text);
}

struct place tasks_place(struct tasks *tasks, struct process *process, uint64_t run_address)
{
        const struct range *mapping = find_mapping(tasks, process, run_address);
        struct image *image = mapping ? mapping->owner : NULL;
        struct elf_address address;

        if (mapping && !image) {
                uint64_t number = jit_note_sample(jit_of(tasks, process), run_address);

                return (struct place){process->anonymous, number};
        }
        if (image && image->kind == IMAGE_LOST_FILE)
                return (struct place){image, run_address - mapping->start + mapping->offset};
        if (image && elf_layout_locate(&image->file.layout, mapping->start, mapping->offset,
                                       run_address, &address))
                return (struct place){image, address.value};
        process->stray_address = run_address;
        return (struct place){tasks->images->unmapped, region_of(run_address)};
}

/* Only code's mappings are followed, but a file's data lie after its code, at a fixed distance. */
struct place process_place_data(const struct process *process, uint64_t run_address)
{
        size_t below = count_up_to(BY_START(&process->mappings), run_address);
        const struct range *code = below ? &process->mappings.items[below - 1] : NULL;
        struct image *image = code ? code->owner : NULL;
        uint64_t address = 0;

        if (!image || image->kind != IMAGE_FILE)
                return (struct place){0};
        vec_each(segment, &image->file.layout.segments)
                if (segment->executable &&
                    segment->file_offset < code->offset + (code->end - code->start) &&
                    code->offset < segment->file_offset + segment->size)
                        address = run_address - code->start + code->offset - segment->file_offset +
                                  segment->address;
        vec_each(segment, &image->file.layout.segments)
                if (address && address - segment->address < segment->memory_size)
                        return (struct place){image, address};
        return (struct place){0};
}

/* The record of a thread's end can be lost. After a whole interval of silence none is on its way.
 */
static bool has_vanished(const struct thread *thread)
{
        return !thread->ended && !thread->active && proc_is_ours() &&
               proc_is_gone(thread->process->pid, thread->tid);
}

void tasks_prune(struct tasks *tasks)
{
        AUTO_VEC __typeof__(tasks->threads) earlier = tasks->threads;

        memset(&tasks->threads, 0, sizeof(tasks->threads));
        table_deinit(&tasks->threads_by_id);
        table_deinit(&tasks->processes_by_id);
        vec_each(each, &earlier) {
                struct thread *thread = *each;

                if (has_vanished(thread))
                        thread_end(thread);
                if (thread->ended) {
                        destroy_thread(thread);
                        continue;
                }
                thread->samples = thread->running_samples = 0;
                thread->recorded = (struct thread_indexes){0};
                thread->earlier_cpu_ns = thread->cpu_ns;
                thread->moved = (struct transfers){0};
                thread->active = false;
                list_thread(tasks, thread);
        }
}
