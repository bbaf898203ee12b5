/* The record stream: all that a source tells the recorder. */
#ifndef PSRUN_STREAM_RECORD_H
#define PSRUN_STREAM_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Enough for the integer registers of x86-64 and aarch64. */
#define REGISTER_COUNT 32

/* A thread's user-mode state, for unwinding. */
struct user_context {
        uint64_t pc;
        uint64_t registers[REGISTER_COUNT]; /* by DWARF number */
        uint64_t known;                     /* bit N: registers[N] holds a value */
        bool is_32_bit;
        const unsigned char *stack; /* a copy of the bytes from stack_address up */
        uint64_t stack_address;
        size_t stack_size;
};

enum thread_state { THREAD_RUNNING, THREAD_RUNNABLE, THREAD_BLOCKED };

struct sample_record {
        uint32_t event;   /* an index into the measurement's events */
        uint32_t weight;  /* the periods that it stands for: 1, and a timer's overruns */
        uint64_t address; /* 0 in the kernel: somewhere in it */
        bool in_kernel;
        bool is_exact; /* the CPU vouches that this instruction caused the event */
        bool outside;  /* in another PID namespace: nothing more is known or read */
        enum thread_state state;
        const char *system_call;            /* of a blocked thread, or NULL */
        const struct user_context *context; /* with call stacks, else NULL */
        const uint64_t *kernel_callers;     /* return addresses, innermost first */
        size_t kernel_caller_count;
};

#define BUILD_ID_MAX 64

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
        uint64_t time_ns;     /* CLOCK_MONOTONIC, when it was seen mapped; 0 for just now */
};

enum record_kind {
        RECORD_SAMPLE,
        RECORD_MAPPING,
        RECORD_THREAD_START, /* pid == tid: a process, which inherits parent_pid's mappings */
        RECORD_THREAD_END,   /* a process ends with its last thread */
        RECORD_PROCESS_END,  /* with all its threads */
        RECORD_EXEC,         /* drops the process's mappings */
        RECORD_THREAD_NAME,
        RECORD_THREAD_USAGE,
        RECORD_LOSS,
};

/* A source delivers each process's records in the order in which they happened. A thread that is
 * met before its start is created then. Pointers need be valid only during recorder_add. */
struct record {
        enum record_kind kind;
        int32_t pid;
        int32_t tid;
        union {
                struct sample_record sample;
                struct mapping_record mapping;
                struct {
                        int32_t parent_pid; /* 0 if unknown */
                        int32_t parent_tid;
                } start;
                const char *name; /* RECORD_EXEC and RECORD_THREAD_NAME */
                struct {
                        uint64_t cpu_ns;      /* so far; 0 if unknown */
                        const char *affinity; /* "0-3,8", or NULL */
                } usage;
                struct {
                        uint32_t event;
                        uint64_t samples;
                        bool mappings_too; /* other records may be among those lost */
                } loss;
        };
};

#endif
