/* Writing JSON in which any bytes stay text. */
#ifndef PSPROF_JSON_H
#define PSPROF_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "psprof/vec.h"

/* Set stream, indented_depth and perhaps string_bytes_max, and zero the rest. The caller checks the
 * stream for failures. */
struct json_writer {
        FILE *stream;
        unsigned indented_depth; /* members down to this depth get a line each; deeper ones share */
        /* If not 0, a longer string is cut there, and ends with an ellipsis and a hash of the
         * whole, so that different strings stay different. */
        size_t string_bytes_max;
        size_t longest_string; /* before it was cut */
        unsigned depth;
        bool has_members;
};

/* key names a member of an object. It is NULL in an array and for the outermost value. */
void json_open_object(struct json_writer *json, const char *key);
void json_close_object(struct json_writer *json);
void json_open_array(struct json_writer *json, const char *key);
void json_close_array(struct json_writer *json);

/* Each is a loop's head, whose body must not leave it early. The first puts what its body writes
 * into an array. The second writes an array with an object for each item of a VEC, as vec_each
 * would. */
#define json_array(json, key)                                                                      \
        for (bool in_array = (json_open_array(json, key), true); in_array;                         \
             json_close_array(json), in_array = false)
#define json_objects(json, key, item, vec)                                                         \
        json_array(json, key)                                                                      \
                vec_each(item, vec)                                                                \
                        for (bool in_item = (json_open_object(json, NULL), true); in_item;         \
                             json_close_object(json), in_item = false)

/* NULL is null. A byte of invalid UTF-8 becomes the four characters \xNN. Control characters and
 * '<' are escaped, so the result is safe on a terminal and inside an HTML script element. */
void json_string(struct json_writer *json, const char *key, const char *value);
/* The same for encoded data, which is never cut. */
void json_data(struct json_writer *json, const char *key, const char *value);
void json_unsigned(struct json_writer *json, const char *key, uint64_t value);
void json_signed(struct json_writer *json, const char *key, int64_t value);
/* To 15 significant digits; null if not finite. */
void json_real(struct json_writer *json, const char *key, double value);
void json_bool(struct json_writer *json, const char *key, bool value);
void json_null(struct json_writer *json, const char *key);

#endif
