/* Reading XML as a stream: each SAX event goes to the validator, and then to the handler. */
#include "psprof/xml_read.h"

#include <libxml/parser.h>
#include <stdlib.h>
#include <string.h>

#include "lib/xml/explain.h"
#include "lib/xml/input.h"
#include "lib/xml/schema.h"
#include "psprof/text.h"
#include "psprof/version.h"
#include "psprof/xml_write.h"

/* Even an empty entity takes time to expand. */
#define ENTITY_COST_BYTES 16

#if LIBXML_VERSION >= 21200
typedef const xmlError libxml_error;
#else
typedef xmlError libxml_error;
#endif

/* SAX2 gives each attribute as five pointers. */
enum { SAX_NAME, SAX_PREFIX, SAX_URI, SAX_VALUE, SAX_END, SAX_FIELDS };

struct reader {
        enum xml_schema schema;
        const struct xml_handler *handler;
        struct error *err;
        bool failed;

        struct xml_input input;
        bool input_ended;
        uint64_t last_tag_bytes;
        size_t entity_bytes;
        xmlParserCtxt *parser;

        xmlSchemaValidCtxt *validation;
        xmlSchemaSAXPlugStruct *plug;
        xmlSAXHandler *validator; /* NULL without a schema */
        void *validator_context;

        unsigned depth;
        const xmlChar *root; /* its name, once it is open */
        bool vouched;        /* the open element is hidden from the validator */
        text_buffer text;    /* since the last tag */
        text_buffer strings; /* of the current tag */
};

static unsigned current_line(const struct reader *reader)
{
        /* The first input is the file; others are entities. */
        bool started = reader->parser && reader->parser->inputNr > 0;

        return reader->input.skipped_lines + (started ? reader->parser->inputTab[0]->line : 1);
}

/* Follows the setting of reader->err. Stopping libxml2 from a callback frees buffers that are in
 * use, so instead later events are ignored and the input ends. */
static void fail(struct reader *reader)
{
        error_wrap(reader->err, "line %u", current_line(reader));
        reader->failed = true;
}

static void refuse(struct reader *reader, const char *what, int limit, const char *unit)
{
        if (reader->failed)
                return;
        error_set(reader->err, "%s past the limit of %d%s", what, limit, unit);
        fail(reader);
}

