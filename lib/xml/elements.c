/* Each of the parser's elements and texts goes to the validator, and then to the handler. */
#include <stdlib.h>
#include <string.h>

#include "lib/xml/reader.h"
#include "psprof/version.h"
#include "psprof/xml_write.h"

/* The first byte of each of the writer's escapes. */
#define ESCAPE_LEAD ((char)(0xE0 | XML_BYTE_ESCAPE >> 12))
/* For which a call of memchr costs more than a loop. */
#define SHORT_TEXT_BYTES 8

/* The byte that the character at bytes stands for, or 0 if it is no escape of the writer's. */
static char escaped_byte(const char *bytes, const char *end)
{
        uint32_t code;

        if (!utf8_decode(bytes, (size_t)(end - bytes), &code) || code < XML_BYTE_ESCAPE ||
            code > XML_BYTE_ESCAPE + 0xFF)
                return 0;
        return (char)(code - XML_BYTE_ESCAPE);
}

/* Copies bytes as a string, perhaps onto themselves, and gives the place after it. */
static inline char *copy_unescaped(char *copy, const char *bytes, const char *end)
{
        while (bytes < end) {
                char byte = *bytes == ESCAPE_LEAD ? escaped_byte(bytes, end) : 0;

                *copy++ = byte ?: *bytes;
                bytes += byte ? 3 : 1;
        }
        *copy = '\0';
        return copy + 1;
}

static size_t name_room(const xmlChar *name, const xmlChar *uri)
{
        return uri ? strlen((const char *)name) + sizeof("ps:") : 0;
}

/* The name as handlers know it, built at *next if need be. */
static const char *qualify(const xmlChar *name, const xmlChar *uri, char **next)
{
        if (!uri)
                return (const char *)name;
        char *start = *next;
        bool ours = strcmp((const char *)uri, PSPROF_NAMESPACE) == 0;
        *next = stpcpy(stpcpy(start, ours ? "ps:" : XML_FOREIGN_PREFIX), (const char *)name) + 1;
        return start;
}

/* Room for size bytes and a NUL. These buffers only grow, which is cheapest for every tag. */
static inline char *reserve(text_buffer *buffer, size_t size)
{
        if (buffer->count <= size)
                vec_extend(buffer, size + 1 - buffer->count);
        return buffer->items;
}

static bool build_tag(struct xml_reader *reader, const xmlChar *name, const xmlChar *uri,
                      const xmlChar **fields, struct xml_attribute *attributes, struct xml_tag *tag)
{
        size_t room = name_room(name, uri);

        for (size_t i = 0; i < tag->attribute_count; i++) {
                const xmlChar **field = fields + i * SAX_FIELDS;
                size_t size = field[SAX_END] - field[SAX_VALUE];

                if (size > XML_VALUE_BYTES_MAX) {
                        refuse(reader, "a name or value is", XML_VALUE_BYTES_MAX >> 20, " MB");
                        return false;
                }
                room += name_room(field[SAX_NAME], field[SAX_URI]) + size + 1;
        }

        char *next = reserve(&reader->strings, room);
        tag->name = qualify(name, uri, &next);
        for (size_t i = 0; i < tag->attribute_count; i++) {
                const xmlChar **field = fields + i * SAX_FIELDS;
                attributes[i].name = qualify(field[SAX_NAME], field[SAX_URI], &next);
                attributes[i].value = next;
                next = copy_unescaped(next, (const char *)field[SAX_VALUE],
                                      (const char *)field[SAX_END]);
        }
        return true;
}

/* A newer format would fail the schema in some less telling way. */
static void check_format(struct xml_reader *reader, const struct xml_tag *tag)
{
        const char *format = xml_tag_attribute(tag, "ps:format");

        if (format)
                reader->skips_extensions = strtoll(format, NULL, 10) > PSPROF_FORMAT_FIRST;
        if (format && strtoll(format, NULL, 10) > PSPROF_FORMAT_VERSION) {
                error_set(reader->err,
                          "the document has format version %.20s, and this psprof reads up to "
                          "version %d; use a newer psprof",
                          format, PSPROF_FORMAT_VERSION);
                fail(reader);
        }
}

/* The validator sees text and values without surrounding space, which libxml2 before 2.10
 * wrongly refuses around numbers. */
static inline void finish_text(struct xml_reader *reader)
{
        while (reader->text_size && is_space(reader->text.items[reader->text_size - 1]))
                reader->text_size--;
        if (reader->text_size && reader->validator && !reader->vouched)
                reader->validator->characters(reader->validator_context,
                                              BAD_CAST reader->text.items, (int)reader->text_size);
        reader->last_tag_bytes = reader->input.delivered_bytes;
}

