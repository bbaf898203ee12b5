/* What a reader must know before trusting the tables. */
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "psprocess/view/cut_diagnostics.h"
#include "psprocess/view/fields.h"
#include "psprocess/view/run_times.h"
#include "psprocess/view/sections.h"
#include "psprocess/view/symbol_diagnostics.h"
#include "psprof/number.h"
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
/* Samples of the heap a CPU-second. Each takes the program about a microsecond. */
#define HEAP_RATE_MAX 50e3
#define HEAP_SAMPLES_MIN 20000
#define HEAP_ERROR_MAX 0.25
/* With a shorter one, a heap that small is of no concern. */
#define HEAP_INTERVAL_MIN (64 << 10)

static bool is_crash(int signal_number)
{
        return signal_number == SIGSEGV || signal_number == SIGBUS || signal_number == SIGILL ||
               signal_number == SIGFPE || signal_number == SIGABRT || signal_number == SIGSYS ||
               signal_number == SIGTRAP;
}

static void diagnose_endings(struct profile *profile)
{
        vec_each(document, &profile->documents)
                if (document->ending == ENDING_SIGNALED)
                        diagnose(profile, DIAG_SIGNALED, document->status,
                                 strsignal(document->status),
                                 is_crash(document->status) ? "" : CLAUSE_LET_FINISH);
}

/* Whether psrun has said why it measured little or nothing. */
static bool is_unmeasured(const struct profile *profile, const struct sampled_event *event)
{
        static const struct wording causes[] = {
                {DIAG_PRIVILEGED},     {DIAG_DELAY_TOO_LONG}, {DIAG_NO_SUCH_NAME},
                {DIAG_PAUSED},         {DIAG_AGENT_ABSENT},   {DIAG_PROGRAM_SKIPPED},
                {DIAG_HIDDEN_PROGRAM}, {DIAG_BACKGROUND},     {DIAG_CHILDREN_LEFT_OUT},
                {DIAG_PROGRAM_UNSEEN}, {DIAG_SIGNAL_FATAL}};
        double unsampled = 0;

        for (size_t i = 0; i < ARRAY_COUNT(causes); i++)
                if (diagnostics_have(&profile->run_diagnostics, causes[i]))
                        return true;
        vec_each(stated, &profile->run_diagnostics)
                unsampled += stated->unsampled_seconds;
        return event->unit == UNIT_CPU_NS && unsampled >= UNSAMPLED_MIN_SECONDS &&
               unsampled > event->cpu_seconds / 2;
}

static void diagnose_emptiness(struct profile *profile, const struct sampled_event *event,
                               const char *label)
{
        double run_seconds = sections_run_seconds(profile);
        bool knows_cpu_time = profile->documents.items[0].user_seconds >= 0;

        if (is_unmeasured(profile, event))
                diagnose(profile, DIAG_EMPTY_UNMEASURED, label);
        else if (run_seconds <= BRIEF_RUN_SECONDS)
                diagnose(profile, DIAG_EMPTY_TOO_SHORT, label, run_seconds);
        else if (event->unit != UNIT_WALL_NS && knows_cpu_time &&
                 profile->documents.items[0].target != TARGET_MACHINE &&
                 event->cpu_seconds < run_seconds / 10)
                diagnose(profile, DIAG_EMPTY_WAITED, label, event->cpu_seconds, run_seconds);
        else
                diagnose(profile, DIAG_EMPTY, label, event->max_period, or_unknown(event->domain));
}

static void diagnose_heap(struct profile *profile, const struct sampled_event *event)
{
        enum heap_event kind = heap_event_of(event);
        double error = heap_error(event, event->total);

        if (kind == HEAP_EVENT_ALLOCATED && event->cpu_seconds > 0 &&
            event->interrupts > HEAP_SAMPLES_MIN * profile->documents.count &&
            (double)event->interrupts > HEAP_RATE_MAX * event->cpu_seconds)
                diagnose(profile, DIAG_ALLOCATION_SLOWED,
                         (double)event->interrupts / event->cpu_seconds);
        if (kind == HEAP_EVENT_PEAK && event->max_period >= HEAP_INTERVAL_MIN &&
            !event->left_out.samples && event->thinning <= 1 &&
            error > HEAP_ERROR_MAX * (double)event->total.amount)
                diagnose(profile, DIAG_SMALL_HEAP,
                         number_size_text((double)event->max_period).text);
}

