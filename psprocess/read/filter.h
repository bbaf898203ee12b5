/* Deciding what --only keeps. */
#ifndef PSPROCESS_READ_FILTER_H
#define PSPROCESS_READ_FILTER_H

#include "psprocess/read/read.h"
#include "psprof/text.h"

/* A rank's number follows this, at the end of a thread or process: "process=7@rank=3". */
#define FILTER_RANK_MARK "@rank="

struct selection {
        const struct read_options *options;
        bool *matched; /* for each filter, whether it has matched anything */
};

void selection_init(struct selection *selection, const struct read_options *options);
void selection_deinit(struct selection *selection);

/* By rank, host, program, process and thread. */
bool selection_keeps_task(struct selection *selection, const struct document *document,
                          const struct task *task);
bool selection_keeps_module(struct selection *selection, const char *path);
/* NULL is a running thread's. */
bool selection_keeps_state(struct selection *selection, const char *state);

/* Fails if a filter matched nothing. */
bool selection_check(const struct selection *selection, struct error *err);
/* Appends "--only rank=3 --only module=libm". */
void selection_print(const struct selection *selection, text_buffer *text);

#endif
