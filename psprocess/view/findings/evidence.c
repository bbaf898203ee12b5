/* The shares that findings rest on, and the words for them. */
#include "psprocess/view/findings/evidence.h"

#include <math.h>
#include <strings.h>

#include "psprocess/query/noise.h"
#include "psprocess/view/fields.h"
#include "psprof/number.h"
#include "psprof/text.h"

/* Samples that cover this much of the CPU time pass for all of it, */
#define COVERED_SHARE 0.97
/* and with less than this a finding gives its share of that too. */
#define BOTH_SHARES 0.90
#define SAMPLES_MIN 20
#define OPERAND_BYTES_MAX 40

struct weight evidence_activity(const struct evidence *evidence, enum activity activity)
{
        const struct weight *weights = result_find(evidence->report->by_activity, activity);

        return weights ? weights[0] : (struct weight){0};
}

static void describe_whole(struct evidence *evidence, bool has_helpers)
{
        const struct sampled_event *all = &evidence->profile->events.items[0];
        bool is_selection = all->left_out.samples;
        double covered = (double)evidence->event.total.amount / NS_PER_SECOND / all->cpu_seconds;

        if (!event_is_time(all)) {
                evidence->whole = SAY(evidence, "the %s%s %s", is_selection ? "selected " : "",
                                      all->name, unit_words[all->unit]);
        } else if (all->unit == UNIT_WALL_NS) {
                evidence->whole = is_selection  ? "the selected time"
                                  : has_helpers ? "the working threads' time"
                                                : "the wall-clock time";
        } else if (is_selection || covered < COVERED_SHARE) {
                evidence->whole = is_selection ? "the selected time" : "the sampled time";
                evidence->cpu_share = covered < COVERED_SHARE ? covered : 0;
        } else {
                evidence->whole = "the CPU time";
        }
}

void evidence_init(struct evidence *evidence, struct report *report)
{
        *evidence = (struct evidence){report, report->profile, report->profile->events.items[0]};
        if (!report->by_activity)
                return;

        struct weight helpers = evidence_activity(evidence, ACTIVITY_HELPER);

        if (helpers.amount < evidence->event.total.amount && !event_is_heap(&evidence->event)) {
                evidence->event.total.samples -= helpers.samples;
                evidence->event.total.amount -= helpers.amount;
                weight_add(&evidence->event.left_out, helpers);
        }
        describe_whole(evidence, helpers.samples);
}

double evidence_share(const struct evidence *evidence, struct weight weight)
{
        return percent_of((double)weight.amount, (double)evidence->event.total.amount) / 100;
}

bool evidence_exceeds(const struct evidence *evidence, struct weight weight, double min_share)
{
        return weight.samples >= SAMPLES_MIN &&
               noise_share_bound(&evidence->event, evidence_share(evidence, weight), -1) >=
                       min_share;
}

const char *evidence_amount(const struct evidence *evidence, double amount)
{
        const struct parallel *parallel = &evidence->report->parallel;
        double seconds = parallel_seconds(parallel, amount);

        if (parallel->unit_seconds == 0)
                return SAY(evidence, "%.0f %s", amount / parallel->runs,
                           unit_words[evidence->event.unit]);
        return SAY(evidence, "%.*f s",
                   seconds >= 100   ? 0
                   : seconds >= 10  ? 1
                   : seconds >= 0.1 ? 2
                                    : 3,
                   seconds);
}

const char *evidence_percent(const struct evidence *evidence, double share)
{
        return share_text(&evidence->profile->names, share);
}

const char *evidence_name(const struct evidence *evidence, uint32_t function)
{
        return evidence->report->short_labels[function];
}

static void append_flag(text_buffer *line, const char *flag, const char *value)
{
        text_printf(line, "%s ", flag);
        text_append_shell_word(line, value);
        text_printf(line, " ");
}

/* event and selector may be NULL. A selector replaces the report's values of its key, since --only
 * keeps the samples that have any of them. */
static const char *make_command(const struct evidence *evidence, const char *flags,
                                const char *event, const char *selector)
{
        const struct request *request = evidence->report->request;
        const char *operand = request->operand;
        AUTO_VEC text_buffer line = {0};

        text_printf(&line, "psprocess %s ", flags);
        if (selector)
                append_flag(&line, "--only", selector);
        vec_each(value, &request->selections)
                if (!selector || strncasecmp(*value, selector, strcspn(selector, "=") + 1) != 0)
                        append_flag(&line, "--only", *value);
        if (event)
                append_flag(&line, "--event", event);
        if (request->lasting_flags.count)
                text_append(&line, request->lasting_flags.items, request->lasting_flags.count);
        if (evidence->report->axis.flags)
                text_printf(&line, "%s ", evidence->report->axis.flags);
        if (operand && *operand != '-' && strlen(operand) <= OPERAND_BYTES_MAX)
                text_append_shell_word(&line, operand);
        else
                text_printf(&line, "FILE...");
        return names_intern(&evidence->profile->names, text_string(&line));
}

const char *evidence_command(const struct evidence *evidence, const char *flags)
{
        return make_command(evidence, flags, evidence->report->request->event, NULL);
}

const char *evidence_command_of_event(const struct evidence *evidence, const char *flags,
                                      const char *event)
{
        return make_command(evidence, flags, event, NULL);
}

const char *evidence_command_within(const struct evidence *evidence, const char *selector)
{
        return make_command(evidence, "--overview", evidence->report->request->event, selector);
}

const char *evidence_command_for(const struct evidence *evidence, const char *flag,
                                 uint32_t function)
{
        AUTO_VEC text_buffer flags = {0};

        text_printf(&flags, "-b %s ", flag);
        text_append_shell_word(&flags, evidence_name(evidence, function));
        return evidence_command(evidence, text_string(&flags));
}

struct finding *evidence_add_share(const struct evidence *evidence, const char *kind,
                                   const char *subject, struct weight weight, const char *advice)
{
        double share = (double)weight.amount / (double)evidence->event.total.amount;
        struct finding *finding = vec_push(&evidence->report->findings);

        *finding = (struct finding){
                kind,
                SAY(evidence, "%s %s of %s%s.", subject, evidence_percent(evidence, share),
                    evidence->whole,
                    evidence->cpu_share > 0 && evidence->cpu_share < BOTH_SHARES
                            ? SAY(evidence, " (%s of the CPU time)",
                                  evidence_percent(evidence, share * evidence->cpu_share))
                            : ""),
                SAY(evidence, "%" PRIu64 " of %" PRIu64 " samples. %s", weight.samples,
                    evidence->event.total.samples, advice),
                share, NO_INDEX};
        return finding;
}
