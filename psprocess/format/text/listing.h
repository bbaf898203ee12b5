/* The text views of a report's listings. Each writes one titled section a listing. */
#ifndef PSPROCESS_FORMAT_TEXT_LISTING_H
#define PSPROCESS_FORMAT_TEXT_LISTING_H

#include <stdio.h>

#include "psprocess/view/report.h"

void text_write_disassembly(const struct report *report, FILE *stream);
void text_write_source(const struct report *report, FILE *stream);
void text_write_stalls(const struct report *report, FILE *stream);
/* For a comparison: the base and the report side by side. */
void text_write_disassembly_pairs(const struct report *report, FILE *stream);

/* What those views share: */

/* Further tables, for a function that inlines or calls anything that was sampled. */
void text_write_line_costs(const struct report *report, const struct listing *listing,
                           FILE *stream);
void text_write_call_costs(const struct report *report, const struct listing *listing,
                           FILE *stream);

/* The two columns that open a row. */
#define HOT_MARK(hot) ((hot) ? "##" : "  ")

/* Opens a section titled "VIEW FUNCTION", with the fields that tell where the function is. */
void text_put_listing_heading(const struct report *report, const struct listing *listing,
                              const char *view, FILE *stream);
/* Its number and its text, to the end of the line. */
void text_put_source_line(const struct source_line *line, FILE *stream);
/* "[41]"; "[inlined.h:7]" outside the function's own file; "" with no line. The caller frees it. */
char *text_line_tag(const struct function *function, const struct instruction *instruction);

#endif
