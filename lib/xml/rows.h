/* Telling whether one of libxml2's start tags is a row, as psprof/xml_rows.h describes them. */
#ifndef LIB_XML_ROWS_H
#define LIB_XML_ROWS_H

#include <libxml/xmlstring.h>

#include "psprof/xml_rows.h"

/* SAX2 gives each attribute as five pointers. */
enum { SAX_NAME, SAX_PREFIX, SAX_URI, SAX_VALUE, SAX_END, SAX_FIELDS };

/* The tag that began a run. The parser holds each name once, so equal names are equal pointers. */
struct row_model {
        const struct xml_rows *rows;
        const xmlChar *name; /* NULL outside a run */
        const xmlChar *prefix, *uri;
        int attribute_count;
        const xmlChar *attribute_names[XML_ROW_ATTRIBUTES_MAX];
        const xmlChar *attribute_uris[XML_ROW_ATTRIBUTES_MAX];
        unsigned parent_depth;
        bool is_vouched;
};

/* By byte: a hex digit's value plus one, or 0. */
extern const unsigned char row_digit_values[256];

static inline bool row_number(const xmlChar *digit, const xmlChar *end, unsigned base,
                              ptrdiff_t digits_max, uint64_t *value)
{
        uint64_t sum = 0;

        if (digit == end || end - digit > digits_max)
                return false;
        for (; digit < end; digit++) {
                unsigned each = row_digit_values[*digit] - 1U;

                if (each >= base)
                        return false;
                sum = sum * base + each;
        }
        *value = sum;
        return true;
}

/* Of as many attributes as the model has. */
static inline bool row_values(const struct row_model *model, const xmlChar **field,
                              uint64_t *values)
{
        for (int i = 0; i < model->attribute_count; i++, field += SAX_FIELDS)
                if (field[SAX_NAME] != model->attribute_names[i] ||
                    field[SAX_URI] != model->attribute_uris[i] ||
                    !(model->rows->attributes[i].is_hex
                              ? row_number(field[SAX_VALUE], field[SAX_END], 16, 15, &values[i])
                              : row_number(field[SAX_VALUE], field[SAX_END], 10, 9, &values[i])))
                        return false;
        return true;
}

#endif
