/* The parts of the JSON report. docs/formats.md describes every member. */
#ifndef PSPROCESS_FORMAT_JSON_PARTS_H
#define PSPROCESS_FORMAT_JSON_PARTS_H

#include "psprocess/view/numbering.h"
#include "psprof/json.h"

/* One report on its way out. A comparison's base has its own, with the same writer. */
struct json_report {
        struct json_writer *json;
        const struct report *report;
        struct numberings numbers;
};

/* Each writes members of the object that is open. */
void json_report_run(const struct json_report *out);
void json_report_counts(const struct json_report *out);
void json_report_tables(const struct json_report *out);
void json_report_tree(const struct json_report *out);
void json_report_balances(const struct json_report *out);
void json_report_listings(const struct json_report *out);

/* The members "samples" and "amount", each with a number for each event. */
void json_report_weights(const struct json_report *out, const struct weight *weights);
/* NO_INDEX is null. */
void json_report_index(const struct json_report *out, const char *key, uint32_t index);
/* The member "function": the place in "functions" of the profile's function, or null. */
void json_report_function(const struct json_report *out, uint32_t function);
void json_report_strings(const struct json_report *out, const char *key, const string_vec *strings);

#endif
