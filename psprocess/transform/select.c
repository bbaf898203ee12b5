/* Leaving samples out: by their activity, their file or lock, or the functions on their stacks. */
#include <fnmatch.h>

#include "psprocess/transform/transform.h"
#include "psprof/text.h"

const char *samples_describe_part(struct profile *profile, struct weight part, struct weight whole)
{
        return names_printf(&profile->names, "%" PRIu64 " of %" PRIu64 " samples (%.2f%%)",
                            part.samples, whole.samples,
                            whole.amount ? 100 * (double)part.amount / (double)whole.amount : 0);
}

void samples_drop_empty(struct profile *profile)
{
        AUTO_FREE uint32_t *indexes = alloc_zeroed(profile->samples.count, sizeof(*indexes));
        uint32_t kept = 0;

        table_drop_index(&profile->samples.table);
        vec_each(sample, &profile->samples) {
                indexes[sample - profile->samples.items] = sample->weight.samples ? kept : NO_INDEX;
                if (sample->weight.samples)
                        profile->samples.items[kept++] = *sample;
        }
        profile->samples.count = kept;
        vec_each(document, &profile->documents) {
                timed_sample_vec *samples = &document->timeline.samples;

                kept = 0;
                vec_each(timed, samples) {
                        timed->sample = indexes[timed->sample];
                        if (timed->sample != NO_INDEX)
                                samples->items[kept++] = *timed;
                }
                samples->count = kept;
        }
}

typedef bool sample_test(const struct profile *profile, const struct sample *sample,
                         const void *context);

static void keep_samples(struct profile *profile, sample_test *is_kept, const void *context,
                         const char *flags)
{
        struct weight before = profile->events.items[0].total, gone = {0};

        vec_each(sample, &profile->samples) {
                struct sampled_event *event = &profile->events.items[sample->event];

                if (is_kept(profile, sample, context))
                        continue;
                if (sample->event == 0)
                        weight_add(&gone, sample->weight);
                weight_add(&event->left_out, sample->weight);
                event->total.samples -= sample->weight.samples;
                event->total.amount -= sample->weight.amount;
                sample->weight = (struct weight){0};
        }
        samples_drop_empty(profile);
        diagnose(profile, DIAG_LEFT_OUT, flags, samples_describe_part(profile, gone, before));
}

static bool has_activity(const struct profile *profile, const struct sample *sample,
                         const void *wanted)
{
        return *(const unsigned *)wanted &
               1U << profile->label_sets.items[sample->labels].values[LABEL_ACTIVITY];
}

bool activities_select(struct profile *profile, unsigned wanted, struct error *err)
{
        AUTO_VEC text_buffer flags = {0};

        for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
                if (wanted & (1U << activity))
                        text_printf(&flags, "%s--only activity=%s", flags.count ? " " : "",
                                    activity_words[activity]);
        keep_samples(profile, has_activity, &wanted, text_string(&flags));
        return profile->samples.count ||
               error_set(err,
                         "--only activity=%s matches no sample in these documents; --activity "
                         "lists their activities",
                         activity_words[__builtin_ctz(wanted)]);
}

static bool matches_wait(const struct wait_filter *filter, const struct label_value *value)
{
        if (!value || (filter->label == LABEL_LOCK && strcmp(value->text, NOT_A_LOCK) == 0))
                return false;
        return strcmp(filter->pattern, value->title) == 0 ||
               (!value->number && strcmp(filter->pattern, text_base_name(value->text)) == 0) ||
               (strchr(filter->pattern, '*') && fnmatch(filter->pattern, value->title, 0) == 0);
}

static bool has_kept_set(const struct profile *profile, const struct sample *sample,
                         const void *kept)
{
        (void)profile;
        return ((const bool *)kept)[sample->labels];
}

bool waits_select(struct profile *profile, const wait_filter_vec *filters, struct error *err)
{
        AUTO_FREE bool *kept = alloc_zeroed(profile->label_sets.count, sizeof(*kept));
        AUTO_VEC text_buffer flags = {0};
        unsigned used = 0;

        vec_each(filter, filters) {
                used |= LABEL_BIT(filter->label);
                text_printf(&flags, "%s--only %s=%s", flags.count ? " " : "",
                            label_kinds[filter->label].name, filter->pattern);
        }
        for (uint32_t set = 0; set < profile->label_sets.count; set++) {
                unsigned matched = 0;

                vec_each(filter, filters)
                        if (matches_wait(filter, profile_label(profile, set, filter->label)))
                                matched |= LABEL_BIT(filter->label);
                kept[set] = matched == used;
        }
        keep_samples(profile, has_kept_set, kept, text_string(&flags));
        return profile->samples.count || error_set(err,
                                                   "%s matches no sample in these documents; "
                                                   "--waits lists their files and locks",
                                                   text_string(&flags));
}

static bool has_kept_stack(const struct profile *profile, const struct sample *sample,
                           const void *kept)
{
        (void)profile;
        return ((const bool *)kept)[sample->stack];
}

void stacks_select(struct profile *profile, struct code_match match, bool keeps_matches,
                   const char *flags)
{
        AUTO_FREE bool *kept = alloc_zeroed(profile->stacks.count, sizeof(*kept));

        for (uint32_t stack = 0; stack < profile->stacks.count; stack++) {
                const struct location *location = stack_location(profile, stack);
                uint32_t parent = profile->stacks.items[stack].parent;
                bool matches =
                        parent != NO_INDEX && (kept[parent] == keeps_matches ||
                                               match.calls[profile->stacks.items[parent].location]);

                for (uint32_t i = 0; i < location->frame_count; i++)
                        matches |= match.functions[innermost_frame(profile, location)[i].function];
                kept[stack] = matches == keeps_matches;
        }
        keep_samples(profile, has_kept_stack, kept, flags);
}