/* By the documents that are kept, before any filter. */
static double samples_taken(const struct profile *profile, size_t event)
{
        double samples = 0;

        vec_each(document, &profile->documents)
                vec_each(sampling, &document->samplings)
                        samples += sampling->event == event ? (double)sampling->samples : 0;
        return samples;
}

static void diagnose_event(const struct report *report, size_t index)
{
        struct profile *profile = report->profile;
        const struct sampled_event *event = &profile->events.items[index];
        const char *label = report->event_labels[index];
        uint64_t samples = event->total.samples;
        double unknown_percent =
                percent_of((double)report->unknown[index].amount, (double)event->total.amount);

        if (event_is_heap(event))
                diagnose_heap(profile, event);
        else if (!samples && !event->left_out.samples && !event->lost)
                diagnose_emptiness(profile, event, label);
        else if (samples && samples < FEW_SAMPLES && event->max_period > 1)
                diagnose(profile, DIAG_FEW_SAMPLES, label, samples);
        if (event->lost)
                diagnose(profile, DIAG_LOST_SAMPLES, event->lost, text_plural(event->lost), label,
                         percent_of((double)event->lost,
                                    (double)event->lost + samples_taken(profile, index)),
                         event->lost == 1 ? "was" : "were");
        if (unknown_percent >= UNKNOWN_MIN_PERCENT && !report->explains_unknown)
                diagnose(profile, DIAG_UNKNOWN_SAMPLES, unknown_percent, label);
}

/* The documents' own, of which the greatest unsampled time comes first. */
static void repeat_psrun(struct profile *profile)
{
        double cpu_seconds = profile_cpu_seconds(profile);
        double unsampled = 0;

        vec_each(stated, &profile->run_diagnostics)
                unsampled += stated->unsampled_seconds;
        if (cpu_seconds < unsampled)
                cpu_seconds = unsampled;

        bool matters = unsampled >= UNSAMPLED_MIN_SECONDS &&
                       percent_of(unsampled, cpu_seconds) > UNSAMPLED_MIN_PERCENT;

        vec_each(stated, &profile->run_diagnostics) {
                double percent = percent_of(stated->unsampled_seconds, cpu_seconds);

                if (stated->unsampled_seconds > 0) {
                        if (matters && (percent >= CAUSE_MIN_PERCENT ||
                                        stated == profile->run_diagnostics.items))
                                diagnose(profile, DIAG_UNSAMPLED_TIME, stated->unsampled_seconds,
                                         percent, stated->text);
                } else if (stated->repeats < profile->documents.count) {
                        diagnose(profile, DIAG_IN_SOME_DOCUMENTS, stated->repeats,
                                 profile->documents.count, stated->text);
                } else {
                        diagnostics_add(&profile->diagnostics, &profile->names, *stated);
                }
        }
}

static int compare_texts(const void *left, const void *right)
{
        return strcmp(((const struct diagnostic *)left)->text,
                      ((const struct diagnostic *)right)->text);
}

/* Those on the runs and their samples go ahead of the earlier stages', which are sorted. */
static bool build(struct report *report, const char *argument, struct error *err)
{
        struct profile *profile = report->profile;

        (void)argument, (void)err;
        if (!profile->is_counting)
                diagnose_symbols(report);
        diagnostic_list earlier = profile->diagnostics;

        profile->diagnostics = (diagnostic_list){0};
        diagnose_endings(profile);
        for (size_t i = 0; i < profile->events.count; i++)
                diagnose_event(report, i);
        repeat_psrun(profile);
        if (profile->has_stacks)
                diagnose_cut_stacks(report);
        if (!profile->is_counting && !report->is_base)
                diagnose_run_times(report);
        vec_sort(&earlier, compare_texts);
        vec_each(diagnostic, &earlier)
                diagnostics_add(&profile->diagnostics, &profile->names, *diagnostic);
        table_deinit(&earlier.table);
        return true;
}

const struct view diagnostics_view = {.always = true, .subject = OF_ANY_DOCUMENT, .build = build};
