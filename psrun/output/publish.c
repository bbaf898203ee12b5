/* Putting a run's documents in place. */
#include "psrun/output/publish.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "psprof/file.h"
#include "psprof/progress.h"
#include "psrun/output/document_file.h"

#define NAME_ATTEMPTS_MAX 100000

bool publish_init(struct publisher *publisher, const struct options *options,
                  const char *default_prefix, const struct job *job, struct error *err)
{
        *publisher = (struct publisher){.options = options, .interval = options->every_ns ? 1 : 0};
        return file_names_init(&publisher->file_names, options, default_prefix, job, err);
}

/* False if the writer is still at work. */
static bool reap_writer(struct publisher *publisher, int wait_flags)
{
        int status = 0;

        if (!publisher->checkpoint_writer)
                return true;
        if (waitpid(publisher->checkpoint_writer, &status, wait_flags) == 0)
                return false;
        publisher->checkpoint_writer = 0;
        publisher->checkpoint_failed = status != 0;
        return true;
}

void publish_deinit(struct publisher *publisher)
{
        reap_writer(publisher, 0);
        vec_each(file, &publisher->files)
                free(file->path);
        vec_deinit(&publisher->files);
        free(publisher->checkpoint_path);
        file_names_deinit(&publisher->file_names);
}

const char *publish_last_document(struct publisher *publisher)
{
        reap_writer(publisher, 0);
        if (publisher->checkpoint_path || !publisher->files.count)
                return publisher->checkpoint_path;
        return publisher->files.items[publisher->files.count - 1].path;
}

static enum document_format format_of(const struct publisher *publisher)
{
        return publisher->options->format == FORMAT_TEXT ? FORMAT_TEXT : FORMAT_XML;
}

static struct name_parts parts_of(const struct publisher *publisher, int32_t pid, uint32_t thread)
{
        return (struct name_parts){
                .pid = pid, .thread = thread, .interval = publisher->interval, .attempt = 1};
}

/* -o DIR/ asks for the folder, whose name may have fields of its own. */
static bool make_folder(const struct file_names *file_names, const char *path, struct error *err)
{
        AUTO_FREE char *folder = alloc_printf("%.*s", (int)(text_base_name(path) - path), path);

        return !file_names->makes_folder || file_make_folders(folder, 0777, err);
}

bool publish_check(const struct publisher *publisher, int32_t pid, struct error *err)
{
        AUTO_FREE char *path = file_names_path(&publisher->file_names, parts_of(publisher, pid, 0));

        return make_folder(&publisher->file_names, path, err) &&
               document_file_check(path, format_of(publisher), err);
}

/* Gives the name that the document got, or NULL. Hosts and containers that share a folder may
 * have equal names and pids, so a name that is taken is left to its owner. */
static char *write_new(const struct file_names *file_names, struct name_parts parts,
                       const struct document_request *request, struct error *err)
{
        GUARD(output_deinit) struct output output = {0};
        AUTO_FREE char *path = file_names_path(file_names, parts);

        if (file_names->replaces)
                return document_file_replace(path, request, err) ? alloc_string(path) : NULL;
        if (!make_folder(file_names, path, err) || !document_file_fill(&output, path, request, err))
                return NULL;
        while (!output_commit_new(&output, err)) {
                if (err->code != EEXIST || ++parts.attempt > NAME_ATTEMPTS_MAX)
                        return NULL;
                free(path);
                path = file_names_path(file_names, parts);
                output_rename(&output, path);
        }
        return alloc_string(path);
}

/* Its folder may have been moved away meanwhile. */
static bool replace_checkpoint(const struct publisher *publisher,
                               const struct document_request *request, struct error *err)
{
        return make_folder(&publisher->file_names, publisher->checkpoint_path, err) &&
               document_file_replace(publisher->checkpoint_path, request, err);
}

static void tell_of_failed_checkpoint(const struct publisher *publisher, const struct error *err)
{
        progress_clear();
        if (!publisher->checkpoint_failed)
                say("checkpoint: %s", err->message);
}

bool publish_checkpoint(struct publisher *publisher, struct recorder *recorder,
                        const struct run_description *run)
{
        struct document_request request = {recorder, run, {0}, format_of(publisher)};
        struct error err = {0};
        bool written;

        if (!reap_writer(publisher, WNOHANG))
                return false;
        /* A copy of psrun does the writing, so that a large profile or a slow file system does not
         * keep psrun from its samples. The first is small, and psrun must learn the name it gets.
         * A lock that another thread holds at the fork would stay locked in the copy for good. */
        pid_t writer = publisher->checkpoint_path && !recorder_is_keeping(recorder) ? fork() : -1;

        if (writer > 0) {
                publisher->checkpoint_writer = writer;
                return true;
        }
        if (publisher->checkpoint_path) {
                written = replace_checkpoint(publisher, &request, &err);
        } else {
                publisher->checkpoint_path = write_new(
                        &publisher->file_names, parts_of(publisher, (int32_t)run->document.pid, 0),
                        &request, &err);
                written = publisher->checkpoint_path != NULL;
        }
        if (!written)
                tell_of_failed_checkpoint(publisher, &err);
        if (writer == 0)
                _exit(!written);
        publisher->checkpoint_failed = !written;
        return true;
}

struct document_part {
        struct document_scope scope;
        uint32_t thread;
        uint64_t cpu_ns; /* as far as it is known */
};
typedef VEC(struct document_part) part_vec;

