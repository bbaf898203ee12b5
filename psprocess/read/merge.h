/* Merging parsed reports into the profile, one at a time. */
#ifndef PSPROCESS_READ_MERGE_H
#define PSPROCESS_READ_MERGE_H

#include "psprocess/read/filter.h"
#include "psprof/ranks.h"

/* What tells one group from another. Fields that the split ignores are 0. */
struct group_key {
        const char *host;
        const char *program;
        uint64_t thread;
        int64_t number; /* a pid, a rank, or the index of a run or a document */
};

struct group_entry {
        struct group_key key;
        const char *thread_name;
};

/* What is known of a run from all its reports, those that --only leaves out too. */
struct run_facts {
        const char *job;
        rank_set ranks;
        int64_t start_epoch;
        bool has_documents; /* that --only keeps */
};

struct merge {
        struct profile *profile;
        const struct read_options *options;
        struct selection selection;

        /* An entry's index in these is its index in the profile, until merge_finish. */
        struct table runs;   /* struct run_facts */
        struct table groups; /* struct group_entry */
        struct table machines;
        struct table remarks;
        struct table modules;
        struct table sites;
        struct table calls;
        struct table activities;
        struct table tallies;
        struct recent_sample *recent;
        VEC(uint32_t) event_places; /* the earliest place that each event has in a report */

        /* The report in hand: */
        const char *source;
        bool begun;
        uint32_t document; /* NO_INDEX if --only leaves it out */
        size_t images_seen;

        size_t report_count;
        const char *first_source;
        int32_t first_rank;
        size_t reports_with_stacks;
        struct table fingerprints;
        size_t copy_count;
        const char *first_copy[2];
};

void merge_init(struct merge *merge, const struct read_options *options, struct profile *profile);
void merge_deinit(struct merge *merge);

/* A report_sink's work. source names the report's file. */
bool merge_report(struct merge *merge, const char *source, struct parsed_report *report,
                  bool is_last, struct error *err);
/* Puts the profile in its final order, and adds the notes. */
bool merge_finish(struct merge *merge, struct error *err);

/* The steps of those two, each in a file of its own: */

/* Adds the report's batches to the tallies. */
bool merge_samples(struct merge *merge, struct parsed_report *report, struct error *err);
void merge_samples_init(struct merge *merge);
/* Call it when the tallies' indexes change. */
void merge_samples_forget(struct merge *merge);

/* Settles what split_by_workers means, now that there is a report of this rank. */
void groups_see_rank(struct merge *merge, int32_t rank);
/* The group of one of the current document's tasks. */
uint32_t groups_find(struct merge *merge, const struct parsed_task *task);
/* Labels the groups, which are in their final order. */
void groups_label(struct merge *merge, const struct group_entry *groups, size_t count);

void merge_order(struct merge *merge);
void merge_notes(struct merge *merge);

#endif
