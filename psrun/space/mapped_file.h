/* Finding the very file that a process mapped, whatever has become of its name. */
#ifndef PSRUN_SPACE_MAPPED_FILE_H
#define PSRUN_SPACE_MAPPED_FILE_H

#include <sys/stat.h>

#include "psprof/elf.h"
#include "psrun/stream/record.h"

/* What tells a file from its successor at the same path. */
struct file_stamp {
        uint64_t device;
        uint64_t inode;
        uint64_t bytes;
        int64_t modified_ns;
};

struct file_stamp file_stamp_of(const struct stat *status);
/* Whether the file is still as it was. */
bool file_stamp_holds(const struct file_stamp *stamp, int fd);

struct mapped_file {
        int fd;
        char *route; /* the path by which it was opened */
        struct file_stamp stamp;
        bool is_elf;
        struct elf_layout layout;
};

/* The mapping's path without the kernel's " (deleted)" and its escapes. The caller frees it. */
char *mapped_file_path(const struct mapping_record *mapping);

/* Tries the path in our own and in the process's view, the process's own references to the file,
 * the kept binaries and at last the process's memory, and takes only a file that agrees with the
 * mapping. On failure err is that of the path, with no code if another file has it now. */
bool mapped_file_open(struct mapped_file *file, int32_t pid, const struct mapping_record *mapping,
                      struct error *err);
void mapped_file_deinit(struct mapped_file *file);

#endif
