/* Joining reports into a multi form and splitting them out again, by copying their elements. */
#include <errno.h>
#include <string.h>

#include "psprocess/read/files.h"
#include "psprocess/read/parsed.h"
#include "psprof/output.h"
#include "psprof/text.h"
#include "psprof/version.h"
#include "psprof/xml_read.h"
#include "psprof/xml_write.h"

#define NAME_PART_BYTES_MAX 80

/* The report that is being copied. */
struct copy {
        struct xml_writer *writer;
        const char *root; /* "hwpcreport" or "hwpcprofilereport" */
        FILE *stream;

        /* For extracting: */
        struct output output;
        struct names names;
        const char *command, *thread, *pid, *host;
};

static const char *report_root(const char *name)
{
        static const char *const roots[] = {"hwpcreport", "hwpcprofilereport"};

        for (size_t i = 0; i < ARRAY_COUNT(roots); i++)
                if (strcmp(name, roots[i]) == 0)
                        return roots[i];
        return NULL;
}

static bool is_multi_form(const char *name)
{
        return text_starts_with(name, "multi");
}

static void copy_attributes(struct copy *copy, const struct xml_tag *tag)
{
        for (size_t i = 0; i < tag->attribute_count; i++)
                if (!text_starts_with(tag->attributes[i].name, XML_FOREIGN_PREFIX))
                        xml_attribute(copy->writer, tag->attributes[i].name,
                                      tag->attributes[i].value);
}

static void copy_close(struct copy *copy, const char *text)
{
        if (*text)
                xml_text(copy->writer, text);
        xml_close(copy->writer);
}

static void copy_deinit(struct copy *copy)
{
        if (copy->writer)
                xml_writer_finish(copy->writer, ERROR_IGNORED);
        output_deinit(&copy->output);
        names_deinit(&copy->names);
}

static bool finish_writer(struct copy *copy, struct error *err)
{
        struct xml_writer *writer = copy->writer;

        copy->writer = NULL;
        return xml_writer_finish(writer, err);
}

static bool copy_files(const string_vec *files, const struct xml_handler *handler,
                       struct error *err)
{
        AUTO_VEC string_vec distinct = {0};
        const char *repeated = files_distinct(files, &distinct);

        if (repeated)
                say("%s was given more than once, and is taken once", files_name(repeated));
        vec_each(file, &distinct) {
                AUTO_CLOSE int fd = files_open(*file, err);

                if (fd < 0 || !parse_document_with(fd, handler, err))
                        return error_wrap(err, "reading %s", files_name(*file));
        }
        return true;
}

static bool combine_open(void *context, const struct xml_tag *tag, struct error *err)
{
        struct copy *copy = context;
        const char *root = report_root(tag->name);

        if (is_multi_form(tag->name))
                return true;
        if (!copy->writer) {
                copy->root = root;
                copy->writer = xml_writer_create(copy->stream,
                                                 names_printf(&copy->names, "multi%s", root));
                xml_attribute(copy->writer, "generator", "psprocess " PSPROF_VERSION);
                xml_attributef(copy->writer, "ps:format", "%d", PSPROF_FORMAT_FIRST);
        }
        if (root && root != copy->root)
                return error_set(err, "mapped profiles cannot be joined with other reports; add -x "
                                      "to map them all");
        xml_open(copy->writer, tag->name);
        copy_attributes(copy, tag);
        return true;
}

static bool combine_close(void *context, const char *name, const char *text, struct error *err)
{
        (void)err;
        if (!is_multi_form(name))
                copy_close(context, text);
        return true;
}

bool read_combine(const string_vec *files, FILE *stream, struct error *err)
{
        /* The output may be a pipe, where a bad input must not leave half a document. */
        struct copy copy = {.stream = tmpfile()};
        const struct xml_handler handler = {combine_open, combine_close, &copy};
        char buffer[BUFSIZ];

        if (!copy.stream)
                return error_errno(err, "cannot make a temporary file");
        bool done = copy_files(files, &handler, err) && finish_writer(&copy, err) &&
                    (fseek(copy.stream, 0, SEEK_SET) == 0 ||
                     error_errno(err, "cannot write a temporary file"));
        for (size_t size; done && (size = fread(buffer, 1, sizeof(buffer), copy.stream));)
                fwrite(buffer, 1, size, stream);
        if (done && ferror(copy.stream))
                done = error_errno(err, "cannot read a temporary file");
        copy_deinit(&copy);
        fclose(copy.stream);
        return done;
}

static bool extract_open(void *context, const struct xml_tag *tag, struct error *err)
{
        struct copy *copy = context;

        if (is_multi_form(tag->name))
                return true;
        if (report_root(tag->name)) {
                if (!output_open(&copy->output, "psprocess-extract.xml", err))
                        return false;
                copy->writer = xml_writer_create(copy->output.stream, tag->name);
        } else {
                xml_open(copy->writer, tag->name);
        }
        copy_attributes(copy, tag);
        return true;
}

/* A document's text, made safe as a part of a file's name. */
static const char *name_part(struct copy *copy, const char *text)
{
        static const char plain[] =
                "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
        char part[NAME_PART_BYTES_MAX];

        snprintf(part, sizeof(part), "%s", *text ? text : "_");
        for (char *byte = part; *byte; byte++)
                if (!strchr(plain, *byte) && (byte == part || !strchr(".+-", *byte)))
                        *byte = '_';
        return names_intern(&copy->names, part);
}

/* COMMAND.THREAD.PID.HOST.xml, with a number added rather than overwrite a file. */
static bool commit_extracted(struct copy *copy, struct error *err)
{
        AUTO_FREE char *stem =
                alloc_printf("%s.%s.%s.%s", copy->command, copy->thread, copy->pid, copy->host);

        for (unsigned attempt = 1;; attempt++) {
                AUTO_FREE char *path = attempt == 1 ? alloc_printf("%s.xml", stem)
                                                    : alloc_printf("%s-%u.xml", stem, attempt);

                output_rename(&copy->output, path);
                if (output_commit_new(&copy->output, err)) {
                        say("wrote %s", path);
                        return true;
                }
                if (err->code != EEXIST)
                        return false;
        }
}

static bool extract_close(void *context, const char *name, const char *text, struct error *err)
{
        struct copy *copy = context;

        if (report_root(name))
                return finish_writer(copy, err) && commit_extracted(copy, err);
        if (is_multi_form(name))
                return true;
        if (strcmp(name, "command") == 0)
                copy->command = name_part(copy, text_base_name(text));
        if (strcmp(name, "thread") == 0)
                copy->thread = name_part(copy, text);
        if (strcmp(name, "pid") == 0)
                copy->pid = name_part(copy, text);
        if (strcmp(name, "hostname") == 0)
                copy->host = name_part(copy, text);
        copy_close(copy, text);
        return true;
}

bool read_extract(const string_vec *files, struct error *err)
{
        GUARD(copy_deinit) struct copy copy = {0};
        const struct xml_handler handler = {extract_open, extract_close, &copy};

        return copy_files(files, &handler, err);
}
