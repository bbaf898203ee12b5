/* One document on its way to a file: written aside, validated, and perhaps turned into text. */
#include "psrun/output/document_file.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "psprof/profile_write.h"
#include "psprof/xml_read.h"
#include "psrun/output/reporter.h"

static bool open_regular(struct output *output, const char *path, struct error *err)
{
        struct stat status;

        /* A document is read back and written again, which a pipe or a device does not allow. */
        if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
                return error_set(err, "cannot write %s: it is not a regular file; name another%s",
                                 path, output_naming);
        return output_open(output, path, err);
}

bool document_file_check(const char *path, enum document_format format, struct error *err)
{
        GUARD(output_deinit) struct output output = {0};

        return (format != FORMAT_TEXT || reporter_check("-F text", err)) &&
               open_regular(&output, path, err);
}

/* Leaves the stream's descriptor at the start of a valid document. */
static bool write_valid(FILE *stream, const struct document_request *request, struct error *err)
{
        struct profile profile;

        recorder_snapshot(request->recorder, request->run, request->scope, &profile);
        errno = 0;
        bool written = profile_write_raw(&profile, stream, err);

        profile_deinit(&profile);
        if (fflush(stream) != 0 || ferror(stream)) {
                if (!errno)
                        errno = err->code ? err->code : EIO;
                error_errno(err, "the document was cut short");
                return output_advise(err);
        }
        if (!written)
                return false;
        lseek(fileno(stream), 0, SEEK_SET);
        if (!xml_read(fileno(stream), XML_SCHEMA_DOCUMENT, NULL, err))
                return error_wrap(err, "the document is not valid, which is a fault in psrun");
        lseek(fileno(stream), 0, SEEK_SET);
        return true;
}

static bool run_reporter(int document_fd, int report_fd, struct error *err)
{
        return reporter_run(&(string_vec){(const char *[]){"-"}, 1}, document_fd, report_fd, err) ||
               error_advise(err, "leave out -F text to get the XML");
}

static bool write_report(FILE *stream, const struct document_request *request, struct error *err)
{
        AUTO_CLOSE int fd = memfd_create("document", MFD_CLOEXEC);
        FILE *document = fd < 0 ? NULL : fdopen(fd, "w");

        if (!document)
                return error_errno(err, "no room for the document");
        fd = -1;
        bool done = write_valid(document, request, err) &&
                    run_reporter(fileno(document), fileno(stream), err);

        fclose(document);
        return done;
}

bool document_file_fill(struct output *output, const char *path,
                        const struct document_request *request, struct error *err)
{
        if (!open_regular(output, path, err))
                return false;
        bool filled = request->format == FORMAT_TEXT ? write_report(output->stream, request, err)
                                                     : write_valid(output->stream, request, err);

        return filled || error_wrap(err, "cannot write %s", path);
}

bool document_file_replace(const char *path, const struct document_request *request,
                           struct error *err)
{
        GUARD(output_deinit) struct output output = {0};

        return document_file_fill(&output, path, request, err) && output_commit(&output, err);
}
