/* The words by which documents name the model's enumerations, and the table of labels. */
#include "psprof/profile.h"

const char *const unit_words[] = {"events", "cpu-ns", "wall-ns", "bytes", NULL};
const char *const event_skid_words[] = {"next", "memory", "none", NULL};
const char *const run_target_words[] = {"command", "processes", "machine", "region", NULL};
const char *const ending_words[] = {"", "partial", "exited", "signaled", "detached", NULL};
const char *const thread_state_words[] = {"running", "runnable", "blocked", NULL};
const char *const activity_words[] = {
        "compute",        "MPI",   "MPI start-up", "OpenMP wait",       "I/O",
        "allocation",     "locks", "sleep",        "waiting for a CPU", "kernel",
        "helper threads", NULL,
};
const char *const stack_cut_words[] = {"",          "copy",  "depth",      "rules",
                                       "registers", "limit", "unreadable", NULL};
const char *const module_kind_words[] = {
        "file", "vdso", "kernel", "jit", "anonymous", "unmapped", "hidden-kernel", "outside", NULL,
};
const char *const unknown_cause_words[] = {
        "",          "anonymous",    "binary-missing", "binary-changed", "binary-unreadable",
        "no-symbol", "mapping-lost", "kernel-hidden",  "outside",        NULL,
};

const struct label_kind label_kinds[LABEL_COUNT] = {
        [LABEL_THREAD] = {"thread"},
        [LABEL_PROCESS] = {"process"},
        [LABEL_RANK] = {"rank"},
        [LABEL_HOST] = {"host"},
        [LABEL_PROGRAM] = {"program"},
        [LABEL_RUN] = {"run"},
        [LABEL_DOCUMENT] = {"document"},
        [LABEL_TASK] = {"task"},
        [LABEL_STATE] = {"state", "ps:state"},
        [LABEL_SYSTEM_CALL] = {"system_call", "ps:syscall"},
        [LABEL_FILE] = {"file", "ps:file"},
        [LABEL_LOCK] = {"lock", "ps:lock", "ps:lockimage"},
        [LABEL_HELD_LOCK] = {"holding", "ps:holding", "ps:holdingimage"},
        [LABEL_LIFETIME] = {"lifetime", "ps:lifetime"},
        [LABEL_POOL] = {"pool"},
        [LABEL_ACTIVITY] = {"activity"},
        [LABEL_USE] = {"use"},
};
