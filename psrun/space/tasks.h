/* Processes and threads as they come and go, and what each process has mapped. */
#ifndef PSRUN_SPACE_TASKS_H
#define PSRUN_SPACE_TASKS_H

#include "psprof/table.h"
#include "psrun/proc/thread_state.h"
#include "psrun/space/image.h"
#include "psrun/space/jit.h"
#include "psrun/space/ranges.h"

struct process {
        struct tasks *tasks; /* that it is among */
        int32_t pid;
        int32_t parent_pid; /* 0 unless its start was seen */
        char *program;
        char *command_line;     /* quoted as for a shell; NULL until it has been read */
        bool command_is_sought; /* since its last exec */
        struct jit_origin origin;
        uint64_t stray_address;  /* the latest that was in no mapping, or 0 */
        uint64_t searched_ns;    /* when generated code was last sought at one in vain */
        uint64_t refreshed_ns;   /* when reading its mappings from /proc last did not help */
        range_vec mappings;      /* of images; the owner of anonymous code is NULL */
        size_t last_mapping;     /* a guess at the index of the next one to be sought */
        struct image *anonymous; /* made when first needed */
        bool text_is_settled;    /* no file's code can have moved since psrun last looked */
        VEC(struct thread *) live_threads;
        uint32_t next_number;
        size_t thread_count; /* ended ones too */
        struct usage_reading {
                uint64_t time_us; /* 0 before the first */
                uint64_t cpu_ms;
                uint64_t resident_kb;
        } usage; /* the latest */
        struct heap_reading {
                uint64_t bytes;      /* live now */
                uint64_t most_bytes; /* since the latest usage reading */
        } heap;
};

struct thread {
        struct process *process;
        int32_t tid;
        uint32_t number;
        uint32_t gone;  /* the earlier threads of its process that had ended when it began */
        uint32_t index; /* in tasks.threads */
        char *name;
        char *affinity;
        uint64_t samples;
        uint64_t running_samples;
        uint64_t cpu_ns;
        uint64_t earlier_cpu_ns;    /* the part that belongs to earlier intervals */
        uint64_t unplaced_samples;  /* runnable ones from before its first sample with a place */
        struct transfers transfers; /* at its process's latest usage reading */
        struct transfers agent_transfers; /* that are yet to be taken off those */
        struct transfers moved;           /* the program's own, in this interval */
        /* Indexes into the recorder's profile, plus one, or 0: */
        struct thread_indexes {
                uint32_t labels;                   /* its set with no other label */
                uint32_t last[THREAD_BLOCKED + 1]; /* by state, the sample that a record repeats */
        } recorded;
        bool ended;
        bool active; /* it had a record in this interval */
};

struct tasks {
        struct images *images;
        VEC(struct thread *) threads; /* of this interval, in the order of their starts */
        struct table threads_by_id;   /* the latest of each id, even if it has ended */
        struct table processes_by_id;
        uint64_t start_epoch_ns;
};

void tasks_init(struct tasks *tasks, struct images *images);
void tasks_deinit(struct tasks *tasks);
/* Starts an interval: forgets what has ended, and the others' samples. */
void tasks_prune(struct tasks *tasks);

/* NULL if there has been none. */
struct thread *tasks_find_thread(const struct tasks *tasks, int32_t pid, int32_t tid);
struct process *tasks_find_process(const struct tasks *tasks, int32_t pid);
/* The latest thread of these ids, since records can trail its end; else a new one. */
struct thread *tasks_thread(struct tasks *tasks, int32_t pid, int32_t tid);

void tasks_start(struct tasks *tasks, int32_t pid, int32_t tid, const struct record *start);
void tasks_exec(struct tasks *tasks, int32_t pid, const char *name);
void tasks_map(struct tasks *tasks, int32_t pid, const struct mapping_record *mapping);
/* Where a user-mode address of the process lies now. */
struct place tasks_place(struct tasks *tasks, struct process *process, uint64_t run_address);
/* The same for a variable of the executable or a library. Any other address gives no image. */
struct place process_place_data(const struct process *process, uint64_t run_address);

void thread_set_name(struct thread *thread, const char *name);
void thread_set_usage(struct thread *thread, uint64_t cpu_ns, const char *affinity);
void thread_end(struct thread *thread);
void process_end(struct process *process);

#endif
