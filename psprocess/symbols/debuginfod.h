/* Fetching files by build ID from the servers in DEBUGINFOD_URLS. */
#ifndef PSPROCESS_SYMBOLS_DEBUGINFOD_H
#define PSPROCESS_SYMBOLS_DEBUGINFOD_H

#include "psprof/error.h"

enum download { DOWNLOAD_EXECUTABLE, DOWNLOAD_DEBUG_FILE, DOWNLOAD_COUNT };

/* Loads the client library. Fails if it is missing or unusable, or if no server is named. */
bool downloads_enable(struct error *err);
/* After that, in a worker: the file's path in the client's cache, or NULL. The caller frees it.
 * *failure is an errno, or 0 if the servers answered, whether or not they had the file. */
char *download_file(enum download kind, const char *build_id, int *failure);

#endif
