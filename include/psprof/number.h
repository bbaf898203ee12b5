/* Numbers as people type them, read the same way in every locale. */
#ifndef PSPROF_NUMBER_H
#define PSPROF_NUMBER_H

#include <stdint.h>

#include "psprof/error.h"

#define NS_PER_SECOND UINT64_C(1000000000)
#define NS_PER_US 1000
#define NS_PER_MS UINT64_C(1000000)

static inline uint64_t saturating_add(uint64_t a, uint64_t b)
{
        return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

/* a - b, or 0 if b is larger. */
static inline uint64_t saturating_sub(uint64_t a, uint64_t b)
{
        return a > b ? a - b : 0;
}

/* "8 B", "3.1 MB" or "640 KB", in powers of 1024. */
struct size_text {
        char text[24];
} number_size_text(double bytes);

/* A whole number, 0 or more: 1000000, 1,000,000, 1_000_000 or 1e6, with spaces around it. */
bool number_parse_count(const char *string, uint64_t *value, struct error *err);
/* Bytes: such a number, which K, M or G may follow, for powers of 1024, and then B or iB. */
bool number_parse_size(const char *string, uint64_t *value, struct error *err);
/* A finite number, 0 or more. */
bool number_parse_real(const char *string, double *value, struct error *err);

#endif
