/* The bytes of an XML file, through zlib, which passes on those that are not compressed. */
#include "lib/xml/input.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "psprof/xml_read.h"

#define BUFFER_BYTES (64 << 10)
/* Small files may compress as well as they like. */
#define RATIO_CHECKED_FROM_BYTES (16 << 20)

static bool refuse_size(struct error *err)
{
        return error_set(err, "the file holds more than the limit of %llu GB",
                         XML_FILE_BYTES_MAX >> 30);
}

static bool check_stream(struct xml_input *input, struct error *err)
{
        int status;

        gzerror(input->file, &status);
        if (status == Z_ERRNO)
                return error_errno(err, "cannot read");
        if (status == Z_BUF_ERROR)
                return error_set(err, "the gzip data is cut short; copy the file again");
        if (status != Z_OK)
                return error_set(err, "the gzip data is damaged; copy the file again");
        return true;
}

/* XML forbids space before its declaration, but people who type files leave some. */
static bool skip_to_content(struct xml_input *input, struct error *err)
{
        static const unsigned char utf8_mark[] = {0xEF, 0xBB, 0xBF};
        int byte = gzgetc(input->file);

        for (size_t i = 0; i < sizeof(utf8_mark) && byte == utf8_mark[i]; i++)
                byte = gzgetc(input->file);
        for (int skipped = 0; byte > 0 && strchr(" \t\r\n", byte); skipped++) {
                if (skipped == XML_GAP_BYTES_MAX)
                        break;
                input->skipped_lines += byte == '\n';
                byte = gzgetc(input->file);
        }
        if (byte < 0)
                return check_stream(input, err) && error_set(err, "the file is empty");
        gzungetc(byte, input->file);
        return true;
}

bool xml_input_open(struct xml_input *input, int fd, struct error *err)
{
        struct stat status;

        if (fstat(fd, &status) != 0)
                return error_errno(err, "cannot read");
        if ((uint64_t)status.st_size > XML_FILE_BYTES_MAX)
                return refuse_size(err);
        int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
        input->file = copy < 0 ? NULL : gzdopen(copy, "rb");
        if (!input->file) {
                error_errno(err, "cannot read");
                if (copy >= 0)
                        close(copy);
                return false;
        }
        gzbuffer(input->file, BUFFER_BYTES);
        return skip_to_content(input, err);
}

void xml_input_deinit(struct xml_input *input)
{
        if (input->file)
                gzclose_r(input->file);
        input->file = NULL;
}

static bool check_size(struct xml_input *input, struct error *err)
{
        if (input->delivered_bytes > XML_FILE_BYTES_MAX)
                return refuse_size(err);
        if (input->delivered_bytes < RATIO_CHECKED_FROM_BYTES || gzdirect(input->file))
                return true;
        z_off_t compressed_bytes = gzoffset(input->file);
        if (compressed_bytes > 0 && input->delivered_bytes / compressed_bytes > XML_GZIP_RATIO_MAX)
                return error_set(err, "the gzip data expands past the limit of %d times its size",
                                 XML_GZIP_RATIO_MAX);
        return true;
}

int xml_input_read(struct xml_input *input, char *buffer, int size, struct error *err)
{
        int count = gzread(input->file, buffer, (unsigned)size);

        if (count <= 0)
                return check_stream(input, err) ? 0 : -1;
        input->delivered_bytes += (unsigned)count;
        return check_size(input, err) ? count : -1;
}