/* Leaves the unknown extensions out of the tag, and gives the validator's fields of the rest. */
static void trim_attributes(const struct xml_reader *reader, struct xml_attribute *attributes,
                            size_t *count, const xmlChar **fields, const xmlChar **trimmed)
{
        size_t kept = 0;

        for (size_t i = 0; i < *count; i++, fields += SAX_FIELDS) {
                if (reader->skips_extensions &&
                    xml_schema_lacks(fields[SAX_NAME], fields[SAX_URI], true))
                        continue;
                memcpy(trimmed, fields, SAX_FIELDS * sizeof(*fields));
                while (trimmed[SAX_VALUE] < trimmed[SAX_END] && is_space(*trimmed[SAX_VALUE]))
                        trimmed[SAX_VALUE]++;
                while (trimmed[SAX_VALUE] < trimmed[SAX_END] && is_space(trimmed[SAX_END][-1]))
                        trimmed[SAX_END]--;
                trimmed += SAX_FIELDS;
                attributes[kept++] = attributes[i];
        }
        *count = kept;
}

/* True if the element is an unknown extension, or lies inside one. */
static bool skip_open(struct xml_reader *reader, const xmlChar *name, const xmlChar *uri)
{
        if (!reader->skipped_depth &&
            !(uri && reader->skips_extensions && xml_schema_lacks(name, uri, false)))
                return false;
        reader->last_tag_bytes = reader->input.delivered_bytes;
        if (reader->depth + ++reader->skipped_depth > XML_DEPTH_MAX)
                refuse(reader, "elements nest", XML_DEPTH_MAX, " levels");
        return true;
}

/* The open row holds what it may not. The validator gets its start tag after all, to say why. */
static void reveal_row(struct xml_reader *reader)
{
        const struct row_model *model = &reader->model;

        reader->in_row = false;
        if (model->is_vouched || !reader->validator)
                return;
        reader->vouched = false;
        reader->validator->startElementNs(reader->validator_context, model->name, model->prefix,
                                          model->uri, 0, NULL, 0, 0, NULL);
}

static bool may_open(struct xml_reader *reader, const xmlChar *name, int attribute_count)
{
        if (reader->in_row && !reader->failed)
                reveal_row(reader);
        reader->model.name = NULL;
        if (!reader->failed)
                finish_text(reader);
        reader->text_size = 0;
        if (reader->vouched && !reader->failed) {
                error_set(reader->err, "Element '%.100s': This element is not expected", name);
                fail(reader);
        }
        if (++reader->depth > XML_DEPTH_MAX)
                refuse(reader, "elements nest", XML_DEPTH_MAX, " levels");
        if (attribute_count > XML_ATTRIBUTES_MAX)
                refuse(reader, "a tag is", XML_ATTRIBUTES_MAX, " attributes");
        return !reader->failed;
}

static void begin_rows(struct xml_reader *reader, struct row_model model, const xmlChar **fields)
{
        for (int i = 0; i < model.attribute_count; i++, fields += SAX_FIELDS) {
                model.attribute_names[i] = fields[SAX_NAME];
                model.attribute_uris[i] = fields[SAX_URI];
        }
        model.parent_depth = reader->depth - 1;
        model.is_vouched = reader->vouched;
        reader->model = model;
}

static __attribute__((noinline)) void open_element(struct xml_reader *reader, const xmlChar *name,
                                                   const xmlChar *prefix, const xmlChar *uri,
                                                   int namespace_count, const xmlChar **namespaces,
                                                   int attribute_count, int defaulted_count,
                                                   const xmlChar **fields)
{
        const struct xml_handler *handler = reader->handler;
        struct xml_attribute attributes[XML_ATTRIBUTES_MAX];
        const struct xml_rows *rows = NULL;
        struct xml_tag tag = {NULL, attributes, (size_t)attribute_count, current_line(reader),
                              &rows};

        if (skip_open(reader, name, uri) || !may_open(reader, name, attribute_count) ||
            !build_tag(reader, name, uri, fields, attributes, &tag))
                return;
        if (!reader->root)
                reader->root = name;
        if (reader->depth <= 2)
                check_format(reader, &tag);
        reader->vouched = handler->vouches && handler->vouches(handler->context, &tag);
        if (reader->validator && !reader->vouched) {
                const xmlChar *trimmed[XML_ATTRIBUTES_MAX * SAX_FIELDS];

                trim_attributes(reader, attributes, &tag.attribute_count, fields, trimmed);
                reader->validator->startElementNs(
                        reader->validator_context, name, prefix, uri, namespace_count, namespaces,
                        (int)tag.attribute_count, defaulted_count, trimmed);
        }
        if (!reader->failed && handler->open && !handler->open(handler->context, &tag, reader->err))
                fail(reader);
        if (rows && tag.attribute_count == (size_t)attribute_count)
                begin_rows(reader, (struct row_model){rows, name, prefix, uri, attribute_count},
                           fields);
}

