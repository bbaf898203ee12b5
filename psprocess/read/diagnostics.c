/* The notes on what merging found. */
#include <inttypes.h>

#include "psprocess/read/merge.h"

#define RANK_NOTES_MAX 8

static void note_missing_ranks(struct merge *merge, const struct run *run)
{
        struct run_facts *facts = table_find(&merge->runs, &run->job);
        AUTO_VEC rank_set all = {0};
        AUTO_VEC rank_set sampled = {0};
        AUTO_VEC rank_set unsampled = {0};
        AUTO_VEC rank_set absent = {0};
        AUTO_VEC rank_set missing = {0};
        AUTO_VEC text_buffer list = {0};
        struct error unused;

        ranks_tidy(&facts->ranks);
        ranks_add(&all, 0, run->rank_count - 1);
        if (run->sampled_ranks && ranks_parse(run->sampled_ranks, &sampled, &unused))
                ranks_subtract(&all, &sampled, &unsampled);
        if (unsampled.count)
                profile_note(merge->profile,
                             "Of the %" PRId32 " ranks of job %s, psrun --ranks sampled only %s.",
                             run->rank_count, run->job, run->sampled_ranks);
        ranks_subtract(&all, &facts->ranks, &absent);
        ranks_subtract(&absent, &unsampled, &missing);
        if (!missing.count || !facts->ranks.count)
                return;
        ranks_print(&missing, &list);
        int64_t count = ranks_count(&missing);
        profile_note(merge->profile,
                     "Job %s has %" PRId32 " ranks, and %" PRId64
                     " %s missing here: %s %s. For the "
                     "whole job, give psprocess every rank's document.",
                     run->job, run->rank_count, count, count == 1 ? "is" : "are",
                     count == 1 ? "rank" : "ranks", text_string(&list));
}

static void note_runs(struct merge *merge)
{
        struct profile *profile = merge->profile;
        size_t earlier_notes = profile->notes.count;

        vec_each(run, &profile->runs) {
                if (profile->notes.count - earlier_notes >= RANK_NOTES_MAX) {
                        profile_note(profile,
                                     "Later jobs may lack ranks too; report on each to see.");
                        return;
                }
                note_missing_ranks(merge, run);
        }
}

static void note_undated(struct profile *profile)
{
        vec_each(document, &profile->documents) {
                if (!document->written_epoch) {
                        profile_note(profile,
                                     "The date in %s, '%.80s', is not of the form 'Tue Mar 3 "
                                     "09:15:42 2026', so it is taken as unknown.",
                                     document->source, document->date);
                        return;
                }
        }
}

static void note_partial(struct profile *profile)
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
        profile_note(profile,
                     "%s partial: psrun was killed or is still running, so the end of the run is "
                     "missing. To get all of it, end psrun with any signal but SIGKILL.",
                     subject);
}

static void note_events(struct profile *profile)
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
                        profile_note(
                                profile,
                                "The documents sampled %s with different periods, from %" PRIu64
                                " to %" PRIu64 ". Each sample is weighed by its period, so "
                                "shares follow the amounts; --units amount shows those.",
                                event->name, event->min_period, event->max_period);
        }
        if (uneven && profile->events.count > 1)
                profile_note(profile,
                             "The documents hold different events or domains. Each has its "
                             "own column, and they are never added.");
}

static void note_left_out(struct merge *merge)
{
        struct profile *profile = merge->profile;
        AUTO_VEC text_buffer text = {0};
        const char *separator = "";

        selection_print(&merge->selection, &text);
        if (!text.count)
                return;
        text_printf(&text, " left out");
        vec_each(event, &profile->events) {
                double whole = (double)event->total.amount + (double)event->left_out.amount;

                text_printf(&text, "%s %" PRIu64 " of %" PRIu64 " samples%s%s (%.2f%%)", separator,
                            event->left_out.samples, event->left_out.samples + event->total.samples,
                            profile->events.count > 1 ? " of " : "",
                            profile->events.count > 1 ? event->name : "",
                            whole > 0 ? 100 * (double)event->left_out.amount / whole : 0);
                separator = ",";
        }
        if (profile->is_counting || profile->documents.count < merge->report_count)
                text_printf(&text, "%s %zu of %zu documents", *separator ? " and" : "",
                            merge->report_count - profile->documents.count, merge->report_count);
        profile_note(profile, "%s.", text_string(&text));
}

void merge_notes(struct merge *merge)
{
        struct profile *profile = merge->profile;

        note_left_out(merge);
        note_runs(merge);
        note_partial(profile);
        note_undated(profile);
        note_events(profile);
        if (profile->has_stacks && merge->reports_with_stacks < profile->documents.count)
                profile_note(profile,
                             "Only %zu of %zu documents have call stacks, so the samples of the "
                             "others have no callers. Record all of them with psrun -g.",
                             merge->reports_with_stacks, profile->documents.count);
        if (merge->copy_count)
                profile_note(profile,
                             "%s seems to repeat a report in %s, and both are counted (%zu such in "
                             "all). Leave out the copies to count each run once.",
                             merge->first_copy[1], merge->first_copy[0], merge->copy_count);
        if (merge->options->split == SPLIT_RANK && profile->groups.count == 1 &&
            profile->documents.items[0].rank < 0)
                profile_note(profile, "These documents record no ranks. Try --by process.");
}
