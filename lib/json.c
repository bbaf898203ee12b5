/* The JSON writer. */
#include "psprof/json.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "psprof/text.h"

static void put_string(FILE *stream, const char *string)
{
        const char *end = string + strlen(string);

        putc_unlocked('"', stream);
        while (string < end) {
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
                put_string(json->stream, key);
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
        json->has_members = true;
        if (--json->depth == 0)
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
        if (value)
                put_string(json->stream, value);
        else
                fputs("null", json->stream);
}

void json_unsigned(struct json_writer *json, const char *key, uint64_t value)
{
        begin_value(json, key);
        fprintf(json->stream, "%" PRIu64, value);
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
