/* Beginning a run of rows. */
#include "lib/xml/rows.h"

#include <string.h>

/* clang-format off */
const unsigned char row_digit_values[256] = {
        ['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
        ['A'] = 11, 12, 13, 14, 15, 16,
        ['a'] = 11, 12, 13, 14, 15, 16,
};
/* clang-format on */

void xml_expect_rows(const struct xml_tag *tag, const struct xml_rows *rows)
{
        size_t count = 0;

        for (; count < XML_ROW_ATTRIBUTES_MAX && rows->attributes[count].name; count++)
                if (count == tag->attribute_count ||
                    strcmp(tag->attributes[count].name, rows->attributes[count].name) != 0)
                        return;
        if (count == tag->attribute_count && tag->rows)
                *tag->rows = rows;
}
