/* The spool gives back what it was given, from memory and from its file. */
#include <stdlib.h>
#include <string.h>

#include "psprof/spool.h"
#include "tests/unit/unit.h"

/* Of over 1 MB each, so that the first go to the file and the last are still in memory. */
#define RECORDS 30
#define SAMPLES 100000

struct document_record {
        spooled_sample_vec samples;
        struct timeline timeline;
};

static void record_deinit(struct document_record *record)
{
        vec_deinit(&record->samples);
        timeline_deinit(&record->timeline);
}

static void make_record(struct document_record *record, uint32_t number)
{
        for (uint32_t i = 0; i < SAMPLES; i++) {
                uint64_t samples = (hash_bytes(&i, sizeof(i)) >> (i % 3 + 1)) + number + 1;

                *vec_push(&record->samples) = (struct spooled_sample){
                        UINT32_MAX - i, i / 1000, {samples, i % 7 ? samples : UINT64_MAX - i}};
        }
        *vec_push(&record->timeline.samples) =
                (struct timed_sample){TIMELINE_US_MAX, number, 5, .task = 3, .weight = {2, 7}};
        *vec_push(&record->timeline.usage) =
                (struct usage_span){number, 10, 30, {1, 2, 3, 4, 5, 6, 7}};
}

/* Gives where each begins, and after those where the last ends. */
static bool write_records(struct spool *spool, uint64_t offsets[RECORDS + 1], struct error *err)
{
        for (uint32_t number = 0; number < RECORDS; number++) {
                GUARD(record_deinit) struct document_record record = {0};

                make_record(&record, number);
                if (!spool_write(spool, &record.samples, &record.timeline, err))
                        return false;
                offsets[number + 1] = spool_size(spool);
        }
        return true;
}

TEST(records_come_back_in_any_order)
{
        GUARD(spool_deinit) struct spool spool = {0};
        GUARD(record_deinit) struct document_record got = {0};
        uint64_t offsets[RECORDS + 1] = {0};
        struct error err;

        setenv("TMPDIR", ".", 1);
        assert_true(write_records(&spool, offsets, &err));
        assert_true(spool.file_bytes > 0 && spool.bytes.count > 0);
        for (uint32_t number = RECORDS; number-- > 0;) {
                GUARD(record_deinit) struct document_record wanted = {0};

                make_record(&wanted, number);
                assert_true(spool_read(&spool, offsets[number],
                                       offsets[number + 1] - offsets[number], &got.samples,
                                       &got.timeline, &err));
                assert_int_equal(got.samples.count, SAMPLES);
                assert_true(memcmp(got.samples.items, wanted.samples.items,
                                   SAMPLES * vec_item_size(&got.samples)) == 0);
                assert_int_equal(got.timeline.samples.count + got.timeline.usage.count, 2);
                assert_memory_equal(got.timeline.samples.items, wanted.timeline.samples.items,
                                    sizeof(struct timed_sample));
                assert_int_equal(got.timeline.usage.items->pid, number);
                assert_int_equal(got.timeline.usage.items->end_us, 30);
                assert_int_equal(got.timeline.usage.items->values[USAGE_HEAP_KB], 7);
        }
}

TEST(a_folder_without_room_is_named_with_the_remedy)
{
        GUARD(spool_deinit) struct spool spool = {0};
        uint64_t offsets[RECORDS + 1] = {0};
        struct error err;

        setenv("TMPDIR", "absent", 1);
        assert_false(write_records(&spool, offsets, &err));
        assert_non_null(strstr(err.message, "temporary file in absent"));
        assert_non_null(strstr(err.message, "set TMPDIR"));
}

int main(void)
{
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(records_come_back_in_any_order),
                cmocka_unit_test(a_folder_without_room_is_named_with_the_remedy),
        };

        return cmocka_run_group_tests(tests, NULL, NULL);
}
