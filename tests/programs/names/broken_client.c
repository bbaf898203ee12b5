/* A libdebuginfod that was built without its client. */
#include <stddef.h>

void *debuginfod_begin(void);
void debuginfod_end(void);

void *debuginfod_begin(void)
{
        return NULL;
}

void debuginfod_end(void)
{
}

void debuginfod_set_progressfn(void) __attribute__((alias("debuginfod_end")));
void debuginfod_find_executable(void) __attribute__((alias("debuginfod_end")));
void debuginfod_find_debuginfo(void) __attribute__((alias("debuginfod_end")));
