/* A shortcut for the elements that are most of a large document: runs of siblings that differ only
 * in their numbers.
 *
 * The first of a run goes to the validator and the handler as usual, and the handler's open calls
 * xml_expect_rows. A sibling that follows with the same name and attributes, whose values are plain
 * digits, is then a row: it goes to the functions here, without the validator and without strings.
 * Any other takes the usual way, so a fault gets the same words wherever it is. */
#ifndef PSPROF_XML_ROWS_H
#define PSPROF_XML_ROWS_H

#include <stdint.h>

#include "psprof/xml_read.h"

#define XML_ROW_ATTRIBUTES_MAX 2

/* The schema must let the element repeat without limit and have no children, and take as its
 * attributes any decimal numbers of up to 9 digits and hex ones of up to 15. */
struct xml_rows {
        struct {
                const char *name; /* NULL after the last */
                bool is_hex;
        } attributes[XML_ROW_ATTRIBUTES_MAX];
        /* Gets the handler's context. False changes nothing, and leaves the element to the handler.
         */
        bool (*open)(void *context, const uint64_t *values);
        /* Checks the text, and sets the error of xml_read if it fails. NULL if there may be none.
         */
        bool (*close)(void *context, const char *text);
};

/* Does nothing unless the tag has just those attributes, in that order. Unless the handler vouches
 * for the tag, the schema must allow the element without them. */
void xml_expect_rows(const struct xml_tag *tag, const struct xml_rows *rows);

#endif
