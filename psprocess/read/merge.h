/* Merging parsed reports into the profile, one at a time. */
#ifndef PSPROCESS_READ_MERGE_H
#define PSPROCESS_READ_MERGE_H

#include "psprocess/read/filter.h"
#include "psprocess/read/parsed.h"
#include "psprof/ranks.h"

/* What is known of a run from all its reports, those that --only leaves out too. */
struct run_facts {
        const char *job;
        rank_set ranks;
        int64_t start_epoch;
        uint32_t start_microseconds;
        bool has_documents; /* that --only keeps */
};

struct merged_task {
        bool kept; /* by --only */
        bool is_labelled;
        struct label_set labels;
};

struct merged_module {
        bool kept;
        uint32_t index; /* NO_INDEX until a sample needs it */
};

struct merge {
        struct profile *profile;
        const struct read_options *options;
        struct selection selection;
        bool selects_tasks, cuts_samples; /* --only does */

        /* An entry's index in these is its index in the profile, until merge_finish. */
        struct table runs; /* struct run_facts */
        struct table machines;
        struct table modules;
        struct table pids; /* of each host, and their ranks */
        struct recent_stack *recent;
        index_vec event_places; /* the earliest place that each event has in a kept report */
        bool is_undescribed[READ_SAMPLED_EVENTS_MAX]; /* in some report */

        /* The report in hand, and what has become of its parts: */
        const char *source;
        const struct parsed_report *report; /* NULL between reports */
        uint32_t document;                  /* NO_INDEX if --only leaves it out */
        VEC(struct merged_task) tasks;
        VEC(struct merged_module) report_modules;
        index_vec events;
        index_vec callers; /* the stack of each call node plus one, or 0 */
        index_vec missing_callers;
        bool keeps_times;
        timed_sample_vec elements; /* if so, what each of its samples became; no times are set */
        spooled_sample_vec spooled;

        size_t expected_documents; /* if none is left out; as far as it is known yet */
        struct weight timed_totals[READ_SAMPLED_EVENTS_MAX];
        size_t report_count;
        const char *first_source;
        size_t reports_with_stacks;
        struct table fingerprints;
        size_t copy_count;
        const char *first_copy[2];
};

void merge_init(struct merge *merge, const struct read_options *options, struct profile *profile);
void merge_deinit(struct merge *merge);

/* The work of a report_sink, for a pack and for any other report. source names the file. */
bool merge_pack(struct merge *merge, const char *source, const struct pack *pack,
                struct error *err);
bool merge_report(struct merge *merge, const char *source, struct parsed_report *report,
                  bool is_last, struct error *err);
/* Puts the profile in its final order, and adds the notes. */
bool merge_finish(struct merge *merge, struct error *err);

/* The steps of those two, each in a file of its own: */

static inline const char *merge_intern(struct merge *merge, const char *string)
{
        return names_intern(&merge->profile->names, string);
}

/* The profile's index for a report's run. */
uint32_t merge_run(struct merge *merge, const struct document *document, const struct run *stated);
/* The same for an event, or NO_INDEX past the limit, with err set. */
uint32_t merge_find_event(struct merge *merge, const struct sampled_event *stated,
                          struct error *err);
/* The same for a machine. Whoever gives a report without one sets its document's. */
uint32_t merge_machine(struct merge *merge, const struct machine *machine);
/* The same for a module. */
uint32_t merge_module(struct merge *merge, struct module module);
/* Adds to the event's total, or to what was left out of it. */
bool merge_add_to_total(struct sampled_event *event, bool kept, struct weight sum,
                        struct error *err);

/* The labels that a sample of the report in hand starts from. */
struct label_set merge_sample_labels(struct merge *merge, size_t task);
/* The profile's index for a module as its report or pack numbers it. */
typedef uint32_t module_merger(void *context, uint32_t stated);
/* The index of set with the plain labels that are wanted. modules has each one's plus one, or 0. */
uint32_t merge_plain_labels(struct merge *merge, struct label_set set,
                            const char *const texts[LABEL_COUNT],
                            const uint32_t modules[LABEL_COUNT], module_merger *need_module,
                            void *context);
/* Gives one of the profile's samples the weight that a task of the report in hand has in it. */
static inline void merge_add_weight(struct merge *merge, struct sample *sample, uint32_t task,
                                    struct weight weight)
{
        weight_add(&sample->weight, weight);
        if (read_spools(merge->options))
                *vec_push(&merge->spooled) = (struct spooled_sample){
                        (uint32_t)(sample - merge->profile->samples.items), task, weight};
}

/* Takes in the events that the report in hand has gained. */
bool merge_events(struct merge *merge, struct error *err);
/* Once the notes are made: what the reports that --only left out have lost is no longer among the
 * lost samples. It joins the amount left out, which event_unit_ns sets against all the CPU time. */
void merge_leave_out_losses(struct profile *profile);
/* Gives PAPI's description where a report has none. Asking PAPI forks, so the reading threads must
 * have ended. */
void merge_describe_presets(struct merge *merge);
/* Adds the batches of the report in hand to the samples. */
bool merge_samples(struct merge *merge, struct error *err);
void merge_samples_init(struct merge *merge);

/* After the report's last samples. Its timed ones refer to the merge's elements. */
bool merge_timeline(struct merge *merge, struct parsed_report *report, struct error *err);
/* Whether the report's timeline is of use. */
bool merge_wants_times(const struct merge *merge, const struct parsed_report *report);
/* Once the profile is in order: puts each run's documents on one axis. */
void merge_align_timelines(struct merge *merge);

void merge_labels_init(struct merge *merge);
/* Notes which rank has each pid of a report, even if --only leaves it out. */
void merge_note_pids(struct merge *merge, const struct document *document);
/* The labels of one of the current document's tasks. Their values are in the profile from now on,
 * with or without samples. */
struct label_set merge_task_labels(struct merge *merge, size_t index);
/* Gives the values their titles and selectors. */
void merge_title_labels(struct merge *merge);

/* Refuses a part that overlaps one of those before. */
bool merge_part(struct merge *merge, struct packed_part part, struct error *err);
void merge_diagnose_parts(struct profile *profile);

void merge_order(struct merge *merge);
void merge_diagnose(struct merge *merge);

#endif
