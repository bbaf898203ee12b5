/* The estimates of the heap against the truth, with seeded samples. */
#include <math.h>

#include "psprof/random.h"
#include "psrun/record/heap_tally.h"
#include "tests/unit/unit.h"

#define INTERVAL 4096
#define SEEDS 200
#define SLOTS 4000

struct simulation {
        uint64_t random;
        struct live_heap heap;
        struct heap_tally tally;
        uint64_t sizes[SLOTS]; /* a slot's number is its block's address */
        double live, truth[HEAP_EVENT_COUNT];
};

static void release(struct simulation *simulation, size_t slot)
{
        AUTO_VEC heap_block_vec released = {0};

        simulation->live -= (double)simulation->sizes[slot];
        simulation->sizes[slot] = 0;
        live_heap_free(&simulation->heap, slot, &released);
        vec_each(block, &released)
                heap_tally_add_released(&simulation->tally, block, 0);
}

static void allocate(struct simulation *simulation, size_t slot, uint64_t size)
{
        struct heap_block block = {slot, size, heap_chance(size, INTERVAL)};

        release(simulation, slot);
        simulation->sizes[slot] = size;
        simulation->live += (double)size;
        simulation->truth[HEAP_EVENT_ALLOCATED] += (double)size;
        simulation->truth[HEAP_EVENT_ALLOCATIONS]++;
        simulation->truth[HEAP_EVENT_PEAK] =
                fmax(simulation->truth[HEAP_EVENT_PEAK], simulation->live);
        if (random_fraction(&simulation->random) < block.chance)
                live_heap_add(&simulation->heap, block);
}

/* The heap stays at one size while its blocks are replaced many times over. The plain maximum of
 * the estimate would then be two or three standard errors too high. */
static void turn_over(struct simulation *simulation)
{
        for (size_t i = 0; i < 12 * SLOTS; i++)
                allocate(simulation, i % SLOTS,
                         i % SLOTS % 500 ? 50 + i % SLOTS % 200 : 3 * INTERVAL);
        for (size_t slot = 0; slot < SLOTS / 2; slot++)
                release(simulation, slot);
}

static void grow_and_fall(struct simulation *simulation)
{
        for (size_t slot = 0; slot < SLOTS; slot++)
                allocate(simulation, slot, 10 + slot % 1000);
        for (size_t slot = 100; slot < SLOTS; slot++)
                release(simulation, slot);
}

static void check_estimates(void (*use)(struct simulation *))
{
        double bias[HEAP_EVENT_COUNT] = {0}, covered[HEAP_EVENT_COUNT] = {0};

        for (uint64_t seed = 0; seed < SEEDS; seed++) {
                struct simulation simulation = {seed};

                live_heap_init(&simulation.heap, ~seed);
                heap_tally_init(&simulation.tally, 0, NULL);
                use(&simulation);
                simulation.truth[HEAP_EVENT_LEAKED] = simulation.live;
                heap_tally_add_heap(&simulation.tally, &simulation.heap);
                for (enum heap_event event = 0; event < HEAP_EVENT_COUNT; event++) {
                        struct sampled_event sampled = {
                                .max_period =
                                        event == HEAP_EVENT_ALLOCATIONS ? INTERVAL / 16 : INTERVAL};
                        struct weight total = {0};

                        vec_each(sum, &simulation.tally.sums)
                                if (sum->event == event) {
                                        weight_add(&total, (struct weight){sum->samples,
                                                                           (uint64_t)sum->amount});
                                        sampled.variance += sum->variance;
                                }

                        double errors = ((double)total.amount - simulation.truth[event]) /
                                        heap_error(&sampled, total);

                        bias[event] += errors / SEEDS;
                        covered[event] += (fabs(errors) <= 1) / (double)SEEDS;
                }
                heap_tally_deinit(&simulation.tally);
                live_heap_deinit(&simulation.heap);
        }
        for (enum heap_event event = 0; event < HEAP_EVENT_COUNT; event++) {
                assert_true(fabs(bias[event]) < 0.15);
                assert_true(covered[event] > 0.90);
        }
        /* An error that always held would be too wide. */
        assert_true(covered[HEAP_EVENT_PEAK] < 0.995 && covered[HEAP_EVENT_ALLOCATED] < 0.995);
}

TEST(a_heap_that_turns_over_is_within_its_error_19_times_in_20)
{
        check_estimates(turn_over);
}

TEST(so_is_one_that_grows_and_falls)
{
        check_estimates(grow_and_fall);
}

TEST(unmapping_trims_and_splits)
{
        GUARD(live_heap_deinit) struct live_heap heap;
        AUTO_VEC heap_block_vec released = {0};

        live_heap_init(&heap, 0);
        live_heap_add(&heap, (struct heap_block){200, 100, 1, .is_mapping = true});
        live_heap_add(&heap, (struct heap_block){100, 100, 1, .is_mapping = true});
        live_heap_unmap(&heap, 120, 130, &released);
        live_heap_unmap(&heap, 190, 210, &released);
        live_heap_unmap(&heap, 300, 400, &released);
        assert_int_equal(released.count, 3);
        assert_int_equal(heap.bytes, 170);
        assert_int_equal(heap.mappings.count, 3);
        assert_int_equal(heap.mappings.items[1].address, 130);
        assert_int_equal(heap.mappings.items[1].size, 60);
        live_heap_free_all(&heap, &released);
        assert_int_equal(heap.bytes, 0);
}

int main(void)
{
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(a_heap_that_turns_over_is_within_its_error_19_times_in_20),
                cmocka_unit_test(so_is_one_that_grows_and_falls),
                cmocka_unit_test(unmapping_trims_and_splits),
        };

        return cmocka_run_group_tests(tests, NULL, NULL);
}
