/* The machines on which a profile was taken. */
#ifndef PSPROCESS_VIEW_MACHINES_H
#define PSPROCESS_VIEW_MACHINES_H

#include "psprocess/view/report.h"

/* Adds the sections on the processor and on the caches. */
void machines_add_sections(struct report *report);

/* Appends "label: base's value -> current value" for each fact that differs, in current's pool. */
void machines_differ(const struct profile *base, struct profile *current, string_vec *differences);

#endif
