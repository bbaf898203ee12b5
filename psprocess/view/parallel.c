/* What the views of activities share: the split, the call sites, the teams and their efficiency. */
#include "psprocess/view/attribution.h"
#include "psprocess/view/call_sites.h"
#include "psprof/number.h"
#include "psprof/sampled_event.h"

static bool outweighs(const struct team *a, const struct team *b)
{
        return a->uses_mpi != b->uses_mpi ? a->uses_mpi : a->seen > b->seen;
}

/* A rank may be a script and the program that it starts. Where psrun ran the launcher there are no
 * ranks, and the processes that use MPI stand for them. */
static void choose_teams(const struct report *report, struct team *first, struct team *end)
{
        bool has_rank = report->profile->labels[LABEL_RANK].items[first->rank].number >= 0;
        struct team *heaviest = first;
        bool has_workers = false;
        uint32_t place = 0;

        for (struct team *team = first; team < end; team++) {
                heaviest = outweighs(team, heaviest) ? team : heaviest;
                has_workers |= team->workers;
        }
        for (struct team *team = first; team < end; team++) {
                team->counts = has_rank             ? team == heaviest
                               : heaviest->uses_mpi ? team->uses_mpi
                                                    : team->workers || !has_workers;
                team->place = has_rank ? team->rank : place;
                place += team->counts;
        }
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        struct profile *profile = report->profile;
        struct parallel *parallel = &report->parallel;
        AUTO_VEC index_vec activities = {0};
        int32_t least, most;

        (void)argument, (void)err;
        if (!(report->request->needs & NEEDS_TEAMS))
                return true;
        vec_each(set, &profile->label_sets)
                *vec_push(&activities) = set->values[LABEL_ACTIVITY];
        report->by_activity = report_query(report, (struct query){BY_LABEL_SET, activities.items});
        owners_find(report);
        call_sites_find(report);
        parallel->unit_seconds = event_unit_ns(profile, 0) / NS_PER_SECOND;
        parallel->runs = events_count_runs(profile, 0);
        teams_measure(report);
        for (size_t first = 0, end = 0; first < parallel->teams.count; first = end) {
                struct team *teams = parallel->teams.items;

                while (end < parallel->teams.count && teams[end].run == teams[first].run &&
                       teams[end].rank == teams[first].rank)
                        end++;
                choose_teams(report, &teams[first], &teams[end]);
        }
        parallel->efficiency = efficiency_measure(report, NULL);
        parallel->sizes_differ = efficiency_sizes_differ(report, &least, &most);
        if (parallel->sizes_differ && report->request->split == LABEL_RANK)
                return error_set(err,
                                 "these jobs have from %" PRId32 " to %" PRId32
                                 " ranks, so a rank's number "
                                 "means different things in them; give --by rank one size, or "
                                 "compare the sizes with --scaling",
                                 least, most);
        if (parallel->sizes_differ && !report->request->arguments[view_index(&scaling_view)])
                diagnose(profile, DIAG_SIZES_DIFFER, least, most);
        return true;
}

const struct view parallel_view = {.always = true, .build = build};
