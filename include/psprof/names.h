/* A pool that owns strings and holds each once, so that equal strings are equal pointers. */
#ifndef PSPROF_NAMES_H
#define PSPROF_NAMES_H

#include "psprof/error.h"
#include "psprof/table.h"
#include "psprof/vec.h"

/* All zeroes is the empty pool. */
struct names {
        struct table by_hash;
        VEC(char *) blocks;
        char *next;
        size_t room;
};

void names_deinit(struct names *names);

/* The results are valid until names_deinit. A NULL string gives NULL. */
const char *names_intern(struct names *names, const char *string);
const char *names_intern_bytes(struct names *names, const char *bytes, size_t size);
PRINTF_LIKE(2) const char *names_printf(struct names *names, const char *format, ...);

/* Orders strings by their bytes, with NULL first. */
int names_compare(const char *a, const char *b);

#endif
