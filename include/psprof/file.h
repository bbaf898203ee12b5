/* Reading files whose paths we do not control, and finding our own. */
#ifndef PSPROF_FILE_H
#define PSPROF_FILE_H

#include <sys/types.h>

#include "psprof/text.h"

/* A read-only descriptor, or -1. Anything but a regular file is refused without being opened,
 * so a FIFO cannot block and a device is not disturbed. */
int file_open_regular(const char *path, struct error *err);
/* Appends a regular file, those of /proc too, to contents. A larger file than limit is refused. */
bool file_read(const char *path, size_t limit_bytes, text_buffer *contents, struct error *err);
/* Whether the failure was for want of a descriptor. */
bool file_lacked_descriptor(const struct error *err);
/* A descriptor of a file without a name that holds the bytes, or -1. */
int file_in_memory(const void *bytes, size_t size);
/* Whether the path lies where only the distribution's packages put programs and libraries. */
bool file_is_from_a_package(const char *path);
/* Makes a folder and its missing parents, which others may be making too. */
bool file_make_folders(const char *path, mode_t mode, struct error *err);

/* A path in the tree that this command runs from, wherever that was moved: "share/psprof/x".
 * The caller frees it. */
char *file_installed_path(const char *relative);
/* $XDG_CACHE_HOME/psprof/binaries, where each kept binary is named by its build ID in hex.
 * NULL if the user has no home. The caller frees it. */
char *file_kept_binaries_folder(void);
/* The name there of a binary without a build ID. The caller frees it. */
char *file_kept_name(uint64_t size_bytes, int64_t modified_ns);

#endif
