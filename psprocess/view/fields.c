/* Fields, and the values that stand for many documents. */
#include "psprocess/view/fields.h"

#include <math.h>
#include <string.h>

#include "psprof/text.h"

#define VALUES_SHOWN 3

struct section *section_open(struct report *report, const char *title)
{
        struct section *section = vec_push(&report->sections);

        section->title = title;
        return section;
}

void section_add(struct report *report, struct section *section, const char *label,
                 const char *format, ...)
{
        AUTO_VEC text_buffer value = {0};

        text_printf_rest(&value, format);
        *vec_push(&section->fields) =
                (struct field){label, names_intern(&report->profile->names, text_string(&value))};
}

static int compare_naturally(const void *left, const void *right)
{
        const char *a = *(const char *const *)left;
        const char *b = *(const char *const *)right;

        return a && b ? strverscmp(a, b) : names_compare(a, b);
}

const char *values_join(struct names *names, string_vec *values)
{
        AUTO_VEC text_buffer list = {0};
        const char *previous = NULL;
        size_t distinct = 0;

        vec_sort(values, compare_naturally);
        vec_each(value, values) {
                if (names_compare(*value, previous) == 0)
                        continue;
                if (distinct < VALUES_SHOWN)
                        text_printf(&list, "%s%s", distinct ? ", " : "", *value);
                previous = *value;
                distinct++;
        }
        if (distinct > VALUES_SHOWN)
                text_printf(&list, " and %zu more", distinct - VALUES_SHOWN);
        vec_deinit(values);
        return distinct ? names_intern(names, text_string(&list)) : NULL;
}

const char *or_unknown(const char *value)
{
        return value && *value ? value : "(unknown)";
}

const char *share_text(struct names *names, double share)
{
        double margin = share > 0 && share < 1 ? 100 * fmin(share, 1 - share) : 1;
        int decimals = margin > 0.5 ? 0 : (int)ceil(-log10(margin));

        return names_printf(names, "%.*f%%", decimals, 100 * share);
}
