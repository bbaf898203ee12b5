/* What a profile's events measure, by whatever name and class. */
#include "psprof/sampled_event.h"

#include <strings.h>

#include "psprof/number.h"
#include "psprof/text.h"

enum meaning { MEANS_CYCLES, MEANS_INSTRUCTIONS, MEANS_PAGE_FAULTS, MEANS_UNLISTED };

static const struct {
        const char *name;
        enum meaning meaning;
} synonyms[] = {
        {"PAPI_TOT_CYC", MEANS_CYCLES},       {"cycles", MEANS_CYCLES},
        {"cpu-cycles", MEANS_CYCLES},         {"PAPI_TOT_INS", MEANS_INSTRUCTIONS},
        {"instructions", MEANS_INSTRUCTIONS}, {"page-faults", MEANS_PAGE_FAULTS},
        {"faults", MEANS_PAGE_FAULTS},
};

static enum meaning meaning_of(const struct sampled_event *event)
{
        const char *prefix = "perf::";
        const char *name =
                event->name + (text_starts_with(event->name, prefix) ? strlen(prefix) : 0);

        for (size_t i = 0; i < ARRAY_COUNT(synonyms); i++)
                if (strcasecmp(name, synonyms[i].name) == 0)
                        return synonyms[i].meaning;
        return MEANS_UNLISTED;
}

static bool has_name(const struct sampled_event *event, const char *name)
{
        return strcasecmp(name, event->name) == 0 ||
               (meaning_of(event) != MEANS_UNLISTED &&
                meaning_of(event) == meaning_of(&(struct sampled_event){.name = name}));
}

bool event_is_named(const struct sampled_event *event, const char *name)
{
        if (!name)
                return false;

        const char *colon = strrchr(name, ':');
        AUTO_FREE char *before_domain =
                colon && event->domain && strcasecmp(colon + 1, event->domain) == 0
                        ? alloc_printf("%.*s", (int)(colon - name), name)
                        : NULL;

        return has_name(event, name) || (before_domain && has_name(event, before_domain));
}

bool event_is_cycles(const struct sampled_event *event)
{
        return meaning_of(event) == MEANS_CYCLES;
}

bool event_is_instructions(const struct sampled_event *event)
{
        return meaning_of(event) == MEANS_INSTRUCTIONS;
}

bool events_share_domain(const struct sampled_event *a, const struct sampled_event *b)
{
        return names_compare(a->domain, b->domain) == 0;
}

bool events_are_comparable(const struct sampled_event *a, const struct sampled_event *b)
{
        if (a->unit != b->unit || a->unit == UNIT_WALL_NS)
                return a->unit == b->unit;
        if (!events_share_domain(a, b))
                return false;
        return event_is_time(a) || strcasecmp(a->name, b->name) == 0 ||
               (meaning_of(a) != MEANS_UNLISTED && meaning_of(a) == meaning_of(b));
}

bool document_sampled(const struct document *document, uint32_t event)
{
        vec_each(sampling, &document->samplings)
                if (sampling->event == event)
                        return true;
        return false;
}

uint32_t events_count_runs(const struct profile *profile, uint32_t event)
{
        uint32_t last = NO_INDEX;
        uint32_t runs = 0;

        vec_each(document, &profile->documents)
                if (document->run != last && document_sampled(document, event)) {
                        last = document->run;
                        runs++;
                }
        return runs ? runs : 1;
}

/* The CPU time that the kernel charged in the event's domain; 0 if the documents don't say. */
static double seconds_in_domain(const struct profile *profile, uint32_t index)
{
        const struct sampled_event *event = &profile->events.items[index];
        double user = 0;
        double system = 0;

        vec_each(document, &profile->documents) {
                if (!document_sampled(document, index))
                        continue;
                if (document->user_seconds < 0)
                        return 0;
                user += document->user_seconds;
                system += document->system_seconds;
        }
        double part = names_compare(event->domain, "user") == 0     ? user
                      : names_compare(event->domain, "kernel") == 0 ? system
                                                                    : user + system;

        /* The event's time also covers the documents that --only left out. */
        return part > 0 ? event->cpu_seconds * part / (user + system) : 0;
}

double event_unit_ns(const struct profile *profile, uint32_t index)
{
        const struct sampled_event *event = &profile->events.items[index];

        if (event_is_time(event) || !event_is_cycles(event))
                return event_is_time(event);

        double cycles = (double)event->total.amount + (double)event->left_out.amount +
                        (double)event->lost * (double)event->max_period;
        double nanoseconds = seconds_in_domain(profile, index) * NS_PER_SECOND;

        return cycles > 0 && nanoseconds > 0 && nanoseconds < (double)INT64_MAX
                       ? nanoseconds / cycles
                       : 0;
}
