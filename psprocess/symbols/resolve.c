/* Naming a profile's locations: one job for each module that has any. */
#include <stdlib.h>
#include <sys/stat.h>

#include "psprocess/symbols/binary.h"
#include "psprocess/symbols/debuginfod.h"
#include "psprocess/symbols/naming.h"
#include "psprocess/symbols/workers.h"
#include "psprof/file.h"

#define MANY_LOCATIONS 1000

typedef VEC(struct module_naming) naming_vec;

static bool check_options(const struct symbol_options *options, struct error *err)
{
        if (options->executable) {
                AUTO_CLOSE int fd = file_open_regular(options->executable, err);

                if (fd < 0)
                        return error_wrap(err, "-e");
        }
        vec_each(folder, &options->search_paths) {
                struct stat status;

                if (stat(*folder, &status) != 0)
                        return error_errno(err, "--search-path %s", *folder);
                if (!S_ISDIR(status.st_mode))
                        return error_set(err, "--search-path %s is not a folder", *folder);
        }
        return !options->debuginfod || downloads_enable(err);
}

static int compare_locations(const void *left, const void *right)
{
        const struct location *a = *(struct location *const *)left;
        const struct location *b = *(struct location *const *)right;

        return COMPARE(a->address, b->address)                     ?:
               names_compare(a->given_function, b->given_function) ?:
               names_compare(a->given_file, b->given_file)         ?:
                       COMPARE(a->given_line, b->given_line);
}

/* The longest jobs start first. The order also numbers the functions, so it breaks every tie. */
static int compare_namings(const void *left, const void *right)
{
        const struct module_naming *a = left;
        const struct module_naming *b = right;

        return COMPARE(b->locations.count, a->locations.count)
                       ?: module_compare(a->module, b->module);
}

static void namings_deinit(naming_vec *namings)
{
        vec_each(naming, namings)
                vec_deinit(&naming->locations);
        vec_deinit(namings);
}

static void list_namings(struct profile *profile, const struct symbol_options *options,
                         naming_vec *namings)
{
        vec_each(module, &profile->modules)
                *vec_push(namings) = (struct module_naming){module, options};
        vec_each(stack, &profile->stacks)
                if (stack->parent != NO_INDEX)
                        profile->locations.items[profile->stacks.items[stack->parent].location]
                                .is_call = true;
        vec_each(location, &profile->locations) {
                if (location->module != NO_INDEX)
                        *vec_push(&namings->items[location->module].locations) = location;
        }
        vec_each(naming, namings)
                vec_sort(&naming->locations, compare_locations);
        vec_sort(namings, compare_namings);
        while (namings->count > 0 && namings->items[namings->count - 1].locations.count == 0)
                namings->count--;
}

static void name_cuts(struct profile *profile)
{
        uint32_t frame = NO_INDEX;

        vec_each(location, &profile->locations) {
                if (location->module != NO_INDEX)
                        continue;
                if (frame == NO_INDEX) {
                        frame = (uint32_t)profile->frames.count;
                        vec_push(&profile->frames)->function = (uint32_t)profile->functions.count;
                        *vec_push(&profile->functions) = (struct function){
                                .name = names_intern(&profile->names, "(stack cut short)"),
                                .module = NO_INDEX};
                }
                location->first_frame = frame;
                location->frame_count = 1;
        }
}

/* Debug information is where most damage lies, so what failed is tried again without it. */
static bool retry_failures(naming_vec *namings, job_vec *jobs, struct error *err)
{
        GUARD(jobs_deinit) job_vec retries = {0};

        for (size_t i = 0; i < jobs->count; i++) {
                namings->items[i].symbols_only = jobs->items[i].failure != NULL;
                if (namings->items[i].symbols_only)
                        *vec_push(&retries) = (struct worker_job){naming_work, &namings->items[i]};
        }
        if (!workers_run(&retries, WORKER_PATIENCE_MS, err))
                return false;
        vec_each(retry, &retries) {
                size_t index =
                        (size_t)((const struct module_naming *)retry->input - namings->items);
                struct module_naming *naming = &namings->items[index];
                struct worker_job *job = &jobs->items[index];
                struct worker_job failed = *job;

                if (retry->lacked_memory)
                        return error_set(err,
                                         "reading %s: out of memory; raise the limit (ulimit -v)",
                                         naming->module->path);
                naming->failure = failed.failure;
                naming->lacked_memory = failed.lacked_memory;
                *job = *retry;
                *retry = failed;
        }
        return true;
}

static void take_answers(struct profile *profile, job_vec *jobs, struct symbol_errors *all)
{
        profile->functions.count = 0;
        profile->frames.count = 0;
        *vec_push(&profile->functions) =
                (struct function){.name = names_intern(&profile->names, "??"), .module = NO_INDEX};
        name_cuts(profile);
        vec_each(job, jobs) {
                const struct module_naming *naming = job->input;
                struct symbol_errors *errors = &all[naming->module - profile->modules.items];

                if (job->failure && naming->module->kind == MODULE_FILE)
                        errors->details[SYMBOLS_UNREADABLE] = job->failure;
                else if (naming->lacked_memory)
                        errors->details[SYMBOLS_NO_MEMORY] = "";
                else if (naming->symbols_only && !job->failure)
                        errors->details[naming->options->bfd_lines ? SYMBOLS_BFD_FAILED
                                                                   : SYMBOLS_READER_FAILED] =
                                naming->failure;
                naming_take(profile, naming, job->failure ? NULL : &job->answer, errors);
                message_deinit(&job->answer);
        }
        vec_each(error, &profile->packed.errors)
                all[error->module].details[error->kind] = error->detail;
}

bool symbols_resolve(struct profile *profile, const struct symbol_options *options,
                     symbol_errors_vec *errors, struct error *err)
{
        GUARD(namings_deinit) naming_vec namings = {0};
        GUARD(jobs_deinit) job_vec jobs = {0};

        if (!check_options(options, err) || !binary_start_library(err))
                return false;
        if (profile->locations.count > MANY_LOCATIONS)
                alloc_expect_much();
        list_namings(profile, options, &namings);
        vec_each(naming, &namings)
                *vec_push(&jobs) = (struct worker_job){naming_work, naming};
        if (!workers_run(&jobs, WORKER_PATIENCE_MS, err) || !retry_failures(&namings, &jobs, err))
                return false;
        errors->count = 0;
        take_answers(profile, &jobs, vec_extend(errors, profile->modules.count));
        return true;
}
