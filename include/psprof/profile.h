/* The profile: the one model of samples. psrun's recorder fills one and writes it as a document.
 * psprocess merges documents into one, and then names its locations. */
#ifndef PSPROF_PROFILE_H
#define PSPROF_PROFILE_H

#include "psprof/diagnostic.h"
#include "psprof/document.h"
#include "psprof/labels.h"
#include "psprof/machine.h"
#include "psprof/packed.h"
#include "psprof/pool.h"
#include "psprof/spool.h"

/* An index's value may follow the order of reading, so no output does. */

enum module_kind {
        MODULE_FILE,
        MODULE_VDSO,
        MODULE_KERNEL,
        MODULE_JIT,
        MODULE_ANONYMOUS, /* addresses here and in the next are the starts of regions */
        MODULE_UNMAPPED,
        MODULE_HIDDEN_KERNEL,
        MODULE_OUTSIDE, /* processes in another PID namespace */
};
extern const char *const module_kind_words[];

/* Code that cannot be named is counted by the megabyte. */
#define REGION_BYTES (UINT64_C(1) << 20)

/* The name of code that has no file for a report to ask. */
struct code_name {
        uint64_t start;
        uint64_t size;
        const char *name; /* NULL if it has none */
};

typedef VEC(struct code_name) code_name_vec;

/* python -X perf names a function "py::NAME:FILE". */
#define PYTHON_NAME_PREFIX "py::"

/* What follows the path of a file that psrun could not open, whose addresses are file offsets. */
#define MARK_DELETED " (deleted)"
#define MARK_UNREADABLE " (unreadable)"
#define MARK_NOT_OPENED " (not opened)" /* for want of a descriptor */

/* One build of one file: the same path with another build ID is another module. */
struct module {
        const char *path;
        const char *build_id; /* in hex */
        enum module_kind kind;
        uint64_t size_bytes;
        int64_t modified_ns;
        code_name_vec symbols;     /* by start. Merging moves the names to the locations. */
        bool is_executable;        /* a run's own command, which -e stands in for */
        bool is_mapped;            /* from a mapped profile: its locations have no address */
        bool is_system;            /* holds none of the user's code, for the views that ask */
        const char *binary;        /* the matching file that symbolizing found */
        const char *packed_binary; /* the one that named it for a pack, or NULL */
};

/* Why a stack does not reach the start of its thread. */
enum stack_cut {
        CUT_NONE,
        CUT_COPY, /* a longer copy of the stack would go on */
        CUT_DEPTH,
        CUT_RULES,
        CUT_REGISTERS,
        CUT_LIMIT,      /* the callers lie beyond the longest copy that the class takes */
        CUT_UNREADABLE, /* they lie on another stack, or past memory that could not be read */
        CUT_COUNT,
};
extern const char *const stack_cut_words[];

/* A distinct place in the code: a sampled instruction, or a call on the way to one. */
struct location {
        uint64_t address; /* as the ELF file states it; for a call, inside the call instruction */
        uint32_t module;  /* NO_INDEX only where cut is set */
        enum stack_cut
                cut; /* not a place, but the mark at the root of a stack that was cut short */
        /* What the document itself says: of the vDSO, the kernel, JIT code and mapped profiles. */
        const char *given_function;
        const char *given_file;
        uint32_t given_line;
        enum unknown_cause given_unknown;
        /* The key ends here, and symbolizing sets the rest. The first frame is the innermost
         * inlined call, and the last the function whose machine code holds the address. */
        uint32_t first_frame;
        uint32_t frame_count; /* 1 or more */
        enum unknown_cause unknown;
        uint32_t packed;    /* its place among the packed code's plus one, or 0 */
        bool is_call;       /* some stack goes on from here */
        const char *callee; /* the function of another module that the call names, or NULL */
};

/* A node of the calling-context tree, which stands for the whole stack down to it. The sampled
 * instruction is a node too. A parent comes before its children. */
struct stack {
        uint32_t parent; /* NO_INDEX at a root */
        uint32_t location;
};

