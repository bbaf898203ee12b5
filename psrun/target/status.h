/* psrun's own exit statuses, which are those of env. */
#ifndef PSRUN_TARGET_STATUS_H
#define PSRUN_TARGET_STATUS_H

#include <errno.h>

enum { STATUS_FAILED = 125, STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

static inline int status_of_exec_error(int code)
{
        return code == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

#endif
