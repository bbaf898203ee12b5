/* Naming a socket by its ends, from the tables in /proc/PID/net. */
#ifndef PSRUN_PROC_SOCKETS_H
#define PSRUN_PROC_SOCKETS_H

#include "psprof/table.h"
#include "psprof/text.h"

/* The names that have been found. All zeroes is empty. */
struct socket_names {
        struct table by_inode;
        uint64_t next_search_ns; /* the tables can be long, so reading them is rationed */
        uint64_t cost_ns;
};

void socket_names_deinit(struct socket_names *names);

/* Appends "TCP socket to 10.0.0.7:5432", or as much as is known. link is the descriptor's path in
 * /proc. */
void socket_describe(struct socket_names *names, int32_t pid, const char *link, uint64_t inode,
                     text_buffer *name);

/* These append what follows "socket" if the table has the inode, with an end to tell of. They
 * split the table, which is the text of tcp, udp, tcp6 or udp6; or of unix. */
bool socket_find_internet(char *table, uint64_t inode, text_buffer *name);
bool socket_find_local(char *table, uint64_t inode, text_buffer *name);

#endif
