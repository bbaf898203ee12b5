/* The vDSO, which the kernel maps into every process and which has no file. */
#ifndef PSRUN_SPACE_VDSO_H
#define PSRUN_SPACE_VDSO_H

#include "psprof/elf.h"
#include "psprof/profile.h"
#include "psrun/stream/record.h"

/* A descriptor of a file in memory that holds our own vDSO, or another process's; or -1. */
int vdso_copy_own(void);
int vdso_copy_from(int32_t pid, const struct mapping_record *mapping);

/* Appends the functions of such a copy. One that is not exported is named after the exported one
 * that only jumps to it, or else by its start. The strings go into names. */
void vdso_list_functions(const struct elf_layout *layout, int fd, code_name_vec *functions,
                         struct names *names);

#endif