struct profile {
        struct names names;
        VEC(struct document) documents; /* by run, rank, host, pid, thread and source */
        VEC(struct run) runs;
        VEC(struct machine) machines;     /* the distinct ones */
        VEC(struct sampled_event) events; /* the first leads every order */
        VEC(struct module) modules;
        TABLE(struct location) locations;
        TABLE(struct stack) stacks;
        label_value_table labels[LABEL_COUNT]; /* once merged, each in its natural order */
        TABLE(struct label_set) label_sets;
        TABLE(struct sample) samples;
        bool has_stacks;
        bool is_counting; /* documents hold counts, and there are no events or samples */
        diagnostic_list run_diagnostics; /* psrun's, which documents hold */
        diagnostic_list diagnostics;     /* psprocess's, to which any stage adds */
        struct spool spool;
        struct pool pool;
        struct packed packed;
        /* Set by symbolizing: */
        VEC(struct function) functions;
        VEC(struct frame) frames;
        VEC(struct stack_context) contexts; /* one for each stack, after the transforms */
};

void profile_init(struct profile *profile);
/* All zeroes can be deinited too. */
void profile_deinit(struct profile *profile);

/* These three give the index of an equal one, which they add if need be. */
uint32_t profile_add_stack(struct profile *profile, uint32_t parent, uint32_t location);
uint32_t profile_add_location(struct profile *profile, struct location location);
uint32_t profile_add_label(struct profile *profile, enum label label, struct label_value value);
/* The same for a set that is base with the texts of plain labels. NULL leaves a label out. */
uint32_t profile_add_label_set(struct profile *profile, struct label_set base,
                               const char *const texts[LABEL_COUNT]);
/* The sample to add weight to. Valid until the next call. */
struct sample *profile_add_sample(struct profile *profile, struct sample key);

/* NULL if the set has no such label. */
const struct label_value *profile_label(const struct profile *profile, uint32_t set,
                                        enum label label);
const char *profile_label_text(const struct profile *profile, uint32_t set, enum label label);
/* Of one of OWNER_LABELS, which a pooled sample lacks. */
const char *profile_owner_title(const struct profile *profile, uint32_t set, enum label label);
/* What has the role and the traits of a set's thread, pooled or not. */
const struct label_value *profile_thread(const struct profile *profile, uint32_t set);
/* The value of LABEL_POOL for a thread_kind. */
uint32_t profile_add_pool_label(struct profile *profile, uint32_t kind);
/* Marks a task's owners, and gives its thread that thread_kind. */
void profile_mark_pooled(struct profile *profile, uint32_t set, uint32_t kind);
enum thread_state profile_thread_state(const struct profile *profile, uint32_t set);

/* The CPU time that the kernel charged, over the documents that state it. */
double profile_cpu_seconds(const struct profile *profile);

/* Adds to psprocess's diagnostics: diagnose(profile, DIAG_SIGNALED, number, name). */
#define diagnose(profile, ...)                                                                     \
        diagnostics_add(&(profile)->diagnostics, &(profile)->names,                                \
                        diagnostic_make(&(profile)->names, __VA_ARGS__))

/* Copies stacks from one profile into another, each node when it is first needed. */
struct stack_copier {
        const struct profile *from;
        struct profile *to;
        /* Gives one of from's locations its place among to's. It is called once for each. */
        uint32_t (*copy_location)(void *context, const struct location *location);
        void *context;
        index_vec stacks, locations; /* the copy's index plus one, or 0 */
};

/* NO_INDEX gives NO_INDEX. */
uint32_t stack_copier_copy(struct stack_copier *copier, uint32_t stack);
/* Makes it forget what it has copied. */
void stack_copier_deinit(struct stack_copier *copier);

/* Of a sample's own set. That of a query's row agrees with it only in the query's labels. */
static inline bool profile_is_pooled(const struct profile *profile, uint32_t set)
{
        return profile->label_sets.items[set].values[LABEL_POOL] != NO_INDEX;
}

/* The frames of a symbolized location. */
static inline const struct frame *innermost_frame(const struct profile *profile,
                                                  const struct location *location)
{
        return &profile->frames.items[location->first_frame];
}

static inline const struct frame *outermost_frame(const struct profile *profile,
                                                  const struct location *location)
{
        return &profile->frames.items[location->first_frame + location->frame_count - 1];
}

static inline const struct location *stack_location(const struct profile *profile, uint32_t stack)
{
        return &profile->locations.items[profile->stacks.items[stack].location];
}

#endif
