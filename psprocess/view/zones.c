/* A whole stack shows its region. For any other, the threads that ran its function decide. */
#include "psprocess/view/zones.h"

#include "psprocess/view/attribution.h"
#include "psprocess/view/rows.h"

static bool *sets_of_role(const struct profile *profile, enum thread_role role)
{
        bool *sets = sets_with(profile, LABEL_USE, WORKING_USES | USE_BIT(USE_OPENMP));

        for (uint32_t set = 0; set < profile->label_sets.count; set++)
                sets[set] = sets[set] && profile_thread(profile, set)->role == role;
        return sets;
}

static double amount_in(const struct result *result, uint32_t id)
{
        const struct weight *weights = result_find(result, id);

        return weights ? (double)weights[0].amount : 0;
}

/* A region's body has machine code of its own, whatever is inlined there. */
static uint32_t holder_of(const struct report *report, uint32_t stack)
{
        return report->representatives[outermost_frame(report->profile,
                                                       stack_location(report->profile, stack))
                                               ->function];
}

/* For each location that opens a region, its body plus one, or 0. Tasks are bodies too, so where
 * there are several the choice goes by name. The caller frees the result. */
static uint32_t *find_bodies(const struct report *report)
{
        const struct profile *profile = report->profile;
        uint32_t *bodies = alloc_zeroed(profile->locations.count, sizeof(*bodies));

        for (uint32_t stack = 0; stack < profile->stacks.count; stack++) {
                const struct stack_context *context = &profile->contexts.items[stack];

                if (!context->is_body || context->region == NO_INDEX)
                        continue;

                uint32_t *body = &bodies[profile->stacks.items[context->region].location];

                if (!*body || strcmp(report->short_labels[holder_of(report, stack)],
                                     report->short_labels[*body - 1]) < 0)
                        *body = holder_of(report, stack) + 1;
        }
        return bodies;
}

/* A region goes by its body, since a compiler may give several regions' calls one line, or copy one
 * call to several. Of those the first label is shown. */
static uint32_t add_region(struct zones *zones, struct report *report, struct table *known,
                           const uint32_t *bodies, uint32_t node)
{
        const struct profile *profile = report->profile;
        struct names *names = &report->profile->names;
        bool has_opener = !profile->contexts.items[node].is_worker;
        uint32_t body = has_opener ? bodies[profile->stacks.items[node].location]
                                   : holder_of(report, node) + 1;
        uint32_t site = has_opener ? report->own_places[node].site : NO_INDEX;
        uint32_t zone = id_of_key(known, (uint32_t[]){has_opener && body ? 0 : site, body},
                                  (uint32_t)report->parallel.regions.count);
        const char *name = body ? report->short_labels[body - 1] : "(a region)";
        struct parallel_region region = {name, name, body ? body - 1 : report->owners[node]};

        if (has_opener) {
                region.label = names_printf(names, "%s from %s", name, site_label(report, site));
                region.brief = names_printf(names, "the region %s", site_brief(report, site));
        }
        if (zone == report->parallel.regions.count) {
                *vec_push(&zones->has_opener) = has_opener;
                *vec_push(&report->parallel.regions) = region;
        } else if (strcmp(region.label, report->parallel.regions.items[zone].label) < 0) {
                report->parallel.regions.items[zone] = region;
        }
        return zone;
}

void zones_init(struct zones *zones, struct report *report)
{
        const struct profile *profile = report->profile;
        AUTO_FREE bool *opener_sets = sets_of_role(profile, ROLE_OPENER);
        AUTO_FREE bool *worker_sets = sets_of_role(profile, ROLE_WORKER);
        struct query query = {BY_LOCATION, report->row_ids[SUMMARY_FUNCTION], .sets = opener_sets};
        GUARD(result_deinit) struct result of_openers = query_run(profile, query);
        AUTO_FREE uint32_t *bodies = find_bodies(report);
        GUARD(table_deinit) struct table known = id_table(sizeof(uint64_t));

        query.sets = worker_sets;

        GUARD(result_deinit) struct result of_workers = query_run(profile, query);

        *zones = (struct zones){alloc_zeroed(profile->stacks.count, sizeof(uint32_t))};
        vec_extend(&zones->has_opener, ZONE_ANY_REGION + 1);
        vec_extend(&report->parallel.regions, ZONE_ANY_REGION + 1)[ZONE_ANY_REGION] =
                (struct parallel_region){"(regions that no stack shows)", "the parallel regions",
                                         NO_INDEX};
        for (uint32_t stack = 0; stack < profile->stacks.count; stack++) {
                const struct stack_context *context = &profile->contexts.items[stack];
                uint32_t function = query.ids[profile->stacks.items[stack].location];
                uint32_t parent = profile->stacks.items[stack].parent;

                if (context->region != NO_INDEX && parent != NO_INDEX &&
                    profile->contexts.items[parent].region == context->region)
                        zones->of_stack[stack] = zones->of_stack[parent];
                else if (context->region != NO_INDEX)
                        zones->of_stack[stack] =
                                add_region(zones, report, &known, bodies, context->region);
                else if (context_seems_parallel(context, amount_in(&of_workers, function),
                                                amount_in(&of_openers, function)))
                        zones->of_stack[stack] = ZONE_ANY_REGION;
        }
}

void zones_deinit(struct zones *zones)
{
        free(zones->of_stack);
        vec_deinit(&zones->has_opener);
}

static int compare_serial_functions(const void *left, const void *right, void *context)
{
        const struct report *report = context;
        const struct serial_function *a = left, *b = right;

        return COMPARE(b->idle, a->idle)
                       ?: strcmp(report->function_labels[a->function],
                                 report->function_labels[b->function]);
}

void zones_charge_serial_code(const struct zones *zones, struct report *report,
                              const double *idlers, double pooled_idlers)
{
        const struct profile *profile = report->profile;
        AUTO_FREE bool *sets = sets_of_role(profile, ROLE_OPENER);
        AUTO_FREE uint32_t *ids = alloc_zeroed(profile->stacks.count, sizeof(*ids));
        AUTO_FREE struct serial_function *functions =
                alloc_zeroed(profile->functions.count, sizeof(*functions));

        for (uint32_t stack = 0; stack < profile->stacks.count; stack++)
                ids[stack] =
                        zones->of_stack[stack] == ZONE_SERIAL ? report->owners[stack] : NO_INDEX;

        GUARD(result_deinit)
        struct result result =
                query_run(profile, (struct query){BY_STACK, ids, .sets = sets,
                                                  .labels = LABEL_BIT(LABEL_THREAD)});

        result_each(row, &result) {
                uint32_t thread = label_value_of(profile, row->labels, LABEL_THREAD);
                double waiting = thread == NO_INDEX ? pooled_idlers : idlers[thread];

                functions[row->id].function = row->id;
                functions[row->id].own += waiting > 0 ? (double)row->weights[0].amount : 0;
                functions[row->id].idle += waiting * (double)row->weights[0].amount;
        }
        for (size_t i = 0; i < profile->functions.count; i++)
                if (functions[i].idle > 0)
                        *vec_push(&report->parallel.serial_code) = functions[i];
        vec_sort_with(&report->parallel.serial_code, compare_serial_functions, report);
}
