/* The bytes of an XML file, decompressed and within the limits of size. */
#ifndef LIB_XML_INPUT_H
#define LIB_XML_INPUT_H

#include <stdint.h>

#include "psprof/error.h"

struct xml_input {
        struct gzFile_s *file;
        uint64_t delivered_bytes;
        unsigned skipped_lines; /* blank ones at the start, which the parser never sees */
};

/* Leaves fd open. An empty file is an error. */
bool xml_input_open(struct xml_input *input, int fd, struct error *err);
void xml_input_deinit(struct xml_input *input);

/* The number of bytes read, 0 at the end, or -1. */
int xml_input_read(struct xml_input *input, char *buffer, int size, struct error *err);

#endif
