/* What psrun --heap found: the totals, and the lines of the user's own code that they are for. */
#ifndef PSPROCESS_VIEW_HEAP_H
#define PSPROCESS_VIEW_HEAP_H

#include "psprof/heap.h"

struct report;

/* Amounts are those of one run. */
struct heap_figure {
        double amount;
        double error; /* half the width of its 95% interval; 0 if it is exact */
};

/* A line of the user's that allocates, by itself or through libraries. */
struct heap_site {
        uint32_t stack; /* its ID among the own places' sites */
        uint32_t function;
        const char *name;
        const char *place; /* "solve.c:12", or its module */
        struct heap_figure figures[HEAP_EVENT_COUNT];
        /* Of an owner: */
        double share;
        const char *size;
};

typedef VEC(struct heap_site) heap_site_vec;

struct heap_summary {
        bool is_known;
        bool is_unfinished; /* a run was killed or had not ended, so what is live may be no leak */
        bool misses_frees;
        uint32_t events[HEAP_EVENT_COUNT]; /* among the profile's, or NO_INDEX */
        struct heap_figure totals[HEAP_EVENT_COUNT];
        size_t process_count;            /* of a run, that have a peak */
        struct heap_figure largest_peak; /* of one process, */
        const char *largest_holder;      /* and which that is */
        heap_site_vec owners;            /* of the peak, or of the heap's event that leads */
        enum heap_event owned;
        string_vec sentences; /* the totals, in words */
};

/* "At peak", "Leaked": what the owners own. */
extern const char *const heap_owner_titles[HEAP_EVENT_COUNT];

/* Fills in the report's heap, once its own places are known. */
void heap_summarize(struct report *report);
/* The sites of the samples in those label sets, or with NULL of all, heaviest first by one event.
 */
void heap_sites_find(struct report *report, const bool *sets, enum heap_event by,
                     heap_site_vec *sites);

/* "812 MB" or "3.1 million", by the event's unit. */
const char *heap_amount_text(struct report *report, enum heap_event event, double amount);
/* The same, and "+/- 38 MB" unless that is too little to show. */
const char *heap_figure_text(struct report *report, enum heap_event event,
                             struct heap_figure figure);

#endif
