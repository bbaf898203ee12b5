/* The set of sampled blocks.
 *
 * A removal moves later entries back into the hole, and empties a slot only at the end. So the home
 * slot of a block that stays is never seen empty, and one look at it serves most calls of free. A
 * set that has been outgrown stays mapped and unchanged, since a reader may still be in it. */
#include "psrun/agent/heap/blocks.h"

#include "psrun/agent/agent.h"

#define FIRST_SLOTS 8192
/* A set of fewer slots than this is at most an eighth full, and a larger one half. */
#define SPARSE_SLOTS_MAX (1 << 20)
#define SETS_MAX 20

static _Atomic uintptr_t no_slots[1];
static struct block_set sets[SETS_MAX] = {{0, no_slots}};
const struct block_set *_Atomic block_set = sets;
static size_t count;
static _Atomic uint32_t removals; /* odd during one */

/* The block's slot, or the empty one at which the search for it ends. */
static size_t seek(const struct block_set *set, uintptr_t address)
{
        size_t index = blocks_home(set, address);

        for (uintptr_t held; (held = set->slots[index]) && held != address;)
                index = (index + 1) & set->mask;
        return index;
}

static void put(const struct block_set *set, size_t index, uintptr_t address)
{
        atomic_store_explicit(&set->slots[index], address, memory_order_release);
}

bool blocks_likely_hold(const void *block)
{
        uint32_t before = removals;
        const struct block_set *set = block_set;

        return block &&
               (set->slots[seek(set, (uintptr_t)block)] || before % 2 || removals != before);
}

static size_t bytes_of(size_t slots)
{
        return slots * sizeof(uintptr_t);
}

bool blocks_make_room(void)
{
        const struct block_set *old = block_set;
        size_t slots = old->mask + 1;

        if (count < slots / (slots < SPARSE_SLOTS_MAX ? 8 : 2))
                return true;
        slots = old == sets ? FIRST_SLOTS : 2 * slots;
        if (old == &sets[SETS_MAX - 1] || !agent_reserve_address_space(bytes_of(slots)))
                return false;
        struct block_set *set = &sets[old - sets + 1];

        *set = (struct block_set){slots - 1,
                                  kernel_map(NULL, bytes_of(slots), PROT_READ | PROT_WRITE,
                                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)};
        if (!set->slots) {
                agent_release_address_space(bytes_of(slots));
                return false;
        }
        for (size_t i = 0; i <= old->mask; i++)
                if (old->slots[i])
                        put(set, seek(set, old->slots[i]), old->slots[i]);
        block_set = set;
        return true;
}

void blocks_add(const void *block)
{
        const struct block_set *set = block_set;
        size_t index = seek(set, (uintptr_t)block);

        count += !set->slots[index];
        put(set, index, (uintptr_t)block);
}

bool blocks_remove(const void *block)
{
        const struct block_set *set = block_set;
        size_t hole = seek(set, (uintptr_t)block);

        if (!set->slots[hole])
                return false;
        removals++;
        for (size_t next = (hole + 1) & set->mask; set->slots[next];
             next = (next + 1) & set->mask) {
                size_t from_home = (next - blocks_home(set, set->slots[next])) & set->mask;

                if (from_home >= ((next - hole) & set->mask)) {
                        put(set, hole, set->slots[next]);
                        hole = next;
                }
        }
        put(set, hole, 0);
        count--;
        removals++;
        return true;
}

void blocks_forget(void)
{
        for (const struct block_set *set = block_set; set > sets; set--) {
                kernel_unmap(set->slots, bytes_of(set->mask + 1));
                agent_release_address_space(bytes_of(set->mask + 1));
        }
        block_set = sets;
        count = 0;
        removals = 0;
}
