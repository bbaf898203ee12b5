/* Transforms: each takes a symbolized profile, changes its samples, and says so in a diagnostic. */
#ifndef PSPROCESS_TRANSFORM_TRANSFORM_H
#define PSPROCESS_TRANSFORM_TRANSFORM_H

#include "psprocess/symbols/locks.h"
#include "psprocess/transform/rules.h"

/* If one profile has cycles where the other has only a CPU clock, turns those cycles into CPU time.
 * Only the spool's temporary file can fail. */
bool clocks_reconcile(struct profile *a, struct profile *b, struct error *err);

/* Moves samples back to the instructions that caused them. This adds locations, so the profile must
 * then be symbolized again. */
void skid_correct(struct profile *profile, const struct symbol_options *options);

/* Gives the stacks their contexts, and the heap's blocks to the allocator's callers. */
void stacks_prepare(struct profile *profile, const struct activity_rules *rules);

/* What the views will tell apart, for the pool to keep spreads of. Each has an ID for each stack.
 */
struct spread_rows {
        const uint32_t *functions;
        const uint32_t *call_sites;
};

/* After that, one of these two empties the spool. The first gives each document its samples back,
 * with at most so many timed ones. */
bool spool_restore(struct profile *profile, size_t timed_samples, struct error *err);
/* This does so for the extreme documents, and pools the others. Their timed samples are thinned as
 * for a job of job_documents. */
bool spool_pool(struct profile *profile, const struct activity_rules *rules,
                struct spread_rows rows, size_t job_documents, struct error *err);

/* Then this joins OpenMP workers' stacks. With labels, which takes a profile that was read with
 * ACTIVITY_LABELS, threads get roles and samples activities and uses. */
void activities_assign(struct profile *profile, const struct activity_rules *rules, bool labels);
/* Leaves out the samples of other activities than wanted, which has a bit for each. */
bool activities_select(struct profile *profile, unsigned wanted, struct error *err);

/* Keeps the samples that match one of the filters of each label. Fails if there are none. */
bool waits_select(struct profile *profile, const wait_filter_vec *filters, struct error *err);

/* Leaves only what the timed samples put in [from_us, to_us) of each run, and cuts the documents'
 * times to that. Every document must have a timeline. flags is for the note. */
void range_select(struct profile *profile, uint64_t from_us, uint64_t to_us, const char *flags);
/* Removes the samples of no weight, with their timed samples. */
void samples_drop_empty(struct profile *profile);

/* What a set of patterns matches. */
struct code_match {
        bool *functions;
        bool *calls; /* by location: its callee matches, though a tail call may leave no frame */
};

/* Keeps the samples whose stacks have a match, or else those that have none. flags is for the note.
 */
void stacks_select(struct profile *profile, struct code_match match, bool keeps_matches,
                   const char *flags);
/* "12 of 48 samples (25.00%)", for a note. */
const char *samples_describe_part(struct profile *profile, struct weight part, struct weight whole);

/* Sets each frame's is_own: its file is in one of the folders or, with none, in no system folder.
 */
void own_code_mark(struct profile *profile, const struct activity_rules *rules,
                   const string_vec *folders);

/* These three take frames out, and give their samples to the callers. Contexts stay valid. */
void functions_hide(struct profile *profile, const bool *functions, const char *flags);
void own_code_keep(struct profile *profile);
/* Before the other two. */
void stacks_start_at_main(struct profile *profile);

/* A step of activities_assign, which gives false if there was no worker's stack to join. */
bool openmp_join(struct profile *profile);

#endif
