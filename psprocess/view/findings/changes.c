/* The findings of a comparison: its largest real changes. */
#include <math.h>

#include "psprocess/view/attribution.h"
#include "psprocess/view/findings/evidence.h"

static const char *describe_amount(const struct evidence *evidence, uint32_t event, double amount)
{
        return event_is_time(&evidence->profile->events.items[event])
                       ? SAY(evidence, "%.3f s", amount / 1e9)
                       : SAY(evidence, "%.0f %s", amount,
                             unit_words[evidence->profile->events.items[event].unit]);
}

/* The value is the change as a share of the base's total. */
static void add_change(const struct evidence *evidence, const char *subject,
                       const struct change *change)
{
        const struct comparison *comparison = evidence->report->comparisons.items;
        double difference = change->current - change->base;
        const char *headline = change->base == 0 ? SAY(evidence, "%s is new.", subject)
                               : change->current == 0
                                       ? SAY(evidence, "%s is gone.", subject)
                                       : SAY(evidence, "%s %s by %.0f%%.", subject,
                                             difference > 0 ? "grew" : "fell",
                                             percent_of(fabs(difference), change->base));

        *vec_push(&evidence->report->findings) = (struct finding){
                difference > 0 ? "growth" : "fall", headline,
                SAY(evidence, "From %s to %s a run, which is beyond sampling noise.",
                    describe_amount(evidence, comparison->event, change->base),
                    describe_amount(evidence, comparison->event, change->current)),
                percent_of(difference, comparison->total.base) / 100, change->function};
}

/* The total, then the function that grew most and the one that fell most. */
void find_changes(const struct evidence *evidence)
{
        const struct comparison *comparison = evidence->report->comparisons.items;

        if (comparison->total.real)
                add_change(evidence, "The total", &comparison->total);
        vec_each(change, &comparison->leading)
                add_change(evidence, brief_name(evidence->report, change->label), change);
}
