/* Releasing and searching listings. */
#include "psprocess/code/listing.h"

#include <stdlib.h>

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

static int compare_with_instruction(const void *key, const void *item)
{
        uint64_t address = *(const uint64_t *)key;
        const struct instruction *instruction = item;

        if (address < instruction->address)
                return -1;
        return address - instruction->address >= instruction->size;
}

uint32_t listing_find_instruction(const struct listing *listing, uint64_t address)
{
        const struct instruction *first = listing->instructions.items;

        if (!first)
                return NO_INDEX;
        const struct instruction *found = bsearch(&address, first, listing->instructions.count,
                                                  sizeof(*first), compare_with_instruction);
        return found ? (uint32_t)(found - first) : NO_INDEX;
}
