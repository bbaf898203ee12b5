/* Rows are known by their labels, so that the timeline's links find the same ones. */
#include "psprocess/view/wait_rows.h"

#include <inttypes.h>
#include <sys/param.h>

#include "psprocess/view/attribution.h"
#include "psprocess/view/rows.h"
#include "psprocess/view/view.h"
#include "psprof/text.h"

/* --tree has the rest. */
#define CALLERS_MAX 4
/* A thread that works more than this part of the time outside a lock hardly passes for its holder.
 */
#define DOUBT_DIVISOR 5
#define DOUBT_SAMPLES 4

const struct wait_table wait_tables[WAIT_TABLE_COUNT] = {
        [WAIT_FILES] = {"file-wait", "File Wait Summary", "File, Pipe or Socket", LABEL_FILE},
        [WAIT_LOCKS] = {"lock-wait", "Lock Wait Summary", "Lock", LABEL_LOCK},
        [WAIT_FILE_CALLERS] = {"file-waiter", "File Waiters", "File: Call < Callers", LABEL_FILE,
                               true},
        [WAIT_LOCK_CALLERS] = {"lock-waiter", "Lock Waiters", "Lock: Call < Callers", LABEL_LOCK,
                               true},
        [WAIT_HOLDERS] = {"lock-holder", "Lock Holders, While Others Wait",
                          "Lock: Function < Callers", LABEL_HELD_LOCK, true},
};

struct labelled_sum {
        const char *label;
        const char *name; /* of its file or lock */
        struct weight *weights;
        uint32_t function;
        bool is_running;
};

struct running_total {
        const char *lock;
        uint64_t amount;
};

const char *wait_name(const struct profile *profile, uint32_t set, enum label label)
{
        const struct label_value *value = profile_label(profile, set, label);

        return !value || (label == LABEL_LOCK && strcmp(value->text, NOT_A_LOCK) == 0)
                       ? NULL
                       : value->title;
}

static void append_step(text_buffer *label, size_t *steps, const char *text)
{
        if (*steps <= CALLERS_MAX + 1)
                text_printf(label, "%s%s", *steps ? " < " : "",
                            *steps > CALLERS_MAX ? "..." : text);
        ++*steps;
}

/* The program's own frames, innermost first. A sampled line would scatter a function's rows. */
static void append_callers(const struct report *report, uint32_t stack, text_buffer *label,
                           size_t *steps)
{
        struct profile *profile = report->profile;

        for (uint32_t node = profile->contexts.items[stack].owner;
             node != NO_INDEX && *steps <= CALLERS_MAX + 1;) {
                const struct location *location = stack_location(profile, node);
                uint32_t parent = profile->stacks.items[node].parent;

                for (uint32_t i = 0; i < location->frame_count; i++) {
                        const struct frame *frame = &innermost_frame(profile, location)[i];
                        const char *name =
                                report->short_labels[report->representatives[frame->function]];

                        if ((frame->file && !frame->is_own) ||
                            profile->functions.items[frame->function].starts_threads)
                                continue;
                        append_step(label, steps,
                                    !frame->file || !frame->line || (node == stack && *steps == 0)
                                            ? name
                                            : names_printf(&profile->names, "%s (%s:%" PRIu32 ")",
                                                           name, text_base_name(frame->file),
                                                           frame->line));
                }
                node = parent == NO_INDEX ? NO_INDEX : profile->contexts.items[parent].owner;
        }
}

/* What the program's own code called, or NULL. */
static const char *call_of(const struct report *report, uint32_t set, uint32_t stack)
{
        const struct stack_context *context = &report->profile->contexts.items[stack];
        const char *system_call = profile_label_text(report->profile, set, LABEL_SYSTEM_CALL);

        if (context->owner != NO_INDEX)
                return context->call ?: report->own_places[stack].callee ?: system_call;
        return context->call ?: system_call ?: report->short_labels[report->owners[stack]];
}

static const char *label_of(const struct report *report, const struct wait_table *table,
                            uint32_t set, uint32_t stack)
{
        struct profile *profile = report->profile;
        const char *name = wait_name(profile, set, table->label);
        enum thread_state state = profile_thread_state(profile, set);
        AUTO_VEC text_buffer label = {0};
        size_t steps = 0;

        if (!name || !table->has_callers)
                return name;
        if (state == THREAD_RUNNABLE)
                return names_printf(&profile->names, "%s: waiting for a CPU", name);

        const char *call = call_of(report, set, stack);

        text_printf(&label, "%s: %s", name,
                    state == THREAD_BLOCKED && table->label == LABEL_HELD_LOCK ? "blocked in "
                                                                               : "");
        if (call)
                append_step(&label, &steps, call);
        append_callers(report, stack, &label, &steps);
        if (steps == 0)
                text_printf(&label, "%s", report->short_labels[report->owners[stack]]);
        return names_intern(&profile->names, text_string(&label));
}

