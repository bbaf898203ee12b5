/* Reading on every core. Files are parsed side by side and merged in turn, so the profile and the
 * first error are those that one thread would give. */
#include "psprocess/read/read.h"

#include <pthread.h>
#include <sys/param.h>

#include "psprocess/read/files.h"
#include "psprocess/read/held.h"
#include "psprocess/read/merge.h"
#include "psprof/progress.h"

/* Merging is a fair part of the work, so more would only wait. */
#define THREADS_MAX 16

struct parallel_read {
        string_vec files;
        struct merge merge; /* belongs to the thread whose file has the turn */
        struct error *err;

        pthread_mutex_t lock;
        pthread_cond_t turn_passed;
        size_t next_file;
        size_t turn;
        bool failed;
};

struct file_task {
        struct parallel_read *reading;
        size_t file;
        bool failed_to_merge;
};

/* False if an earlier file has failed. */
static bool await_turn(struct parallel_read *reading, size_t file)
{
        pthread_mutex_lock(&reading->lock);
        while (reading->turn != file && !reading->failed)
                pthread_cond_wait(&reading->turn_passed, &reading->lock);
        bool has_turn = !reading->failed;
        pthread_mutex_unlock(&reading->lock);
        return has_turn;
}

static void pass_turn(struct parallel_read *reading, const struct error *failure)
{
        pthread_mutex_lock(&reading->lock);
        if (failure) {
                *reading->err = *failure;
                reading->failed = true;
        }
        reading->turn++;
        pthread_mutex_unlock(&reading->lock);
        pthread_cond_broadcast(&reading->turn_passed);
}

static bool take_file(struct parallel_read *reading, size_t *file)
{
        pthread_mutex_lock(&reading->lock);
        *file = reading->next_file++;
        bool taken = *file < reading->files.count && !reading->failed;
        pthread_mutex_unlock(&reading->lock);
        return taken;
}

static bool merge_in_turn(void *context, struct parsed_report *report, bool is_last,
                          struct error *err)
{
        struct file_task *task = context;
        struct parallel_read *reading = task->reading;

        if (!await_turn(reading, task->file))
                return error_set(err, "an earlier file failed");

        const char *file = reading->files.items[task->file];

        task->failed_to_merge =
                report->pack ? !merge_pack(&reading->merge, file, report->pack, err)
                             : !merge_report(&reading->merge, file, report, is_last, err);
        return !task->failed_to_merge;
}

static bool parse_file(const char *file, report_sink *sink, void *context, struct error *err)
{
        AUTO_CLOSE int fd = files_open(file, err);

        return fd >= 0 && parse_document(fd, sink, context, err);
}

/* Nothing is merged until the whole file has passed. Only the merging can then fail. */
static bool merge_or_skip(struct file_task *task, const char *file, struct error *err)
{
        struct profile *profile = task->reading->merge.profile;
        GUARD(held_reports_deinit) struct held_reports held = {0};

        if (parse_file(file, held_reports_take, &held, err)) {
                vec_each(report, &held.reports)
                        if (!merge_in_turn(task, report, true, err))
                                return false;
        } else if (await_turn(task->reading, task->file)) {
                *vec_push(&profile->packed.skipped) =
                        (struct skipped_file){names_intern(&profile->names, files_name(file)),
                                              names_intern(&profile->names, err->message)};
        }
        return true;
}

static bool read_file(struct file_task *task, struct error *err)
{
        const char *file = task->reading->files.items[task->file];

        if (task->reading->merge.options->keeps_going ? merge_or_skip(task, file, err)
                                                      : parse_file(file, merge_in_turn, task, err))
                return true;
        error_wrap(err, "reading %s", files_name(file));
        return !task->failed_to_merge && task->reading->files.count > 1 &&
               error_advise(err, "--keep-going reports on the others");
}

static void read_files(struct parallel_read *reading, bool shows_progress)
{
        struct file_task task = {reading};
        struct error err;

        while (take_file(reading, &task.file)) {
                if (shows_progress)
                        progress_show("reading document %zu of %zu", task.file + 1,
                                      reading->files.count);
                bool parsed = read_file(&task, &err);

                if (await_turn(reading, task.file))
                        pass_turn(reading, parsed ? NULL : &err);
        }
}

static void *help(void *reading)
{
        read_files(reading, false);
        return NULL;
}

static void read_on_every_core(struct parallel_read *reading)
{
        pthread_t helpers[THREADS_MAX];
        size_t wanted = MIN(MIN(machine_usable_cpus(), THREADS_MAX), reading->files.count);
        size_t started = 0;

        while (started + 1 < wanted && pthread_create(&helpers[started], NULL, help, reading) == 0)
                started++;
        read_files(reading, true);
        while (started)
                pthread_join(helpers[--started], NULL);
        progress_clear();
}

static bool finish(struct merge *merge, struct error *err)
{
        return merge_finish(merge, err) ||
               (merge->options->is_base && error_wrap(err, "the base of --diff"));
}

bool read_documents(const string_vec *files, const struct read_options *options,
                    struct profile *profile, struct error *err)
{
        struct parallel_read reading = {.err = err,
                                        .lock = PTHREAD_MUTEX_INITIALIZER,
                                        .turn_passed = PTHREAD_COND_INITIALIZER};
        const char *repeated = files_distinct(files, &reading.files);

        profile_init(profile);
        if (repeated)
                diagnose(profile, DIAG_FILE_REPEATED, files_name(repeated),
                         files->count - reading.files.count > 1 ? " and others were" : " was");
        merge_init(&reading.merge, options, profile);
        reading.merge.expected_documents = reading.files.count;
        read_on_every_core(&reading);

        bool done = !reading.failed &&
                    (!options->part.part_count || merge_part(&reading.merge, options->part, err)) &&
                    finish(&reading.merge, err);

        merge_deinit(&reading.merge);
        vec_deinit(&reading.files);
        return done;
}

bool read_validate(const char *file, struct error *err)
{
        return parse_file(file, NULL, NULL, err) || error_wrap(err, "reading %s", files_name(file));
}
