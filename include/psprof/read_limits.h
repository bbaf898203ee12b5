/* What psprocess refuses to read. */
#ifndef PSPROF_READ_LIMITS_H
#define PSPROF_READ_LIMITS_H

/* Beside those of xml_read.h. */
#define READ_STACK_DEPTH_MAX 100000
#define READ_CALLS_MAX 20000000 /* in one report */
#define READ_SAMPLED_EVENTS_MAX 64
#define READ_COUNTED_EVENTS_MAX 4096

#endif
