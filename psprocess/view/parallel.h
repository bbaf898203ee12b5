/* How a parallel run spent its time: by process, by OpenMP region, and as the efficiencies of the
 * POP method. Times are amounts of the first event, summed over the runs. */
#ifndef PSPROCESS_VIEW_PARALLEL_H
#define PSPROCESS_VIEW_PARALLEL_H

#include "psprof/profile.h"

struct report;

/* The threads of one process in one run, without its helpers. */
struct team {
        uint32_t run;
        uint32_t rank;    /* a value of LABEL_RANK */
        uint32_t lead;    /* the thread that calls MPI, or else the first */
        uint32_t members; /* the most that there were at once */
        uint32_t threads; /* that have a part in the work */
        uint32_t openers; /* of OpenMP regions, */
        uint32_t workers; /* and those that the run-time started for them */
        bool uses_mpi;
        bool counts;    /* it is a rank's main process, or a part of the job that has no ranks */
        uint32_t place; /* then, which of its run's ranks it is */
        double seen;    /* the elapsed time that the samples show, without MPI's start-up */
        double outside; /* the part of that outside MPI */
        double busy;    /* of all openers and workers together, outside MPI and not idle */
        double serial;  /* of all openers together, outside MPI and outside regions */
};

struct parallel_region {
        const char *label;
        const char *brief; /* "the region at solve.c:12" */
        uint32_t function; /* its body, or else the function that opens it */
        double busy;       /* of all its threads together */
        double waiting;
        double longest;     /* the sum over the teams of their busiest thread's work, */
        double excess;      /* of what that has above their mean, */
        double sure_excess; /* and of the excesses that chance cannot explain */
        uint32_t busiest;   /* the thread with the greatest excess, */
        double busiest_work, busiest_excess;
};

struct serial_function {
        uint32_t function;
        double own;  /* of the openers */
        double idle; /* of their workers meanwhile */
};

struct rank_time {
        const struct team *team; /* in the first run */
        uint32_t runs;           /* that have it */
        double seen;
        double outside; /* with unseen */
        double excess;  /* of that over its run's mean */
        double unseen;  /* off the CPU or in the kernel, while another rank waited in MPI */
};

typedef VEC(struct rank_time) rank_time_vec;

/* A factor is NAN where it is not known. */
struct efficiency {
        const char *obstacle; /* why there is none at all, or NULL */
        double parallel, load_balance, communication, openmp;
        double serial, regions; /* the factors of openmp */
        bool has_mpi, has_openmp;
        uint32_t runs;
        int32_t job_size;                           /* in ranks */
        rank_time_vec ranks;                        /* those that have documents */
        uint32_t rank_runs;                         /* the sum of their runs */
        bool sees_peers;                            /* some run has two or more of them */
        double elapsed, most_outside, mean_outside; /* taken in each run, and then summed */
        double capacity, idle, serial_idle;         /* of OpenMP's threads, outside MPI */
        uint32_t team_count;                        /* of those that have workers */
};

struct parallel {
        double unit_seconds;    /* for one unit of the first event; 0 if that is not time */
        uint32_t runs;          /* that sampled the first event */
        bool sizes_differ;      /* the runs have different numbers of ranks */
        VEC(struct team) teams; /* by run and rank */
        VEC(struct parallel_region) regions;     /* by waiting */
        VEC(struct serial_function) serial_code; /* by idle */
        struct efficiency efficiency;
};

/* An amount of the first event, as the seconds of one run. */
static inline double parallel_seconds(const struct parallel *parallel, double amount)
{
        return amount * parallel->unit_seconds / parallel->runs;
}

/* Fills in the report's teams, regions and serial code. */
void teams_measure(struct report *report);

/* Of the runs for which wanted is true, or with NULL of all. Release its ranks with vec_deinit. */
struct efficiency efficiency_measure(const struct report *report, const bool *wanted);
/* The ranks that a run had, or 1. */
int32_t efficiency_job_size(const struct report *report, uint32_t run);
/* False unless the runs differ in that. */
bool efficiency_sizes_differ(const struct report *report, int32_t *least, int32_t *most);

#endif
