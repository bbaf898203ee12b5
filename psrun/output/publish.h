/* Putting a run's documents in place: checkpoints, the documents that close each interval, and
 * the pruning of old ones. No name is ever given to less than a whole, valid document. */
#ifndef PSRUN_OUTPUT_PUBLISH_H
#define PSRUN_OUTPUT_PUBLISH_H

#include <sys/types.h>

#include "psrun/output/file_names.h"
#include "psrun/record/snapshot.h"

struct published_file {
        char *path;
        uint64_t interval;
};

struct publisher {
        const struct options *options;
        struct file_names file_names;
        uint64_t interval;                /* from 1 with --every, else 0 */
        char *checkpoint_path;            /* this interval's, once it has one */
        pid_t checkpoint_writer;          /* or 0 */
        bool checkpoint_failed;           /* and the user has been told */
        VEC(struct published_file) files; /* the last interval's, and those that --keep may prune */
        uint64_t document_count;
};

/* options and job must outlive the publisher. */
bool publish_init(struct publisher *publisher, const struct options *options,
                  const char *default_prefix, const struct job *job, struct error *err);
void publish_deinit(struct publisher *publisher);
/* The newest checkpoint or document that is in place, or NULL. It allocates nothing. */
const char *publish_last_document(struct publisher *publisher);

/* Whether the documents of process pid could be written. */
bool publish_check(const struct publisher *publisher, int32_t pid, struct error *err);
/* Writes the interval so far as one document, mostly in the background. Says so if that fails.
 * False if the one before is still being written. */
bool publish_checkpoint(struct publisher *publisher, struct recorder *recorder,
                        const struct run_description *run);
/* Writes the interval's documents in place of its checkpoint, and moves on to the next. */
bool publish_interval(struct publisher *publisher, struct recorder *recorder,
                      const struct run_description *run, struct error *err);
/* After a failure of that: removes the parts that were written, so that none is counted twice. */
void publish_withdraw_interval(struct publisher *publisher);
/* After the last publish_interval has failed: tries the folder for temporary files instead, and
 * adds to err where the document went. */
void publish_rescue(const struct publisher *publisher, struct recorder *recorder,
                    const struct run_description *run, struct error *err);
/* Writes one thread's document alone. thread is its number in the name. */
bool publish_thread(struct publisher *publisher, struct recorder *recorder,
                    const struct run_description *run, struct document_scope scope, uint32_t thread,
                    struct error *err);

#endif
