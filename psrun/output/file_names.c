/* The names of the documents. */
#include "psrun/output/file_names.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "psprof/text.h"

/* Leaves room in a file name for the host and the numbers. */
#define DEFAULT_PREFIX_BYTES_MAX 128

static bool has_field(const char *stem, char letter)
{
        for (const char *at = stem; (at = strchr(at, '%')) && at[1]; at += 2)
                if (at[1] == letter)
                        return true;
        return false;
}

static bool is_folder(const char *path)
{
        struct stat status;

        return text_ends_with(path, "/") || (stat(path, &status) == 0 && S_ISDIR(status.st_mode));
}

/* A leading dot would hide the document from *.xml, and a dash would make it an option. */
static void append_default_prefix(text_buffer *stem, const char *name)
{
        name += strspn(name, ".-");
        if (!*name)
                name = "process";
        size_t length = strnlen(name, DEFAULT_PREFIX_BYTES_MAX);

        /* Some file systems refuse half a UTF-8 character. */
        while (length > 1 && (name[length] & 0xC0) == 0x80)
                length--;
        for (size_t i = 0; i < length; i++)
                text_printf(stem, "%s%c", name[i] == '%' ? "%" : "", name[i]);
}

/* As a prefix, /dev/null would have root write /dev/null.PID.HOST.xml. */
static bool is_stream(const char *path)
{
        struct stat status;

        return strcmp(path, "-") == 0 ||
               (stat(path, &status) == 0 && !S_ISDIR(status.st_mode) &&
                (!S_ISREG(status.st_mode) || text_starts_with(path, "/dev/std") ||
                 text_starts_with(path, "/dev/fd/")));
}

static char *stem_of_prefix(const struct options *options, const char *default_prefix)
{
        const char *output = options->output;
        AUTO_VEC text_buffer stem = {0};

        if (output)
                text_printf(&stem, "%s", output);
        if (!output || is_folder(output)) {
                if (output && !text_ends_with(output, "/"))
                        text_printf(&stem, "/");
                append_default_prefix(&stem, default_prefix);
        }
        return alloc_printf("%s%s.%%p.%%h", text_string(&stem), options->per_thread ? ".%t" : "");
}

/* With --ranks 3, only one rank writes. */
static bool ranks_compete(const struct options *options, const struct job *job)
{
        return job_may_have_other_ranks(job) && ranks_count(&options->ranks.set) != 1;
}

static bool check_distinct(const struct file_names *file_names, const struct options *options,
                           struct error *err)
{
        const char *stem = file_names->stem;

        if (ranks_compete(options, file_names->job) && !has_field(stem, 'r') &&
            !(has_field(stem, 'p') && has_field(stem, 'h')))
                return error_set(err,
                                 "the ranks of this job would overwrite each other's %s; put %%r "
                                 "in the name, or give a prefix without %s",
                                 options->output, file_names->ending);
        if (options->per_thread && !(has_field(stem, 'p') && has_field(stem, 't')))
                return error_set(err, "-p writes several documents; put %%p and %%t in the name %s",
                                 options->output);
        if (options->per_process && !has_field(stem, 'p'))
                return error_set(err, "-f writes several documents; put %%p in the name %s",
                                 options->output);
        return true;
}

bool file_names_init(struct file_names *file_names, const struct options *options,
                     const char *default_prefix, const struct job *job, struct error *err)
{
        const char *output = options->output;

        *file_names = (struct file_names){
                .job = job, .ending = options->format == FORMAT_TEXT ? ".txt" : ".xml"};
        if (output && is_stream(output))
                return error_set(
                        err,
                        "cannot write %s: it is not a regular file, and psrun replaces its "
                        "document as the run goes on; name a file, a folder or a prefix with -o",
                        output);
        if (output && options->format == FORMAT_TEXT && text_ends_with(output, ".xml"))
                return error_set(err,
                                 "-F text would put a text report in %s; end the name with .txt",
                                 output);
        if (!output || !text_ends_with(output, file_names->ending)) {
                file_names->makes_folder = output && text_ends_with(output, "/");
                file_names->stem = stem_of_prefix(options, default_prefix);
                return true;
        }
        file_names->stem =
                alloc_printf("%.*s", (int)(strlen(output) - strlen(file_names->ending)), output);
        file_names->replaces = !has_field(file_names->stem, 'p') && !options->every_ns;
        return check_distinct(file_names, options, err);
}

void file_names_deinit(struct file_names *file_names)
{
        free(file_names->stem);
        file_names->stem = NULL;
}

/* False if the letter names no field. */
static bool append_field(text_buffer *path, char letter, const struct job *job,
                         struct name_parts parts)
{
        switch (letter) {
        case 'p':
                text_printf(path, "%d", parts.pid);
                return true;
        case 'r':
                text_printf(path, "%d", job->rank < 0 ? 0 : job->rank);
                return true;
        case 't':
                text_printf(path, "%u", parts.thread);
                return true;
        case 'h':
                for (const char *at = job->host; *at; at++)
                        text_append(path, *at == '/' ? "_" : at, 1);
                return true;
        case '%':
                text_append(path, "%", 1);
                return true;
        default:
                return false;
        }
}

char *file_names_path(const struct file_names *file_names, struct name_parts parts)
{
        AUTO_VEC text_buffer path = {0};

        for (const char *at = file_names->stem; *at; at++) {
                if (*at == '%' && append_field(&path, at[1], file_names->job, parts))
                        at++;
                else
                        text_append(&path, at, 1);
        }
        if (parts.interval)
                text_printf(&path, ".%06" PRIu64, parts.interval);
        if (parts.attempt > 1)
                text_printf(&path, ".%u", parts.attempt);
        return alloc_printf("%s%s", text_string(&path), file_names->ending);
}
