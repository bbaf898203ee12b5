/* The recorder on made-up records, as its documents show it. Files go into the current folder. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

#include "psprof/clock.h"
#include "psprof/file.h"
#include "psprof/profile_write.h"
#include "psrun/record/snapshot.h"
#include "psrun/record/state.h"
#include "tests/unit/psrun/made_up_elf.h"

/* Above any real process's. */
enum { PARENT = 5000000, CHILD, OTHER };
#define START UINT64_C(0x7f0000000000)

static struct measurement measurement;
static struct recorder *recorder;
static struct names names;
static char folder[4096];

static const struct run_description run = {
        {.pid = PARENT, .ending = ENDING_EXITED}, {"job"}, &(struct machine){0}};

static int set_up(__attribute__((unused)) void **state)
{
        char name[] = "recorder-XXXXXX";

        assert_non_null(realpath(mkdtemp(name), folder));
        setenv("XDG_CACHE_HOME", folder, 1);
        *vec_push(&measurement.events) = (struct measured_event){{"ticks"}, 1};
        recorder = recorder_create(&measurement);
        return 0;
}

static int tear_down(__attribute__((unused)) void **state)
{
        recorder_destroy(recorder);
        vec_deinit(&measurement.events);
        measurement = (struct measurement){0};
        return 0;
}

static const char *path_of(const char *name)
{
        return names_printf(&names, "%s/%s", folder, name);
}

static struct mapping_record library(const char *name, unsigned char id)
{
        struct made_up_elf elf;

        elf_make(&elf, EM_X86_64, id);
        return elf_save(&elf, path_of(name), START);
}

static void map(int32_t pid, struct mapping_record mapping)
{
        sink_add(recorder_sink(recorder),
                 &(struct record){RECORD_MAPPING, pid, pid, .mapping = mapping});
}

static void sample(int32_t pid, int32_t tid, uint64_t address, uint32_t weight)
{
        sink_add(recorder_sink(recorder),
                 &(struct record){RECORD_SAMPLE, pid, tid, .sample = {0, {weight}, address}});
}

static void fork_process(int32_t parent, int32_t child)
{
        sink_add(recorder_sink(recorder),
                 &(struct record){RECORD_THREAD_START, child, child, .start = {parent, parent}});
}

static void tell(enum record_kind kind, int32_t pid, int32_t tid)
{
        sink_add(recorder_sink(recorder), &(struct record){kind, pid, tid});
}

/* "TASK NAME#BUILDID ADDRESS SAMPLES;" for each sample, in the order of their coming. */
static const char *samples_in(struct document_scope scope)
{
        GUARD(profile_deinit) struct profile profile;
        AUTO_VEC text_buffer text = {0};

        recorder_snapshot(recorder, &run, scope, &profile);
        vec_each(row, &profile.samples) {
                const struct location *location = stack_location(&profile, row->stack);
                const struct module *module = &profile.modules.items[location->module];

                text_printf(&text, "%ld %s#%.2s %lx %lu;",
                            profile_label(&profile, row->labels, LABEL_TASK)->number,
                            text_base_name(module->path), module->build_id ?: "", location->address,
                            row->weight.samples);
        }
        return names_intern(&names, text_string(&text));
}

#define assert_samples(expected)                                                                   \
        assert_string_equal(samples_in((struct document_scope){0}), expected)

static void assert_written(struct document_scope scope, const char *part)
{
        GUARD(profile_deinit) struct profile profile;
        AUTO_FREE char *text = NULL;
        size_t size;
        FILE *stream = open_memstream(&text, &size);
        struct error err;

        recorder_snapshot(recorder, &run, scope, &profile);
        assert_true(profile_write_raw(&profile, stream, &err));
        fclose(stream);
        if (!strstr(text, part))
                fail_msg("%s is not in %s", part, text);
}

