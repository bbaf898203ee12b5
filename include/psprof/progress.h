/* A line of progress on standard error, shown only on a terminal and only once work is long. */
#ifndef PSPROF_PROGRESS_H
#define PSPROF_PROGRESS_H

#include "psprof/error.h"

/* Replaces the line. Cheap enough to call for every file. For the main thread only. */
PRINTF_LIKE(1) void progress_show(const char *format, ...);
/* Erases the line, if one is shown. Call it before any other output. */
void progress_clear(void);

#endif
