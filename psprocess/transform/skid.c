/* Undoing skid: a sample moves back within its basic block, which it must have run through. */
#include "psprocess/transform/skid.h"

#include <inttypes.h>
#include <stdlib.h>

#include "psprocess/code/blocks.h"
#include "psprocess/view/report.h"

struct known_site {
        struct site_key {
                uint64_t module;
                uint64_t address;
        } key;
        uint32_t site;
};

static bool may_have_skidded(const struct profile *profile, const struct tally *tally)
{
        return profile->events.items[tally->event].skid != SKID_NONE &&
               profile->activities.items[tally->activity].state == THREAD_RUNNING;
}

static uint32_t function_of(const struct profile *profile, const struct tally *tally)
{
        return site_outermost(profile, &profile->sites.items[tally->site])->function;
}

void skid_select(const struct profile *profile, listing_vec *listings)
{
        AUTO_FREE bool *selected = alloc_zeroed(profile->functions.count, sizeof(*selected));

        vec_each(tally, &profile->tallies)
                selected[function_of(profile, tally)] |= may_have_skidded(profile, tally);
        for (uint32_t i = 0; i < profile->functions.count; i++) {
                if (selected[i])
                        vec_push(listings)->function = i;
        }
}

static int compare_with_block(const void *key, const void *item)
{
        uint32_t instruction = *(const uint32_t *)key;
        const struct block *block = item;

        return instruction < block->first ? -1 : instruction - block->first >= block->count;
}

/* NULL where the block doesn't tell: at its start, and after a call, whose callee ran last. */
static const struct instruction *find_cause(const struct listing *listing, uint64_t address,
                                            enum event_skid skid)
{
        uint32_t index = listing_find_instruction(listing, address);

        if (index == NO_INDEX)
                return NULL;
        const struct block *block = bsearch(&index, listing->blocks.items, listing->blocks.count,
                                            sizeof(*block), compare_with_block);

        while (index > block->first) {
                const struct instruction *before = &listing->instructions.items[--index];

                if (before->flow == FLOW_CALL)
                        break;
                if (skid == SKID_NEXT || before->accesses_memory)
                        return before;
        }
        return NULL;
}

static uint32_t site_at(struct profile *profile, struct table *sites, uint32_t module,
                        uint64_t address)
{
        bool added;
        struct known_site *known = table_insert(sites, &(struct site_key){module, address}, &added);

        if (added) {
                known->site = (uint32_t)profile->sites.count;
                *vec_push(&profile->sites) = (struct site){.module = module, .address = address};
        }
        return known->site;
}

static void index_sites(const struct profile *profile, struct table *sites)
{
        table_init(sites, sizeof(struct site_key), sizeof(struct known_site));
        vec_each(site, &profile->sites) {
                struct known_site *known =
                        table_insert(sites, &(struct site_key){site->module, site->address}, NULL);

                known->site = (uint32_t)(site - profile->sites.items);
        }
}

static void join_equal_tallies(struct profile *profile)
{
        GUARD(table_deinit) struct table joined;

        table_init(&joined, offsetof(struct tally, weight), sizeof(struct tally));
        vec_each(tally, &profile->tallies) {
                struct tally *sum = table_insert(&joined, tally, NULL);

                weight_add(&sum->weight, tally->weight);
        }
        profile->tallies.count = joined.count;
        for (size_t i = 0; i < joined.count; i++)
                profile->tallies.items[i] = *(struct tally *)table_at(&joined, i);
}

static void note_moves(struct profile *profile, const struct sampled_event *event, uint64_t moved)
{
        if (event->skid == SKID_NONE)
                profile_note(profile, "--skid moved no samples of %s, as they are exact.",
                             event->name);
        else
                profile_note(profile,
                             "--skid moved %" PRIu64 " of the %" PRIu64
                             " samples of %s back to the %s in their basic block.",
                             moved, event->total.samples, event->name,
                             event->skid == SKID_NEXT ? "previous instruction"
                                                      : "nearest memory access");
}

void skid_correct(struct profile *profile, listing_vec *listings)
{
        AUTO_FREE const struct listing **by_function =
                alloc_zeroed(profile->functions.count, sizeof(const struct listing *));
        AUTO_FREE uint64_t *moved = alloc_zeroed(profile->events.count, sizeof(*moved));
        GUARD(table_deinit) struct table sites;

        index_sites(profile, &sites);
        vec_each(listing, listings) {
                listing_find_blocks(listing);
                by_function[listing->function] = listing;
        }
        vec_each(tally, &profile->tallies) {
                if (!may_have_skidded(profile, tally))
                        continue;
                struct site site = profile->sites.items[tally->site];
                const struct instruction *cause =
                        find_cause(by_function[function_of(profile, tally)], site.address,
                                   profile->events.items[tally->event].skid);

                if (cause) {
                        tally->site = site_at(profile, &sites, site.module, cause->address);
                        moved[tally->event] += tally->weight.samples;
                }
        }
        join_equal_tallies(profile);
        for (size_t i = 0; i < profile->events.count; i++)
                note_moves(profile, &profile->events.items[i], moved[i]);
}
