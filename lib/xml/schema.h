/* The schemas that are compiled in. */
#ifndef LIB_XML_SCHEMA_H
#define LIB_XML_SCHEMA_H

#include <libxml/xmlschemas.h>

#include "psprof/xml_read.h"

/* Starts libxml2, and gives the schema, which lasts as long as the process; NULL for
 * XML_SCHEMA_NONE. Safe in any thread. */
bool xml_schema_load(enum xml_schema which, xmlSchema **schema, struct error *err);

/* "a psrun configuration": what a file that fits the schema is. */
const char *xml_schema_subject(enum xml_schema which);

/* Whether a name is in a namespace, and the schemas lack it. A schema must have been loaded. */
bool xml_schema_lacks(const xmlChar *name, const xmlChar *uri, bool is_attribute);

#endif
