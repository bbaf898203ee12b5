/* The parts of the JSON report. docs/formats.md describes every member. */
#ifndef PSPROCESS_FORMAT_JSON_PARTS_H
#define PSPROCESS_FORMAT_JSON_PARTS_H

#include "psprocess/view/report.h"
#include "psprof/json.h"
#include "psprof/timeline.h"

/* One report on its way out. A comparison's base has its own, with the same writer. */
struct json_report {
        struct json_writer *json;
        const struct report *report;
};

/* Each writes members of the object that is open. */
void json_report_run(const struct json_report *out);
void json_report_counts(const struct json_report *out);
void json_report_tables(const struct json_report *out);
void json_report_overview(const struct json_report *out);
void json_report_figures(const struct json_report *out);
void json_report_tree(const struct json_report *out);
void json_report_balances(const struct json_report *out);
void json_report_listings(const struct json_report *out);
void json_report_loops(const struct json_report *out);
void json_report_timeline(const struct json_report *out);
void json_report_timed_samples(const struct json_report *out);

void json_report_section(struct json_writer *json, const char *key, const struct section *section);

/* The members "samples" and "amount", each with a number for each event. */
void json_report_weights(const struct json_report *out, const struct weight *weights);
/* The same as "inclusive_samples" and "inclusive_amount". */
void json_report_inclusive(const struct json_report *out, const struct weight *weights);
void json_report_source(const struct json_report *out, const char *key,
                        const struct source_excerpt *source);
void json_report_rows(const struct json_report *out, const char *key, const row_vec *rows);

/* NO_INDEX is null. */
static inline void json_report_index(const struct json_report *out, const char *key, uint32_t index)
{
        if (index == NO_INDEX)
                json_null(out->json, key);
        else
                json_unsigned(out->json, key, index);
}

/* The member "function": the place in "functions" of the profile's function, or null. */
static inline void json_report_function(const struct json_report *out, uint32_t function)
{
        json_report_index(out, "function", number_of(&out->report->numbers.functions, function));
}

#endif
