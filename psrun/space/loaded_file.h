/* A stand-in for a file that is gone, made from what a process has loaded of it. */
#ifndef PSRUN_SPACE_LOADED_FILE_H
#define PSRUN_SPACE_LOADED_FILE_H

#include <stdbool.h>

#include "psrun/stream/record.h"

/* Copies size bytes from a run-time address. */
typedef bool memory_reader(void *context, uint64_t address, void *bytes, size_t size);

/* A descriptor of an ELF file with the code, unwind rules, exported symbols and build ID of the
 * 64-bit module whose header is loaded at that address; or -1. The module's writable data are left
 * out. The memory may hold anything. */
int loaded_file_rebuild(memory_reader *read, void *context, uint64_t header_address);

/* The same for the module that a running process has in this mapping. */
int loaded_file_copy(int32_t pid, const struct mapping_record *mapping);

#endif
