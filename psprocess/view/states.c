/* Wall-clock samples by state and system call. */
#include "psprocess/view/states.h"

#include "psprocess/analysis/ledger.h"

static const char *const state_names[] = {
        [THREAD_RUNNING] = "running",
        [THREAD_RUNNABLE] = "waiting for a CPU",
        [THREAD_BLOCKED] = "blocked",
};

static void add_by_activity(struct report *report)
{
        const struct profile *profile = report->profile;
        GUARD(ledger_deinit) struct ledger states;
        GUARD(ledger_deinit) struct ledger calls;

        ledger_init(&states, report);
        ledger_init(&calls, report);
        for (size_t i = 0; i < profile->activities.count; i++) {
                const struct activity *activity = &profile->activities.items[i];
                const struct weight *weights = &report->activity_weights[i * profile->events.count];
                const char *call = activity->system_call               ? activity->system_call
                                   : activity->state == THREAD_BLOCKED ? "(no system call)"
                                                                       : "(not blocked)";

                weights_add(report, ledger_label(&states, state_names[activity->state]), weights);
                weights_add(report, ledger_label(&calls, call), weights);
        }
        ledger_close_breakdown(&states, "state", "Thread State Summary", "State");
        ledger_close_breakdown(&calls, "system-call", "System Call Summary", "System Call");
}

struct doing {
        uint32_t function;
        uint32_t activity;
        struct row row;
};

static void add_by_function(struct report *report)
{
        struct profile *profile = report->profile;
        GUARD(table_deinit) struct table doings;
        GUARD(ledger_deinit) struct ledger ledger;

        table_init(&doings, offsetof(struct doing, row), sizeof(struct doing));
        ledger_init(&ledger, report);
        vec_each(tally, &profile->tallies) {
                const struct activity *activity = &profile->activities.items[tally->activity];
                struct doing key = {report_function_of(report, &profile->sites.items[tally->site]),
                                    tally->activity};
                struct doing *doing = table_insert(&doings, &key, NULL);

                if (!doing->row.label) {
                        doing->row = row_of_function(report, key.function);
                        doing->row.label = names_printf(
                                &profile->names, "%s: %s%s%s", doing->row.label,
                                state_names[activity->state], activity->system_call ? " in " : "",
                                activity->system_call ? activity->system_call : "");
                }
                weight_add(&ledger_row(&ledger, &doing->row)[tally->event], tally->weight);
        }
        ledger_close_breakdown(&ledger, "function-state", "Function:State Summary",
                               "Function: State");
}

void states_add(struct report *report)
{
        const struct profile *profile = report->profile;
        bool has_wall = false;

        vec_each(event, &profile->events)
                has_wall = has_wall || event->is_wall;
        if (!has_wall)
                return;
        report->activity_weights = report_new_weights(report, profile->activities.count);
        vec_each(tally, &profile->tallies)
                weight_add(&report->activity_weights[tally->activity * profile->events.count +
                                                     tally->event],
                           tally->weight);
        if (request_has_view(report->request))
                return;
        add_by_activity(report);
        add_by_function(report);
}
