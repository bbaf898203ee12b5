/* The parts of the JSON report. docs/formats.md describes every member. */
#ifndef PSPROCESS_FORMAT_JSON_PARTS_H
#define PSPROCESS_FORMAT_JSON_PARTS_H

#include "psprocess/format/json/bounds.h"
#include "psprof/json.h"
#include "psprof/timeline.h"

/* One report on its way out. A comparison's base has its own, with the same writer. */
struct json_report {
        struct json_writer *json;
        const struct report *report;
        struct json_bounds *bounds; /* NULL for all of it */
};

/* The whole object. Only a page has bounds, and its stream must tell its position. */
void json_report_write(struct json_writer *json, const struct report *report,
                       struct json_bounds *bounds, struct json_bounds *base_bounds);

/* Each writes members of the object that is open. */
void json_report_run(const struct json_report *out);
void json_report_counts(const struct json_report *out);
void json_report_events(const struct json_report *out);
void json_report_tables(const struct json_report *out);
void json_report_names(const struct json_report *out); /* the modules and functions */
void json_report_overview(const struct json_report *out);
void json_report_figures(const struct json_report *out);
void json_report_tree(const struct json_report *out);
void json_report_balances(const struct json_report *out);
void json_report_listings(const struct json_report *out);
void json_report_loops(const struct json_report *out);
void json_report_timeline(const struct json_report *out);
void json_report_timed_samples(const struct json_report *out);

void json_report_section(const struct json_report *out, const char *key,
                         const struct section *section);

/* The members "samples" and "amount", each with a number for each event. */
void json_report_weights(const struct json_report *out, const struct weight *weights);
/* The same as "inclusive_samples" and "inclusive_amount". */
void json_report_inclusive(const struct json_report *out, const struct weight *weights);
void json_report_source(const struct json_report *out, const char *key,
                        const struct source_excerpt *source);
void json_report_rows(const struct json_report *out, const char *key, const row_vec *rows);

/* How many are listed. A page describes only the first, so of too many it holds only that. */
static inline size_t json_report_document_count(const struct json_report *out)
{
        size_t count = out->report->profile->documents.count;

        return out->bounds && count > bounds_documents(out->bounds) ? 1 : count;
}

/* NO_INDEX is null. */
static inline void json_report_index(const struct json_report *out, const char *key, uint32_t index)
{
        if (index == NO_INDEX)
                json_null(out->json, key);
        else
                json_unsigned(out->json, key, index);
}

/* The place in "functions" of the profile's function. NO_INDEX stays. */
static inline uint32_t json_report_function_number(const struct json_report *out, uint32_t function)
{
        uint32_t number = number_of(&out->report->numbers.functions, function);

        return out->bounds ? renumbering_use(&out->bounds->functions, number) : number;
}

/* The same as the member "function", or null. */
static inline void json_report_function(const struct json_report *out, uint32_t function)
{
        json_report_index(out, "function", json_report_function_number(out, function));
}

/* The same for the member "module". */
static inline void json_report_module(const struct json_report *out, uint32_t module)
{
        uint32_t number = number_of(&out->report->numbers.modules, module);

        json_report_index(out, "module",
                          out->bounds ? renumbering_use(&out->bounds->modules, number) : number);
}

/* The range of a spread: the members "min", "mean" and "max". */
void json_report_range(const struct json_report *out, const struct spread *spread);

#endif
