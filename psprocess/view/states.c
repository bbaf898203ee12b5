/* Wall-clock samples by state and system call. */
#include "psprocess/view/states.h"

#include "psprocess/view/attribution.h"
#include "psprocess/view/rows.h"

/* The IDs of the rows by system call. The calls themselves follow. */
enum { NOT_BLOCKED, NO_SYSTEM_CALL, FIRST_SYSTEM_CALL };

const char *state_label(enum thread_state state)
{
        static const char *const names[] = {"running", "waiting for a CPU", "blocked"};

        return names[state];
}

const char *state_call_label(const struct report *report, enum thread_state state, uint32_t call)
{
        if (call != NO_INDEX)
                return report->profile->labels[LABEL_SYSTEM_CALL].items[call].text;
        return state == THREAD_BLOCKED ? "(no system call)" : "(not blocked)";
}

const char *state_function_label(const struct report *report, uint32_t function,
                                 enum thread_state state, uint32_t call)
{
        return names_printf(&report->profile->names, "%s: %s%s%s",
                            report->function_labels[function], state_label(state),
                            call != NO_INDEX ? " in " : "",
                            call != NO_INDEX ? state_call_label(report, state, call) : "");
}

static struct row describe_state(struct report *report, const struct result_row *found)
{
        return row_labelled(state_label(profile_thread_state(report->profile, found->labels)));
}

static struct row describe_call(struct report *report, const struct result_row *found)
{
        return row_labelled(state_call_label(
                report, found->id == NOT_BLOCKED ? THREAD_RUNNING : THREAD_BLOCKED,
                found->id < FIRST_SYSTEM_CALL ? NO_INDEX : found->id - FIRST_SYSTEM_CALL));
}

static struct row describe_doing(struct report *report, const struct result_row *found)
{
        const struct profile *profile = report->profile;
        struct row row = row_of_function(report, found->id);

        row.label = state_function_label(report, found->id,
                                         profile_thread_state(profile, found->labels),
                                         label_value_of(profile, found->labels, LABEL_SYSTEM_CALL));
        return row;
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        const struct profile *profile = report->profile;
        AUTO_VEC index_vec calls = {0};
        bool has_wall = false;

        (void)argument, (void)err;
        vec_each(event, &profile->events)
                has_wall |= event->unit == UNIT_WALL_NS;
        if (!has_wall || request_has_view(report->request))
                return true;
        for (uint32_t set = 0; set < profile->label_sets.count; set++) {
                uint32_t call = profile->label_sets.items[set].values[LABEL_SYSTEM_CALL];
                bool is_blocked = profile_thread_state(profile, set) == THREAD_BLOCKED;

                *vec_push(&calls) = call != NO_INDEX ? FIRST_SYSTEM_CALL + call
                                    : is_blocked     ? NO_SYSTEM_CALL
                                                     : NOT_BLOCKED;
        }
        breakdown_add(report, "state", "Thread State Summary", "State",
                      (struct query){.labels = LABEL_BIT(LABEL_STATE)}, describe_state);
        breakdown_add(report, "system-call", "System Call Summary", "System Call",
                      (struct query){BY_LABEL_SET, calls.items}, describe_call);
        breakdown_add(report, "function-state", "Function:State Summary", "Function: State",
                      (struct query){BY_LOCATION, report->row_ids[SUMMARY_FUNCTION],
                                     .labels = STATE_LABELS},
                      describe_doing);
        return true;
}

const struct view states_view = {.always = true, .labels = STATE_LABELS, .build = build};
