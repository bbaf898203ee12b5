/* Reading XML as a stream: setting up the parser and the validator, their limits and their errors.
 */
#include "psprof/xml_read.h"

#include <string.h>

#include "lib/xml/explain.h"
#include "lib/xml/reader.h"

/* Even an empty entity takes time to expand. */
#define ENTITY_COST_BYTES 16
#define LONG_GAP_BYTES (64 << 10)
#define VALUES_BEGUN_MAX 10000

#if LIBXML_VERSION >= 21200
typedef const xmlError libxml_error;
#else
typedef xmlError libxml_error;
#endif

/* libxml2 keeps the declarations. Only those that hold their own text are ever given back to it. */
static xmlEntity *on_entity(void *context, const xmlChar *name)
{
        struct xml_reader *reader = context;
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

/* Whether the parser's trouble is only that the file ends. */
static bool is_cut_short(const struct xml_reader *reader, int code)
{
        /* It gives up at the start of a keyword that the end splits. */
        const ptrdiff_t longest_keyword = sizeof("standalone");
        const xmlParserInput *input = reader->parser ? reader->parser->input : NULL;

        if (!reader->input_ended || !input || (reader->root && !reader->depth) ||
            code == XML_ERR_TAG_NAME_MISMATCH)
                return false;
        ptrdiff_t rest = input->end - input->cur;
        return rest <= (code == XML_ERR_DOCUMENT_EMPTY ? 0 : longest_keyword) &&
               !memchr(input->cur, '>', (size_t)rest);
}

static void on_error(void *context, libxml_error *problem)
{
        struct xml_reader *reader = context;

        /* A DOCTYPE need not be valid, since the schemas decide. */
        if (reader->failed || problem->level < XML_ERR_ERROR || problem->domain == XML_FROM_DTD)
                return;
        /* Parameter entities are never read. Newer versions of libxml2 call that an error. */
        if (problem->code == XML_WAR_UNDECLARED_ENTITY && reader->parser->inSubset)
                return;
        if (problem->code == XML_SCHEMAV_CVC_ELT_1 && reader->depth == 1)
                error_set(reader->err, "this is <%.100s>, another kind of XML, and not %s",
                          reader->root, xml_schema_subject(reader->schema));
        else if (problem->domain != XML_FROM_SCHEMASV && is_cut_short(reader, problem->code))
                error_set(reader->err, "the file is cut short: it ends before its XML does");
        else if (reader->parser && reader->parser->input && problem->domain == XML_FROM_PARSER &&
                 is_no_break_space(reader->parser->input->cur, reader->parser->input->end))
                error_set(reader->err,
                          "a tag holds a no-break space; type a plain space in its place");
        else
                xml_explain(problem, reader->err);
        fail(reader);
}

/* libxml2 compares a tag's attributes with each other before it reports the tag, which for very
 * many takes minutes. They show as a long stretch without an event, in which many values begin. */
static void watch_for_crowded_tag(struct xml_reader *reader, const char *bytes, size_t size)
{
        if (reader->input.delivered_bytes - reader->last_tag_bytes < LONG_GAP_BYTES ||
            reader->text_size) {
                reader->values_begun = 0;
                return;
        }
        for (size_t i = 0; i < size; i++) {
                reader->values_begun +=
                        reader->follows_equals && (bytes[i] == '"' || bytes[i] == '\'');
                /* Spaces may come between, and in UTF-16 zeroes. */
                if ((unsigned char)bytes[i] > ' ')
                        reader->follows_equals = bytes[i] == '=';
        }
        if (reader->values_begun > VALUES_BEGUN_MAX)
                refuse(reader, "a tag is", XML_ATTRIBUTES_MAX, " attributes");
}

static int on_read(void *context, char *buffer, int size)
{
        struct xml_reader *reader = context;

        if (reader->input.delivered_bytes - reader->last_tag_bytes > XML_GAP_BYTES_MAX)
                refuse(reader, "a tag or comment is", XML_GAP_BYTES_MAX >> 20, " MB");
        if (reader->parser && reader->parser->inSubset)
                reader->doctype_bytes += (size_t)size;
        if (reader->doctype_bytes > XML_DOCTYPE_BYTES_MAX)
                refuse(reader, "the DOCTYPE is", XML_DOCTYPE_BYTES_MAX >> 10, " KB");
        if (reader->failed)
                return 0;
        int count = xml_input_read(&reader->input, buffer, size, reader->err);
        if (count < 0)
                fail(reader);
        else
                watch_for_crowded_tag(reader, buffer, (size_t)count);
        reader->input_ended = count < size;
        return count < 0 ? 0 : count;
}

static bool start_validation(struct xml_reader *reader)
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

static void reader_deinit(struct xml_reader *reader)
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

static void parse(struct xml_reader *reader)
{
        xmlSAXHandler events = {.initialized = XML_SAX2_MAGIC, .getEntity = on_entity};

        xml_handle_elements(&events);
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
        struct xml_reader reader = {
                .schema = schema, .handler = handler ? handler : &no_handler, .err = err};

        if (!start_validation(&reader))
                return false;
        if (!xml_input_open(&reader.input, fd, err))
                return error_wrap(err, "line 1");

        /* The thread's handler, since errors of encoding bypass the parser's own, and libxml2 2.9
         * calls that with another context for errors in a DOCTYPE. */
        xmlStructuredErrorFunc previous = xmlStructuredError;
        void *previous_context = xmlStructuredErrorContext;
        xmlSetStructuredErrorFunc(&reader, on_error);
        parse(&reader);
        xmlSetStructuredErrorFunc(previous_context, previous);
        return !reader.failed;
}
