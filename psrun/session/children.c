/* The children of attached processes that are not measured. */
#include "psrun/session/children.h"

#include <string.h>

#include "psprof/number.h"
#include "psrun/proc/processes.h"
#include "psrun/session/thread_poll.h"

#define NOTABLE_NS (30 * NS_PER_MS)
#define NAMES_MAX 8

struct unmeasured_child {
        int32_t pid;
        bool has_ended; /* and what it did since the last poll is not known */
        uint64_t start_boot_ns;
        uint64_t cpu_ns; /* with the children that it has waited for */
        uint64_t noted_cpu_ns;
        char name[sizeof((struct task_stat){0}.name)];
};

static struct unmeasured_child *child_at(const struct unmeasured_children *children, size_t index)
{
        return table_at(&children->table, index);
}

static void add_descendants(struct unmeasured_children *children, const id_vec *ancestors)
{
        AUTO_VEC id_vec pids = {0};
        struct task_stat stat;

        if (ancestors->count)
                process_list_descendants(ancestors, &pids);
        vec_each(pid, &pids) {
                if (table_find(&children->table, pid) || !task_stat_read(*pid, 0, &stat) ||
                    stat.state == 'Z')
                        continue;
                struct unmeasured_child *child = table_insert(&children->table, pid, NULL);

                child->start_boot_ns = stat.start_boot_ns;
                memcpy(child->name, stat.name, sizeof(child->name));
        }
}

void children_init(struct unmeasured_children *children, const struct target *target)
{
        *children = (struct unmeasured_children){
                target, table_empty(sizeof(int32_t), sizeof(struct unmeasured_child))};
        if (!target->has_descendants)
                add_descendants(children, &target->pids);
}

void children_deinit(struct unmeasured_children *children)
{
        table_deinit(&children->table);
}

void children_poll(struct unmeasured_children *children)
{
        struct task_stat stat;

        for (size_t i = 0; i < children->table.count; i++) {
                struct unmeasured_child *child = child_at(children, i);

                child->has_ended = child->has_ended || !task_stat_read(child->pid, 0, &stat) ||
                                   stat.start_boot_ns != child->start_boot_ns;
                if (child->has_ended)
                        continue;
                child->cpu_ns = stat.cpu.user_ns + stat.cpu.system_ns;
                memcpy(child->name, stat.name, sizeof(child->name));
        }
}

/* A child may have a wanted name, and so be measured in its own right. */
static void drop_measured(struct unmeasured_children *children, const id_vec *measured)
{
        vec_each(pid, measured)
                table_remove(&children->table, pid);
}

static void start_afresh(struct unmeasured_children *children)
{
        for (size_t i = children->table.count; i-- > 0;) {
                struct unmeasured_child *child = child_at(children, i);
                int32_t pid = child->pid;

                child->noted_cpu_ns = child->cpu_ns;
                if (child->has_ended)
                        table_remove(&children->table, &pid);
        }
}

void children_begin(struct unmeasured_children *children, const struct plan *plan)
{
        AUTO_VEC id_vec measured = {0};

        if (children->target->names.count) {
                thread_poll_list_processes(plan->recorder, &measured);
                add_descendants(children, &measured);
        }
        children_poll(children);
        start_afresh(children);
}

static int compare_work(const void *first, const void *second)
{
        const struct unmeasured_child *a = first;
        const struct unmeasured_child *b = second;
        int order = COMPARE(b->cpu_ns - b->noted_cpu_ns, a->cpu_ns - a->noted_cpu_ns);

        return order ? order : COMPARE(a->pid, b->pid);
}

/* Counters that were attached by name follow no children, and so miss the later ones too. */
static void add_later_ones(struct unmeasured_children *children, const struct plan *plan)
{
        const struct target *target = children->target;
        AUTO_VEC id_vec measured = {0};
        AUTO_VEC id_vec ancestors = {0};

        thread_poll_list_processes(plan->recorder, &measured);
        drop_measured(children, &measured);
        for (size_t i = 0; i < children->table.count; i++)
                if (!child_at(children, i)->has_ended)
                        *vec_push(&ancestors) = child_at(children, i)->pid;
        if (target->names.count && plan->measurement.counting && !target->per_thread)
                thread_poll_list_processes(plan->recorder, &ancestors);
        add_descendants(children, &ancestors);
        drop_measured(children, &measured);
}

void children_note(struct unmeasured_children *children, const struct plan *plan)
{
        AUTO_VEC VEC(struct unmeasured_child) busy = {0};
        AUTO_VEC text_buffer list = {0};

        if (children->target->kind != TARGET_PROCESSES)
                return;
        add_later_ones(children, plan);
        children_poll(children);
        for (size_t i = 0; i < children->table.count; i++) {
                const struct unmeasured_child *child = child_at(children, i);

                if ((child->has_ended || child->cpu_ns >= child->noted_cpu_ns + NOTABLE_NS) &&
                    !name_is_listed(&children->target->names, child->name))
                        *vec_push(&busy) = *child;
        }
        vec_sort(&busy, compare_work);
        for (size_t i = 0; i < busy.count && i < NAMES_MAX; i++)
                text_printf(&list, "%s%s (%d)", i ? ", " : "", busy.items[i].name,
                            busy.items[i].pid);
        if (busy.count > NAMES_MAX)
                text_printf(&list, " and %zu more", busy.count - NAMES_MAX);
        if (busy.count)
                plan_diagnose(plan, 0, DIAG_CHILDREN_LEFT_OUT, text_string(&list),
                              children->target->names.count ? CLAUSE_NAME_CHILDREN
                                                            : CLAUSE_ADD_CHILDREN);
        start_afresh(children);
}
