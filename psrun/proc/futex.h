/* Telling what a blocked thread's futex is, from the call's arguments and the memory around it. */
#ifndef PSRUN_PROC_FUTEX_H
#define PSRUN_PROC_FUTEX_H

#include <stdbool.h>
#include <stdint.h>

enum futex_kind {
        FUTEX_UNKNOWN,
        FUTEX_IDLE,       /* a condition, a semaphore, a barrier or a join */
        FUTEX_PLAIN_LOCK, /* it has no owner to read: inside glibc, or libgomp's */
        FUTEX_MUTEX,      /* glibc's pthread_mutex_t */
        FUTEX_RWLOCK,     /* and its pthread_rwlock_t */
};

struct futex {
        enum futex_kind kind;
        uint64_t address; /* of the whole lock, which for an rwlock lies before the futex's word */
};

struct futex_call {
        uint64_t address;
        uint32_t operation;
        uint32_t expected;
        bool has_timeout;
};

/* The 32-bit words from FUTEX_WORDS_BEFORE before a futex's own. Zeroes where unreadable. */
#define FUTEX_WORDS_BEFORE 3
#define FUTEX_WORDS 17
struct futex_memory {
        uint32_t words[FUTEX_WORDS];
        bool is_refused; /* psrun may not read the process's memory at all */
};

struct futex futex_classify(struct futex_call call, const struct futex_memory *memory);

struct lock_owner {
        int32_t tid;       /* in the process's own PID namespace; 0 if none, or not known */
        bool is_contended; /* its release would wake a waiter */
};

/* memory is that around the lock's address. An rwlock's owner is its writer. */
struct lock_owner futex_owner(enum futex_kind kind, const struct futex_memory *memory);

void probe_futex_memory(int32_t tid, uint64_t address, struct futex_memory *memory);

#endif
