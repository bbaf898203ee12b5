/* The state of one reading, which the parser's set-up and its callbacks share. */
#ifndef LIB_XML_READER_H
#define LIB_XML_READER_H

#include <libxml/parser.h>

#include "lib/xml/input.h"
#include "lib/xml/rows.h"
#include "lib/xml/schema.h"
#include "psprof/text.h"

struct xml_reader {
        const struct xml_handler *handler;
        struct error *err;
        enum xml_schema schema;
        bool failed;
        bool input_ended;

        struct xml_input input;
        uint64_t last_tag_bytes;
        size_t values_begun;
        bool follows_equals;
        size_t doctype_bytes;
        size_t entity_bytes;
        xmlParserCtxt *parser;

        xmlSchemaValidCtxt *validation;
        xmlSchemaSAXPlugStruct *plug;
        xmlSAXHandler *validator; /* NULL without a schema */
        void *validator_context;

        unsigned depth;
        bool skips_extensions;  /* the format allows them */
        unsigned skipped_depth; /* of the open elements that are skipped */
        const xmlChar *root;    /* its name, once it is open */
        bool vouched;           /* the open element is hidden from the validator */
        struct row_model model;
        bool in_row;
        text_buffer text; /* since the last tag */
        size_t text_size;
        text_buffer strings; /* of the current tag */
};

static inline unsigned current_line(const struct xml_reader *reader)
{
        /* The first input is the file; others are entities. */
        bool started = reader->parser && reader->parser->inputNr > 0;

        return reader->input.skipped_lines + (started ? reader->parser->inputTab[0]->line : 1);
}

/* Follows the setting of reader->err. Stopping libxml2 from a callback frees buffers that are in
 * use, so instead later events are ignored and the input ends. */
static inline void fail(struct xml_reader *reader)
{
        error_wrap(reader->err, "line %u", current_line(reader));
        reader->failed = true;
}

static inline void refuse(struct xml_reader *reader, const char *what, int limit, const char *unit)
{
        if (reader->failed)
                return;
        error_set(reader->err, "%s past the limit of %d%s", what, limit, unit);
        fail(reader);
}

static inline bool is_space(unsigned char byte)
{
        return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

/* Text that was copied from a web page is indented with these. */
static inline bool is_no_break_space(const xmlChar *bytes, const xmlChar *end)
{
        return end - bytes >= 2 && bytes[0] == 0xC2 && bytes[1] == 0xA0;
}

/* Sets the callbacks for elements and text, whose context is the reader. */
void xml_handle_elements(xmlSAXHandler *events);

#endif
