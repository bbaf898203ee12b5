/* The agent's records, beside class perf. */
#include "psrun/source/agent/heap_only.h"

#include <string.h>

#include "psprof/text.h"

static bool is_of_heap(const struct diagnostic *diagnostic)
{
        return text_starts_with(diagnostic->code, "heap-") ||
               strcmp(diagnostic->code, "channel-damaged") == 0;
}

static void take(struct sink *sink, const struct record *record)
{
        struct record marked = *record;

        if (record->kind == RECORD_SAMPLE || record->kind == RECORD_LOSS ||
            (record->kind == RECORD_DIAGNOSTIC && !is_of_heap(record->diagnostic)))
                return;
        marked.is_for_heap = record->kind != RECORD_AGENT_READS;
        sink_add(((struct heap_only *)sink)->next, &marked);
}

void heap_only_init(struct heap_only *filter, struct sink *next)
{
        *filter = (struct heap_only){{take}, next};
}
