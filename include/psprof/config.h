/* PerfSuite's configuration files: which events to sample, or to count. */
#ifndef PSPROF_CONFIG_H
#define PSPROF_CONFIG_H

#include "psprof/event.h"

#define CONFIG_EVENTS_MAX 1024

struct config_event {
        char name[EVENT_NAME_MAX]; /* as typed, without surrounding space; the caller looks it up */
        uint64_t threshold;        /* as typed, so microseconds in class itimer; 0 if not given */
        unsigned line;             /* for the caller's errors */
};

struct config {
        bool counting; /* a ps_hwpc_eventlist, which may be empty; else a ps_hwpc_profile */
        bool has_class;
        enum sampling_class class; /* PerfSuite's class profil is CLASS_ITIMER */
        bool has_domain;
        enum domain domain;
        /* In the file's order, each name once. A profile has at least one. */
        VEC(struct config_event) events;
};

/* Fill in a zeroed config, which the caller releases even after a failure. Errors read
 * "line N: cause"; the caller adds the file. */
bool config_load(const char *path, struct config *config, struct error *err);
bool config_read(int fd, struct config *config, struct error *err);
void config_deinit(struct config *config);

#endif
