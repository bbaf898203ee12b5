/* The two kinds of Protocol Buffers field that pprof's format uses. */
#ifndef PSPROCESS_FORMAT_PROTOBUF_H
#define PSPROCESS_FORMAT_PROTOBUF_H

#include "psprof/text.h"

/* A bare integer: a member of a packed list. */
void protobuf_varint(text_buffer *message, uint64_t value);
void protobuf_integer(text_buffer *message, unsigned field, uint64_t value);
/* Appends a string, a packed list or a nested message, and empties part for its next use. */
void protobuf_nest(text_buffer *message, unsigned field, text_buffer *part);

#endif
