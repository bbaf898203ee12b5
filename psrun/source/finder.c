/* Finds the processes that --pid and --name mean. */
#include "psrun/source/finder.h"

#include <errno.h>
#include <sys/param.h>

#include "psprof/clock.h"
#include "psrun/proc/processes.h"

/* Searches are this many times as far apart as they are long, so as to take little of one CPU. */
#define SEARCH_COST_FACTOR 30

static void search(struct finder *finder)
{
        uint64_t began_ns = clock_now_ns();
        AUTO_VEC id_vec pids = {0};
        struct error err;

        process_list(&pids);
        vec_each(pid, &pids)
                if (process_is_named(*pid, &finder->target->names) &&
                    !finder->attach(finder->context, *pid, true, &err) && err.code != ENOENT &&
                    err.code != ESRCH)
                        sink_diagnose_with(finder->sink, 0, finder->refusal, err.message);
        finder->next_search_ns =
                began_ns + MIN(SEARCH_COST_FACTOR * (clock_now_ns() - began_ns), NS_PER_SECOND);
}

static void attach_descendants(struct finder *finder, const id_vec *pids)
{
        struct error err;

        vec_each(pid, pids)
                if (!finder->attach(finder->context, *pid, false, &err) && err.code != ENOENT &&
                    err.code != ESRCH)
                        sink_diagnose(finder->sink, 0, DIAG_CHILD_NOT_MEASURED, *pid, err.message);
}

/* A child that starts after the attaching inherits its events, so the list is made before. */
bool finder_start(struct finder *finder, struct error *err)
{
        AUTO_VEC id_vec descendants = {0};

        if (finder->target->has_descendants)
                process_list_descendants(&finder->target->pids, &descendants);
        vec_each(pid, &finder->target->pids)
                if (!finder->attach(finder->context, *pid, false, err))
                        return error_wrap(err, "cannot attach to process %d", *pid);
        attach_descendants(finder, &descendants);
        if (finder->target->has_descendants && finder->knows_heirs) {
                process_list_descendants(&finder->target->pids, &descendants);
                attach_descendants(finder, &descendants);
        }
        if (finder->target->names.count)
                search(finder);
        return true;
}

bool finder_update(struct finder *finder)
{
        bool is_due = clock_now_ns() >= finder->next_search_ns;

        if (!finder->target->names.count)
                return false;
        if (is_due)
                search(finder);
        sink_diagnose_with(finder->sink, 0, finder->lateness, NULL);
        return is_due;
}