TEST(a_child_inherits_mappings_until_it_execs)
{
        map(PARENT, library("a", 0xaa));
        fork_process(PARENT, CHILD);
        map(PARENT, library("b", 0xbb));
        sample(CHILD, CHILD, START + 0x800, 1);
        sample(PARENT, PARENT, START + 0x800, 2);
        tell(RECORD_EXEC, CHILD, CHILD);
        sample(CHILD, CHILD, START + 0x800, 3);
        assert_samples("1 a#aa 10800 1;0 b#bb 10800 2;1 [unmapped]# 7f0000000000 3;");
        assert_string_equal(samples_in((struct document_scope){PARENT}), "0 b#bb 10800 2;");
}

TEST(a_reused_pid_is_another_process)
{
        map(CHILD, library("a", 0xaa));
        sample(CHILD, CHILD, START, 1);
        tell(RECORD_THREAD_END, CHILD, CHILD);
        map(PARENT, library("b", 0xbb));
        fork_process(PARENT, CHILD);
        sample(CHILD, CHILD, START, 2);
        /* This time its end is lost. */
        map(OTHER, library("c", 0xcc));
        fork_process(OTHER, CHILD);
        sample(CHILD, CHILD, START, 3);
        assert_samples("0 a#aa 10000 1;2 b#bb 10000 2;4 c#cc 10000 3;");
}

TEST(a_process_outlives_its_main_thread)
{
        map(PARENT, library("a", 0xaa));
        tell(RECORD_THREAD_START, PARENT, CHILD);
        tell(RECORD_THREAD_END, PARENT, PARENT);
        sample(PARENT, CHILD, START, 1);
        tell(RECORD_EXEC, PARENT, PARENT);
        assert_samples("1 a#aa 10000 1;");
        assert_int_equal(recorder_thread_count(recorder), 2);
        assert_false(recorder_thread(recorder, 0).ended);
        assert_true(recorder_thread(recorder, 1).ended);
        assert_written((struct document_scope){PARENT, CHILD}, "<thread>1</thread>");
}

TEST(a_file_overwritten_between_mappings_is_two_images)
{
        map(PARENT, library("a", 0xaa));
        sample(PARENT, PARENT, START, 1);

        struct mapping_record again = library("a", 0xbb);

        assert_int_equal(truncate(again.path, ELF_BYTES + 1), 0);
        map(PARENT, again);
        sample(PARENT, PARENT, START, 2);
        assert_samples("0 a#aa 10000 1;0 a#bb 10000 2;");
}

TEST(a_successor_never_passes_for_the_mapped_file)
{
        struct mapping_record mapping = library("a", 0xaa);
        struct mapping_record by_inode = mapping;
        struct mapping_record by_id = mapping;
        struct mapping_record by_mark = {START, ELF_BYTES, 0, path_of("a (deleted)")};

        by_inode.inode++;
        by_id.build_id_size = 4;

        const struct mapping_record stale[] = {by_inode, by_id, by_mark};

        for (size_t i = 0; i < ARRAY_COUNT(stale); i++) {
                map(PARENT, stale[i]);
                sample(PARENT, PARENT, START + 8, 1);
        }
        sink_add(recorder_sink(recorder),
                 &(struct record){RECORD_MAPPING, PARENT, PARENT, clock_now_ns() - NS_PER_SECOND,
                                  .mapping = mapping});
        sample(PARENT, PARENT, START + 8, 1);
        assert_samples("0 a (deleted)# 8 4;");
        assert_written((struct document_scope){0}, "were gone or replaced");
}

TEST(odd_names_are_found)
{
        struct mapping_record mapping = library("a\nb", 0xaa);

        mapping.path = path_of("a\\012b");
        map(PARENT, mapping);
        sample(PARENT, PARENT, START, 1);
        map(PARENT, library("c (deleted)", 0xcc));
        sample(PARENT, PARENT, START, 1);
        assert_samples("0 a\nb#aa 10000 1;0 c (deleted)#cc 10000 1;");
}

