/* The diagnostics on what merging found. */
#include <inttypes.h>

#include "psprocess/read/merge.h"

#define RANK_NOTES_MAX 8
#define SKIPPED_NOTES_MAX 20

static void diagnose_missing_ranks(struct merge *merge, const struct run *run)
{
        struct run_facts *facts = table_find(&merge->runs, &run->job);
        AUTO_VEC rank_set all = {0};
        AUTO_VEC rank_set sampled = {0};
        AUTO_VEC rank_set unsampled = {0};
        AUTO_VEC rank_set absent = {0};
        AUTO_VEC rank_set missing = {0};
        AUTO_VEC text_buffer list = {0};

        ranks_tidy(&facts->ranks);
        ranks_add(&all, 0, run->rank_count - 1);
        if (run->sampled_ranks && ranks_parse(run->sampled_ranks, &sampled, ERROR_IGNORED))
                ranks_subtract(&all, &sampled, &unsampled);
        if (unsampled.count)
                diagnose(merge->profile, DIAG_RANKS_SAMPLED, run->rank_count, run->job,
                         run->sampled_ranks);
        ranks_subtract(&all, &facts->ranks, &absent);
        ranks_subtract(&absent, &unsampled, &missing);
        if (!missing.count || !facts->ranks.count)
                return;
        ranks_print(&missing, &list);
        int64_t count = ranks_count(&missing);
        diagnose(merge->profile, DIAG_RANKS_MISSING, run->job, run->rank_count, count,
                 count == 1 ? "is" : "are", count == 1 ? "rank" : "ranks", text_string(&list));
}

static void diagnose_runs(struct merge *merge)
{
        struct profile *profile = merge->profile;
        size_t earlier = profile->diagnostics.count;

        vec_each(run, &profile->runs) {
                if (profile->diagnostics.count - earlier >= RANK_NOTES_MAX) {
                        diagnose(profile, DIAG_MORE_RANKS_MISSING);
                        return;
                }
                diagnose_missing_ranks(merge, run);
        }
}

static void diagnose_undated(struct profile *profile)
{
        vec_each(document, &profile->documents) {
                if (document->date && !document->written_epoch) {
                        diagnose(profile, DIAG_DATE_UNKNOWN, document->source, document->date);
                        return;
                }
        }
}

static void diagnose_partial(struct profile *profile)
{
        const struct document *first = NULL;
        size_t count = 0;

        vec_each(document, &profile->documents)
                if (document->ending == ENDING_PARTIAL && !count++)
                        first = document;
        if (!first)
                return;
        const char *subject =
                count == 1 ? names_printf(&profile->names, "%s is", first->source)
                           : names_printf(&profile->names, "%zu documents, such as %s, are", count,
                                          first->source);
        diagnose(profile, DIAG_PARTIAL, subject);
}

static void diagnose_events(struct profile *profile)
{
        size_t document_counts[READ_SAMPLED_EVENTS_MAX] = {0};
        bool uneven = false;

        vec_each(document, &profile->documents)
                vec_each(sampling, &document->samplings)
                        document_counts[sampling->event]++;
        for (size_t i = 0; i < profile->events.count; i++) {
                const struct sampled_event *event = &profile->events.items[i];

                uneven |= document_counts[i] < profile->documents.count;
                if (event->min_period != event->max_period)
                        diagnose(profile, DIAG_PERIODS_DIFFER, event->name, event->min_period,
                                 event->max_period);
        }
        if (uneven && profile->events.count > 1)
                diagnose(profile, DIAG_EVENTS_DIFFER);
}

static void diagnose_left_out(struct merge *merge)
{
        struct profile *profile = merge->profile;
        AUTO_VEC text_buffer filters = {0};
        AUTO_VEC text_buffer text = {0};
        const char *separator = "";

        selection_print(&merge->selection, &filters);
        if (!filters.count)
                return;
        vec_each(event, &profile->events) {
                double whole = (double)event->total.amount + (double)event->left_out.amount;

                text_printf(&text, "%s%" PRIu64 " of %" PRIu64 " samples%s%s (%.2f%%)", separator,
                            event->left_out.samples, event->left_out.samples + event->total.samples,
                            profile->events.count > 1 ? " of " : "",
                            profile->events.count > 1 ? event->name : "",
                            whole > 0 ? 100 * (double)event->left_out.amount / whole : 0);
                separator = ", ";
        }
        if (profile->is_counting || profile->documents.count < merge->report_count)
                text_printf(&text, "%s%zu of %zu documents", *separator ? " and " : "",
                            merge->report_count - profile->documents.count, merge->report_count);
        diagnose(profile, DIAG_LEFT_OUT, text_string(&filters), text_string(&text));
}

static int compare_skipped(const void *left, const void *right)
{
        const struct skipped_file *a = left, *b = right;

        return strverscmp(a->file, b->file) ?: strcmp(a->cause, b->cause);
}

static void diagnose_skipped(struct profile *profile)
{
        size_t count = profile->packed.skipped.count;

        vec_sort(&profile->packed.skipped, compare_skipped);
        for (size_t i = 0; i < count && i < SKIPPED_NOTES_MAX; i++)
                diagnose(profile, DIAG_FILE_SKIPPED, profile->packed.skipped.items[i].file,
                         profile->packed.skipped.items[i].cause);
        if (count > SKIPPED_NOTES_MAX)
                diagnose(profile, DIAG_MORE_FILES_SKIPPED, count);
}

void merge_diagnose(struct merge *merge)
{
        struct profile *profile = merge->profile;

        diagnose_skipped(profile);
        diagnose_left_out(merge);
        diagnose_runs(merge);
        diagnose_partial(profile);
        diagnose_undated(profile);
        diagnose_events(profile);
        if (profile->has_stacks && merge->reports_with_stacks < profile->documents.count)
                diagnose(profile, DIAG_SOME_STACKS, merge->reports_with_stacks,
                         profile->documents.count);
        if (merge->copy_count)
                diagnose(profile, DIAG_COPIES, merge->first_copy[1], merge->first_copy[0],
                         merge->copy_count);
        if (merge->options->splits_ranks && profile->labels[LABEL_RANK].count == 1 &&
            profile->documents.items[0].rank < 0)
                diagnose(profile, DIAG_NO_RANKS);
}
