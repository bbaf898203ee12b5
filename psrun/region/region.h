/* One thread's region: its events, and a recorder of its own. */
#ifndef PSRUN_REGION_REGION_H
#define PSRUN_REGION_REGION_H

#include "psrun/region/sampler.h"
#include "psrun/session/plan.h"
#include "psrun/source/count/counters.h"

typedef VEC(int) switch_vec;

struct region {
        int32_t pid;
        int32_t tid;
        uint64_t start_epoch_ns;
        struct plan plan; /* without a source */
        struct sampler sampler;
        counter_vec counters;
        struct reading *at_reset;
};

/* Settles the events and their periods as psrun would, and leaves the plan without a source. */
bool region_plan(struct plan *plan, const struct options *options, const struct machine *machine,
                 struct error *err);

/* Its events start stopped. NULL on failure. */
struct region *region_create(const struct options *options, const struct machine *machine,
                             int32_t pid, int32_t tid, struct error *err);
void region_destroy(struct region *region);

/* Appends the descriptors that start and stop its events. They stay the region's. */
void region_list_switches(const struct region *region, switch_vec *switches);
/* Brings the recorder up to date. values, if not NULL, gets each event's count or samples. */
void region_update(struct region *region, int64_t *values);
void region_reset(struct region *region);

#endif
