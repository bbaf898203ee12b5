/* The encoding of messages: seven bits of a number to a byte, and strings by their number. */
#include "psprocess/symbols/message.h"

#include <string.h>

#define MORE_BYTES 0x80

void message_deinit(struct worker_message *message)
{
        vec_deinit(&message->bytes);
        vec_deinit(&message->received);
        table_deinit(&message->sent);
        message->position = 0;
}

void message_put(struct worker_message *message, uint64_t number)
{
        char bytes[10];
        size_t size = 0;

        for (; number >= MORE_BYTES; number >>= 7)
                bytes[size++] = (char)(number | MORE_BYTES);
        bytes[size++] = (char)number;
        text_append(&message->bytes, bytes, size);
}

uint64_t message_take(struct worker_message *message)
{
        uint64_t number = 0;

        for (int shift = 0; shift < 64 && message->position < message->bytes.count; shift += 7) {
                unsigned char byte = message->bytes.items[message->position++];

                number |= (uint64_t)(byte & ~MORE_BYTES) << shift;
                if (!(byte & MORE_BYTES))
                        break;
        }
        return number;
}

void message_put_string(struct worker_message *message, const char *string)
{
        bool added;

        if (!string) {
                message_put(message, 0);
                return;
        }
        if (!message->sent.key_size)
                message->sent = table_of_keys(string);
        const void *entry = table_insert(&message->sent, &string, &added);

        message_put(message, table_index_of(&message->sent, entry) + 1);
        if (added) {
                size_t size = strlen(string);

                message_put(message, size);
                text_append(&message->bytes, string, size);
        }
}

const char *message_take_string(struct worker_message *message, struct names *names)
{
        uint64_t number = message_take(message);

        if (number == 0)
                return NULL;
        if (number <= message->received.count)
                return message->received.items[number - 1];
        uint64_t size = message_take(message);

        if (size > message->bytes.count - message->position)
                return NULL;
        const char *bytes = message->bytes.items + message->position;

        message->position += size;
        return *vec_push(&message->received) = names_intern_bytes(names, bytes, size);
}