static void on_open(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                    int namespace_count, const xmlChar **namespaces, int attribute_count,
                    int defaulted_count, const xmlChar **fields)
{
        struct xml_reader *reader = context;
        const struct row_model *model = &reader->model;
        uint64_t values[XML_ROW_ATTRIBUTES_MAX];

        /* The parser reports even a tag that the end of the file cuts, just before its error. */
        if (reader->input_ended && reader->parser->input->cur == reader->parser->input->end)
                return;
        if (name == model->name && uri == model->uri && reader->depth == model->parent_depth &&
            attribute_count == model->attribute_count &&
            !(reader->text_size | reader->skipped_depth | reader->failed |
              (unsigned)namespace_count | (unsigned)defaulted_count) &&
            row_values(model, fields, values) &&
            model->rows->open(reader->handler->context, values)) {
                reader->last_tag_bytes = reader->input.delivered_bytes;
                reader->depth++;
                reader->in_row = reader->vouched = true;
                return;
        }
        open_element(reader, name, prefix, uri, namespace_count, namespaces, attribute_count,
                     defaulted_count, fields);
}

/* The text since the last tag, as a string. */
static inline const char *take_text(struct xml_reader *reader)
{
        char *text = reserve(&reader->text, reader->text_size);
        const char *end = text + reader->text_size;

        if (reader->text_size < SHORT_TEXT_BYTES || memchr(text, ESCAPE_LEAD, reader->text_size))
                copy_unescaped(text, text, end);
        else
                text[reader->text_size] = '\0';
        reader->text_size = 0;
        return text;
}

static __attribute__((noinline)) void close_element(struct xml_reader *reader, const xmlChar *name,
                                                    const xmlChar *prefix, const xmlChar *uri)
{
        const struct xml_handler *handler = reader->handler;

        if (reader->failed)
                return;
        if (reader->skipped_depth) {
                reader->skipped_depth--;
                return;
        }
        if (reader->in_row)
                reveal_row(reader);
        finish_text(reader);
        if (reader->validator && !reader->vouched)
                reader->validator->endElementNs(reader->validator_context, name, prefix, uri);
        reader->vouched = false;
        if (--reader->depth < reader->model.parent_depth)
                reader->model.name = NULL;
        if (!reader->failed && handler->close) {
                char *next = reserve(&reader->strings, name_room(name, uri));

                if (!handler->close(handler->context, qualify(name, uri, &next), take_text(reader),
                                    reader->err))
                        fail(reader);
        }
        reader->text_size = 0;
}

static void on_close(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
        struct xml_reader *reader = context;
        const struct xml_rows *rows = reader->model.rows;

        if (!reader->in_row || reader->failed || reader->skipped_depth ||
            (reader->text_size && !rows->close))
                return close_element(reader, name, prefix, uri);
        finish_text(reader);
        reader->in_row = reader->vouched = false;
        reader->depth--;
        if (rows->close && !rows->close(reader->handler->context, take_text(reader)))
                fail(reader);
}

static __attribute__((noinline)) void add_text(struct xml_reader *reader, const xmlChar *bytes,
                                               const xmlChar *end)
{
        while (!reader->text_size && bytes < end) {
                if (is_space(*bytes))
                        bytes++;
                else if (is_no_break_space(bytes, end))
                        bytes += 2;
                else
                        break;
        }
        if (bytes == end || reader->skipped_depth)
                return;
        size_t total = reader->text_size + (size_t)(end - bytes);
        if (total > XML_VALUE_BYTES_MAX) {
                refuse(reader, "an element's text is", XML_VALUE_BYTES_MAX >> 20, " MB");
                return;
        }
        memcpy(reserve(&reader->text, total) + reader->text_size, bytes, (size_t)(end - bytes));
        reader->text_size = total;
}

static void on_text(void *context, const xmlChar *bytes, int size)
{
        struct xml_reader *reader = context;
        const xmlChar *end = bytes + size;

        if (reader->text_size || reader->skipped_depth)
                return add_text(reader, bytes, end);
        /* Nearly all text is indentation, or a count of one or two digits. XML has no
         * characters below the space but its own three kinds of space. */
        while (bytes < end && *bytes <= ' ')
                bytes++;
        if (bytes == end)
                return;
        if (end - bytes > 2 || *bytes > '9' || reader->text.count < 2)
                return add_text(reader, bytes, end);
        reader->text.items[0] = (char)bytes[0];
        reader->text.items[end - bytes - 1] = (char)end[-1];
        reader->text_size = (size_t)(end - bytes);
}

void xml_handle_elements(xmlSAXHandler *events)
{
        events->startElementNs = on_open;
        events->endElementNs = on_close;
        events->characters = events->ignorableWhitespace = events->cdataBlock = on_text;
}

const char *xml_tag_attribute(const struct xml_tag *tag, const char *name)
{
        for (size_t i = 0; i < tag->attribute_count; i++)
                if (tag->attributes[i].name[0] == name[0] &&
                    strcmp(tag->attributes[i].name, name) == 0)
                        return tag->attributes[i].value;
        return NULL;
}
