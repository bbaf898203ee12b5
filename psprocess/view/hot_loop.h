/* A hot loop: its samples, what its code shows, and what most likely limits it. */
#ifndef PSPROCESS_VIEW_HOT_LOOP_H
#define PSPROCESS_VIEW_HOT_LOOP_H

#include "psprocess/code/loop_facts.h"
#include "psprocess/code/producer.h"

/* All NULL where the evidence is weak. */
struct loop_limit {
        const char *kind;   /* a fixed word for scripts: "order", "division" */
        const char *clause; /* "walks memory in the wrong order" */
        const char *brief;  /* "a loop in the wrong order" */
        const char *evidence;
        const char *advice;
};

struct hot_loop {
        uint32_t function; /* whose machine code holds it */
        uint64_t address;  /* of its first instruction */
        const char *place; /* "solve.c:12", its hottest line; or "0x11a0 in solver" */
        const char *name;  /* that function's, or in a library's template the user's */
        const char *label; /* "solve at solve.c:12" */
        uint32_t line;
        struct source_excerpt source; /* its lines in that file, without weights */
        struct weight *weights;       /* with its calls of system libraries */
        bool has_inner_loops;         /* which its weights and facts leave out */
        double called_share;          /* of its first event, in those calls */
        const char *callee;           /* the heaviest of them, or NULL */
        struct loop_facts facts;
        const char *width; /* "scalar", "256-bit", "partly 128-bit" or "SVE" */
        struct build_flags build;
        bool is_unoptimised;
        bool is_for_narrower_cpu;
        struct loop_limit limit;
};

struct hot_loops {
        bool are_found;
        unsigned cpu_vector_bits;   /* the least of the machines'; 0 if any is unknown */
        double unread_share;        /* of the samples, in heavy functions without instructions */
        VEC(struct hot_loop) found; /* the heaviest first */
};

#endif
