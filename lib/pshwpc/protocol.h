/* What libpshwpc and psrun say to each other, over sockets that keep packets apart. */
#ifndef LIB_PSHWPC_PROTOCOL_H
#define LIB_PSHWPC_PROTOCOL_H

#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "psprof/version.h"

/* The library runs "psrun COLLECTOR_FLAG VERSION PID", with its socket as standard input. */
#define COLLECTOR_FLAG "--collect-regions"

/* As many descriptors as the kernel passes at once. */
#define REGION_SWITCHES_MAX 253

enum region_operation {
        REGION_DESCRIBE, /* gives count, and in text each event's name and a newline */
        REGION_OPEN,     /* gives the descriptors that switch the events on and off */
        REGION_READ,     /* gives count and values */
        REGION_RESET,
        REGION_WRITE, /* to the file that name is */
        REGION_STOP,  /* writes with name as the prefix, and closes */
        REGION_CLOSE,
};

/* Of the spells between start and suspend. */
struct region_times {
        uint64_t wall_ns;
        uint64_t user_ns;
        uint64_t system_ns;
};

struct region_request {
        uint32_t operation;
        int32_t tid;
        struct region_times times;
        char name[PATH_MAX];
};

/* The packet ends with text's NUL. */
struct region_reply {
        int32_t code; /* from perfsuite.h; after a failure, text has the cause */
        uint32_t count;
        int64_t values[REGION_SWITCHES_MAX];
        char text[32768];
};

union region_switches {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(REGION_SWITCHES_MAX * sizeof(int))];
};

/* A process under psrun sends one of these bytes, and gets it back once it has taken effect. */
enum pause_vote { VOTE_PAUSE = 'p', VOTE_MEASURE = 'm' };

/* Where the psrun with that pid listens. The name is abstract, so it leaves no litter, and the
 * program's environment needn't hold it. */
static inline socklen_t pause_address(int pid, struct sockaddr_un *address)
{
        struct stat pid_namespace = {0};

        stat("/proc/self/ns/pid", &pid_namespace);
        *address = (struct sockaddr_un){.sun_family = AF_UNIX};
        int length = snprintf(address->sun_path + 1, sizeof(address->sun_path) - 1,
                              "psprof-%llu-%d", (unsigned long long)pid_namespace.st_ino, pid);

        return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

#endif
