/* Writing XML through libxml2's text writer. */
#include "psprof/xml_write.h"

#include <errno.h>
#include <libxml/xmlwriter.h>
#include <stdlib.h>
#include <string.h>

#include "psprof/text.h"
#include "psprof/version.h"

struct xml_writer {
        xmlTextWriterPtr library;
        FILE *stream;
        int failure; /* the first errno */
        text_buffer formatted;
        text_buffer escaped;
};

static void check(struct xml_writer *writer, int result)
{
        if (result < 0 && !writer->failure)
                writer->failure = ENOMEM;
}

/* Claims success, or libxml2 would print an error of its own for each later call. */
static int write_bytes(void *context, const char *bytes, int size)
{
        struct xml_writer *writer = context;

        if (!writer->failure && fwrite(bytes, 1, (size_t)size, writer->stream) != (size_t)size)
                writer->failure = errno;
        return size;
}

static bool needs_escape(uint32_t code)
{
        return !text_is_printable(code) || code == 0xfffe || code == 0xffff ||
               (code >= XML_BYTE_ESCAPE && code <= XML_BYTE_ESCAPE + 0xff);
}

/* Valid until the next call. */
static const xmlChar *escape(struct xml_writer *writer, const char *string)
{
        const char *end = string;

        while (*end >= ' ' && *end <= '~')
                end++;
        if (!*end)
                return BAD_CAST string;
        end += strlen(end);
        writer->escaped.count = 0;
        while (string < end) {
                uint32_t code;
                size_t length = utf8_decode(string, (size_t)(end - string), &code);

                if (length == 0 || needs_escape(code)) {
                        code = XML_BYTE_ESCAPE + (unsigned char)*string++;
                        text_printf(&writer->escaped, "%c%c%c", 0xe0 | code >> 12,
                                    0x80 | (code >> 6 & 0x3f), 0x80 | (code & 0x3f));
                } else {
                        text_append(&writer->escaped, string, length);
                        string += length;
                }
        }
        return BAD_CAST text_string(&writer->escaped);
}

/* The formatted arguments of the variadic function that uses it. */
#define FORMATTED(writer, format)                                                                  \
        __extension__({                                                                            \
                va_list arguments;                                                                 \
                va_start(arguments, format);                                                       \
                (writer)->formatted.count = 0;                                                     \
                text_vprintf(&(writer)->formatted, format, arguments);                             \
                va_end(arguments);                                                                 \
                text_string(&(writer)->formatted);                                                 \
        })

struct xml_writer *xml_writer_create(FILE *stream, const char *root)
{
        struct xml_writer *writer = alloc_zeroed(1, sizeof(*writer));

        writer->stream = stream;
        writer->library =
                xmlNewTextWriter(xmlOutputBufferCreateIO(write_bytes, NULL, writer, NULL));
        check(writer, xmlTextWriterSetIndent(writer->library, 1));
        check(writer, xmlTextWriterSetIndentString(writer->library, BAD_CAST "\t"));
        check(writer, xmlTextWriterStartDocument(writer->library, NULL, "UTF-8", NULL));
        check(writer, xmlTextWriterWriteDTD(writer->library, BAD_CAST root, NULL, NULL, NULL));
        xml_open(writer, root);
        xml_attribute(writer, "xmlns:ps", PSPROF_NAMESPACE);
        return writer;
}

bool xml_writer_finish(struct xml_writer *writer, struct error *err)
{
        check(writer, xmlTextWriterEndDocument(writer->library));
        xmlFreeTextWriter(writer->library);
        int failure = writer->failure;

        vec_deinit(&writer->formatted);
        vec_deinit(&writer->escaped);
        free(writer);
        if (!failure)
                return true;
        errno = failure;
        return error_errno(err, "cannot write the XML");
}

void xml_open(struct xml_writer *writer, const char *name)
{
        check(writer, xmlTextWriterStartElement(writer->library, BAD_CAST name));
}

void xml_close(struct xml_writer *writer)
{
        check(writer, xmlTextWriterEndElement(writer->library));
}

void xml_attribute(struct xml_writer *writer, const char *name, const char *value)
{
        if (value)
                check(writer, xmlTextWriterWriteAttribute(writer->library, BAD_CAST name,
                                                          escape(writer, value)));
}

void xml_attributef(struct xml_writer *writer, const char *name, const char *format, ...)
{
        xml_attribute(writer, name, FORMATTED(writer, format));
}

void xml_text(struct xml_writer *writer, const char *text)
{
        check(writer, xmlTextWriterWriteString(writer->library, escape(writer, text)));
}

void xml_textf(struct xml_writer *writer, const char *format, ...)
{
        xml_text(writer, FORMATTED(writer, format));
}

void xml_element(struct xml_writer *writer, const char *name, const char *text)
{
        if (!text)
                return;
        xml_open(writer, name);
        xml_text(writer, text);
        xml_close(writer);
}

void xml_elementf(struct xml_writer *writer, const char *name, const char *format, ...)
{
        xml_element(writer, name, FORMATTED(writer, format));
}
