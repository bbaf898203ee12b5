/* The profile: documents merged in memory. Reading fills it in, and symbols then names its sites.
 */
#ifndef PSPROCESS_MODEL_PROFILE_H
#define PSPROCESS_MODEL_PROFILE_H

#include "psprof/machine.h"
#include "psprof/names.h"

/* Things refer to each other by index. All strings are in the profile's pool, hold raw bytes, and
 * are NULL where unknown. An index's value may follow the order of reading, so no output does. */
#define NO_INDEX UINT32_MAX

struct weight {
        uint64_t samples;
        uint64_t amount; /* samples times period: what shares and orders are computed from */
};

enum module_kind {
        MODULE_FILE,
        MODULE_VDSO,
        MODULE_KERNEL,
        MODULE_JIT,
        MODULE_ANONYMOUS, /* addresses here and in the next are the starts of 1 MB regions */
        MODULE_UNMAPPED,
        MODULE_HIDDEN_KERNEL,
        MODULE_OUTSIDE, /* processes in another PID namespace */
};

/* One build of one file: the same path with another build ID is another module. */
struct module {
        const char *path;
        const char *build_id; /* in hex */
        enum module_kind kind;
        uint64_t size_bytes;
        int64_t modified_ns;
        bool is_executable; /* a run's own command, which -e stands in for */
        bool is_mapped;     /* from a mapped profile: its sites are given, and have no address */
        const char *binary; /* set by symbols: the matching file that it found */
};

/* Function 0 is "??": nothing is known. */
#define UNKNOWN_FUNCTION 0

struct function {
        const char *name;   /* demangled, or "libz.so.1+0x4920" */
        const char *symbol; /* as the binary spells it */
        uint32_t module;
        const char *file; /* tells apart functions of one name */
        uint32_t line;
        uint64_t start; /* its machine code, by ELF address; size is 0 if it has none of its own */
        uint64_t size;
};

struct frame {
        uint32_t function;
        const char *file;
        uint32_t line;
};

enum unknown_cause {
        UNKNOWN_NONE,
        UNKNOWN_ANONYMOUS,
        UNKNOWN_BINARY_MISSING,
        UNKNOWN_BINARY_CHANGED,
        UNKNOWN_BINARY_UNREADABLE,
        UNKNOWN_NO_SYMBOL,
        UNKNOWN_MAPPING_LOST,
        UNKNOWN_KERNEL_HIDDEN,
        UNKNOWN_OUTSIDE,
        UNKNOWN_CAUSE_COUNT,
};

enum stack_cut { CUT_NONE, CUT_COPY, CUT_DEPTH, CUT_RULES, CUT_REGISTERS, CUT_COUNT };

/* A distinct place in the code: a sampled instruction, or a call on the way to one. */
struct site {
        uint32_t module;  /* NO_INDEX only where cut is set */
        uint64_t address; /* as the ELF file states it; for a call, inside the call instruction */
        enum stack_cut
                cut; /* not a place, but the mark at the root of a stack that was cut short */
        /* What the document itself says: of the vDSO, the kernel, JIT code and mapped profiles. */
        const char *given_function;
        const char *given_file;
        uint32_t given_line;
        /* Set by symbols. There is at least one frame. The first is the innermost inlined call, and
         * the last the function whose machine code holds the address. */
        uint32_t first_frame;
        uint32_t frame_count;
        enum unknown_cause unknown;
};

/* A node of the calling-context tree. A parent comes before its children. */
struct call {
        uint32_t parent; /* NO_INDEX at a root */
        uint32_t site;
};

enum thread_state { THREAD_RUNNING, THREAD_RUNNABLE, THREAD_BLOCKED };

/* What a thread was doing. Activity 0 is running. */
struct activity {
        enum thread_state state;
        const char *system_call;
};

/* The samples that agree in all five indexes. */
struct tally {
        uint32_t site;
        uint32_t caller; /* a call, or NO_INDEX */
        uint32_t group;
        uint16_t event;
        uint16_t activity;
        struct weight weight;
};

/* Tallies are kept apart by one thing only, so that memory follows the distinct addresses. */
enum split {
        SPLIT_NONE,
        SPLIT_THREAD,
        SPLIT_PROCESS,
        SPLIT_RANK,
        SPLIT_HOST,
        SPLIT_RUN,      /* a group's index is its run's */
        SPLIT_DOCUMENT, /* a group's index is its document's */
};

/* One thread, process, rank, host or run, in their natural order; a single one if not split. */
struct group {
        const char *label;    /* "rank 3", "solver (4711)" */
        const char *selector; /* what --only takes to show it alone: "rank=3" */
};

enum event_skid {
        SKID_NEXT,   /* a sample falls after the instruction that was slow */
        SKID_MEMORY, /* or some way after the memory access that missed */
        SKID_NONE,   /* an exact event, or precise sampling */
};

