/* One walk of the calling-context tree, which credits each function where it first appears. */
#include "psprocess/analysis/inclusive.h"

#include <stdlib.h>
#include <string.h>

/* The calls, and after them the tallies as leaves, as one tree of linked siblings. */
struct walk {
        struct report *report;
        struct inclusive result;
        uint32_t *first_child; /* of each call, and then of the root above all */
        uint32_t *next_sibling;
        struct weight *below; /* each call's whole subtree */
        struct weight *leaf;
        uint32_t *module_depths; /* how often each is on the path to the current node */
        uint32_t *function_depths;
};

static void link_child(struct walk *walk, uint32_t parent, uint32_t child)
{
        size_t slot = parent == NO_INDEX ? walk->report->profile->calls.count : parent;

        walk->next_sibling[child] = walk->first_child[slot];
        walk->first_child[slot] = child;
}

static void link_and_weigh(struct walk *walk)
{
        const struct profile *profile = walk->report->profile;
        size_t events = profile->events.count;
        uint32_t call_count = (uint32_t)profile->calls.count;

        memset(walk->first_child, 0xff, (call_count + 1) * sizeof(*walk->first_child));
        for (uint32_t i = 0; i < profile->tallies.count; i++) {
                const struct tally *tally = &profile->tallies.items[i];

                link_child(walk, tally->caller, call_count + i);
                if (tally->caller != NO_INDEX)
                        weight_add(&walk->below[tally->caller * events + tally->event],
                                   tally->weight);
        }
        for (uint32_t i = call_count; i-- > 0;) {
                uint32_t parent = profile->calls.items[i].parent;

                link_child(walk, parent, i);
                if (parent != NO_INDEX)
                        weights_add(walk->report, &walk->below[parent * events],
                                    &walk->below[i * events]);
        }
}

/* Enters the site with the weights below it, or with NULL leaves it. */
static void cross(struct walk *walk, uint32_t site_index, const struct weight *weights)
{
        const struct report *report = walk->report;
        const struct site *site = &report->profile->sites.items[site_index];
        size_t events = report->profile->events.count;
        uint32_t step = weights ? 1 : UINT32_MAX;

        if (site->module != NO_INDEX) {
                if (!walk->module_depths[site->module] && weights)
                        weights_add(report, &walk->result.of_module[site->module * events],
                                    weights);
                walk->module_depths[site->module] += step;
        }
        for (uint32_t i = report->innermost ? 0 : site->frame_count - 1; i < site->frame_count;
             i++) {
                const struct frame *frame = &report->profile->frames.items[site->first_frame + i];
                uint32_t function = report->representatives[frame->function];

                if (!walk->function_depths[function] && weights)
                        weights_add(report, &walk->result.of_function[function * events], weights);
                walk->function_depths[function] += step;
        }
}

static void visit_leaf(struct walk *walk, const struct tally *tally)
{
        walk->leaf[tally->event] = tally->weight;
        cross(walk, tally->site, walk->leaf);
        cross(walk, tally->site, NULL);
        walk->leaf[tally->event] = (struct weight){0};
}

static void visit_all(struct walk *walk)
{
        const struct profile *profile = walk->report->profile;
        size_t call_count = profile->calls.count;
        uint32_t parent = NO_INDEX;
        uint32_t node = walk->first_child[call_count];

        while (node != NO_INDEX || parent != NO_INDEX) {
                if (node == NO_INDEX) {
                        cross(walk, profile->calls.items[parent].site, NULL);
                        node = walk->next_sibling[parent];
                        parent = profile->calls.items[parent].parent;
                } else if (node < call_count) {
                        cross(walk, profile->calls.items[node].site,
                              &walk->below[node * profile->events.count]);
                        parent = node;
                        node = walk->first_child[node];
                } else {
                        visit_leaf(walk, &profile->tallies.items[node - call_count]);
                        node = walk->next_sibling[node];
                }
        }
}

struct inclusive inclusive_count(struct report *report)
{
        const struct profile *profile = report->profile;
        size_t call_count = profile->calls.count;
        struct walk walk = {
                .report = report,
                .result = {report_new_weights(report, profile->modules.count),
                           report_new_weights(report, profile->functions.count)},
                .first_child = alloc_zeroed(call_count + 1, sizeof(uint32_t)),
                .next_sibling = alloc_zeroed(call_count + profile->tallies.count, sizeof(uint32_t)),
                .below = alloc_zeroed(call_count * profile->events.count, sizeof(struct weight)),
                .leaf = report_new_weights(report, 1),
                .module_depths = alloc_zeroed(profile->modules.count, sizeof(uint32_t)),
                .function_depths = alloc_zeroed(profile->functions.count, sizeof(uint32_t)),
        };

        link_and_weigh(&walk);
        visit_all(&walk);
        free(walk.first_child);
        free(walk.next_sibling);
        free(walk.below);
        free(walk.module_depths);
        free(walk.function_depths);
        return walk.result;
}
