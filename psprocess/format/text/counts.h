/* The counting report, from "Event Count Information" on. */
#ifndef PSPROCESS_FORMAT_TEXT_COUNTS_H
#define PSPROCESS_FORMAT_TEXT_COUNTS_H

#include <stdio.h>

#include "psprocess/view/report.h"

void text_write_counts(const struct report *report, FILE *stream);

#endif
