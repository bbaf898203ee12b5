/* The tables of the text report. */
#ifndef PSPROCESS_FORMAT_TEXT_VIEWS_H
#define PSPROCESS_FORMAT_TEXT_VIEWS_H

#include <stdio.h>

#include "psprocess/view/report.h"

/* The four summaries, and with stacks the inclusive one. */
void text_write_summaries(const struct report *report, FILE *stream);
void text_write_breakdown(const struct report *report, const struct breakdown *breakdown,
                          FILE *stream);
void text_write_tree(const struct report *report, FILE *stream);
void text_write_loops(const struct report *report, FILE *stream);
void text_write_timeline(const struct report *report, FILE *stream);
void text_write_figures(const struct report *report, FILE *stream);
/* At most 50 lines of 100 columns. */
void text_write_overview(const struct report *report, FILE *stream);
/* Nothing, if the report has no balance. */
void text_write_balance(const struct report *report, FILE *stream);
/* The totals, the machines' differences and the gate; then, unless brief, the tables of changes. */
void text_write_comparison(const struct report *report, bool brief, FILE *stream);
/* The counting report, from "Event Count Information" on. */
void text_write_counts(const struct report *report, FILE *stream);

#endif
