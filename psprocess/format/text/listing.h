/* The text views of a report's listings. Each writes one titled section a listing. */
#ifndef PSPROCESS_FORMAT_TEXT_LISTING_H
#define PSPROCESS_FORMAT_TEXT_LISTING_H

#include <stdio.h>

#include "psprocess/model/report.h"

void text_write_disassembly(const struct report *report, FILE *stream);
void text_write_source(const struct report *report, FILE *stream);
void text_write_stalls(const struct report *report, FILE *stream);
/* For a comparison: the base and the report side by side. */
void text_write_disassembly_pairs(const struct report *report, FILE *stream);

#endif