/* Samples of different events, or of different domains, are never added. */
struct sampled_event {
        const char *name;
        const char *description;
        const char *class_name; /* "PAPI, perf" if documents differ */
        const char *class_version;
        const char *domain;
        bool preset;
        bool is_time; /* amounts are nanoseconds */
        bool is_wall;
        enum event_skid skid;
        uint64_t min_period;
        uint64_t max_period;
        struct weight total;    /* of the tallies */
        struct weight left_out; /* by --only, which the next three ignore */
        uint64_t interrupts;    /* fewer than the samples when a timer overran */
        uint64_t lost;
        double cpu_seconds; /* of the documents that sampled it */
};

struct counted_event {
        const char *name;
        const char *description;
        bool preset;
        bool derived;
        bool counted; /* false: it never got a counter, and value means nothing */
        uint64_t value;
        double share; /* of the time for which it had a counter; negative if not stated */
};

enum ending { ENDING_UNSTATED, ENDING_PARTIAL, ENDING_EXITED, ENDING_SIGNALED, ENDING_DETACHED };

struct resources {
        bool present;
        uint64_t peak_resident_kb;
        uint64_t peak_virtual_kb;
        uint64_t minor_faults;
        uint64_t major_faults;
        double mean_load;
        double peak_load;
};

/* How one document sampled one event. */
struct sampling {
        uint32_t event;
        const char *class_name;
        const char *class_version;
        uint64_t period;
        uint64_t interrupts;
        uint64_t lost;
};

/* One report; a multi form holds several. */
struct document {
        const char *source;      /* the file's name, as given */
        unsigned format_version; /* 0: written by PerfSuite */
        const char *collector;
        const char *date;      /* as written, in ctime form */
        int64_t written_epoch; /* from date, taken as UTC */
        int64_t start_epoch;
        const char *host;
        const char *domain_name;
        const char *user;
        const char *command;      /* the command element */
        const char *command_line; /* with its arguments, quoted as for a shell */
        string_vec arguments;     /* the same, word by word */
        const char *executable;
        const char *md5;
        const char *annotation;
        int64_t pid;
        int64_t thread;
        uint32_t run;
        int32_t rank;       /* -1 if none */
        const char *target; /* "command", "processes", "machine" or "region" */
        enum ending ending;
        int status;
        double wall_seconds;
        double user_seconds; /* both negative in PerfSuite's own files, which state them wrongly */
        double system_seconds;
        uint32_t machine;
        struct resources resources;
        VEC(struct sampling) samplings; /* by event */
        /* A counting document's: */
        VEC(struct counted_event) counts;
        const char *count_class;
        const char *count_domain;
        bool multiplexed;
};

/* The documents of one job. */
struct run {
        const char *job;
        int32_t rank_count;        /* 0 if unknown */
        const char *sampled_ranks; /* "0-3,64" if only some were to be sampled */
};

/* What psrun remarked, with equal texts joined. */
struct remark {
        const char *text;
        double unsampled_seconds;
        uint32_t document_count;
};

struct profile {
        struct names names;
        VEC(struct document) documents; /* by run, rank, host, pid, thread and source */
        VEC(struct run) runs;
        VEC(struct machine) machines; /* the distinct ones */
        VEC(struct remark) remarks;
        VEC(struct sampled_event) events; /* the first leads every order */
        VEC(struct module) modules;
        VEC(struct site) sites;
        VEC(struct call) calls;
        VEC(struct activity) activities;
        VEC(struct group) groups;
        VEC(struct tally) tallies;
        enum split split;
        bool has_stacks;
        bool is_counting; /* documents hold counts, and there are no events or tallies */
        /* Set by symbols: */
        VEC(struct function) functions;
        VEC(struct frame) frames;
        /* What limits the report, each a sentence or two with its remedy. Any stage adds to them.
         */
        string_vec notes;
        struct table noted; /* the same, for profile_note to look up */
};

/* All zeroes is the empty profile. */
void profile_deinit(struct profile *profile);
void document_deinit(struct document *document);

/* The documents' words for these enumerations. Each list ends with NULL. */
extern const char *const module_kind_words[];
extern const char *const unknown_cause_words[];
extern const char *const event_skid_words[];
extern const char *const ending_words[];

/* Adds a note, unless it is there already. */
PRINTF_LIKE(2) void profile_note(struct profile *profile, const char *format, ...);

static inline const struct frame *site_innermost(const struct profile *profile,
                                                 const struct site *site)
{
        return &profile->frames.items[site->first_frame];
}

static inline const struct frame *site_outermost(const struct profile *profile,
                                                 const struct site *site)
{
        return &profile->frames.items[site->first_frame + site->frame_count - 1];
}

#endif