TEST(a_file_deleted_before_its_first_sample_is_kept)
{
        struct mapping_record mapping = library("a", 0xaa);

        measurement.keep_binaries = true;
        map(PARENT, mapping);
        map(CHILD, library("unsampled", 0xbb));
        assert_int_equal(unlink(mapping.path), 0);
        mapping.path = path_of("a (deleted)");
        map(PARENT, mapping);
        sample(PARENT, PARENT, START, 1);
        while (recorder_is_keeping(recorder))
                usleep(100);
        assert_int_equal(access(path_of("psprof/binaries/aaaaaaaa"), R_OK), 0);
        assert_int_equal(access(path_of("psprof/binaries/bbbbbbbb"), F_OK), -1);
        assert_samples("0 a#aa 10000 1;");
}

TEST(a_file_that_lacked_a_descriptor_is_not_called_deleted)
{
        struct mapping_record first = library("a", 0xaa);
        struct mapping_record second = library("b", 0xbb);
        int lowest_free = dup(STDERR_FILENO);
        struct rlimit before;

        close(lowest_free);
        getrlimit(RLIMIT_NOFILE, &before);
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)lowest_free, before.rlim_max});
        map(PARENT, first);
        sample(PARENT, PARENT, START, 1);
        /* One descriptor serves any number of files. */
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)lowest_free + 1, before.rlim_max});
        map(PARENT, first);
        map(CHILD, second);
        sample(PARENT, PARENT, START, 2);
        sample(CHILD, CHILD, START, 4);
        setrlimit(RLIMIT_NOFILE, &before);
        assert_samples("0 a (not opened)# 0 1;0 a#aa 10000 2;1 b#bb 10000 4;");
}

static void set_age(const char *path, time_t seconds)
{
        struct timespec then = {time(NULL) - seconds};

        assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0), 0);
}

TEST(a_copy_under_way_is_left_to_its_maker_unless_that_died)
{
        struct error err;

        measurement.keep_binaries = true;
        assert_true(file_make_folders(path_of("psprof/binaries"), 0700, &err));

        AUTO_CLOSE int held = open(library("psprof/binaries/aaaaaaaa.part", 0).path, O_RDWR);

        assert_int_equal(flock(held, LOCK_EX), 0);
        library("psprof/binaries/bbbbbbbb.part", 0);
        map(PARENT, library("a", 0xaa));
        map(CHILD, library("b", 0xbb));
        sample(PARENT, PARENT, START, 1);
        sample(CHILD, CHILD, START, 1);
        recorder_finish_keeping(recorder);
        assert_int_equal(recorder->profile.run_diagnostics.count, 0);
        assert_int_equal(access(path_of("psprof/binaries/aaaaaaaa"), F_OK), -1);
        assert_int_equal(access(path_of("psprof/binaries/bbbbbbbb"), F_OK), 0);
}

TEST(pruning_removes_only_our_oldest_files)
{
        static const char *const files[] = {"0a", "0b.debug", "0c", "0d.part", "notes"};
        static const int expected[] = {0, 0, -1, -1, 0};

        for (size_t i = 0; i < ARRAY_COUNT(files); i++)
                set_age(library(files[i], 0).path, 100 * (time_t)i);
        keep_prune(folder, 2 * ELF_BYTES);
        for (size_t i = 0; i < ARRAY_COUNT(files); i++)
                assert_int_equal(access(path_of(files[i]), F_OK), expected[i]);
}

TEST(code_without_a_file_is_counted_by_region)
{
        map(PARENT, (struct mapping_record){START, 4 << 20, 0, "//anon"});
        map(PARENT, (struct mapping_record){UINT64_C(0xffffffffff600000), 4096, 0, "[vsyscall]"});
        sample(PARENT, PARENT, START + 8, 1);
        sample(PARENT, PARENT, START + 0xfffff, 2);
        sample(PARENT, PARENT, START + 0x100000, 4);
        sample(PARENT, PARENT, UINT64_C(0xffffffffff600400), 8);
        assert_samples("0 [anonymous]# 7f0000000000 3;0 [anonymous]# 7f0000100000 4;"
                       "0 [anonymous]# 7fffffffff600000 8;");
}

