/* The labels of events, and the ratios between them. */
#include <strings.h>

#include "psprocess/view/summaries.h"
#include "psprof/sampled_event.h"
#include "psprof/text.h"

/* PAPI's presets for misses, and those for the accesses that they are a part of. */
static const struct {
        const char *misses;
        const char *accesses;
} miss_rates[] = {{"PAPI_L1_DCM", "PAPI_L1_DCA"},      {"PAPI_L2_DCM", "PAPI_L2_DCA"},
                  {"PAPI_L1_TCM", "PAPI_L1_TCA"},      {"PAPI_L2_TCM", "PAPI_L2_TCA"},
                  {"PAPI_L3_TCM", "PAPI_L3_TCA"},      {"PAPI_BR_MSP", "PAPI_BR_CN"},
                  {"branch-misses", "branches"},       {"branch-misses", "branch-instructions"},
                  {"cache-misses", "cache-references"}};

static bool is_miss_rate(const struct sampled_event *misses, const struct sampled_event *accesses)
{
        for (size_t i = 0; i < ARRAY_COUNT(miss_rates); i++)
                if (strcasecmp(misses->name, miss_rates[i].misses) == 0 &&
                    strcasecmp(accesses->name, miss_rates[i].accesses) == 0)
                        return true;
        return false;
}

static void add_ratio(struct report *report, uint32_t numerator, uint32_t denominator)
{
        struct names *names = &report->profile->names;
        const struct sampled_event *above = &report->profile->events.items[numerator];
        const struct sampled_event *below = &report->profile->events.items[denominator];
        const char *name = report->event_labels[numerator];
        const char *brief = name + (text_starts_with(name, "PAPI_") ? strlen("PAPI_") : 0);
        struct ratio ratio = {.numerator = numerator, .denominator = denominator};

        if (event_is_time(above) || event_is_heap(above) || !events_share_domain(above, below))
                return;
        if (event_is_instructions(below) && event_is_cycles(above)) {
                ratio.label = "CPI";
                ratio.description = "cycles an instruction";
                ratio.scale = 1;
        } else if (event_is_instructions(below) && !event_is_instructions(above)) {
                ratio.label = names_printf(names, "%s/kI", brief);
                ratio.description = names_printf(names, "%s a thousand instructions", name);
                ratio.scale = 1000;
        } else if (is_miss_rate(above, below)) {
                ratio.label = names_printf(names, "%s %%", brief);
                ratio.description = names_printf(names, "%s a hundred %s", name, below->name);
                ratio.scale = 100;
        } else {
                return;
        }
        ratio.scale *= (double)events_count_runs(report->profile, denominator) /
                       events_count_runs(report->profile, numerator);
        *vec_push(&report->ratios) = ratio;
}

void events_label(struct report *report)
{
        struct profile *profile = report->profile;
        uint32_t count = (uint32_t)profile->events.count;

        report->event_labels = alloc_zeroed(count, sizeof(*report->event_labels));
        for (uint32_t i = 0; i < count; i++) {
                const struct sampled_event *event = &profile->events.items[i];

                report->event_labels[i] = event->name;
                vec_each(other, &profile->events)
                        if (other != event && other->name == event->name && event->domain)
                                report->event_labels[i] = names_printf(&profile->names, "%s:%s",
                                                                       event->name, event->domain);
        }
        for (uint32_t numerator = 0; numerator < count; numerator++)
                for (uint32_t denominator = 0; denominator < count; denominator++)
                        add_ratio(report, numerator, denominator);
}
