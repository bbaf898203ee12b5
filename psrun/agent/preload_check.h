/* Whether the agent can be loaded into a program. Both the agent and psrun ask this. */
#ifndef PSRUN_AGENT_PRELOAD_CHECK_H
#define PSRUN_AGENT_PRELOAD_CHECK_H

#include <stdbool.h>
#include <stdint.h>

enum preload_verdict {
        PRELOAD_FINE,
        PRELOAD_NOT_RUNNABLE, /* exec will fail */
        PRELOAD_PRIVILEGED,
        PRELOAD_UNREADABLE,
        PRELOAD_OTHER_MACHINE,
        PRELOAD_STATIC,
        PRELOAD_LOADER,
        PRELOAD_OTHER_LOADER,
        PRELOAD_SANITIZED,
        PRELOAD_GO,
        PRELOAD_USES_PAPI, /* the agent loads, but would compete for hardware counters */
        /* Going by its imports, the agent could harm it, or have to stop sampling: */
        PRELOAD_LOCKS_MEMORY,
        PRELOAD_MAY_DEBUG,
        PRELOAD_MAY_CONFINE,
        /* Never the answer of preload_check: */
        PRELOAD_OUT_OF_REACH,
        PRELOAD_NO_ADDRESS_SPACE,
        PRELOAD_CONFINED,
        PRELOAD_OTHER_FOLDER,
        PRELOAD_VERDICT_COUNT,
};

struct file_identity {
        uint64_t device;
        uint64_t inode;
};

/* The dynamic loader that the calling program names. */
struct file_identity preload_own_loader(void);

/* Looks at the file, or at a script's interpreter. Safe in a signal handler and after vfork. */
enum preload_verdict preload_check(const char *path, struct file_identity loader);
/* Whether a value of LD_PRELOAD names a sanitizer, which insists on coming first. */
bool preload_has_sanitizer(const char *libraries);

/* The lower of ulimit -v and ulimit -d, in bytes; UINT64_MAX if there is neither. */
uint64_t preload_address_space_limit(void);

/* "is statically linked". */
const char *preload_verdict_text(enum preload_verdict verdict);

#endif
