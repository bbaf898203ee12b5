/* A session: one measurement from its start to its last document, whatever the target. */
#ifndef PSRUN_SESSION_SESSION_H
#define PSRUN_SESSION_SESSION_H

#include "psrun/output/publish.h"
#include "psrun/session/children.h"
#include "psrun/session/plan.h"
#include "psrun/session/resources.h"
#include "psrun/session/thread_poll.h"

/* What a session does by the clock, in the order in which things that are due together happen. */
enum session_timer {
        TIMER_BEGIN,
        TIMER_THREAD_POLL,
        TIMER_RESOURCES,
        TIMER_USAGE,
        TIMER_END,
        TIMER_INTERVAL,
        TIMER_CHECKPOINT,
        TIMER_COUNT
};

/* Its parts point into it, so it cannot be moved. The order of calls: init; start; wait and
 * advance, again and again while advance gives true; stop; finish; deinit. */
struct session {
        const struct options *options;
        const struct executable *executable; /* NULL unless a command is launched */
        struct target target;
        struct job job;
        struct machine machine;
        struct plan plan;
        struct publisher publisher;
        struct thread_poll thread_poll;
        struct unmeasured_children children;
        struct resource_poll resources;
        struct run_description run;
        int32_t pid; /* that names the documents */
        char *user;
        char md5[MD5_TEXT_SIZE];

        uint64_t due_ns[TIMER_COUNT]; /* UINT64_MAX for never */
        uint64_t start_ns;
        struct cpu_time interval_start_cpu;
        uint64_t earlier_samples; /* of the intervals that are closed */
        uint64_t earlier_lost;
        bool is_privileged;  /* the command is setuid or the like, and runs unmeasured */
        bool measuring;      /* the delay is over */
        bool paused;         /* by the program */
        bool was_paused;     /* during this interval */
        bool target_is_gone; /* the attached processes have all ended */
        bool ended;          /* as asked, by --duration or --max-samples */
        bool write_failed;   /* for an interval; the user has been told */
};

/* What a session measures. All that it points to must outlive the session. */
struct session_subject {
        enum run_target kind;
        const struct executable *executable; /* of a launched command, else NULL */
        const char *path;                    /* the executable for the documents, or NULL */
        char *const *arguments;              /* the command line for the documents */
};

/* How the target ended. */
struct session_outcome {
        enum ending ending;
        int status;
        struct rusage usage; /* of a command that has ended */
};

/* options must outlive the session. All zeroes, or a session that failed, can be deinited. */
bool session_init(struct session *session, const struct options *options,
                  const struct session_subject *subject, struct error *err);
void session_deinit(struct session *session);

/* Refuses what cannot be measured or written, or starts to measure. pid names the documents, and
 * for a command is the held child. */
bool session_start(struct session *session, int32_t pid, struct error *err);
/* Sleeps until something is due, or until fd can be read, and tells whether it can. */
bool session_wait(struct session *session, int fd);
/* Takes in records and does what is due. False once measuring is over. */
bool session_advance(struct session *session);
/* Pauses or resumes the measuring, at the program's request. */
void session_set_paused(struct session *session, bool paused);
/* Has the next advance write a checkpoint. */
void session_request_checkpoint(struct session *session);
/* Stops the sources, after a last look at the threads. Call it before the command is reaped. */
void session_stop(struct session *session);
/* Writes the last documents, after session_stop. */
bool session_finish(struct session *session, const struct session_outcome *outcome,
                    struct error *err);

static inline bool session_is_attached(const struct session *session)
{
        return session->target.kind == TARGET_PROCESSES;
}

#endif
