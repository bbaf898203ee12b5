/* The JSON writer. */
#include "psprof/json.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "psprof/table.h"
#include "psprof/text.h"

/* Ends with the character that reaches the limit. */
static void put_characters(FILE *stream, const char *string, size_t size, size_t limit)
{
        const char *end = string + size;

        for (const char *stop = string + limit; string < stop;) {
                uint32_t code;
                size_t length = utf8_decode(string, (size_t)(end - string), &code);

                if (length == 0)
                        fprintf(stream, "\\\\x%02x", (unsigned char)*string);
                else if (code == '"' || code == '\\')
                        fprintf(stream, "\\%c", (char)code);
                else if (code == '<' || !text_is_printable(code))
                        fprintf(stream, "\\u%04x", code);
                else if (length == 1)
                        putc_unlocked(*string, stream);
                else
                        fwrite(string, 1, length, stream);
                string += length ? length : 1;
        }
}

static void put_string(FILE *stream, const char *string, size_t limit)
{
        size_t size = strlen(string);
        bool is_cut = limit && size > limit;

        putc_unlocked('"', stream);
        put_characters(stream, string, size, is_cut ? limit : size);
        if (is_cut)
                fprintf(stream, "\\u2026%08" PRIx32, (uint32_t)hash_bytes(string, size));
        putc_unlocked('"', stream);
}

static bool is_indented(const struct json_writer *json)
{
        return json->depth > 0 && json->depth <= json->indented_depth;
}

static void begin_value(struct json_writer *json, const char *key)
{
        if (json->has_members)
                putc_unlocked(',', json->stream);
        if (is_indented(json))
                fprintf(json->stream, "\n%*s", (int)json->depth * 2, "");
        if (key) {
                put_string(json->stream, key, 0);
                fputs(is_indented(json) ? ": " : ":", json->stream);
        }
        json->has_members = true;
}

static void open_container(struct json_writer *json, const char *key, char bracket)
{
        begin_value(json, key);
        putc_unlocked(bracket, json->stream);
        json->depth++;
        json->has_members = false;
}

static void close_container(struct json_writer *json, char bracket)
{
        if (json->has_members && is_indented(json))
                fprintf(json->stream, "\n%*s", (int)(json->depth - 1) * 2, "");
        putc_unlocked(bracket, json->stream);
        json->has_members = --json->depth > 0;
        if (json->depth == 0)
                putc_unlocked('\n', json->stream);
}

void json_open_object(struct json_writer *json, const char *key)
{
        open_container(json, key, '{');
}

void json_close_object(struct json_writer *json)
{
        close_container(json, '}');
}

void json_open_array(struct json_writer *json, const char *key)
{
        open_container(json, key, '[');
}

void json_close_array(struct json_writer *json)
{
        close_container(json, ']');
}

void json_string(struct json_writer *json, const char *key, const char *value)
{
        begin_value(json, key);
        if (!value) {
                fputs("null", json->stream);
                return;
        }
        json->longest_string = MAX(json->longest_string, strlen(value));
        put_string(json->stream, value, json->string_bytes_max);
}

void json_data(struct json_writer *json, const char *key, const char *value)
{
        begin_value(json, key);
        put_string(json->stream, value, 0);
}

void json_unsigned(struct json_writer *json, const char *key, uint64_t value)
{
        char digits[20];
        size_t count = 0;

        /* A large tree is millions of these, for which printf is slow. */
        begin_value(json, key);
        do
                digits[count++] = (char)('0' + value % 10);
        while (value /= 10);
        while (count)
                putc_unlocked(digits[--count], json->stream);
}

void json_signed(struct json_writer *json, const char *key, int64_t value)
{
        begin_value(json, key);
        fprintf(json->stream, "%" PRId64, value);
}

void json_real(struct json_writer *json, const char *key, double value)
{
        begin_value(json, key);
        if (isfinite(value))
                fprintf(json->stream, "%.15g", value);
        else
                fputs("null", json->stream);
}

void json_bool(struct json_writer *json, const char *key, bool value)
{
        begin_value(json, key);
        fputs(value ? "true" : "false", json->stream);
}

void json_null(struct json_writer *json, const char *key)
{
        json_string(json, key, NULL);
}
