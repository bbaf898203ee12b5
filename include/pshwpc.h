/* libpshwpc: counts or samples the regions of a program that it marks, for each thread.
 *
 * Each function gives PS_SUCCESS, which is 0, or an error from perfsuite.h. None prints or exits,
 * and none may be called from a signal handler. The events come from the configuration that
 * PS_HWPC_CONFIG names; without one, all the usual events that the machine has are counted.
 *
 * Under psrun, start and suspend resume and pause psrun's measuring, and no document is written. */
#ifndef PSHWPC_H
#define PSHWPC_H

#include "perfsuite.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Reads the configuration and checks its events. The first of the other calls would do so too. */
int ps_hwpc_init(void);
/* Drops every thread's region. No other thread may be in the library meanwhile. */
int ps_hwpc_shutdown(void);

/* Begins the calling thread's region, or goes on with it. */
int ps_hwpc_start(void);
int ps_hwpc_suspend(void);
/* Forgets what the region has measured so far. */
int ps_hwpc_reset(void);
/* Ends the region and writes PREFIX.PID.HOST.xml, or for other threads than the main one
 * PREFIX.THREAD.PID.HOST.xml. A NULL or empty prefix is the program's name. */
int ps_hwpc_stop(const char *prefix);
/* Writes the region so far to that very file. The region goes on. */
int ps_hwpc_xml_write(const char *filename);

int ps_hwpc_numevents(int *count);
/* An array that ends with NULL. The caller frees each name, and the array. */
int ps_hwpc_eventnames(char ***names);
/* Each event's count in the region so far, or its samples, in the order of the names. */
int ps_hwpc_read(long long *values);

/* The cause of the calling thread's latest failure, with any remedy; or "". */
const char *ps_hwpc_error(void);

#ifdef __cplusplus
}
#endif

#endif
