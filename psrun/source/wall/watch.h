/* Turning one thread's elapsed time into samples. */
#ifndef PSRUN_SOURCE_WALL_WATCH_H
#define PSRUN_SOURCE_WALL_WATCH_H

#include "psrun/proc/awaited.h"
#include "psrun/source/source.h"
#include "psrun/source/wall/holders.h"
#include "psrun/source/wall/kernel_time.h"

/* What the watches of all threads share. */
struct watcher {
        struct sink *sink;
        uint64_t period_ns;
        bool takes_stacks;
        bool by_timer;            /* the CPU clock is a timer, which advances by the tick */
        uint64_t enabled_boot_ns; /* since when it has watched, by CLOCK_BOOTTIME */
        text_buffer stacks[2];    /* room for a copy, and for a longer one */
        uint64_t runnable_ns;     /* of all threads, so far */
        uint64_t late_gap_ns;     /* a longer gap between looks means that psrun was held up */
        struct holders holders;
        struct socket_names sockets;
};

struct watch {
        int32_t pid;
        int32_t tid;
        bool begun;
        bool ended;
        bool end_was_told; /* by a record */
        /* As records told them, or 0: */
        uint64_t born_ns, died_ns;
        uint64_t samples;   /* of any source */
        size_t stack_bytes; /* what a copy starts with, if more than the usual */
        uint64_t looked_ns;
        struct schedule schedule;
        bool still_blocked;     /* it has not run since its latest blocked sample */
        struct awaited awaited; /* in that sample */
        struct holder holder;
        /* Time that is yet to become samples: */
        int64_t blocked_ns;
        uint64_t runnable_ns;
        uint64_t late_ns;        /* the late gaps between looks, since its last blocked sample */
        uint64_t looked_samples; /* samples, at the last look */
        uint64_t gone_ns;        /* when it was found to have ended, if that look was late */
        /* The CPU clock's samples arrive late, so they are compared with the running time of then:
         */
        uint64_t settled_ns;
        uint64_t settled_running_ns;
        struct kernel_time kernel;
};

void watch_deinit(struct watch *watch);

/* Gives the sink the time that the thread has spent off the CPU since the last look. The first
 * look only begins the account. */
void watch_look(struct watcher *watcher, struct watch *watch);
/* Takes each of the thread's running samples, just after the sink did. */
void watch_observe(struct watcher *watcher, struct watch *watch, const struct record *record);
/* Gives it the rest, once the CPU clock's source has given all of its own samples. */
void watch_settle(struct watcher *watcher, struct watch *watch);
/* After that, the time that it has no samples for because psrun was held up. */
uint64_t watch_take_missed_ns(const struct watcher *watcher, struct watch *watch);
/* The same so far, for a thread that lives on. Neither gives any time twice. */
uint64_t watch_take_late_ns(struct watch *watch);

#endif
