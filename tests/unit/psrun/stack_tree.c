/* The budget of the tree of stacks, on made-up places. */
#include "psrun/record/stack_tree.h"

#include "psrun/record/state.h"
#include "tests/unit/unit.h"

#define NODES_MAX 32768
#define DEPTH 1000

static struct profile profile;
static struct image image = {.number = 1};
static struct stack_tree tree;

static uint32_t only_module(void *context, struct image *given)
{
        (void)context;
        return given->number - 1;
}

static int set_up(__attribute__((unused)) void **state)
{
        profile_init(&profile);
        tree = (struct stack_tree){&profile, NODES_MAX, only_module};
        return 0;
}

static int tear_down(__attribute__((unused)) void **state)
{
        stack_tree_deinit(&tree);
        profile_deinit(&profile);
        return 0;
}

/* Adds the stack that the seed stands for, with four functions calling each other at random. What
 * the tree keeps must be its inner end, and marked unless it is all. Gives the number of frames. */
static size_t add(uint64_t seed, size_t depth)
{
        AUTO_VEC place_vec places = {0};
        uint64_t addresses[DEPTH];
        size_t kept = 0;

        for (size_t i = 0; i < depth; i++) {
                addresses[i] = hash_bytes((uint64_t[]){seed, i}, 2 * sizeof(uint64_t)) % 4;
                *vec_push(&places) = (struct place){&image, addresses[i]};
        }

        uint32_t stack = stack_tree_add(&tree, &places);

        for (; stack != NO_INDEX && !stack_location(&profile, stack)->cut;
             stack = profile.stacks.items[stack].parent) {
                assert_true(kept < depth);
                assert_int_equal(stack_location(&profile, stack)->address, addresses[kept++]);
        }
        assert_int_equal(stack == NO_INDEX, kept == depth);
        assert_true(kept > 0 && (kept == depth || tree.has_cut));
        return kept;
}

static void fill_half(void)
{
        for (uint64_t seed = 0; profile.stacks.count < NODES_MAX / 2; seed++)
                assert_int_equal(add(seed, DEPTH), DEPTH);
        assert_false(tree.has_cut);
}

TEST(past_half_the_budget_only_long_new_stacks_are_cut)
{
        fill_half();
        assert_int_equal(add(1000, DEPTH), 32);
        assert_int_equal(add(1001, 200), 200);
        assert_int_equal(add(0, DEPTH), DEPTH);
}

TEST(a_stack_that_comes_again_earns_its_nodes)
{
        fill_half();
        for (int i = 0; i < 3; i++)
                assert_int_equal(add(1000, DEPTH), 32);
        assert_int_equal(add(1000, DEPTH), DEPTH);
}

TEST(a_full_tree_grows_only_by_new_leaves)
{
        uint64_t seed = 1000;

        fill_half();
        /* Stacks that are all but known cost a few nodes each, until none are left. */
        for (; profile.stacks.count < NODES_MAX; seed++)
                for (int i = 0; i < 20 && add(seed, 20) < 20; i++)
                        continue;
        for (int i = 0; i < 1000; i++)
                assert_int_equal(add(seed++, 50), 1);
        assert_in_range(profile.stacks.count, NODES_MAX, NODES_MAX + 8);
        assert_int_equal(add(0, DEPTH), DEPTH);
}

TEST(threads_cannot_multiply_the_stacks_without_bound)
{
        struct measurement measurement = {.stacks = true, .domain = DOMAIN_KERNEL};
        uint64_t samples = 0;

        *vec_push(&measurement.events) = (struct measured_event){{"ticks"}, 1};

        struct recorder *recorder = recorder_create(&measurement);

        recorder->rows_max = 100;
        for (int32_t tid = 5000000; tid < 5000010; tid++)
                for (uint64_t caller = 1; caller <= 50; caller++)
                        sink_add(recorder_sink(recorder),
                                 &(struct record){RECORD_SAMPLE, 5000000, tid,
                                                  .sample = {.weight = {1},
                                                             .address = 0x1000,
                                                             .in_kernel = true,
                                                             .kernel_callers = &caller,
                                                             .kernel_caller_count = 1}});
        vec_each(sample, &recorder->profile.samples) {
                assert_int_equal(stack_location(&recorder->profile, sample->stack)->address,
                                 0x1000);
                samples += sample->weight.samples;
        }
        assert_int_equal(samples, 500);
        assert_int_equal(recorder->profile.samples.count, 100 + 8);
        assert_true(recorder->tree.has_cut);
        recorder_destroy(recorder);
        vec_deinit(&measurement.events);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
        const struct CMUnitTest tests[] = {
                CASE(past_half_the_budget_only_long_new_stacks_are_cut),
                CASE(a_stack_that_comes_again_earns_its_nodes),
                CASE(a_full_tree_grows_only_by_new_leaves),
                cmocka_unit_test(threads_cannot_multiply_the_stacks_without_bound),
        };

        return cmocka_run_group_tests(tests, NULL, NULL);
}
