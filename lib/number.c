/* Parsing typed numbers. No command calls setlocale, so the decimal mark is always a point. */
#include "psprof/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "psprof/text.h"

#define DIGITS "0123456789"

/* Removes the marks of 1,000,000. Anything else with a comma could be a decimal fraction. */
static bool remove_grouping(char *number)
{
        char *out = number + strspn(number, DIGITS);
        char mark = *out;

        if (mark != ',' && mark != '_' && mark != ' ' && mark != '\'')
                return true;
        if (out == number || out > number + 3 || number[0] == '0')
                return false;
        for (const char *in = out; *in; in += 4, out += 3) {
                if (*in != mark || strspn(in + 1, DIGITS) != 3)
                        return false;
                memmove(out, in + 1, 3);
        }
        *out = '\0';
        return true;
}

static bool parse_decimal(const char *number, long double *value)
{
        char *end;

        number += number[0] == '+';
        if (!strspn(number, DIGITS ".") || number[strspn(number, DIGITS ".eE+-")] != '\0')
                return false;
        *value = strtold(number, &end);
        return *end == '\0' && isfinite((double)*value);
}

/* 10.000 is ten thousand to some and ten to others. */
static bool is_ambiguous(const char *number)
{
        size_t whole = strspn(number, DIGITS);

        return whole <= 3 && strcmp(number + whole, ".000") == 0;
}

bool number_parse_count(const char *string, uint64_t *value, struct error *err)
{
        AUTO_FREE char *copy = alloc_string(string);
        char *number = text_trim(copy);
        long double parsed;

        if (!remove_grouping(number) || is_ambiguous(number) || !parse_decimal(number, &parsed) ||
            parsed != floorl(parsed))
                return error_set(err, "'%s' is not a whole number such as 10000 or 1e4", string);
        if (parsed >= 0x1p64L)
                return error_set(err, "'%s' is too large", string);
        *value = (uint64_t)parsed;
        return true;
}

bool number_parse_size(const char *string, uint64_t *value, struct error *err)
{
        static const char *const units[][3] = {
                {"", "B", "bytes"}, {"K", "KB", "KiB"}, {"M", "MB", "MiB"}, {"G", "GB", "GiB"}};
        size_t digits = strspn(string, DIGITS " +,_'.eE");
        AUTO_FREE char *number = alloc_printf("%.*s", (int)digits, string);
        AUTO_FREE char *rest = alloc_string(string + digits);
        const char *unit = text_trim(rest);

        for (size_t power = 0; power < ARRAY_COUNT(units); power++)
                for (size_t i = 0; i < ARRAY_COUNT(units[0]); i++)
                        if (strcasecmp(unit, units[power][i]) == 0 &&
                            number_parse_count(number, value, ERROR_IGNORED) &&
                            !__builtin_mul_overflow(*value, UINT64_C(1) << 10 * power, value))
                                return true;
        return error_set(err, "'%s' is not a size such as 4096, 64K or 2M", string);
}

bool number_parse_real(const char *string, double *value, struct error *err)
{
        AUTO_FREE char *copy = alloc_string(string);
        long double parsed;

        if (!parse_decimal(text_trim(copy), &parsed))
                return error_set(err, "'%s' is not a number of 0 or more, such as 2.5", string);
        *value = (double)parsed;
        return true;
}

struct size_text number_size_text(double bytes)
{
        static const char *const units[] = {"B", "KB", "MB", "GB", "TB"};
        struct size_text size;
        size_t unit = 0;

        for (; bytes >= 999.5 && unit + 1 < ARRAY_COUNT(units); unit++)
                bytes /= 1024;
        snprintf(size.text, sizeof(size.text), "%.*f %s", unit && bytes < 9.95, bytes, units[unit]);
        return size;
}
