/* What a profile's events measure, by whatever name and class. */
#ifndef PSPROF_SAMPLED_EVENT_H
#define PSPROF_SAMPLED_EVENT_H

#include "psprof/profile.h"

/* By NAME or NAME:DOMAIN in any letter case, or by a synonym. NULL names none. */
bool event_is_named(const struct sampled_event *event, const char *name);
bool event_is_cycles(const struct sampled_event *event);
bool event_is_instructions(const struct sampled_event *event);
bool events_share_domain(const struct sampled_event *a, const struct sampled_event *b);
/* Whether the amounts of two profiles' events measure one thing. */
bool events_are_comparable(const struct sampled_event *a, const struct sampled_event *b);

bool document_sampled(const struct document *document, uint32_t event);
/* The runs that sampled the event, and at least 1. Amounts of different events, or of different
 * profiles, compare only after division by this. */
uint32_t events_count_runs(const struct profile *profile, uint32_t event);
/* The time that one unit of the event's amount stands for: 1 for a clock, and for cycles the CPU
 * time that the kernel charged over their number. 0 for any other event, or if the documents don't
 * say. */
double event_unit_ns(const struct profile *profile, uint32_t event);

#endif
