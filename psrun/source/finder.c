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

bool finder_start(struct finder *finder, struct error *err)
{
        vec_each(pid, &finder->target->pids)
                if (!finder->attach(finder->context, *pid, false, err))
                        return error_wrap(err, "cannot attach to process %d", *pid);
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
