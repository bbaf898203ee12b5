/* Growable strings, UTF-8, and text that is safe to show. */
#include "psprof/text.h"

#include <ctype.h>
#include <string.h>

void text_append(text_buffer *text, const char *bytes, size_t size)
{
        if (size > 0)
                memcpy(vec_extend(text, size), bytes, size);
}

void text_vprintf(text_buffer *text, const char *format, va_list arguments)
{
        char small[2048];
        va_list again;

        va_copy(again, arguments);
        int size = vsnprintf(small, sizeof(small), format, arguments);

        if (size >= (int)sizeof(small)) {
                vsnprintf(vec_extend(text, (size_t)size + 1), (size_t)size + 1, format, again);
                text->count--;
        } else if (size > 0) {
                text_append(text, small, (size_t)size);
        }
        va_end(again);
}

void text_printf(text_buffer *text, const char *format, ...)
{
        text_printf_rest(text, format);
}

const char *text_string(text_buffer *text)
{
        *vec_push(text) = '\0';
        text->count--;
        return text->items;
}

size_t utf8_decode(const char *bytes, size_t size, uint32_t *code)
{
        static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
        const unsigned char *in = (const unsigned char *)bytes;

        if (size == 0)
                return 0;
        if (in[0] < 0x80) {
                *code = in[0];
                return 1;
        }
        size_t length = in[0] >= 0xf0 ? 4 : in[0] >= 0xe0 ? 3 : 2;
        uint32_t value = in[0] & (0x7fU >> length);

        if (in[0] < 0xc0 || in[0] > 0xf4 || length > size)
                return 0;
        for (size_t i = 1; i < length; i++) {
                if ((in[i] & 0xc0) != 0x80)
                        return 0;
                value = value << 6 | (in[i] & 0x3fU);
        }
        if (value < least[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
                return 0;
        *code = value;
        return length;
}

bool text_is_printable(uint32_t code)
{
        bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
        bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);

        return !control && !reorders;
}

/* string ends with a NUL after size bytes. */
static size_t printable_prefix(const char *string, size_t size)
{
        size_t done = 0;

        while (string[done] >= ' ' && string[done] <= '~')
                done++;
        while (done < size) {
                uint32_t code;
                size_t length = utf8_decode(string + done, size - done, &code);

                if (length == 0 || !text_is_printable(code))
                        break;
                done += length;
        }
        return done;
}

void text_append_printable(text_buffer *text, const char *string)
{
        const char *end = string + strlen(string);

        while (string < end) {
                size_t length = printable_prefix(string, (size_t)(end - string));

                text_append(text, string, length);
                string += length;
                if (string < end)
                        text_printf(text, "\\x%02x", (unsigned char)*string++);
        }
}

void text_put_printable(FILE *stream, const char *string)
{
        AUTO_VEC text_buffer text = {0};
        size_t size = strlen(string);

        if (printable_prefix(string, size) < size) {
                text_append_printable(&text, string);
                string = text_string(&text);
        }
        fputs(string, stream);
}

const char *text_base_name(const char *path)
{
        const char *slash = strrchr(path, '/');

        return slash ? slash + 1 : path;
}

bool text_starts_with(const char *string, const char *prefix)
{
        return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *string, const char *suffix)
{
        size_t size = strlen(string);
        size_t suffix_size = strlen(suffix);

        return size >= suffix_size && strcmp(string + size - suffix_size, suffix) == 0;
}

char *text_trim(char *string)
{
        while (isspace((unsigned char)*string))
                string++;
        for (char *end = string + strlen(string); end > string && isspace((unsigned char)end[-1]);)
                *--end = '\0';
        return string;
}

static bool same_letter(char a, char b)
{
        return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static size_t least_of(size_t a, size_t b)
{
        return a < b ? a : b;
}

/* Swapping two neighbours is one edit, since it is the commonest slip. */
size_t text_distance(const char *a, const char *b)
{
        size_t height = strlen(a) + 1;
        size_t width = strlen(b) + 1;
        AUTO_FREE size_t *rows = alloc_zeroed(3 * width, sizeof(*rows));

        for (size_t i = 0; i < height; i++) {
                size_t *row = rows + i % 3 * width;
                const size_t *above = rows + (i + 2) % 3 * width;
                const size_t *two_above = rows + (i + 1) % 3 * width;

                for (size_t j = 0; j < width; j++) {
                        if (i == 0 || j == 0) {
                                row[j] = i + j;
                                continue;
                        }
                        row[j] = least_of(least_of(above[j], row[j - 1]) + 1,
                                          above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
                        if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                            same_letter(a[i - 2], b[j - 1]))
                                row[j] = least_of(row[j], two_above[j - 2] + 1);
                }
        }
        return rows[(height - 1) % 3 * width + width - 1];
}

void text_append_shell_word(text_buffer *line, const char *word)
{
        static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                    "0123456789_@%+=:,./-";

        if (*word && !word[strspn(word, plain)]) {
                text_append(line, word, strlen(word));
                return;
        }
        text_append(line, "'", 1);
        for (; *word; word++)
                text_append(line, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
        text_append(line, "'", 1);
}
