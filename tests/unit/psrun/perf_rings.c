/* Merging and decoding made-up rings, laid out as perf_event_open(2) describes. */
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "psrun/source/perf/arch.h"
#include "psrun/source/perf/decode.h"
#include "psrun/source/perf/ring.h"
#include "tests/unit/unit.h"

#define PAIR(low, high) ((uint64_t)(high) << 32 | (low))
#define TRAILER(time_ns) PAIR(7, 8), (time_ns), 99
#define MAKE(type, misc, ...)                                                                      \
        make(type, misc, (uint64_t[]){__VA_ARGS__}, ARRAY_COUNT(((uint64_t[]){__VA_ARGS__})))
#define RING_BYTES 512

/* Of its exact size, so that a sanitizer sees any reading past it. */
static struct perf_event_header *make(uint32_t type, uint16_t misc, const uint64_t *words,
                                      size_t count)
{
        struct perf_event_header *header = alloc_zeroed(count + 1, sizeof(uint64_t));

        *header = (struct perf_event_header){type, misc, (count + 1) * sizeof(uint64_t)};
        memcpy(header + 1, words, count * sizeof(uint64_t));
        return header;
}

static uint64_t word_of(const char *text)
{
        uint64_t word = 0;

        memcpy(&word, text, strnlen(text, sizeof(word)));
        return word;
}

static struct record decoded_record(const struct perf_event_header *header)
{
        struct decoded decoded;

        assert_int_equal(decode(header, (struct sample_layout){0}, &decoded), DECODED_RECORD);
        assert_int_equal(decoded.id, 99);
        assert_int_equal(decoded.record.time_ns, 1234);
        return decoded.record;
}

TEST(a_plain_sample)
{
        AUTO_FREE struct perf_event_header *header =
                MAKE(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_EXACT_IP, 99,
                     0x401000, PAIR(7, 8), 1234);
        struct record record = decoded_record(header);

        assert_int_equal(header->size, decode_sample_size((struct sample_layout){0}));
        assert_true(record.kind == RECORD_SAMPLE && record.pid == 7 && record.tid == 8);
        assert_int_equal(record.sample.address, 0x401000);
        assert_false(record.sample.in_kernel);
        assert_null(record.sample.context);
}

static struct perf_event_header *make_sample_with_stack(void)
{
        uint64_t words[64] = {99,         0xffff1000,
                              PAIR(7, 8), 1234,
                              4,          PERF_CONTEXT_KERNEL,
                              0xffff1000, 0xffff2000,
                              0xffff3000, PERF_SAMPLE_REGS_ABI_64};
        size_t count = 10;

        /* Each register holds 100 more than the kernel's number for it. */
        for (unsigned bit = 0; bit < 64; bit++)
                if (arch_sampled_registers >> bit & 1)
                        words[count++] = 100 + bit;
        memcpy(&words[count], (uint64_t[]){16, 0xabc, 0xdef, 8}, 4 * sizeof(uint64_t));
        return make(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL, words, count + 4);
}

TEST(a_sample_with_both_stacks)
{
        AUTO_FREE struct perf_event_header *header = make_sample_with_stack();
        struct decoded decoded;
        const struct sample_record *sample = &decoded.record.sample;

        memset(&decoded, 1, sizeof(decoded));
        assert_int_equal(decode(header, (struct sample_layout){16, true}, &decoded),
                         DECODED_RECORD);
        assert_false(decoded.record.is_for_heap);
        assert_true(sample->in_kernel);
        assert_int_equal(sample->kernel_caller_count, 2);
        assert_int_equal(sample->kernel_callers[0], 0xffff2000);
        assert_int_equal(sample->context->stack_size, 8);
        assert_memory_equal(sample->context->stack, &(uint64_t){0xabc}, 8);
#if defined(__x86_64__)
        assert_true(sample->context->pc == 108 && sample->context->stack_address == 107);
        assert_memory_equal(sample->context->registers,
                            ((uint64_t[]){100, 103, 102, 101, 104, 105, 106, 107, 116, 117}), 80);
#else
        assert_true(sample->context->pc == 132 && sample->context->stack_address == 131);
#endif
}

TEST(a_sample_cut_anywhere_is_read_within_bounds)
{
        AUTO_FREE struct perf_event_header *whole = make_sample_with_stack();

        for (size_t count = 0; (count + 1) * sizeof(uint64_t) < whole->size; count++) {
                AUTO_FREE struct perf_event_header *cut =
                        make(whole->type, whole->misc, (const void *)(whole + 1), count);
                struct decoded decoded;

                if (decode(cut, (struct sample_layout){16, true}, &decoded) == DECODED_RECORD &&
                    decoded.record.sample.context)
                        assert_int_equal(decoded.context.stack_size, 0);
        }
}

