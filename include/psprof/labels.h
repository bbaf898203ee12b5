/* Labels: what tells samples apart beside their stack and their event. */
#ifndef PSPROF_LABELS_H
#define PSPROF_LABELS_H

#include <string.h>

#include "psprof/activity.h"
#include "psprof/table.h"
#include "psprof/transfers.h"

/* Things in a profile refer to each other by index. */
#define NO_INDEX UINT32_MAX

enum label {
        LABEL_NONE,
        LABEL_THREAD,
        LABEL_PROCESS,
        LABEL_RANK,
        LABEL_HOST,
        LABEL_PROGRAM,
        LABEL_RUN,      /* the value's number is an index into the profile's runs, */
        LABEL_DOCUMENT, /* its documents, */
        LABEL_TASK,     /* or its one document's tasks */
        LABEL_STATE,    /* one of thread_state_words; none for a running thread */
        LABEL_SYSTEM_CALL,
        LABEL_FILE, /* the file, pipe or socket that a blocked thread waits for */
        /* The lock that it waits for, and one that a thread holds while others wait. The text is an
         * address, "file lock on PATH" or NOT_A_LOCK. For a variable, the value's number is its
         * module's index plus one, and the address is that of the ELF file. */
        LABEL_LOCK,
        LABEL_HELD_LOCK,
        LABEL_LIFETIME, /* of allocated blocks: HEAP_SHORT_LIFE, or none */
        LABEL_POOL,     /* in place of OWNER_LABELS; the value's number is a thread's kind */
        LABEL_ACTIVITY, /* psprocess works these two out */
        LABEL_USE,
        LABEL_COUNT,
};

#define LABEL_BIT(label) (1U << (label))
/* Those that tell a run's ranks or threads apart. */
#define OWNER_LABELS                                                                               \
        (LABEL_BIT(LABEL_THREAD) | LABEL_BIT(LABEL_PROCESS) | LABEL_BIT(LABEL_RANK) |              \
         LABEL_BIT(LABEL_HOST) | LABEL_BIT(LABEL_PROGRAM) | LABEL_BIT(LABEL_DOCUMENT) |            \
         LABEL_BIT(LABEL_TASK))
#define STATE_LABELS (LABEL_BIT(LABEL_STATE) | LABEL_BIT(LABEL_SYSTEM_CALL))
#define WAIT_LABELS (LABEL_BIT(LABEL_FILE) | LABEL_BIT(LABEL_LOCK) | LABEL_BIT(LABEL_HELD_LOCK))
/* The wait is on a futex that is a condition, a semaphore, a barrier or a thread's end. */
#define NOT_A_LOCK "none"
/* The title of every lock in psrun's agent. */
#define AGENTS_LOCK "(psrun's own lock)"
/* What assigning activities, and the views of them, need from the reader. */
#define ACTIVITY_LABELS                                                                            \
        (STATE_LABELS | WAIT_LABELS | LABEL_BIT(LABEL_THREAD) | LABEL_BIT(LABEL_RANK) |            \
         LABEL_BIT(LABEL_RUN))

/* A label with an attribute is plain text. The recorder, the writer and the reader carry it from a
 * source's record to psprocess's queries without knowing what it means. */
struct label_kind {
        const char *name;
        const char *attribute;       /* of the samples element */
        const char *image_attribute; /* for values that lie in a module, or NULL */
};

extern const struct label_kind label_kinds[LABEL_COUNT];

enum thread_state { THREAD_RUNNING, THREAD_RUNNABLE, THREAD_BLOCKED };
extern const char *const thread_state_words[];

/* The first five members are its key, and are 0 where they don't apply. */
struct label_value {
        const char *text; /* of a plain label; the program of a thread or process */
        const char *host;
        int64_t number; /* a pid, a rank or an index */
        uint64_t thread;
        /* Of a thread or process; -1 if it has none. Ranks in PID namespaces may share a pid. */
        int32_t rank;
        uint32_t gone; /* of a thread, as in its task */
        const char *thread_name;
        const char *command_line;   /* of a process, or NULL */
        enum thread_role role;      /* of a thread, once activities are assigned */
        uint8_t traits;             /* its thread_traits, likewise */
        bool is_pooled;             /* of an owner: some of its samples are in the pool */
        struct transfers transfers; /* of a thread */
        const char *title;          /* "rank 3", "solver (4711)", a lock's variable */
        const char *selector;       /* what --only takes to show it alone: "rank=3" */
};

/* Of two threads. Once merged, those of a process are side by side. */
static inline bool labels_share_process(const struct label_value *a, const struct label_value *b)
{
        return a->rank == b->rank && a->host == b->host && a->number == b->number;
}

typedef TABLE(struct label_value) label_value_table;

/* For each label, the index of a value, or NO_INDEX. */
struct label_set {
        uint32_t values[LABEL_COUNT];
};

static inline struct label_set label_set_empty(void)
{
        struct label_set set;

        memset(&set, 0xff, sizeof(set));
        return set;
}

#endif
