/* Follows threads through the kernel's records, and gives the sink those that are wanted. */
#ifndef PSRUN_SOURCE_PERF_FOLLOWER_H
#define PSRUN_SOURCE_PERF_FOLLOWER_H

#include "psprof/table.h"
#include "psrun/source/source.h"

#define THREAD_NAME_SIZE 16

struct followed_thread {
        int32_t tid;
        int32_t pid;
        /* A thread may have inherited events and been attached to as well. Only the samples of the
         * attachment to this thread, itself or an ancestor, count. 0 accepts any. */
        int32_t root;
        bool covered;        /* certain to have all of that attachment's events */
        uint64_t certain_ns; /* so are the threads that it is reported to start after this time */
        bool wanted;
        bool by_name;                /* wanted only until it runs another program */
        bool awaits_mapping;         /* it has begun an exec */
        char name[THREAD_NAME_SIZE]; /* of that exec */
        uint64_t exec_ns;
};

struct follower {
        struct sink *sink;
        const struct target *target;
        struct table threads;
        uint64_t threads_seen; /* ended ones too */
        bool machine_wide;
        bool others_hidden;
        uint64_t last_loss_ns; /* when a ring last told of lost records */
};

void follower_init(struct follower *follower, struct sink *sink, const struct target *target);
void follower_deinit(struct follower *follower);

/* These pointers are valid until the next call that takes the follower. */
struct followed_thread *follower_find(const struct follower *follower, int32_t tid);
/* Wants a thread that is running already. */
struct followed_thread *follower_want(struct follower *follower, int32_t pid, int32_t tid,
                                      bool by_name);

/* root is the thread of the attachment that wrote the record. */
void follower_add(struct follower *follower, struct record *record, int32_t root);
/* After records were lost: forgets the threads that are gone, and rereads the others' mappings. */
void follower_recover(struct follower *follower);

#endif
