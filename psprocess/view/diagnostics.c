/* What a reader must know before trusting the tables. */
#include "psprocess/view/diagnostics.h"

#include <inttypes.h>
#include <string.h>

#include "psprocess/view/fields.h"
#include "psprocess/view/sections.h"
#include "psprocess/view/unknown.h"
#include "psprof/text.h"

/* With fewer, a share is uncertain by ten points or more. */
#define FEW_SAMPLES 100
/* Unsampled time is told when all its causes together pass both of these. */
#define UNSAMPLED_MIN_PERCENT 3.0
#define UNSAMPLED_MIN_SECONDS 0.005
/* A cause is then left out only if it has less of the CPU time than this. */
#define CAUSE_MIN_PERCENT 0.5
#define UNKNOWN_MIN_PERCENT 1.0
#define BRIEF_RUN_SECONDS 0.05

static const char *plural(uint64_t count)
{
        return count == 1 ? "" : "s";
}

/* 0 if the documents don't say. */
static double cpu_seconds_of(const struct profile *profile)
{
        double seconds = 0;

        vec_each(document, &profile->documents)
                if (document->user_seconds >= 0)
                        seconds += document->user_seconds + document->system_seconds;
        return seconds;
}

static void note_endings(struct profile *profile)
{
        vec_each(document, &profile->documents)
                if (document->ending == ENDING_SIGNALED)
                        profile_note(
                                profile,
                                "The run was cut short by signal %d (%s). The report covers it up "
                                "to then; let it finish for a profile of the whole.",
                                document->status, strsignal(document->status));
}

static const char *cause_of_emptiness(struct profile *profile, const struct sampled_event *event)
{
        struct names *names = &profile->names;
        double run_seconds = sections_run_seconds(profile);
        bool knows_cpu_time = profile->documents.items[0].user_seconds >= 0;

        if (run_seconds <= BRIEF_RUN_SECONDS)
                return names_printf(names,
                                    "the run ended after %.3f s, too soon for a sample. Give it "
                                    "more work, or sample more often (--rate, -t)",
                                    run_seconds);
        if (!event->is_wall && knows_cpu_time && event->cpu_seconds < run_seconds / 10)
                return names_printf(names,
                                    "the program mostly waited, and used %.3f s of CPU time in "
                                    "%.3f s. psrun --wall shows where it waits",
                                    event->cpu_seconds, run_seconds);
        return names_printf(names,
                            "no sampled thread reached the period of %" PRIu64
                            " in domain %s. Unless another note gives the cause, lower the period "
                            "with psrun -t, or include the kernel with -d all",
                            event->max_period, or_unknown(event->domain));
}

static void note_event(const struct report *report, size_t index)
{
        struct profile *profile = report->profile;
        const struct sampled_event *event = &profile->events.items[index];
        const char *label = report->event_labels[index];
        uint64_t samples = event->total.samples;
        double unknown_percent = percent_of((double)unknown_total(profile, index).amount,
                                            (double)event->total.amount);

        if (!samples && !event->left_out.samples && !event->lost)
                profile_note(profile, "There are no samples of %s: %s.", label,
                             cause_of_emptiness(profile, event));
        if (samples && samples < FEW_SAMPLES && event->max_period > 1)
                profile_note(profile,
                             "Too few samples of %s (%" PRIu64 ") for reliable shares. Run longer, "
                             "merge several runs, or sample more often (--rate, -t).",
                             label, samples);
        if (event->lost)
                profile_note(
                        profile,
                        "%" PRIu64 " sample%s of %s (%.2f%%) were lost when a buffer overflowed, "
                        "and are in no table. Sample less often (--rate, -t).",
                        event->lost, plural(event->lost), label,
                        percent_of((double)event->lost, (double)event->lost + (double)samples +
                                                                (double)event->left_out.samples));
        if (unknown_percent >= UNKNOWN_MIN_PERCENT && !report->request->unknown)
                profile_note(profile, "%.2f%% of %s has no name; --unknown shows where, and why.",
                             unknown_percent, label);
}

