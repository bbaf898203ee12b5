/* The wire encoding of Protocol Buffers. */
#include "psprocess/format/protobuf.h"

enum wire_type { WIRE_VARINT = 0, WIRE_LENGTH = 2 };

void protobuf_varint(text_buffer *message, uint64_t value)
{
        char bytes[10];
        size_t size = 0;

        for (; value >= 0x80; value >>= 7)
                bytes[size++] = (char)(value | 0x80);
        bytes[size++] = (char)value;
        text_append(message, bytes, size);
}

void protobuf_integer(text_buffer *message, unsigned field, uint64_t value)
{
        protobuf_varint(message, field << 3 | WIRE_VARINT);
        protobuf_varint(message, value);
}

void protobuf_nest(text_buffer *message, unsigned field, text_buffer *part)
{
        protobuf_varint(message, field << 3 | WIRE_LENGTH);
        protobuf_varint(message, part->count);
        text_append(message, text_string(part), part->count);
        part->count = 0;
}
