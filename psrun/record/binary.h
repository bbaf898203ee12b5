/* What the recorder needs to know of an ELF file: its identity and its layout. */
#ifndef PSRUN_RECORD_BINARY_H
#define PSRUN_RECORD_BINARY_H

#include "psprof/vec.h"
#include "psrun/stream/record.h"

/* An address as the ELF file states it, which is neither a run-time address nor a file offset. */
struct elf_address {
        uint64_t value;
};

struct segment {
        uint64_t file_offset;
        uint64_t address;
        uint64_t size;
        bool executable;
};

#define BUILD_ID_TEXT_SIZE (2 * BUILD_ID_MAX + 1)

struct binary {
        char build_id[BUILD_ID_TEXT_SIZE]; /* in hex; "" if it has none */
        VEC(struct segment) segments;
};

/* False if fd is not a loadable ELF file, of either word size. */
bool binary_read(struct binary *binary, int fd);
void binary_deinit(struct binary *binary);

/* Converts run_address, in a mapping that has mapping_offset of the file at mapping_start.
 * False if no segment holds those bytes. */
bool binary_locate(const struct binary *binary, uint64_t mapping_start, uint64_t mapping_offset,
                   uint64_t run_address, struct elf_address *address);
/* Reads the file's bytes at an address. False unless one segment holds them all. */
bool binary_read_bytes(const struct binary *binary, int fd, struct elf_address address, void *bytes,
                       size_t size);

/* The name in the file's .gnu_debuglink, or NULL. The caller frees it. */
char *binary_debug_link(int fd);

/* A handle that reads fd as needed, or NULL. Nothing is mapped: a file that someone truncates
 * would raise SIGBUS. Release it with elf_end. */
struct Elf *binary_open_elf(int fd);

void build_id_format(const unsigned char *bytes, size_t size, char text[BUILD_ID_TEXT_SIZE]);

#endif