/* The part that has the checkpoint's name comes last, so that a failure leaves the checkpoint. */
static void list_parts(const struct options *options, const struct recorder *recorder,
                       int32_t main_pid, part_vec *parts)
{
        GUARD(table_deinit)
        struct table found =
                table_empty(sizeof(struct document_scope), sizeof(struct document_part));
        bool split = options->per_process || options->per_thread;
        struct document_part main_part = {0};

        for (size_t i = 0; split && i < recorder_thread_count(recorder); i++) {
                struct thread_summary thread = recorder_thread(recorder, i);
                struct document_scope scope = {thread.pid, options->per_thread ? thread.tid : 0};
                bool added;
                struct document_part *part = table_insert(&found, &scope, &added);

                if (added && options->per_thread)
                        part->thread = thread.number;
                part->cpu_ns += thread.cpu_ns;
        }
        for (size_t i = 0; i < found.count; i++) {
                const struct document_part *part = table_at(&found, i);

                if (part->scope.pid == main_pid && part->thread == 0 && !main_part.scope.pid)
                        main_part = *part;
                else if (part->scope.pid > 0)
                        *vec_push(parts) = *part;
        }
        if (main_part.scope.pid || !parts->count)
                *vec_push(parts) = main_part;
}

/* Gives a part its share of the run's CPU time, so that the documents add up to the run. */
static struct run_description describe_part(const struct run_description *run,
                                            const struct document_part *part, uint64_t known_ns,
                                            size_t part_count)
{
        double share = known_ns ? (double)part->cpu_ns / (double)known_ns : 1 / (double)part_count;
        struct run_description own = *run;

        own.document.user_seconds *= share;
        own.document.system_seconds *= share;
        return own;
}

static bool publish_part(struct publisher *publisher, const struct document_part *part,
                         struct document_request *request, bool last, struct error *err)
{
        int32_t pid = part->scope.pid ? part->scope.pid : (int32_t)request->run->document.pid;
        char *path = NULL;

        request->scope = part->scope;
        if (!last || pid != (int32_t)request->run->document.pid || part->thread ||
            !publisher->checkpoint_path) {
                path = write_new(&publisher->file_names, parts_of(publisher, pid, part->thread),
                                 request, err);
        } else if (replace_checkpoint(publisher, request, err)) {
                path = publisher->checkpoint_path;
                publisher->checkpoint_path = NULL;
        }
        if (!path)
                return false;
        *vec_push(&publisher->files) = (struct published_file){path, publisher->interval};
        publisher->document_count++;
        return true;
}

/* Only files that this very run wrote are ever removed. */
static void prune(struct publisher *publisher)
{
        uint64_t keep = publisher->options->keep;
        size_t kept = 0;

        if (!keep && publisher->options->report)
                return;
        vec_each(file, &publisher->files) {
                if (publisher->interval - file->interval < (keep ? keep : 1)) {
                        publisher->files.items[kept++] = *file;
                        continue;
                }
                if (keep)
                        unlink(file->path);
                free(file->path);
        }
        publisher->files.count = kept;
}

void publish_withdraw_interval(struct publisher *publisher)
{
        while (publisher->files.count &&
               publisher->files.items[publisher->files.count - 1].interval == publisher->interval) {
                AUTO_FREE char *path = publisher->files.items[--publisher->files.count].path;

                unlink(path);
                publisher->document_count--;
        }
}

void publish_rescue(const struct publisher *publisher, struct recorder *recorder,
                    const struct run_description *run, struct error *err)
{
        const char *temporary = getenv("TMPDIR");
        AUTO_FREE char *folder =
                alloc_printf("%s/psrun-XXXXXX", temporary && *temporary ? temporary : P_tmpdir);

        if (!mkdtemp(folder))
                return;
        AUTO_FREE char *name = file_names_path(&publisher->file_names,
                                               parts_of(publisher, (int32_t)run->document.pid, 0));
        AUTO_FREE char *path = alloc_printf("%s/%s", folder, text_base_name(name));

        if (document_file_replace(
                    path, &(struct document_request){recorder, run, {0}, format_of(publisher)},
                    ERROR_IGNORED))
                error_advise(err, "the %s is saved in %s",
                             publisher->interval > 1 ? "last interval" : "whole run", path);
        else
                rmdir(folder);
}

bool publish_interval(struct publisher *publisher, struct recorder *recorder,
                      const struct run_description *run, struct error *err)
{
        AUTO_VEC part_vec parts = {0};
        uint64_t known_ns = 0;

        reap_writer(publisher, 0);
        list_parts(publisher->options, recorder, (int32_t)run->document.pid, &parts);
        vec_each(part, &parts)
                known_ns += part->cpu_ns;
        for (size_t i = 0; i < parts.count; i++) {
                struct run_description own =
                        describe_part(run, &parts.items[i], known_ns, parts.count);
                struct document_request request = {recorder, &own, {0}, format_of(publisher)};

                if (publish_part(publisher, &parts.items[i], &request, i + 1 == parts.count, err))
                        continue;
                if (publisher->checkpoint_path && access(publisher->checkpoint_path, F_OK) == 0)
                        error_advise(err, "the last checkpoint is in %s",
                                     publisher->checkpoint_path);
                return false;
        }
        if (publisher->checkpoint_path)
                unlink(publisher->checkpoint_path);
        free(publisher->checkpoint_path);
        publisher->checkpoint_path = NULL;
        prune(publisher);
        if (publisher->interval)
                publisher->interval++;
        return true;
}

bool publish_thread(struct publisher *publisher, struct recorder *recorder,
                    const struct run_description *run, struct document_scope scope, uint32_t thread,
                    struct error *err)
{
        struct document_request request = {recorder, run, scope, format_of(publisher)};

        return publish_part(publisher, &(struct document_part){scope, thread}, &request, false,
                            err);
}
