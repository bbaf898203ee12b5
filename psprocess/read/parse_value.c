/* The values in a document's attributes and text. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "psprocess/read/parser.h"

static const char *skip_space(const char *text)
{
        while (*text == ' ' || *text == '\t' || *text == '\n' || *text == '\r')
                text++;
        return text;
}

const char *attribute_string(struct parser *parser, const struct xml_tag *tag, const char *name)
{
        return parser_intern(parser, xml_tag_attribute(tag, name));
}

const char *attribute_token(struct parser *parser, const struct xml_tag *tag, const char *name)
{
        const char *value = xml_tag_attribute(tag, name);

        if (!value)
                return NULL;
        value = skip_space(value);
        size_t size = strlen(value);
        while (size && strchr(" \t\n\r", value[size - 1]))
                size--;
        return names_intern_bytes(&parser->report.profile.names, value, size);
}

uint64_t attribute_count(const struct xml_tag *tag, const char *name, uint64_t absent)
{
        const char *value = xml_tag_attribute(tag, name);

        return value ? strtoull(value, NULL, 10) : absent;
}

double attribute_real(const struct xml_tag *tag, const char *name, double absent)
{
        const char *value = xml_tag_attribute(tag, name);

        return value ? strtod(value, NULL) : absent;
}

int attribute_choice(struct parser *parser, const struct xml_tag *tag, const char *name,
                     const char *const *words, int absent)
{
        const char *value = attribute_token(parser, tag, name);

        for (int i = 0; value && words[i]; i++)
                if (strcmp(value, words[i]) == 0)
                        return i;
        return absent;
}

static inline unsigned digit_value(char digit, unsigned base)
{
        unsigned decimal = (unsigned char)digit - '0';
        unsigned letter = ((unsigned char)digit | ('a' - 'A')) - 'a';

        return decimal < 10 ? decimal : letter < base - 10 ? letter + 10 : base;
}

/* strtoull takes signs, and is several times slower on what every sample holds. */
static inline bool parse_digits(const char *text, unsigned base, uint64_t *value)
{
        const char *next = text;
        uint64_t sum = 0;

        for (unsigned digit; (digit = digit_value(*next, base)) < base; next++)
                if (sum > UINT64_MAX / base || __builtin_add_overflow(sum * base, digit, &sum))
                        return false;
        *value = sum;
        return next > text && (!*next || !*skip_space(next));
}

bool parse_count(struct parser *parser, const char *what, const char *text, uint64_t *value)
{
        return parse_digits(skip_space(text), 10, value) ||
               error_set(parser->err, "%s '%.40s' is not a whole number from 0 to 2^64 - 1", what,
                         text);
}

bool parse_address(struct parser *parser, const char *what, const char *text, uint64_t *value)
{
        const char *digits = skip_space(text);

        if (digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X'))
                digits += 2;
        return parse_digits(digits, 16, value) ||
               error_set(parser->err, "%s '%.40s' is not a 64-bit address in hex", what, text);
}

bool parse_index(struct parser *parser, const char *what, const char *text, size_t count,
                 uint32_t *index)
{
        uint64_t value = NO_INDEX;

        if (text && !parse_count(parser, what, text, &value))
                return false;
        if (text && value >= count)
                return error_set(parser->err,
                                 "%s %" PRIu64 " does not exist: %zu came before, numbered from 0",
                                 what, value, count);
        *index = (uint32_t)value;
        return true;
}