TEST(descriptors_and_memory_stay_bounded)
{
        struct rlimit before;

        getrlimit(RLIMIT_NOFILE, &before);
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, before.rlim_max});
        recorder_destroy(recorder);
        recorder = recorder_create(&measurement);
        for (int32_t pid = PARENT; pid < PARENT + 300; pid++) {
                map(pid, library(names_printf(&names, "%d", pid), 0));
                sample(pid, pid, START, 1);
                if (pid % 3 == 0)
                        tell(RECORD_PROCESS_END, pid, pid);
        }
        setrlimit(RLIMIT_NOFILE, &before);
        assert_null(strstr(samples_in((struct document_scope){0}), "("));
        recorder_reset(recorder);
        assert_int_equal(recorder_thread_count(recorder), 200);
        /* The others' ends were lost. */
        recorder_reset(recorder);
        assert_int_equal(recorder_thread_count(recorder), 0);
        assert_int_equal(recorder->tasks.processes_by_id.count, 0);
        assert_int_equal(recorder->images.all.count, 3);
        assert_int_equal(recorder->images.open_count, 0);
}

TEST(an_interval_starts_afresh_but_for_mappings)
{
        struct record usage = {RECORD_THREAD_USAGE, PARENT, PARENT, .usage = {700}};

        measurement.sample_limit = 5;
        map(PARENT, library("a", 0xaa));
        sample(PARENT, PARENT, START, 9);
        sink_add(recorder_sink(recorder), &usage);
        sink_diagnose(recorder_sink(recorder), 3, DIAG_THROTTLED);
        sink_diagnose(recorder_sink(recorder), 4, DIAG_THROTTLED);
        assert_int_equal(recorder_totals(recorder, 0).samples, 5);
        assert_int_equal(recorder->profile.run_diagnostics.count, 1);
        assert_int_equal(recorder_unsampled_ns(recorder), 7);
        recorder_reset(recorder);
        usage.usage.cpu_ns = 1000;
        sink_add(recorder_sink(recorder), &usage);
        sample(PARENT, PARENT, START + 1, 1);
        assert_samples("0 a#aa 10001 1;");
        assert_int_equal(recorder_thread(recorder, 0).cpu_ns, 300);
        assert_int_equal(recorder_unsampled_ns(recorder), 0);
}

static void add_sample(struct sample_record sample)
{
        sink_add(recorder_sink(recorder),
                 &(struct record){RECORD_SAMPLE, PARENT, PARENT, .sample = sample});
}

TEST(a_sample_keeps_its_own_amount_and_labels)
{
        map(PARENT, library("a", 0xaa));
        add_sample((struct sample_record){
                0, {2, UINT64_C(1) << 40}, START, .labels[LABEL_SYSTEM_CALL] = "read"});
        sample(PARENT, PARENT, START, 3);
        assert_written((struct document_scope){0}, "ps:amount=\"1099511627776\">2<");
        assert_written((struct document_scope){0}, "ps:syscall=\"read\"");
        assert_written((struct document_scope){0}, "pc=\"10000\">3<");
}

TEST(time_spent_runnable_waits_for_a_place)
{
        struct sample_record runnable = {
                0, {4}, .repeats = true, .labels[LABEL_STATE] = "runnable"};

        map(PARENT, library("a", 0xaa));
        add_sample(runnable);
        assert_samples("");
        sample(PARENT, PARENT, START, 1);
        add_sample((struct sample_record){0, {2}, .in_kernel = true});
        add_sample(runnable);
        assert_samples("0 a#aa 10000 1;0 a#aa 10000 8;0 [kernel]# 7ffffffffffffffe 2;");
}

static void set_count(int32_t pid, int32_t tid, uint64_t value, double share)
{
        sink_add(recorder_sink(recorder),
                 &(struct record){RECORD_COUNT, pid, tid, .count = {0, value, share}});
}