static bool is_space(unsigned char byte)
{
        return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

/* Undoes the writer's escapes in place, and gives the new size. */
static size_t unescape(char *bytes, size_t size)
{
        const unsigned char escape_lead = 0xE0 | XML_BYTE_ESCAPE >> 12;
        size_t kept = 0;
        uint32_t code;

        for (size_t i = 0; i < size; i++) {
                if ((unsigned char)bytes[i] == escape_lead &&
                    utf8_decode(bytes + i, size - i, &code) && code > XML_BYTE_ESCAPE &&
                    code <= XML_BYTE_ESCAPE + 0xFF) {
                        bytes[kept++] = (char)(code - XML_BYTE_ESCAPE);
                        i += 2;
                } else {
                        bytes[kept++] = bytes[i];
                }
        }
        return kept;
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

static char *reserve_strings(struct reader *reader, size_t size)
{
        if (reader->strings.count <= size)
                vec_extend(&reader->strings, size + 1 - reader->strings.count);
        return reader->strings.items;
}

static bool build_tag(struct reader *reader, const xmlChar *name, const xmlChar *uri,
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

        char *next = reserve_strings(reader, room);
        tag->name = qualify(name, uri, &next);
        for (size_t i = 0; i < tag->attribute_count; i++) {
                const xmlChar **field = fields + i * SAX_FIELDS;
                size_t size = field[SAX_END] - field[SAX_VALUE];

                attributes[i].name = qualify(field[SAX_NAME], field[SAX_URI], &next);
                attributes[i].value = memcpy(next, field[SAX_VALUE], size);
                next += unescape(next, size);
                *next++ = '\0';
        }
        return true;
}

/* A newer format would fail the schema in some less telling way. */
static void check_format(struct reader *reader, const struct xml_tag *tag)
{
        const char *format = xml_tag_attribute(tag, "ps:format");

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
static void finish_text(struct reader *reader)
{
        text_buffer *text = &reader->text;

        while (text->count && is_space(text->items[text->count - 1]))
                text->count--;
        if (text->count && reader->validator && !reader->vouched)
                reader->validator->characters(reader->validator_context, BAD_CAST text->items,
                                              (int)text->count);
        reader->last_tag_bytes = reader->input.delivered_bytes;
}

static void trim_values(const xmlChar **trimmed, const xmlChar **fields, int count)
{
        for (int i = 0; i < count; i++, fields += SAX_FIELDS, trimmed += SAX_FIELDS) {
                memcpy(trimmed, fields, SAX_FIELDS * sizeof(*fields));
                while (trimmed[SAX_VALUE] < trimmed[SAX_END] && is_space(*trimmed[SAX_VALUE]))
                        trimmed[SAX_VALUE]++;
                while (trimmed[SAX_VALUE] < trimmed[SAX_END] && is_space(trimmed[SAX_END][-1]))
                        trimmed[SAX_END]--;
        }
}

static bool may_open(struct reader *reader, const xmlChar *name, int attribute_count)
{
        if (!reader->failed)
                finish_text(reader);
        reader->text.count = 0;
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

static void on_open(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                    int namespace_count, const xmlChar **namespaces, int attribute_count,
                    int defaulted_count, const xmlChar **fields)
{
        struct reader *reader = context;
        const struct xml_handler *handler = reader->handler;
        struct xml_attribute attributes[XML_ATTRIBUTES_MAX];
        struct xml_tag tag = {NULL, attributes, (size_t)attribute_count, current_line(reader)};

        if (!may_open(reader, name, attribute_count) ||
            !build_tag(reader, name, uri, fields, attributes, &tag))
                return;
        if (!reader->root)
                reader->root = name;
        if (reader->depth <= 2)
                check_format(reader, &tag);
        reader->vouched = handler->vouches && handler->vouches(handler->context, &tag);
        if (reader->validator && !reader->vouched) {
                const xmlChar *trimmed[XML_ATTRIBUTES_MAX * SAX_FIELDS];

                trim_values(trimmed, fields, attribute_count);
                reader->validator->startElementNs(reader->validator_context, name, prefix, uri,
                                                  namespace_count, namespaces, attribute_count,
                                                  defaulted_count, trimmed);
        }
        if (!reader->failed && handler->open && !handler->open(handler->context, &tag, reader->err))
                fail(reader);
}

static void on_close(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
        struct reader *reader = context;
        const struct xml_handler *handler = reader->handler;

        if (reader->failed)
                return;
        finish_text(reader);
        if (reader->validator && !reader->vouched)
                reader->validator->endElementNs(reader->validator_context, name, prefix, uri);
        reader->vouched = false;
        reader->depth--;
        if (!reader->failed && handler->close) {
                char *next = reserve_strings(reader, name_room(name, uri));

                reader->text.count = unescape(reader->text.items, reader->text.count);
                if (!handler->close(handler->context, qualify(name, uri, &next),
                                    text_string(&reader->text), reader->err))
                        fail(reader);
        }
        reader->text.count = 0;
}

static void on_text(void *context, const xmlChar *bytes, int size)
{
        struct reader *reader = context;

        for (; !reader->text.count && size > 0 && is_space(*bytes); size--)
                bytes++;
        if (reader->text.count + (size_t)size > XML_VALUE_BYTES_MAX)
                refuse(reader, "an element's text is", XML_VALUE_BYTES_MAX >> 20, " MB");
        if (size > 0 && !reader->failed)
                text_append(&reader->text, (const char *)bytes, (size_t)size);
}

/* libxml2 keeps the declarations. Only those that hold their own text are ever given back to it. */
static xmlEntity *on_entity(void *context, const xmlChar *name)
{
        struct reader *reader = context;
        xmlEntity *entity = xmlGetDocEntity(reader->parser->myDoc, name);

        if (entity && entity->etype == XML_INTERNAL_GENERAL_ENTITY) {
                reader->entity_bytes += (size_t)entity->length + ENTITY_COST_BYTES;
                if (reader->entity_bytes > XML_ENTITY_BYTES_MAX)
                        refuse(reader, "entities expand", XML_ENTITY_BYTES_MAX >> 20, " MB");
                return reader->failed ? NULL : entity;
        }
        if (!reader->parser->inSubset && !reader->failed) {
                error_set(reader->err,
                          "the entity &%.100s; has no text in this file, and nothing is fetched "
                          "from outside it; write the text in its place",
                          name);
                fail(reader);
        }
        return NULL;
}

static bool is_cut_short(const struct reader *reader)
{
        /* The parser gives up on a keyword or a character that the end of the file splits. */
        const ptrdiff_t longest_token = 3;
        const xmlParserInput *input = reader->parser ? reader->parser->input : NULL;

        if (!reader->input_ended || !input || (reader->root && !reader->depth))
                return false;
        return input->end - input->cur <= longest_token &&
               !memchr(input->cur, '>', (size_t)(input->end - input->cur));
}

static void on_error(void *context, libxml_error *problem)
{
        struct reader *reader = context;

        if (reader->failed || problem->level < XML_ERR_ERROR)
                return;
        if (problem->code == XML_SCHEMAV_CVC_ELT_1 && reader->depth == 1)
                error_set(reader->err, "this is <%.100s>, another kind of XML, and not %s",
                          reader->root, xml_schema_subject(reader->schema));
        else if (problem->domain != XML_FROM_SCHEMASV && problem->code != XML_ERR_DOCUMENT_EMPTY &&
                 is_cut_short(reader))
                error_set(reader->err, "the file is cut short: it ends before its XML does");
        else
                xml_explain(problem, reader->err);
        fail(reader);
}

static int on_read(void *context, char *buffer, int size)
{
        struct reader *reader = context;
        /* libxml2 compares a tag's attributes with each other before it reports the tag. */
        const int crowded = 4 * SAX_FIELDS * XML_ATTRIBUTES_MAX;

        if (reader->parser && (reader->parser->maxatts > crowded || reader->parser->nsNr > crowded))
                refuse(reader, "a tag is", XML_ATTRIBUTES_MAX, " attributes");
        if (reader->input.delivered_bytes - reader->last_tag_bytes > XML_GAP_BYTES_MAX)
                refuse(reader, "a tag, comment or DOCTYPE is", XML_GAP_BYTES_MAX >> 20, " MB");
        if (reader->failed)
                return 0;
        int count = xml_input_read(&reader->input, buffer, size, reader->err);
        if (count < 0)
                fail(reader);
        reader->input_ended = count < size;
        return count < 0 ? 0 : count;
}

static bool start_validation(struct reader *reader)
{
        xmlSchema *schema;

        if (!xml_schema_load(reader->schema, &schema, reader->err))
                return false;
        if (!schema)
                return true;
        reader->validation = xmlSchemaNewValidCtxt(schema);
        xmlSchemaSetValidStructuredErrors(reader->validation, on_error, reader);
        reader->plug = xmlSchemaSAXPlug(reader->validation, &reader->validator,
                                        &reader->validator_context);
        return reader->plug || error_set(reader->err, "libxml2 cannot start validating");
}

static void reader_deinit(struct reader *reader)
{
        if (reader->plug)
                xmlSchemaSAXUnplug(reader->plug);
        xmlSchemaFreeValidCtxt(reader->validation);
        if (reader->parser)
                xmlFreeDoc(reader->parser->myDoc);
        xmlFreeParserCtxt(reader->parser);
        xml_input_deinit(&reader->input);
        vec_deinit(&reader->text);
        vec_deinit(&reader->strings);
}

static void parse(struct reader *reader)
{
        xmlSAXHandler events = {
                .initialized = XML_SAX2_MAGIC,
                .startElementNs = on_open,
                .endElementNs = on_close,
                .characters = on_text,
                .ignorableWhitespace = on_text,
                .cdataBlock = on_text,
                .getEntity = on_entity,
                .serror = on_error,
        };

        reader->parser = xmlCreateIOParserCtxt(&events, reader, on_read, NULL, reader,
                                               XML_CHAR_ENCODING_NONE);
        if (reader->parser) {
                xmlCtxtUseOptions(reader->parser, XML_PARSE_NOENT | XML_PARSE_NONET);
                xmlParseDocument(reader->parser);
        }
        if (!reader->failed && (!reader->parser || !reader->parser->wellFormed)) {
                error_set(reader->err, "libxml2 cannot parse the file");
                fail(reader);
        }
}

bool xml_read(int fd, enum xml_schema schema, const struct xml_handler *handler, struct error *err)
{
        static const struct xml_handler no_handler;
        GUARD(reader_deinit)
        struct reader reader = {
                .schema = schema, .handler = handler ? handler : &no_handler, .err = err};

        if (!start_validation(&reader))
                return false;
        if (!xml_input_open(&reader.input, fd, err))
                return error_wrap(err, "line 1");

        /* Errors of encoding bypass the parser's own handler. This one is the thread's. */
        xmlStructuredErrorFunc previous = xmlStructuredError;
        void *previous_context = xmlStructuredErrorContext;
        xmlSetStructuredErrorFunc(&reader, on_error);
        parse(&reader);
        xmlSetStructuredErrorFunc(previous_context, previous);
        return !reader.failed;
}

const char *xml_tag_attribute(const struct xml_tag *tag, const char *name)
{
        for (size_t i = 0; i < tag->attribute_count; i++)
                if (strcmp(tag->attributes[i].name, name) == 0)
                        return tag->attributes[i].value;
        return NULL;
}
