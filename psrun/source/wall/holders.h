/* Which threads hold the contended mutexes, so that their samples can say so. */
#ifndef PSRUN_SOURCE_WALL_HOLDERS_H
#define PSRUN_SOURCE_WALL_HOLDERS_H

#include "psrun/proc/futex.h"
#include "psrun/proc/thread_state.h"

#define CONTENDED_LOCKS_MAX 16
#define SLEEPERS_MAX 8

/* Waiters of one lock, as a look found them. While none of them runs, it has not been released. */
struct sleepers {
        size_t count;
        struct sleeper {
                int32_t tid;
                uint64_t turns;
        } items[SLEEPERS_MAX];
};

struct contended_lock {
        int32_t pid;
        int32_t reader; /* a thread by which to read its memory */
        struct futex futex;
        uint64_t waited_ns; /* when a thread was last seen to wait for it */
        int32_t owner;      /* as of read_ns; as in struct lock_owner */
        uint64_t read_ns;
        uint64_t since_ns;                /* that owner has held it from then without a break */
        struct sleepers earlier, current; /* of the last whole look, and of the one under way */
};

/* All zeroes is empty. */
struct holders {
        size_t count;
        struct contended_lock items[CONTENDED_LOCKS_MAX];
};

/* What is known of one thread as a holder. It starts as its ids and zeroes. */
struct holder {
        int32_t pid;
        int32_t tid;
        int32_t inner_tid; /* in its own PID namespace; 0 until needed, and -1 if not to be had */
        uint64_t address;  /* of the lock that it was last seen to own */
        uint32_t history;  /* a bit for each look at which it was on a CPU: whether it owned that */
        unsigned turn;     /* among the locks that it holds at once */
};

/* A look calls this for each thread that waits for a lock, and then holders_read once. */
void holders_add_waiter(struct holders *holders, int32_t pid, int32_t tid, struct futex futex,
                        uint64_t turns);
void holders_read(struct holders *holders);
/* After that, for each thread that is not still blocked. */
void holder_weigh(const struct holders *holders, struct holder *holder);

/* Each of these gives the address of a lock that the thread holds while others wait, or 0. */

/* As the last look found it, and if it has held it since a time. */
uint64_t holder_lock_since(const struct holders *holders, struct holder *holder, uint64_t time_ns);
/* For a blocked thread, read anew. */
uint64_t holder_lock_now(const struct holders *holders, struct holder *holder);
/* At the time of one of its running samples. */
uint64_t holder_lock_at(const struct holders *holders, struct holder *holder, uint64_t time_ns);

#endif
