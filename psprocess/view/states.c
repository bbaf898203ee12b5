/* Wall-clock samples by state and system call. */
#include "psprocess/view/rows.h"

/* The IDs of the rows by system call. The calls themselves follow. */
enum { NOT_BLOCKED, NO_SYSTEM_CALL, FIRST_SYSTEM_CALL };

static const char *state_name(const struct report *report, const struct result_row *found)
{
        static const char *const names[] = {"running", "waiting for a CPU", "blocked"};

        return names[profile_thread_state(report->profile, found->labels)];
}

static struct row describe_state(struct report *report, const struct result_row *found)
{
        return row_labelled(state_name(report, found));
}

static struct row describe_call(struct report *report, const struct result_row *found)
{
        if (found->id < FIRST_SYSTEM_CALL)
                return row_labelled(found->id == NOT_BLOCKED ? "(not blocked)"
                                                             : "(no system call)");
        return row_labelled(report->profile->labels[LABEL_SYSTEM_CALL]
                                    .items[found->id - FIRST_SYSTEM_CALL]
                                    .text);
}

static struct row describe_doing(struct report *report, const struct result_row *found)
{
        const char *call = profile_label_text(report->profile, found->labels, LABEL_SYSTEM_CALL);
        struct row row = row_of_function(report, found->id);

        row.label = names_printf(&report->profile->names, "%s: %s%s%s", row.label,
                                 state_name(report, found), call ? " in " : "", call ?: "");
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
