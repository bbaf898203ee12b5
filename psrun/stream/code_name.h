/* The name of code that has no file for a report to ask. */
#ifndef PSRUN_STREAM_CODE_NAME_H
#define PSRUN_STREAM_CODE_NAME_H

#include <stdint.h>

/* Its addresses are those that the document will state. */
struct code_name {
        const char *name; /* NULL if it has none */
        uint64_t start;
        uint64_t size;
};

#endif
