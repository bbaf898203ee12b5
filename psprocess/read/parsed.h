/* One report as its file states it, on its way into the profile. */
#ifndef PSPROCESS_READ_PARSED_H
#define PSPROCESS_READ_PARSED_H

#include "psprocess/pack/pack.h"
#include "psprof/xml_read.h"

struct parsed_sample {
        uint64_t address;
        uint32_t line;   /* in a mapped profile */
        uint32_t caller; /* a stack, or NO_INDEX */
        struct weight weight;
};

/* Samples that agree in all but their address, line and caller. */
struct parsed_batch {
        uint32_t event;
        uint32_t task;
        struct location location;
        const char *labels[LABEL_COUNT];    /* the plain ones */
        uint32_t label_images[LABEL_COUNT]; /* the module of each plus one, or 0 */
        size_t sample_count;
};

/* Task 0 stands for the whole report, and the report's own tasks follow it. */
#define WHOLE_TASK 0

/* The profile is numbered as the file is, and its indexes have been checked. Its locations and
 * stacks are the callers'. Its samples stay outside, since they are not kept. Timed samples refer
 * to them by their place among all the report's, and have no amount, event or task yet. */
struct parsed_report {
        struct profile profile;    /* an event's total has only the stated number of samples */
        struct document *document; /* the profile's only one */
        bool is_mapped;
        struct pack *pack; /* if set, the file is this pack, and the rest is empty */
        /* Those read since the sink last took them: */
        VEC(struct parsed_batch) batches;
        VEC(struct parsed_sample) samples;
};

/* All zeroes can be deinited too. The pack is not its own. */
static inline void parsed_report_deinit(struct parsed_report *report)
{
        profile_deinit(&report->profile);
        vec_deinit(&report->batches);
        vec_deinit(&report->samples);
}

/* Takes a report's samples. A long report comes in several parts, the last with is_last; between
 * them, only modules and events are added. With the last, the sink may take what the report and its
 * pack own, and leave zeroes. */
typedef bool report_sink(void *context, struct parsed_report *report, bool is_last,
                         struct error *err);

/* Validates the document in fd and gives each of its reports to sink. With no sink it only checks,
 * and takes psinv's XML too. */
bool parse_document(int fd, report_sink *sink, void *context, struct error *err);
/* Checks the document, and shows each element that passes to observer. */
bool parse_document_with(int fd, const struct xml_handler *observer, struct error *err);

#endif
