/* Futexes that only look like locks, brief holds, the kernel's tables of sockets, and the bound on
 * names. */
#include "psrun/record/waits.h"

#include <linux/futex.h>
#include <pthread.h>
#include <unistd.h>

#include "psprof/clock.h"
#include "psrun/proc/sockets.h"
#include "psrun/source/wall/holders.h"
#include "tests/unit/unit.h"

static enum futex_kind kind_of(uint64_t address, uint32_t operation, uint32_t expected,
                               struct futex_memory memory)
{
        return futex_classify(
                       (struct futex_call){address, operation | FUTEX_PRIVATE_FLAG, expected},
                       &memory)
                .kind;
}

TEST(a_value_of_two_does_not_make_a_lock)
{
        /* A condition of glibc 2.41 with two signals, and a join of thread 2. */
        assert_int_equal(
                kind_of(0x1020, FUTEX_WAIT_BITSET, 2, (struct futex_memory){{1, 6, 8, 2, 1}}),
                FUTEX_UNKNOWN);
        assert_int_equal(kind_of(0x12d0, FUTEX_WAIT_BITSET, 2,
                                 (struct futex_memory){{0x7f00, 0x1234560, 0x7f00, 2}}),
                         FUTEX_UNKNOWN);
        /* libgomp's barrier of four threads, while tasks run. */
        assert_int_equal(kind_of(0x1044, FUTEX_WAIT, 2, (struct futex_memory){{0, 0, 4, 2}}),
                         FUTEX_IDLE);
        assert_int_equal(kind_of(0x1044, FUTEX_WAIT, 2, (struct futex_memory){.is_refused = true}),
                         FUTEX_UNKNOWN);
}

TEST(only_a_mutex_has_an_owner)
{
        struct futex_memory mutex = {{0, 0, 0, 2, 0, 4711, 1}};
        /* malloc's arena has a lock, flags and then pointers; stdio's a lock, a count and a
         * pointer. */
        struct futex_memory others[] = {{{0, 0, 0, 2, 0, 1, 0, 0x5550, 0x7f00}},
                                        {{0, 0, 0, 2, 1, 0x1740, 0x7f00}}};

        assert_int_equal(kind_of(0x1000, FUTEX_WAIT, 2, mutex), FUTEX_MUTEX);
        assert_int_equal(futex_owner(FUTEX_MUTEX, &mutex).tid, 4711);
        for (size_t i = 0; i < ARRAY_COUNT(others); i++) {
                assert_int_equal(kind_of(0x1000, FUTEX_WAIT, 2, others[i]), FUTEX_PLAIN_LOCK);
                assert_int_equal(futex_owner(FUTEX_MUTEX, &others[i]).tid, 0);
        }
}

/* This thread looks at itself, and has the lock at all looks but every gap-th. A waiter that runs
 * between the looks leaves no hold certain. Gives the samples that count as the holder's. */
static int samples_as_holder(int gap)
{
        static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
        struct holders holders = {0};
        struct holder holder = {getpid(), getpid()};
        int counted = 0;

        for (int look = 1; look <= 200; look++) {
                if (look % gap)
                        pthread_mutex_lock(&mutex);
                holders_add_waiter(&holders, getpid(), getpid(),
                                   (struct futex){FUTEX_MUTEX, (uintptr_t)&mutex}, (uint64_t)look);
                holders_read(&holders);
                holder_weigh(&holders, &holder);
                counted += holder_lock_at(&holders, &holder, clock_now_ns()) == (uintptr_t)&mutex;
                if (look % gap)
                        pthread_mutex_unlock(&mutex);
        }
        return counted;
}

TEST(brief_holds_count_only_if_they_fill_a_threads_time)
{
        struct schedule schedule;

        if (!probe_schedule(getpid(), getpid(), &schedule) || !schedule.turns)
                skip();
        assert_in_range(samples_as_holder(50), 100, 196);
        assert_int_equal(samples_as_holder(4), 0);
}

static void assert_socket(uint64_t inode, const char *expected)
{
        char table[] =
                "  sl  local_address remote_address st tx_queue rx_queue tr tm->when retrnsmt uid\n"
                "   0: B80D0120000000000000000001000000:9C40 B80D0120000000000000000002000000:1538 "
                "01 0:0 00:0 0 1000 0 71 1\n"
                "   1: 0000000000000000FFFF0000010200C0:9C41 0000000000000000FFFF0000020200C0:0050 "
                "01 0:0 00:0 0 1000 0 72 1\n"
                "   2: 00000000000000000000000000000000:0035 00000000000000000000000000000000:0000 "
                "07 0:0 00:0 0 1000 0 73 1\n";
        AUTO_VEC text_buffer name = {0};

        assert_int_equal(socket_find_internet(table, inode, &name), *expected != '\0');
        assert_string_equal(text_string(&name), expected);
}

TEST(sockets_of_ipv6_are_named)
{
        assert_socket(71, " to [2001:db8::2]:5432");
        assert_socket(72, " to 192.0.2.2:80");
        assert_socket(73, " on [::]:53");
        assert_socket(7, "");
}

static const char *add_file(struct wait_names *names, struct profile *profile, const char *path)
{
        bool is_pooled;
        uint32_t index = wait_names_add(names, profile, LABEL_FILE, (struct label_value){path}, 1,
                                        &is_pooled);

        return profile->labels[LABEL_FILE].items[index].text;
}

TEST(countless_files_leave_room_for_one_that_matters)
{
        GUARD(profile_deinit) struct profile profile;
        GUARD(wait_names_deinit) struct wait_names names = {0};
        const char *late = NULL;

        profile_init(&profile);
        for (int i = 0; i < 20000; i++) {
                AUTO_FREE char *path = alloc_printf("/data/%d/%d", i / 100, i);
                const char *name = add_file(&names, &profile, path);

                if (i == 700 || i == 19999)
                        assert_string_equal(name, i == 700 ? "/data/7/*" : "(other files)");
                if (i > 15000 && i % 100 == 0)
                        late = add_file(&names, &profile, "/data/journal");
        }
        assert_string_equal(late, "/data/journal");
        assert_in_range(profile.labels[LABEL_FILE].count, 500, 610);
}

int main(void)
{
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(a_value_of_two_does_not_make_a_lock),
                cmocka_unit_test(only_a_mutex_has_an_owner),
                cmocka_unit_test(brief_holds_count_only_if_they_fill_a_threads_time),
                cmocka_unit_test(sockets_of_ipv6_are_named),
                cmocka_unit_test(countless_files_leave_room_for_one_that_matters),
        };

        return cmocka_run_group_tests(tests, NULL, NULL);
}
