/* What a blocked thread waits for, from its system call's arguments. */
#ifndef PSRUN_PROC_AWAITED_H
#define PSRUN_PROC_AWAITED_H

#include "psrun/proc/futex.h"
#include "psrun/proc/sockets.h"
#include "psrun/proc/thread_state.h"

/* All zeroes is nothing. awaited_deinit makes it so again. */
struct awaited {
        text_buffer file;  /* a path, a pipe or a socket; empty if none is known */
        bool is_file_lock; /* then the text is "file lock on PATH" */
        struct futex futex;
        bool is_memory_refused; /* for that futex */
};

void awaited_deinit(struct awaited *awaited);
/* The answer holds only if the thread has not run since the blockage was read. No file is opened
 * or asked about, since its file system may be what hangs. */
void probe_awaited(int32_t pid, int32_t tid, const struct blockage *blockage,
                   struct socket_names *sockets, struct awaited *awaited);

#endif
