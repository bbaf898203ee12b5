/* Compressed output. */
#ifndef PSPROCESS_FORMAT_GZIP_H
#define PSPROCESS_FORMAT_GZIP_H

#include <stdint.h>
#include <stdio.h>

#include "psprof/error.h"

/* The caller checks the stream for failed writes. */
bool gzip_write(const char *bytes, uint32_t size, FILE *stream, struct error *err);

#endif
