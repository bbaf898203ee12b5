/* What the searches for findings share. Each adds to the report's findings. */
#ifndef PSPROCESS_VIEW_FINDINGS_EVIDENCE_H
#define PSPROCESS_VIEW_FINDINGS_EVIDENCE_H

#include "psprocess/view/report.h"

struct evidence {
        struct report *report;
        struct profile *profile;
        struct sampled_event event; /* the first, whose total here is without helper threads */
        const char *whole;          /* what shares are of: "the CPU time" */
        double cpu_share; /* of the CPU time that the samples cover, if that is too little to
                           * pass for all of it; else 0 */
        /* The shares of the whole that findings of imbalance and serial code account for: */
        double explained_mpi, explained_openmp;
        double explained_locks,
                explained_io; /* and those of single locks, syncs and small transfers */
};

/* Below this, the overview says nothing of a loop. */
#define LIMITED_LOOP_SHARE 0.03

#define SAY(evidence, ...) names_printf(&(evidence)->profile->names, __VA_ARGS__)

void evidence_init(struct evidence *evidence, struct report *report);

/* The first event's weight. */
struct weight evidence_activity(const struct evidence *evidence, enum activity activity);
double evidence_share(const struct evidence *evidence, struct weight weight);
/* Whether the share is min_share or more, beyond sampling noise. */
bool evidence_exceeds(const struct evidence *evidence, struct weight weight, double min_share);
/* "1.40 s" or "500 events" of one run, for an amount of all that sampled the event. */
const char *evidence_amount(const struct evidence *evidence, double amount);
/* As share_text. */
const char *evidence_percent(const struct evidence *evidence, double share);
const char *evidence_name(const struct evidence *evidence, uint32_t function);
/* "psprocess FLAGS out/", with the report's flags that name, choose and shape the samples. */
const char *evidence_command(const struct evidence *evidence, const char *flags);
/* The same with another leading event. */
const char *evidence_command_of_event(const struct evidence *evidence, const char *flags,
                                      const char *event);
/* The same for the overview of one rank, process or thread. */
const char *evidence_command_within(const struct evidence *evidence, const char *selector);
/* The same for a flag that takes a function. */
const char *evidence_command_for(const struct evidence *evidence, const char *flag,
                                 uint32_t function);

/* Adds "SUBJECT 45% of the CPU time." The result is valid until the next finding is added. */
struct finding *evidence_add_share(const struct evidence *evidence, const char *kind,
                                   const char *subject, struct weight weight, const char *advice);

/* After heap_summarize. */
void find_heap_use(const struct evidence *evidence);
void find_uneven_ranks(struct evidence *evidence);
void find_uneven_threads(struct evidence *evidence);
void find_costly_waits(struct evidence *evidence);
/* After those three. It tells whether threads are mostly off the CPU. */
bool find_costly_activities(const struct evidence *evidence);
void find_limited_loops(const struct evidence *evidence);
/* After that one. */
void find_hot_code(const struct evidence *evidence);
/* For a comparison. */
void find_changes(const struct evidence *evidence);

#endif
