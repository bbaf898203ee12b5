/* Class perf's backlog of records, and when it asks for short stacks. */
#include <string.h>

#include "psprof/number.h"
#include "psrun/source/perf/arch.h"
#include "psrun/source/perf/backlog.h"
#include "psrun/source/perf/pace.h"
#include "tests/unit/unit.h"

#define ROOM_BYTES 64000
#define BACKLOG_BYTES (1 << 20)

/* Its time is its number, and so is each byte of its stack. */
static void add_sample(struct backlog *backlog, uint64_t number, uint64_t stack_bytes)
{
        static uint64_t words[8192];
        size_t count = 7 + (size_t)__builtin_popcountll(arch_sampled_registers);

        memcpy(words + 1, (uint64_t[]){99, 0x1000, 7, number, 0, PERF_SAMPLE_REGS_ABI_64},
               6 * sizeof(uint64_t));
        words[count++] = ROOM_BYTES;
        memset(words + count, (int)(number & 0xff), stack_bytes);
        count += ROOM_BYTES / sizeof(uint64_t);
        words[count++] = stack_bytes;
        memcpy(words,
               &(struct perf_event_header){PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, count * 8},
               sizeof(uint64_t));
        backlog_add(backlog, number % 3, (const void *)words);
}

struct delivery {
        uint64_t next;
        size_t whole, shortened, emptied;
        struct backlog *refilled; /* with one sample for each, so that it is never empty */
        uint64_t added;
};

static void check_sample(void *context, const struct backlog_entry *entry,
                         const struct perf_event_header *record)
{
        struct delivery *delivery = context;
        struct decoded decoded;

        assert_int_equal(decode(record, (struct sample_layout){ROOM_BYTES}, &decoded),
                         DECODED_RECORD);

        size_t size = decoded.context.stack_size;

        assert_int_equal(decoded.record.time_ns, delivery->next);
        assert_int_equal(decoded.record.sample.address, 0x1000);
        assert_int_equal(entry->ring, delivery->next % 3);
        assert_int_equal(entry->trim.room, ROOM_BYTES);
        assert_int_equal(entry->trim.lost_bytes, size < 10001);
        assert_true(size == 0 || decoded.context.stack[size - 1] == (delivery->next & 0xff));
        delivery->whole += size == 10001;
        delivery->shortened += size == SHORT_STACK_BYTES;
        delivery->emptied += size == 0;
        delivery->next++;
        if (delivery->refilled)
                add_sample(delivery->refilled, delivery->added++, 10001);
}

TEST(a_filling_backlog_shortens_stacks_and_keeps_every_sample)
{
        GUARD(backlog_deinit) struct backlog backlog = {0};
        struct delivery delivery = {0};

        assert_true(backlog_init(&backlog, BACKLOG_BYTES));
        while (backlog_has_room(&backlog))
                add_sample(&backlog, delivery.added++, 10001);
        backlog_deliver(&backlog, check_sample, &delivery);
        assert_in_range(delivery.whole, 50, 52);
        assert_true(delivery.shortened > 100 && delivery.emptied > 300);
        assert_int_equal(delivery.whole + delivery.shortened + delivery.emptied, delivery.added);
        assert_true(backlog_has_room(&backlog));
}

TEST(a_backlog_that_is_never_empty_wraps_around)
{
        GUARD(backlog_deinit) struct backlog backlog = {0};
        struct delivery delivery = {.refilled = &backlog};

        assert_true(backlog_init(&backlog, BACKLOG_BYTES));
        while (delivery.added < 10)
                add_sample(&backlog, delivery.added++, 10001);
        for (int i = 0; i < 50; i++)
                backlog_deliver(&backlog, check_sample, &delivery);
        assert_int_equal(delivery.whole, 500);
}

static size_t runnable;

static size_t count_runnable(void)
{
        return runnable;
}

static bool is_short_after(struct pace *pace, uint64_t ms, double share, size_t threads)
{
        bool before = pace->wants_short;
        bool changed = pace_update(
                pace, (struct pace_reading){pace->read_ns + ms * NS_PER_MS, share, threads});

        assert_int_equal(changed, pace->wants_short != before);
        return pace->wants_short;
}

TEST(stacks_are_short_while_the_program_crowds_the_cpus)
{
        struct pace pace = {2, count_runnable};

        runnable = 3;
        assert_false(is_short_after(&pace, 16, 0.25, 256));
        runnable = 256;
        assert_false(is_short_after(&pace, 16, 0.25, 4));
        /* At a tenth of the rate, a ring outlasts the wait. */
        assert_false(is_short_after(&pace, 160, 0.25, 256));
        assert_true(is_short_after(&pace, 16, 0.25, 256));
        assert_true(is_short_after(&pace, 5000, 0.25, 256));
        runnable = 3;
        assert_false(is_short_after(&pace, 400, 0.25, 256));
}

TEST(repeated_overflows_shorten_stacks_for_longer_each_time)
{
        struct pace pace = {2, count_runnable};

        for (uint64_t hold_ms = 250; hold_ms <= 1000; hold_ms *= 2) {
                assert_false(is_short_after(&pace, 100, 1, 1));
                assert_true(is_short_after(&pace, 100, 1, 1));
                for (int i = 0; i < 9; i++)
                        assert_true(is_short_after(&pace, hold_ms / 10, 0.01, 1));
                assert_false(is_short_after(&pace, hold_ms / 10, 0.01, 1));
        }
}

int main(void)
{
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(a_filling_backlog_shortens_stacks_and_keeps_every_sample),
                cmocka_unit_test(a_backlog_that_is_never_empty_wraps_around),
                cmocka_unit_test(stacks_are_short_while_the_program_crowds_the_cpus),
                cmocka_unit_test(repeated_overflows_shorten_stacks_for_longer_each_time),
        };

        return cmocka_run_group_tests(tests, NULL, NULL);
}
