/* The record stream: all that sources have to tell, and the sink that takes it. */
#ifndef PSRUN_STREAM_RECORD_H
#define PSRUN_STREAM_RECORD_H

#include "psprof/elf.h"
#include "psprof/profile.h"
#include "psrun/stream/heap.h"

/* Enough for the integer registers of x86-64 and aarch64. */
#define REGISTER_COUNT 32

/* Marks a function of psprof's that stays on the program's stacks. It is no caller in a profile. */
#define LEFT_OUT_SECTION "psprof_left_out"
#define LEFT_OUT_OF_STACKS __attribute__((section(LEFT_OUT_SECTION)))

/* A thread's user-mode state, for unwinding. */
struct user_context {
        uint64_t pc;
        uint64_t registers[REGISTER_COUNT]; /* by DWARF number */
        uint64_t known;                     /* bit N: registers[N] holds a value */
        bool is_32_bit;
        const unsigned char *stack; /* a copy of the bytes from stack_address up */
        uint64_t stack_address;
        size_t stack_size;
        size_t stack_room; /* the bytes that were asked for; fewer came if no more could be read */
        size_t stack_room_max; /* the most that another setting would give; 0 if neither is known */
        /* A second copy: of the outer end of a long stack, or of the one that a signal left. */
        const unsigned char *outer_stack;
        uint64_t outer_address;
        size_t outer_size;
        /* What following the frame pointer gave as return addresses, innermost first. */
        const uint64_t *chain;
        size_t chain_count;
        /* If set, the copy can be made longer: this does so, or gives false. */
        bool (*extend)(void *owner);
        void *owner;
};

struct sample_record {
        uint32_t event; /* an index into the measurement's events */
        /* Its samples are 1, and a timer's overruns. An amount of 0 is that many periods. */
        struct weight weight;
        uint64_t address; /* 0 in the kernel: somewhere in it */
        /* If not 0: its samples fell at unknown times from then until the record's. */
        uint64_t since_ns;
        bool in_kernel;
        bool is_exact;            /* the CPU vouches that this instruction caused the event */
        bool outside;             /* in another PID namespace: nothing more is known or read */
        bool may_precede_mapping; /* the records of its mappings may be late, or never come */
        /* It has no place of its own, but that of the thread's latest sample in the same state, or
         * for a runnable thread in any state. */
        bool repeats;
        const char *labels[LABEL_COUNT]; /* the texts of plain labels, or NULL */
        /* The recorder bounds the number of these. It makes labels of them. A blocked sample that
         * repeats has its own. */
        struct sample_waits {
                const char *file;
                const char *lock_text; /* for a wait that has no lock's address */
                uint64_t lock;
                uint64_t held_lock;
        } waits;
        const struct user_context *context; /* with call stacks, else NULL */
        const uint64_t *kernel_callers;     /* return addresses, innermost first */
        size_t kernel_caller_count;
};

/* Executable memory. It replaces whatever the process had at those addresses. */
struct mapping_record {
        uint64_t start;
        uint64_t size;
        uint64_t file_offset;
        const char *path; /* as /proc/PID/maps gives it: a path, "[vdso]", or "" if anonymous */
        uint64_t device;  /* as makedev gives it; with inode, 0 if unknown */
        uint64_t inode;
        unsigned char build_id[BUILD_ID_MAX];
        size_t build_id_size; /* 0: the recorder reads it from the file */
        uint64_t time_ns;     /* the record's, which the recorder fills in */
};

struct heap_record {
        enum heap_change change;
        uint64_t address;
        uint64_t size;
        uint64_t interval;                  /* by which a block was chosen */
        const struct user_context *context; /* within the agent, if the change has a stack */
};

/* An event's count so far in this interval. */
struct count_record {
        uint32_t event;
        uint64_t value; /* already scaled up */
        double share;   /* of the time for which it had a counter; 0 means not counted */
};

enum record_kind {
        RECORD_SAMPLE,
        RECORD_HEAP,
        RECORD_MAPPING,
        RECORD_THREAD_START, /* pid == tid: a process, which inherits parent_pid's mappings */
        RECORD_THREAD_END,   /* a process ends with its last thread */
        RECORD_PROCESS_END,  /* with all its threads */
        RECORD_EXEC,         /* drops the process's mappings */
        RECORD_THREAD_NAME,
        RECORD_THREAD_USAGE,
        RECORD_AGENT_READS, /* which are not the program's I/O */
        RECORD_LOSS,
        RECORD_COUNT, /* of one thread, or of all with pid and tid 0; it replaces the previous one
                       */
        RECORD_DIAGNOSTIC,
};

/* A source delivers each process's records in the order in which they happened. A thread that is
 * met before its start is created then. Pointers need be valid only during sink_add. */
struct record {
        enum record_kind kind;
        int32_t pid;
        int32_t tid;
        uint64_t time_ns; /* by CLOCK_MONOTONIC; 0 for just now */
        union {
                struct sample_record sample;
                struct heap_record heap;
                struct mapping_record mapping;
                struct {
                        int32_t parent_pid; /* 0 if unknown */
                        int32_t parent_tid;
                        uint64_t epoch_ns; /* of one that was running already, or 0 */
                } start;
                const char *name; /* RECORD_EXEC and RECORD_THREAD_NAME */
                struct {
                        uint64_t cpu_ns;      /* so far; 0 if unknown */
                        const char *affinity; /* "0-3,8", or NULL */
                } usage;
                struct {
                        uint64_t bytes;
                        uint64_t calls;
                } reads;
                struct {
                        uint32_t event;
                        uint64_t samples;
                        bool mappings_too; /* other records may be among those lost */
                } loss;
                struct count_record count;
                const struct diagnostic *diagnostic;
        };
        /* From the agent, beside class perf. The two sources' records are in no common order, so
         * the agent's processes and mappings are kept apart, and serve only to unwind its stacks.
         */
        bool is_for_heap;
};

/* Whatever takes records begins with this. */
struct sink {
        void (*take)(struct sink *sink, const struct record *record);
};

static inline void sink_add(struct sink *sink, const struct record *record)
{
        sink->take(sink, record);
}

/* Adds a row of diagnostic_table.h. unsampled_ns is the CPU time that was missed for this cause. */
PRINTF_LIKE(4)
void sink_diagnose(struct sink *sink, uint64_t unsampled_ns, const char *code, const char *format,
                   ...);
void sink_diagnose_with(struct sink *sink, uint64_t unsampled_ns, struct wording wording,
                        const char *argument);

#endif
