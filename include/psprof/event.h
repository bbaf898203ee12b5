/* Events by name, and whether this user can really measure them here. */
#ifndef PSPROF_EVENT_H
#define PSPROF_EVENT_H

#include <stdint.h>

#include "psprof/vec.h"

enum sampling_class { CLASS_PAPI, CLASS_PERF, CLASS_ITIMER, CLASS_COUNT };
enum domain { DOMAIN_USER, DOMAIN_KERNEL, DOMAIN_ALL };

/* "PAPI", "perf", "itimer" and "user", "kernel", "all"; each list ends with NULL. */
extern const char *const sampling_class_names[];
extern const char *const domain_names[];

enum event_kind {
        EVENT_CPU_CLOCK,  /* counts nanoseconds of CPU time */
        EVENT_WALL_CLOCK, /* counts nanoseconds of elapsed time */
        EVENT_CYCLES,
        EVENT_EXACT,  /* the sample is on the instruction that caused it, as with page faults */
        EVENT_MEMORY, /* a cache or TLB event */
        EVENT_OTHER,
};

#define EVENT_PARTS_MAX 12
#define EVENT_NAME_MAX 128
#define EVENT_TERM_MAX 256 /* as in PAPI, whose presets for AMD have terms of 200 letters */

/* One native event. */
struct event_part {
        char papi_name[EVENT_TERM_MAX]; /* "" if PAPI does not know it */
        uint32_t type;                  /* these four as in perf_event_attr */
        uint64_t config;
        uint64_t config1;
        uint64_t config2;
        double factor; /* unless all are 1, the event can be counted but not sampled */
        /* By libpfm's tables. The kernel is no guide: it accepts precise_ip for events that then
         * give no samples, on Sandy Bridge to Cascade Lake, and ignores it on Arm. */
        bool may_be_precise;
};

struct event {
        char name[EVENT_NAME_MAX]; /* in its usual spelling */
        char description[256];
        bool preset;
        enum event_kind kind;
        /* It can happen at every few instructions, as a level 1 access does and a miss does not. */
        bool is_frequent;
        bool is_user_only; /* it was named with :u */
        size_t part_count; /* the event is the sum of its parts times their factors; 0 for ITIMER_
                            */
        struct event_part parts[EVENT_PARTS_MAX];
};

typedef VEC(struct event) event_vec;

/* Whether a part of this type needs one of the CPU's counters. */
bool event_type_is_hardware(uint32_t type);
/* Whether the kernel can give a part of this type its meaning on every kind of core. */
bool event_type_is_generic_hardware(uint32_t type);

/* Looks up a PAPI preset, a native event, one of perf's generic names or an ITIMER_ name, in any
 * letter case. A misspelt name's error suggests the nearest one. For a real name that this CPU
 * has no definition of, err->code is ENOTSUP. */
bool event_find(const char *name, struct event *event, struct error *err);

/* Find out by opening the event. An error gives the cause and what can be used instead.
 * Here and in event_find, PAPI only ever starts in a child process, which is waited for. */
bool event_check_sampling(const struct event *event, enum sampling_class class, enum domain domain,
                          struct error *err);
bool event_check_counting(const struct event *event, enum domain domain, struct error *err);
/* Whether the class can sample anything at all; if so, *event is its default event. */
bool event_check_class(enum sampling_class class, enum domain domain, struct event *event,
                       struct error *err);

/* Appends the presets and generic events that can really be counted here. */
void event_list_countable(enum domain domain, event_vec *events);
/* Appends what to count when the user names nothing: those of the usual events that work here. */
void event_list_usual(enum domain domain, event_vec *events);
/* PAPI's description of a preset, such as "Level 2 load misses", on any machine; or NULL. */
const char *event_preset_description(const char *name);
/* "7.0.0.0". */
const char *event_papi_version(void);

#endif
