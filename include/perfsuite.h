/* The results of libpshwpc's functions. */
#ifndef PERFSUITE_H
#define PERFSUITE_H

#ifdef __cplusplus
extern "C" {
#endif

#define PS_SUCCESS 0
#define PS_ERROR_ARGUMENT 1    /* a pointer is NULL, or a name is too long */
#define PS_ERROR_NOT_STARTED 2 /* the thread has no region */
#define PS_ERROR_SETUP 3       /* the configuration is wrong, or its events cannot be measured */
#define PS_ERROR_WRITE 4       /* the document was not written; the region is kept */
#define PS_ERROR_SYSTEM 5      /* the collector, a descriptor or memory is not to be had */
#define PS_ERROR_UNDER_PSRUN 6 /* psrun measures this process, and has the counts */

/* Writes "context: cause" and a newline to standard error. If code is the calling thread's latest
 * failure, the cause is ps_hwpc_error's. context may be NULL. */
void ps_perror(int code, const char *context);

#ifdef __cplusplus
}
#endif

#endif
