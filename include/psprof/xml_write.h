/* Writing XML in which any bytes survive. */
#ifndef PSPROF_XML_WRITE_H
#define PSPROF_XML_WRITE_H

#include <stdint.h>
#include <stdio.h>

#include "psprof/error.h"

/* XML cannot hold control bytes or invalid UTF-8. Each such byte B is written as the private-use
 * character XML_BYTE_ESCAPE + B, as are the bytes of those characters themselves, and xml_read
 * turns them back. */
#define XML_BYTE_ESCAPE 0xEF00

struct xml_writer;

/* Writes the declaration and a DOCTYPE, and opens root with the prefix ps bound. */
struct xml_writer *xml_writer_create(FILE *stream, const char *root);
/* Closes the open elements and frees the writer. Failures of all earlier calls show here. */
bool xml_writer_finish(struct xml_writer *writer, struct error *err);

void xml_open(struct xml_writer *writer, const char *name);
void xml_close(struct xml_writer *writer);
/* A NULL value writes nothing. */
void xml_attribute(struct xml_writer *writer, const char *name, const char *value);
PRINTF_LIKE(3)
void xml_attributef(struct xml_writer *writer, const char *name, const char *format, ...);
void xml_text(struct xml_writer *writer, const char *text);
PRINTF_LIKE(2) void xml_textf(struct xml_writer *writer, const char *format, ...);
/* An element with text and no attributes. A NULL text writes nothing. */
void xml_element(struct xml_writer *writer, const char *name, const char *text);
PRINTF_LIKE(3)
void xml_elementf(struct xml_writer *writer, const char *name, const char *format, ...);

#endif
