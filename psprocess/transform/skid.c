/* Undoing skid: a sample moves back within its basic block, which it must have run through. */
#include <stdlib.h>

#include "psprocess/code/blocks.h"
#include "psprocess/transform/contexts.h"
#include "psprocess/transform/transform.h"

static bool may_have_skidded(const struct profile *profile, const struct sample *sample)
{
        return profile->events.items[sample->event].skid != SKID_NONE &&
               profile_thread_state(profile, sample->labels) == THREAD_RUNNING;
}

/* Decodes the functions in which samples may have skidded. Gives each one's place in listings. */
static uint32_t *decode_functions(struct profile *profile, const struct symbol_options *options,
                                  listing_vec *listings)
{
        uint32_t *places = alloc_zeroed(profile->functions.count, sizeof(*places));

        vec_each(sample, &profile->samples)
                places[stack_function(profile, sample->stack)] |= may_have_skidded(profile, sample);
        for (uint32_t i = 0; i < profile->functions.count; i++) {
                if (!places[i])
                        continue;
                places[i] = (uint32_t)listings->count;
                vec_push(listings)->function = i;
        }
        symbols_decode(profile, options, listings);
        vec_each(listing, listings)
                listing_find_blocks(listing);
        return places;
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

static void diagnose_moves(struct profile *profile, const struct sampled_event *event,
                           uint64_t moved)
{
        if (event->skid == SKID_NONE)
                diagnose(profile, DIAG_SKID_EXACT, event->name);
        else
                diagnose(profile, DIAG_SKID_MOVED, moved, event->total.samples, event->name,
                         event->skid == SKID_NEXT ? "previous instruction"
                                                  : "nearest memory access");
}

void skid_correct(struct profile *profile, const struct symbol_options *options)
{
        GUARD(listings_deinit) listing_vec listings = {0};
        AUTO_FREE uint32_t *places = decode_functions(profile, options, &listings);
        AUTO_FREE uint64_t *moved = alloc_zeroed(profile->events.count, sizeof(*moved));

        vec_each(sample, &profile->samples) {
                if (!may_have_skidded(profile, sample))
                        continue;
                const struct location *sampled = stack_location(profile, sample->stack);
                const struct instruction *cause =
                        find_cause(&listings.items[places[stack_function(profile, sample->stack)]],
                                   sampled->address, profile->events.items[sample->event].skid);

                if (!cause)
                        continue;
                uint32_t location = profile_add_location(
                        profile, (struct location){cause->address, sampled->module});

                sample->stack = profile_add_stack(
                        profile, profile->stacks.items[sample->stack].parent, location);
                moved[sample->event] += sample->weight.samples;
        }
        for (size_t i = 0; i < profile->events.count; i++)
                diagnose_moves(profile, &profile->events.items[i], moved[i]);
}