TEST(mappings_with_an_inode_or_a_build_id)
{
        AUTO_FREE struct perf_event_header *by_inode =
                MAKE(PERF_RECORD_MMAP2, 0, PAIR(7, 8), 0x1000, 0x2000, 0x3000, PAIR(254, 1), 55, 0,
                     PAIR(5, 2), word_of("/bin/x"), TRAILER(1234));
        AUTO_FREE struct perf_event_header *by_id =
                MAKE(PERF_RECORD_MMAP2, 1 << 14, PAIR(7, 8), 0x1000, 0x2000, 0x3000,
                     PAIR(6, word_of("abcd")), word_of("ef"), 0, PAIR(5, 2), word_of("/bin/x"),
                     TRAILER(1234));
        struct mapping_record mapping = decoded_record(by_inode).mapping;

        assert_true(mapping.start == 0x1000 && mapping.size == 0x2000);
        assert_true(mapping.file_offset == 0x3000);
        assert_true(mapping.device == makedev(254, 1) && mapping.inode == 55);
        assert_string_equal(mapping.path, "/bin/x");
        mapping = decoded_record(by_id).mapping;
        assert_true(mapping.inode == 0 && mapping.build_id_size == 6);
        assert_memory_equal(mapping.build_id, "abcdef", 6);
}

TEST(threads_names_and_losses)
{
        AUTO_FREE struct perf_event_header *start =
                MAKE(PERF_RECORD_FORK, 0, PAIR(10, 7), PAIR(11, 8), 1234, TRAILER(1234));
        AUTO_FREE struct perf_event_header *exec =
                MAKE(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, PAIR(7, 7), word_of("cc1"),
                     TRAILER(1234));
        AUTO_FREE struct perf_event_header *endless =
                MAKE(PERF_RECORD_COMM, 0, PAIR(7, 7), word_of("12345678"), TRAILER(1234));
        AUTO_FREE struct perf_event_header *lost = MAKE(PERF_RECORD_LOST, 0, 99, 42, TRAILER(1234));
        struct record record = decoded_record(start);
        struct decoded decoded;

        assert_true(record.kind == RECORD_THREAD_START && record.pid == 10 && record.tid == 11);
        assert_true(record.start.parent_pid == 7 && record.start.parent_tid == 8);
        assert_int_equal(decoded_record(exec).kind, RECORD_EXEC);
        assert_string_equal(decoded_record(exec).name, "cc1");
        assert_int_equal(decode(endless, (struct sample_layout){0}, &decoded), DECODED_NOTHING);
        assert_int_equal(decoded_record(lost).loss.samples, 42);
}

struct fake_rings {
        struct ring rings[5];
        struct perf_event_mmap_page controls[5];
        uint64_t data[5][RING_BYTES / sizeof(uint64_t)];
        uint64_t written, read; /* records, numbered by their times */
};

static bool write_next(struct fake_rings *fake, size_t index, bool sample)
{
        uint64_t time_ns = fake->written;
        AUTO_FREE struct perf_event_header *header =
                sample ? MAKE(PERF_RECORD_SAMPLE, 0, 99, time_ns, PAIR(7, 8), time_ns)
                       : MAKE(PERF_RECORD_LOST, 0, 99, time_ns, TRAILER(time_ns));
        struct ring *ring = &fake->rings[index];

        if (ring_room(ring) < header->size)
                return false;
        for (size_t i = 0; i < header->size; i++)
                ring->data[ring->control->data_head++ % RING_BYTES] = ((unsigned char *)header)[i];
        fake->written++;
        return true;
}

static void expect_next(void *context, size_t ring, const struct perf_event_header *header)
{
        struct fake_rings *fake = context;
        struct decoded decoded;

        assert_int_equal(decode(header, (struct sample_layout){0}, &decoded), DECODED_RECORD);
        assert_int_equal(decoded.record.time_ns, fake->read);
        assert_int_equal(decoded.record.kind == RECORD_SAMPLE ? decoded.record.sample.address
                                                              : decoded.record.loss.samples,
                         fake->read++);
        /* The kernel writes on meanwhile, into the room that has been given back. */
        if (fake->read % 3 == 0)
                write_next(fake, ring, true);
}

TEST(rings_merge_in_order_across_their_ends)
{
        static struct fake_rings fake;
        unsigned seed = 1;

        for (size_t i = 0; i < ARRAY_COUNT(fake.rings); i++)
                fake.rings[i] = (struct ring){.control = &fake.controls[i],
                                              .data = (unsigned char *)fake.data[i],
                                              .size = RING_BYTES};
        for (int round = 0; round < 500; round++) {
                while (write_next(&fake, rand_r(&seed) % (1 + round % 5), rand_r(&seed) % 2))
                        ;

                uint64_t due = fake.written;

                ring_merge(fake.rings, ARRAY_COUNT(fake.rings), expect_next, &fake);
                assert_int_equal(fake.read, due);
        }
        assert_true(fake.read > 5000);
}

int main(void)
{
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(a_plain_sample),
                cmocka_unit_test(a_sample_with_both_stacks),
                cmocka_unit_test(a_sample_cut_anywhere_is_read_within_bounds),
                cmocka_unit_test(mappings_with_an_inode_or_a_build_id),
                cmocka_unit_test(threads_names_and_losses),
                cmocka_unit_test(rings_merge_in_order_across_their_ends),
        };

        return cmocka_run_group_tests(tests, NULL, NULL);
}
