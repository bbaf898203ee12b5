/* Releasing and searching listings. */
#include "psprocess/code/listing.h"

#include <stdlib.h>

#include "psprof/by_start.h"

static void stalls_destroy(struct stalls *stalls)
{
        if (!stalls)
                return;
        vec_each(account, &stalls->blocks)
                free(account->misses);
        free(stalls->whole.misses);
        vec_deinit(&stalls->blocks);
        vec_deinit(&stalls->kinds);
        free(stalls);
}

static void listing_deinit(struct listing *listing)
{
        vec_each(excerpt, &listing->sources)
                vec_deinit(&excerpt->lines);
        stalls_destroy(listing->stalls);
        vec_deinit(&listing->instructions);
        vec_deinit(&listing->blocks);
        vec_deinit(&listing->loops);
        vec_deinit(&listing->sources);
        vec_deinit(&listing->pairs);
}

void listings_deinit(listing_vec *listings)
{
        vec_each(listing, listings)
                listing_deinit(listing);
        vec_deinit(listings);
}

int source_lines_compare(const void *left, const void *right)
{
        return COMPARE(((const struct source_line *)left)->number,
                       ((const struct source_line *)right)->number);
}

uint32_t listing_find_instruction(const struct listing *listing, uint64_t address)
{
        size_t started = count_up_to(BY_START(&listing->instructions), address);
        const struct instruction *last = started ? &listing->instructions.items[started - 1] : NULL;

        return last && address - last->address < last->size ? (uint32_t)started - 1 : NO_INDEX;
}

bool listing_loop_holds(const struct listing *listing, uint32_t loop, uint32_t block)
{
        uint32_t holder = listing->blocks.items[block].loop;

        while (holder != loop && holder != NO_INDEX)
                holder = listing->loops.items[holder].parent;
        return holder == loop;
}
