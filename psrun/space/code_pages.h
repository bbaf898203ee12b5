/* Copies of the pages of a process that hold generated code. */
#ifndef PSRUN_SPACE_CODE_PAGES_H
#define PSRUN_SPACE_CODE_PAGES_H

#include "psprof/table.h"

struct code_pages {
        int32_t pid;
        struct table pages;
};

void code_pages_init(struct code_pages *pages, int32_t pid);
/* It stays usable. */
void code_pages_deinit(struct code_pages *pages);

/* Copies as many of size bytes as can be read, and gives how many. They are at most 20 ms old, or
 * the last that could be read. Reading takes the right to trace the process, and does not stop it.
 */
size_t code_pages_read(struct code_pages *pages, uint64_t address, unsigned char *bytes,
                       size_t size);

#endif
