/* One report as its file states it, on its way into the profile. */
#ifndef PSPROCESS_READ_PARSED_H
#define PSPROCESS_READ_PARSED_H

#include "psprocess/model/profile.h"
#include "psprof/xml_read.h"

/* Indexes are the report's own, and have been checked. Fields named merged_ belong to the merge:
 * they start as NO_INDEX, and become indexes of the profile when a sample first needs them. */

struct parsed_task {
        uint32_t pid;
        uint32_t tid; /* 0 if not stated */
        uint64_t number;
        const char *name;
        const char *program;
        bool kept; /* by --only; the merge sets it */
        uint32_t merged_group;
};

struct parsed_symbol {
        uint64_t start;
        uint64_t length;
        const char *name;
};

struct parsed_image {
        struct module module;
        VEC(struct parsed_symbol) symbols; /* by start */
        bool kept;
        uint32_t merged_module;
};

struct parsed_site {
        struct site site; /* whose module is an image */
        uint32_t merged_site;
};

struct parsed_call {
        struct call call;
        uint32_t depth;
        uint32_t merged_call;
};

/* One event's part of the report. */
struct parsed_series {
        struct sampled_event event; /* its description only, with no totals */
        struct sampling sampling;
        uint64_t stated_total;
        uint32_t merged_event;
};

struct parsed_sample {
        uint64_t address;
        uint32_t line; /* in a mapped profile */
        uint32_t caller;
        uint64_t count;
};

/* Samples that have one series, task, activity and image, and in a mapped profile one function. */
struct parsed_batch {
        uint32_t series;
        uint32_t task;
        struct site site; /* all but the address and the line; its module is an image */
        struct activity activity;
        size_t sample_count;
};

/* Task 0 stands for the whole report, and the report's own tasks follow it. */
#define WHOLE_TASK 0

struct parsed_report {
        struct names names;
        struct document document;
        struct run run;
        struct machine machine;
        bool is_counting;
        bool is_mapped;
        bool has_stacks;
        VEC(struct remark) remarks;
        VEC(struct parsed_task) tasks;
        VEC(struct parsed_image) images;
        VEC(struct parsed_site) sites;
        VEC(struct parsed_call) calls;
        VEC(struct parsed_series) series;
        /* Those read since the sink last took them: */
        VEC(struct parsed_batch) batches;
        VEC(struct parsed_sample) samples;
};

void parsed_report_deinit(struct parsed_report *report);

/* The name of the embedded symbol that holds address, or NULL. */
const char *parsed_image_symbol(const struct parsed_image *image, uint64_t address);

/* Takes a report's samples. A long report comes in several parts, the last with is_last; between
 * them, only images and series are added. */
typedef bool report_sink(void *context, struct parsed_report *report, bool is_last,
                         struct error *err);

/* Validates the document in fd and gives each of its reports to sink. With no sink it only checks,
 * and takes psinv's XML too. */
bool parse_document(int fd, report_sink *sink, void *context, struct error *err);
/* Checks the document, and shows each element that passes to observer. */
bool parse_document_with(int fd, const struct xml_handler *observer, struct error *err);

#endif
