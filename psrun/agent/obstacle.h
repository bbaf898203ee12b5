/* Whether the agent can be loaded into a program. Both the agent and psrun ask this. */
#ifndef PSRUN_AGENT_OBSTACLE_H
#define PSRUN_AGENT_OBSTACLE_H

#include <stdbool.h>
#include <stdint.h>

enum obstacle {
        OBSTACLE_NONE,
        OBSTACLE_NOT_RUNNABLE, /* exec will fail */
        OBSTACLE_PRIVILEGED,
        OBSTACLE_UNREADABLE,
        OBSTACLE_OTHER_MACHINE,
        OBSTACLE_STATIC,
        OBSTACLE_OTHER_LOADER,
        OBSTACLE_SANITIZED,
        OBSTACLE_GO,
        OBSTACLE_USES_PAPI, /* the agent loads, but would compete for hardware counters */
        /* Going by its imports, the agent could harm it, or have to stop sampling: */
        OBSTACLE_LOCKS_MEMORY,
        OBSTACLE_MAY_DEBUG,
        OBSTACLE_MAY_CONFINE,
        /* Never the answer of obstacle_find: */
        OBSTACLE_OUT_OF_REACH,
        OBSTACLE_NO_ADDRESS_SPACE,
        OBSTACLE_CONFINED,
        OBSTACLE_COUNT,
};

struct file_identity {
        uint64_t device;
        uint64_t inode;
};

/* The dynamic loader that the calling program names. */
struct file_identity obstacle_own_loader(void);

/* Looks at the file, or at a script's interpreter. Safe in a signal handler and after vfork. */
enum obstacle obstacle_find(const char *path, struct file_identity loader);
/* Whether a value of LD_PRELOAD names a sanitizer, which insists on coming first. */
bool obstacle_in_preload(const char *libraries);

/* The lower of ulimit -v and ulimit -d, in bytes; UINT64_MAX if there is neither. */
uint64_t obstacle_address_space_limit(void);

/* "is statically linked". */
const char *obstacle_describe(enum obstacle obstacle);

#endif
