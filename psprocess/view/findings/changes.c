/* The findings of a comparison: its largest real changes. */
#include <math.h>

#include "psprocess/view/attribution.h"
#include "psprocess/view/findings/evidence.h"
#include "psprof/number.h"

static const char *describe_amount(const struct evidence *evidence, uint32_t event, double amount)
{
        const struct sampled_event *sampled = &evidence->profile->events.items[event];

        if (sampled->unit == UNIT_BYTES)
                return SAY(evidence, "%s", number_size_text(amount).text);
        if (!event_is_time(sampled))
                return SAY(evidence, "%.*f %s", amount > 0 && amount < 1 ? 2 : 0, amount,
                           unit_words[sampled->unit]);
        return SAY(evidence, "%.*f s", amount > 0 && amount < 1e6 ? 6 : 3, amount / 1e9);
}

static const char *describe_change(const struct evidence *evidence, const char *subject,
                                   const struct change *change)
{
        bool is_total = change == &evidence->report->comparisons.items->total;

        if (change->base == 0)
                return is_total ? "The base has no samples." : SAY(evidence, "%s is new.", subject);
        if (change->current == 0)
                return is_total ? "The new runs have no samples."
                                : SAY(evidence, "%s is gone.", subject);
        return SAY(evidence, "%s %s by %s.", subject,
                   change->current > change->base ? "grew" : "fell",
                   evidence_percent(evidence, fabs(change->current - change->base) / change->base));
}

/* The value is the change as a share of the base's total. */
static void add_change(const struct evidence *evidence, const char *subject,
                       const struct change *change)
{
        const struct comparison *comparison = evidence->report->comparisons.items;
        double difference = change->current - change->base;

        *vec_push(&evidence->report->findings) = (struct finding){
                difference > 0 ? "growth" : "fall", describe_change(evidence, subject, change),
                SAY(evidence, "From %s to %s a run, which is beyond sampling noise.",
                    describe_amount(evidence, comparison->event, change->base),
                    describe_amount(evidence, comparison->event, change->current)),
                percent_of(difference, comparison->total.base) / 100, change->function};
}

static void add_cpu_time(const struct evidence *evidence, const struct cpu_comparison *cpu)
{
        double difference = cpu->total.current - cpu->total.base;

        *vec_push(&evidence->report->findings) = (struct finding){
                difference > 0 ? "growth" : "fall",
                describe_change(evidence, "The CPU time", &cpu->total),
                SAY(evidence,
                    "From %.3f s to %.3f s a run, as the kernel charged it. The samples have "
                    "%+.3f s of that change.",
                    cpu->total.base / 1e9, cpu->total.current / 1e9, cpu->sampled_growth / 1e9),
                percent_of(difference, cpu->total.base) / 100, NO_INDEX};
}

/* The total, then the function that grew most and the one that fell most. */
void find_changes(const struct evidence *evidence)
{
        const struct comparison *comparison = evidence->report->comparisons.items;

        if (evidence->report->cpu_time.is_unseen || evidence->report->cpu_time.regressed)
                add_cpu_time(evidence, &evidence->report->cpu_time);
        if (comparison->total.real)
                add_change(evidence, "The total", &comparison->total);
        /* Against a side without samples, every function would be new or gone. */
        if (comparison->total.base == 0 || comparison->total.current == 0)
                return;
        vec_each(change, &comparison->leading)
                add_change(evidence, brief_name(evidence->report, change->label), change);
}
