/* Reading XML as a stream, validated in the same pass against a schema that is compiled in. */
#ifndef PSPROF_XML_READ_H
#define PSPROF_XML_READ_H

#include <stddef.h>

#include "psprof/error.h"

/* Input past one of these is refused. */
#define XML_FILE_BYTES_MAX (4ULL << 30) /* after decompression */
#define XML_GZIP_RATIO_MAX 500
#define XML_VALUE_BYTES_MAX (1 << 20)    /* one attribute, or one element's text */
#define XML_GAP_BYTES_MAX (8 << 20)      /* from one tag's end to the next one's */
#define XML_ENTITY_BYTES_MAX (1 << 20)   /* all expansions together */
#define XML_DOCTYPE_BYTES_MAX (64 << 10) /* libxml2 is quadratic in some declarations */
#define XML_DEPTH_MAX 100
#define XML_ATTRIBUTES_MAX 64

enum xml_schema {
        XML_SCHEMA_DOCUMENT,      /* schemas/document.xsd: all reports, and psinv's inventory */
        XML_SCHEMA_CONFIGURATION, /* schemas/configuration.xsd */
        XML_SCHEMA_METRICS,       /* schemas/metrics.xsd */
        XML_SCHEMA_NONE,
};

/* Begins a name in any other namespace. */
#define XML_FOREIGN_PREFIX "?:"

/* Names in our namespace begin with "ps:", whatever prefix the file uses. Values and text have
 * the writer's byte escapes undone. All of it is valid during the call only. */
struct xml_attribute {
        const char *name;
        const char *value;
};

struct xml_tag {
        const char *name;
        const struct xml_attribute *attributes;
        size_t attribute_count;
        unsigned line;
        const struct xml_rows **rows; /* for xml_expect_rows */
};

/* NULL if the tag has no such attribute. */
const char *xml_tag_attribute(const struct xml_tag *tag, const char *name);

/* Any function may be NULL. One that fails stops the reading, and its error gets the line.
 * A handler may see content that the schema then refuses, so it trusts nothing. */
struct xml_handler {
        bool (*open)(void *context, const struct xml_tag *tag, struct error *err);
        /* text is what the element held after its last child, without surrounding space. */
        bool (*close)(void *context, const char *name, const char *text, struct error *err);
        void *context;
        /* Validation costs more than parsing, so the handler may take over for an element that has
         * no children and repeats freely. True promises that the schema allows this tag here, and
         * that open and close check its values. */
        bool (*vouches)(void *context, const struct xml_tag *tag);
};

/* Reads from fd's position to its end, gzipped or not. A NULL handler only validates. Errors
 * read "line N: cause"; the caller adds the file. Nothing that the XML names is ever fetched.
 * Several threads may read at once. From format 2 on, the handler never sees an element or
 * attribute that is in a namespace and that the schemas lack. */
bool xml_read(int fd, enum xml_schema schema, const struct xml_handler *handler, struct error *err);

#endif