/* A helper that holds a lock keeps others waiting. Where only helpers are selected, they are what
 * the user asks about. */
bool wait_table_sets_helpers_apart(const struct report *report, const struct wait_table *table)
{
        return table->label != LABEL_HELD_LOCK &&
               report->request->is_built[view_index(&waits_view)] && report->by_activity &&
               result_find(report->by_activity, ACTIVITY_HELPER) &&
               report->by_activity->rows.count > 1;
}

const char *wait_row_label(const struct report *report, const struct wait_table *table,
                           uint32_t set, uint32_t stack)
{
        if (wait_name(report->profile, set, table->label) &&
            label_value_of(report->profile, set, LABEL_USE) == USE_HELPER &&
            wait_table_sets_helpers_apart(report, table))
                return activity_words[ACTIVITY_HELPER];
        return label_of(report, table, set, stack);
}

static void sum_rows(struct report *report, const struct wait_table *table, const bool *sets,
                     struct table *sums)
{
        const struct profile *profile = report->profile;
        AUTO_FREE bool *chosen = alloc_zeroed(profile->label_sets.count, sizeof(*chosen));

        for (uint32_t set = 0; set < profile->label_sets.count; set++)
                chosen[set] = (!sets || sets[set]) && wait_name(profile, set, table->label);

        GUARD(result_deinit)
        struct result result =
                query_run(profile, (struct query){table->has_callers ? BY_STACK : BY_NOTHING,
                                                  .labels = LABEL_BIT(table->label) | STATE_LABELS,
                                                  .sets = chosen});

        *sums = table_empty(sizeof(char *), sizeof(struct labelled_sum));
        result_each(found, &result) {
                const char *label = label_of(report, table, found->labels, found->id);
                enum thread_state state = profile_thread_state(profile, found->labels);
                struct labelled_sum *sum = table_insert(sums, &label, NULL);

                if (!sum->weights)
                        *sum = (struct labelled_sum){
                                label, wait_name(profile, found->labels, table->label),
                                report_new_weights(report, 1), NO_INDEX, state == THREAD_RUNNING};
                if (table->has_callers && state != THREAD_RUNNABLE)
                        sum->function = MIN(sum->function, report->owners[found->id]);
                weights_add(profile, sum->weights, found->weights);
        }
}

static void add_row(const struct report *report, const struct labelled_sum *sum, row_vec *rows)
{
        struct row *row = vec_push(rows);

        *row = sum->function == NO_INDEX ? row_labelled(NULL)
                                         : row_of_function(report, sum->function);
        row->label = sum->label;
        row->self = sum->weights;
}

void wait_rows_add(struct report *report, const struct wait_table *table, const bool *sets,
                   row_vec *rows)
{
        GUARD(table_deinit) struct table sums = {0};

        sum_rows(report, table, sets, &sums);
        for (size_t i = 0; i < sums.count; i++)
                add_row(report, table_at(&sums, i), rows);
        rows_sort(report, rows, false);
}

void holder_rows_add(struct report *report, const bool *sets, row_vec *rows,
                     struct weight *doubtful)
{
        GUARD(table_deinit) struct table sums = {0};
        GUARD(table_deinit)
        struct table locks = table_empty(sizeof(char *), sizeof(struct running_total));

        sum_rows(report, &wait_tables[WAIT_HOLDERS], sets, &sums);
        for (size_t i = 0; i < sums.count; i++) {
                const struct labelled_sum *sum = table_at(&sums, i);
                struct running_total *total = table_insert(&locks, &sum->name, NULL);

                total->amount += sum->is_running ? sum->weights->amount : 0;
        }
        for (size_t i = 0; i < sums.count; i++) {
                const struct labelled_sum *sum = table_at(&sums, i);
                const struct running_total *total = table_insert(&locks, &sum->name, NULL);

                if (sum->is_running && (sum->weights->amount <= total->amount / DOUBT_DIVISOR ||
                                        sum->weights->samples <= DOUBT_SAMPLES))
                        weights_add(report->profile, doubtful, sum->weights);
                else
                        add_row(report, sum, rows);
        }
        rows_sort(report, rows, false);
}
