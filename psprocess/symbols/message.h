/* A worker's answer: numbers and strings, read back in the order in which they were put. */
#ifndef PSPROCESS_SYMBOLS_MESSAGE_H
#define PSPROCESS_SYMBOLS_MESSAGE_H

#include "psprof/names.h"
#include "psprof/text.h"

/* All zeroes is the empty message. */
struct worker_message {
        text_buffer bytes;
        size_t position;
        struct table sent;   /* strings by their address, so that each travels once */
        string_vec received; /* the same, by their number */
};

void message_deinit(struct worker_message *message);

void message_put(struct worker_message *message, uint64_t number);
/* The string may be NULL. It must stay as it is for the life of the message, as pooled ones do. */
void message_put_string(struct worker_message *message, const char *string);

/* Past the end, these give 0 and NULL. */
uint64_t message_take(struct worker_message *message);
const char *message_take_string(struct worker_message *message, struct names *names);

#endif
