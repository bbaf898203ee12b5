/* The labels of events, and the ratios between them. */
#include "psprocess/view/events.h"

#include <math.h>
#include <string.h>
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

static bool event_is_cycles(const struct sampled_event *event)
{
        return meaning_of(event) == MEANS_CYCLES;
}

static bool event_is_instructions(const struct sampled_event *event)
{
        return meaning_of(event) == MEANS_INSTRUCTIONS;
}

static bool same_domain(const struct sampled_event *a, const struct sampled_event *b)
{
        return names_compare(a->domain, b->domain) == 0;
}

bool events_are_comparable(const struct sampled_event *a, const struct sampled_event *b)
{
        if (a->is_wall || b->is_wall)
                return a->is_wall == b->is_wall;
        if (!same_domain(a, b) || a->is_time != b->is_time)
                return false;
        return a->is_time || strcasecmp(a->name, b->name) == 0 ||
               (meaning_of(a) != MEANS_UNLISTED && meaning_of(a) == meaning_of(b));
}

static bool document_sampled(const struct document *document, uint32_t event)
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

static bool has_comparable(const struct profile *profile, const struct sampled_event *event)
{
        vec_each(own, &profile->events)
                if (events_are_comparable(own, event))
                        return true;
        return false;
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
        return event->cpu_seconds * percent_of(part, user + system) / 100;
}

static void scale(uint64_t *amount, double factor)
{
        *amount = (uint64_t)fmax(*amount > 0, round((double)*amount * factor));
}

static void convert_to_time(struct profile *profile, uint32_t index)
{
        struct sampled_event *event = &profile->events.items[index];
        double cycles = (double)event->total.amount + (double)event->left_out.amount +
                        (double)event->lost * (double)event->max_period;
        double nanoseconds = seconds_in_domain(profile, index) * NS_PER_SECOND;

        if (!(cycles > 0 && nanoseconds > 0 && nanoseconds < (double)INT64_MAX))
                return;
        event->is_time = true;
        event->description = names_intern(&profile->names, "as CPU time in nanoseconds");
        scale(&event->min_period, nanoseconds / cycles);
        scale(&event->max_period, nanoseconds / cycles);
        scale(&event->left_out.amount, nanoseconds / cycles);
        event->total.amount = 0;
        vec_each(tally, &profile->tallies)
                if (tally->event == index) {
                        scale(&tally->weight.amount, nanoseconds / cycles);
                        event->total.amount += tally->weight.amount;
                }
        profile_note(profile,
                     "To compare with a clock, %s became CPU time at %.2f GHz: the cycles sampled "
                     "over the time charged. That is an estimate; for a measurement, record both "
                     "sides with psrun -e cpu-clock.",
                     event->name, cycles / nanoseconds);
}

static void match_clock(struct profile *profile, const struct profile *other)
{
        for (uint32_t i = 0; i < profile->events.count; i++) {
                const struct sampled_event *event = &profile->events.items[i];
                struct sampled_event clock = {.domain = event->domain, .is_time = true};

                if (event_is_cycles(event) && !has_comparable(other, event) &&
                    has_comparable(other, &clock) && !has_comparable(profile, &clock))
                        convert_to_time(profile, i);
        }
}

void events_reconcile(struct profile *a, struct profile *b)
{
        match_clock(a, b);
        match_clock(b, a);
}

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

        if (above->is_time || !same_domain(above, below))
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