static int compare_remarks(const void *left, const void *right)
{
        const struct remark *a = left;
        const struct remark *b = right;
        int order = COMPARE(b->unsampled_seconds, a->unsampled_seconds);

        return order ? order : names_compare(a->text, b->text);
}

static void note_remarks(struct profile *profile)
{
        double cpu_seconds = cpu_seconds_of(profile);
        double unsampled = 0;

        vec_sort(&profile->remarks, compare_remarks);
        vec_each(remark, &profile->remarks)
                unsampled += remark->unsampled_seconds;
        if (cpu_seconds < unsampled)
                cpu_seconds = unsampled;

        bool matters = unsampled >= UNSAMPLED_MIN_SECONDS &&
                       percent_of(unsampled, cpu_seconds) > UNSAMPLED_MIN_PERCENT;

        vec_each(remark, &profile->remarks) {
                double percent = percent_of(remark->unsampled_seconds, cpu_seconds);

                if (remark->unsampled_seconds > 0) {
                        if (matters &&
                            (percent >= CAUSE_MIN_PERCENT || remark == profile->remarks.items))
                                profile_note(profile,
                                             "%.2f s of CPU time (%.1f%%) was not sampled. %s",
                                             remark->unsampled_seconds, percent, remark->text);
                } else if (remark->document_count < profile->documents.count) {
                        profile_note(profile, "In %" PRIu32 " of %zu documents: %s",
                                     remark->document_count, profile->documents.count,
                                     remark->text);
                } else {
                        profile_note(profile, "%s", remark->text);
                }
        }
}

static const char *const cut_causes[CUT_COUNT] = {
        [CUT_COPY] = "where the copy of the stack ended (in class perf, raise psrun --stack-bytes; "
                     "classes papi and itimer copy deep stacks)",
        [CUT_DEPTH] = "at the limit of depth (their innermost frames are kept)",
        [CUT_RULES] = "in code without unwinding rules (build it with "
                      "-fasynchronous-unwind-tables or -fno-omit-frame-pointer)",
        [CUT_REGISTERS] = "for want of a register, such as a blocked thread's frame pointer (build "
                          "with -fomit-frame-pointer)",
};

static void note_cut_stacks(struct profile *profile)
{
        AUTO_FREE unsigned char *cuts = alloc_zeroed(profile->calls.count, sizeof(*cuts));
        AUTO_VEC text_buffer causes = {0};
        uint64_t samples[CUT_COUNT] = {0};
        uint64_t all = 0;

        for (size_t i = 0; i < profile->calls.count; i++) {
                const struct call *call = &profile->calls.items[i];

                cuts[i] = call->parent == NO_INDEX ? profile->sites.items[call->site].cut
                                                   : cuts[call->parent];
        }
        vec_each(tally, &profile->tallies) {
                samples[tally->caller == NO_INDEX ? CUT_NONE : cuts[tally->caller]] +=
                        tally->weight.samples;
                all += tally->weight.samples;
        }
        for (size_t cut = CUT_NONE + 1; cut < CUT_COUNT; cut++)
                if (samples[cut])
                        text_printf(&causes, "%s%" PRIu64 " %s", causes.count ? "; " : "",
                                    samples[cut], cut_causes[cut]);
        if (causes.count)
                profile_note(profile,
                             "%" PRIu64 " of %" PRIu64 " stacks (%.2f%%) were cut short, so their "
                             "outer callers are undercounted: %s.",
                             all - samples[CUT_NONE], all,
                             percent_of((double)(all - samples[CUT_NONE]), (double)all),
                             text_string(&causes));
}

static int compare_notes(const void *left, const void *right)
{
        return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void notes_add(struct report *report)
{
        struct profile *profile = report->profile;
        AUTO_VEC string_vec earlier = profile->notes;

        profile->notes = (string_vec){0};
        note_endings(profile);

        for (size_t i = 0; i < profile->events.count; i++)
                note_event(report, i);
        note_remarks(profile);
        note_cut_stacks(profile);
        vec_sort(&earlier, compare_notes);
        vec_each(note, &earlier)
                *vec_push(&profile->notes) = *note;
}
