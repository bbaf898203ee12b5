/* Workers contain crashes and hangs, and their answers arrive whole. */
#include "psprocess/symbols/workers.h"

#include <signal.h>
#include <unistd.h>

#include "psprof/machine.h"
#include "tests/unit/unit.h"

#define NUMBERS 100000

static void count_up(const void *input, struct worker_message *answer)
{
        for (uint64_t i = 0; i < NUMBERS; i++) {
                message_put(answer, UINT64_MAX - i);
                message_put_string(answer, i % 2 ? input : NULL);
        }
}

static void crash(const void *input, struct worker_message *answer)
{
        count_up(input, answer);
        raise(SIGSEGV);
}

static void hang(__attribute__((unused)) const void *input,
                 __attribute__((unused)) struct worker_message *answer)
{
        for (;;)
                pause();
}

static void assert_counted_up(struct worker_job *job)
{
        GUARD(names_deinit) struct names names = {0};
        const char *input = names_intern(&names, job->input);

        assert_null(job->failure);
        for (uint64_t i = 0; i < NUMBERS; i++) {
                assert_true(message_take(&job->answer) == UINT64_MAX - i);
                assert_ptr_equal(message_take_string(&job->answer, &names), i % 2 ? input : NULL);
        }
        assert_null(message_take_string(&job->answer, &names));
}

TEST(a_crash_costs_one_job)
{
        GUARD(jobs_deinit) job_vec jobs = {0};
        struct error err;

        *vec_push(&jobs) = (struct worker_job){count_up, "first"};
        *vec_push(&jobs) = (struct worker_job){crash, "second"};
        *vec_push(&jobs) = (struct worker_job){count_up, ""};
        signal(SIGCHLD, SIG_IGN);
        assert_true(workers_run(&jobs, WORKER_PATIENCE_MS, &err));
        assert_counted_up(&jobs.items[0]);
        assert_string_equal(jobs.items[1].failure, "its reader crashed");
        assert_counted_up(&jobs.items[2]);
}

TEST(a_hang_ends)
{
        GUARD(jobs_deinit) job_vec jobs = {0};
        struct error err;

        *vec_push(&jobs) = (struct worker_job){hang};
        assert_true(workers_run(&jobs, 40, &err));
        assert_string_equal(jobs.items[0].failure, "its reader hung");
}

static void tell_pid(__attribute__((unused)) const void *input, struct worker_message *answer)
{
        message_put(answer, (uint64_t)getpid());
}

static bool is_corrupt;

static void corrupt(__attribute__((unused)) const void *input,
                    __attribute__((unused)) struct worker_message *answer)
{
        is_corrupt = true;
}

static void crash_if_corrupt(const void *input, struct worker_message *answer)
{
        if (is_corrupt)
                raise(SIGSEGV);
        tell_pid(input, answer);
}

TEST(a_worker_does_many_jobs)
{
        GUARD(jobs_deinit) job_vec jobs = {0};
        GUARD(table_deinit) struct table pids = table_of_keys(uint64_t);
        struct error err;

        for (size_t i = 0; i < 200 * machine_usable_cpus(); i++)
                *vec_push(&jobs) = (struct worker_job){tell_pid};
        assert_true(workers_run(&jobs, WORKER_PATIENCE_MS, &err));
        vec_each(job, &jobs) {
                uint64_t pid = message_take(&job->answer);

                assert_true(pid && !job->failure);
                table_intern(&pids, &pid);
        }
        assert_true(pids.count < jobs.count / 2);
}

TEST(a_job_is_not_blamed_for_an_earlier_one)
{
        GUARD(jobs_deinit) job_vec jobs = {0};
        struct error err;
        size_t cores = machine_usable_cpus();

        for (size_t i = 0; i < 3 * cores; i++)
                *vec_push(&jobs) = (struct worker_job){i < cores ? corrupt : crash_if_corrupt};
        *vec_push(&jobs) = (struct worker_job){crash, "last"};
        assert_true(workers_run(&jobs, WORKER_PATIENCE_MS, &err));
        for (size_t i = 0; i < 3 * cores; i++) {
                assert_null(jobs.items[i].failure);
                assert_int_equal(message_take(&jobs.items[i].answer) != 0, i >= cores);
        }
        assert_string_equal(jobs.items[3 * cores].failure, "its reader crashed");
}

int main(void)
{
        const struct CMUnitTest tests[] = {
                cmocka_unit_test(a_crash_costs_one_job),
                cmocka_unit_test(a_hang_ends),
                cmocka_unit_test(a_worker_does_many_jobs),
                cmocka_unit_test(a_job_is_not_blamed_for_an_earlier_one),
        };

        return cmocka_run_group_tests(tests, NULL, NULL);
}
