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
/* Makes a folder and its missing parents, which others may be making too. */
bool file_make_folders(const char *path, mode_t mode, struct error *err);

/* A path in the tree that this command runs from, wherever that was moved: "share/psprof/x".
 * The caller frees it. */
char *file_installed_path(const char *relative);
/* $XDG_CACHE_HOME/psprof/binaries, where each kept binary is named by its build ID in hex.
 * NULL if the user has no home. The caller frees it. */
char *file_kept_binaries_folder(void);

#endif
