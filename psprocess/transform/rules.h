/* The rules that say which code belongs to which activity. data/activities.txt has the stock ones.
 */
#ifndef PSPROCESS_TRANSFORM_RULES_H
#define PSPROCESS_TRANSFORM_RULES_H

#include <limits.h>

#include "psprof/activity.h"
#include "psprof/names.h"

/* The sections of a file are the activities, and these: */
enum {
        SECTION_SYSTEM = ACTIVITY_COUNT, /* neither the program's own code nor a run-time's */
        SECTION_NONE,
};

enum pattern_kind {
        RULE_MODULE,
        RULE_FUNCTION,
        RULE_LIBC, /* a function whose name programs use too, so only in the system's libraries */
        RULE_FORK, /* a function that opens a parallel region */
        RULE_BODY, /* the compiler's name for a region's code */
        RULE_WAIT, /* a function or system call in which the run-time waits */
        RULE_SYSTEM_CALL,
        RULE_PROGRAM,
        RULE_PATH, /* the path of a source or module that is not the user's */
        RULE_KIND_COUNT,
};

#define RULE_BIT(kind) (1U << (kind))

struct activity_rule {
        const char *pattern;
        uint32_t literal_size; /* of its start, before any wildcard */
        enum pattern_kind kind;
        unsigned section;
};

/* All zeroes is no rules. */
struct activity_rules {
        struct names names;
        VEC(struct activity_rule)
        by_initial[UCHAR_MAX + 1]; /* those that a name's first byte allows */
};

/* Appends the rules in text, which an earlier one overrides. */
bool activity_rules_parse(struct activity_rules *rules, const char *text, struct error *err);
/* The files' rules in their order, and then the stock ones. */
bool activity_rules_load(struct activity_rules *rules, const string_vec *files, struct error *err);
void activity_rules_deinit(struct activity_rules *rules);

/* The first rule of one of these RULE_BITs that matches, or NULL. name may be NULL. */
const struct activity_rule *activity_rules_find(const struct activity_rules *rules, unsigned kinds,
                                                const char *name);
/* A bit for each activity that has a RULE_WAIT for the name. */
unsigned activity_rules_waits(const struct activity_rules *rules, const char *name);

/* By its word, in any letter case and with or without punctuation; else -1 and an error. */
int activity_find(const char *word, struct error *err);

#endif
