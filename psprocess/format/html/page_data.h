/* The data of the HTML report, held to a size. */
#ifndef PSPROCESS_FORMAT_HTML_PAGE_DATA_H
#define PSPROCESS_FORMAT_HTML_PAGE_DATA_H

#include "psprocess/view/report.h"

/* Writes two script elements: the JSON report, or as much of it as fits, and what only the page
 * needs, which includes notes on what was left out. */
bool page_data_write(const struct report *report, size_t bytes_max, FILE *stream,
                     struct error *err);

#endif
