/* The library's descriptors, which live among the program's. */
#ifndef LIB_PSHWPC_DESCRIPTOR_H
#define LIB_PSHWPC_DESCRIPTOR_H

#include <stdbool.h>
#include <stdint.h>

/* A socket or a perf event. */
struct descriptor {
        int fd;
        uint64_t identity;
};

#define DESCRIPTOR_NONE ((struct descriptor){-1, 0})

/* Takes fd over. It is moved if it stands where a closed standard stream belongs. */
struct descriptor descriptor_adopt(int fd);
/* Its number, or -1 if the program has closed it, and so may have a file of its own there. */
int descriptor_checked(struct descriptor descriptor);
void descriptor_close(struct descriptor *descriptor);

#endif
