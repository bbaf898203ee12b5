/* The fixed words by which the formats for programs name the model's enumerations. */
#ifndef PSPROCESS_FORMAT_KEYWORDS_H
#define PSPROCESS_FORMAT_KEYWORDS_H

#include "psprocess/view/report.h"

static inline const char *summary_keyword(enum summary_kind kind)
{
        static const char *const words[] = {[SUMMARY_MODULE] = "module",
                                            [SUMMARY_FILE] = "file",
                                            [SUMMARY_FUNCTION] = "function",
                                            [SUMMARY_LINE] = "line"};

        return words[kind];
}

/* What the event's amounts count. */
static inline const char *unit_keyword(const struct sampled_event *event)
{
        return event_is_time(event) ? "nanoseconds" : unit_words[event->unit];
}

#endif