TEST(counts_add_up_over_a_scope)
{
        measurement.counting = true;
        assert_written((struct document_scope){0}, "ps:share=\"0.000000\">0<");
        set_count(PARENT, PARENT, 1, 1);
        set_count(PARENT, PARENT, 10, 0.5);
        set_count(PARENT, CHILD, 20, 0.5);
        set_count(OTHER, OTHER, 40, 1);
        assert_written((struct document_scope){PARENT, CHILD}, ">20<");
        assert_written((struct document_scope){PARENT}, "ps:share=\"0.500000\">30<");
        assert_written((struct document_scope){PARENT}, "multiplexed=\"yes\"");
        assert_written((struct document_scope){OTHER}, "multiplexed=\"no\"");
        set_count(0, 0, 77, 1);
        assert_written((struct document_scope){0}, ">77<");
}

static uint64_t random_address(unsigned *seed)
{
        return rand_r(seed) % 8 ? START + (uint64_t)rand_r(seed) % (2 * ELF_BYTES)
                                : -(uint64_t)rand_r(seed);
}

TEST(any_records_add_up)
{
        struct mapping_record file = library("a", 0xaa);
        uint64_t stack[16];
        uint64_t total = 0;
        unsigned seed = 1;

        measurement.stacks = true;
        for (int i = 0; i < 20000; i++) {
                struct record record = {rand_r(&seed) % 2 ? 0 : rand_r(&seed) % RECORD_DIAGNOSTIC,
                                        PARENT + rand_r(&seed) % 3, PARENT + rand_r(&seed) % 4};
                struct user_context context = {random_address(&seed),
                                               {0},
                                               (uint64_t)rand_r(&seed),
                                               rand_r(&seed) % 2,
                                               (unsigned char *)stack,
                                               START,
                                               (size_t)rand_r(&seed) % sizeof(stack)};

                for (size_t j = 0; j < ARRAY_COUNT(stack); j++)
                        stack[j] = context.registers[j] = random_address(&seed);
                if (record.kind == RECORD_SAMPLE) {
                        record.sample = (struct sample_record){rand_r(&seed) % 2,
                                                               {rand_r(&seed) % 3},
                                                               context.pc,
                                                               .context = &context};
                        total += record.sample.event == 0 ? record.sample.weight.samples : 0;
                } else if (record.kind == RECORD_MAPPING) {
                        record.mapping = file;
                        record.mapping.start = random_address(&seed);
                        record.mapping.size = rand_r(&seed) % 8 ? ELF_BYTES : random_address(&seed);
                        record.mapping.path = rand_r(&seed) % 2 ? file.path : NULL;
                } else if (record.kind == RECORD_THREAD_START) {
                        record.start.parent_pid = PARENT + rand_r(&seed) % 3;
                }
                sink_add(recorder_sink(recorder), &record);
                if (i % 3000 == 2999) {
                        recorder_reset(recorder);
                        total = 0;
                }
        }
        assert_written((struct document_scope){0},
                       names_printf(&names, "<totalsamples>%lu<", total));
}

int main(void)
{
#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
        const struct CMUnitTest tests[] = {
                CASE(a_child_inherits_mappings_until_it_execs),
                CASE(a_reused_pid_is_another_process),
                CASE(a_process_outlives_its_main_thread),
                CASE(a_file_overwritten_between_mappings_is_two_images),
                CASE(a_successor_never_passes_for_the_mapped_file),
                CASE(odd_names_are_found),
                CASE(a_file_deleted_before_its_first_sample_is_kept),
                CASE(a_file_that_lacked_a_descriptor_is_not_called_deleted),
                CASE(a_copy_under_way_is_left_to_its_maker_unless_that_died),
                CASE(pruning_removes_only_our_oldest_files),
                CASE(code_without_a_file_is_counted_by_region),
                CASE(descriptors_and_memory_stay_bounded),
                CASE(an_interval_starts_afresh_but_for_mappings),
                CASE(a_sample_keeps_its_own_amount_and_labels),
                CASE(time_spent_runnable_waits_for_a_place),
                CASE(counts_add_up_over_a_scope),
                CASE(any_records_add_up),
        };

        return cmocka_run_group_tests(tests, NULL, NULL);
}
