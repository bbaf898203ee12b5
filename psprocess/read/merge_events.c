/* Merging what reports say of their events. */
#include "psprocess/read/merge.h"
#include "psprof/event.h"

static int compare_words(const void *left, const void *right)
{
        return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Adds word to a list such as "PAPI, perf", which stays sorted. */
static const char *join_word(struct merge *merge, const char *list, const char *word)
{
        const size_t list_bytes_max = 200;
        AUTO_VEC string_vec words = {0};
        AUTO_VEC text_buffer joined = {0};
        char *rest;

        if (!list || !word || strcmp(list, word) == 0 || strlen(list) > list_bytes_max)
                return list ?: merge_intern(merge, word);
        AUTO_FREE char *all = alloc_printf("%s,%s", list, word);
        for (char *next = strtok_r(all, ",", &rest); next; next = strtok_r(NULL, ",", &rest))
                *vec_push(&words) = text_trim(next);
        vec_sort(&words, compare_words);
        for (size_t i = 0; i < words.count; i++)
                if (!i || strcmp(words.items[i], words.items[i - 1]) != 0)
                        text_printf(&joined, "%s%s", i ? ", " : "", words.items[i]);
        return merge_intern(merge, text_string(&joined));
}

static void forget_settings(struct merge *merge, uint32_t index, const struct sampled_event *stated)
{
        struct sampled_event *event = &merge->profile->events.items[index];

        event->description = event->class_name = NULL;
        event->skid = stated->skid;
        event->min_period = UINT64_MAX;
        event->max_period = 0;
        merge->is_undescribed[index] = false;
}

uint32_t merge_find_event(struct merge *merge, const struct sampled_event *stated,
                          struct error *err)
{
        struct profile *profile = merge->profile;
        const char *name = merge_intern(merge, stated->name);
        const char *domain = merge_intern(merge, stated->domain);
        uint32_t index = 0;

        for (; index < profile->events.count; index++) {
                const struct sampled_event *event = &profile->events.items[index];

                if (event->name == name && event->domain == domain && event->unit == stated->unit)
                        return index;
        }
        if (index == READ_SAMPLED_EVENTS_MAX) {
                error_set(err, "the documents are past the limit of %d sampled events",
                          READ_SAMPLED_EVENTS_MAX);
                return NO_INDEX;
        }

        struct sampled_event *event = vec_push(&profile->events);

        *event = *stated;
        event->name = name;
        event->domain = domain;
        event->total = (struct weight){0};
        forget_settings(merge, index, stated);
        *vec_push(&merge->event_places) = UINT32_MAX;
        return index;
}

/* Which of several stays must not depend on their order. */
static void offer_description(struct merge *merge, struct sampled_event *event,
                              const char *description)
{
        if (names_compare(description, event->description) > 0)
                event->description = merge_intern(merge, description);
}

static void add_settings(struct merge *merge, uint32_t index, const struct sampled_event *stated,
                         const struct sampling *sampling)
{
        struct sampled_event *event = &merge->profile->events.items[index];

        merge->is_undescribed[index] |= !stated->description;
        offer_description(merge, event, stated->description);
        event->class_name = join_word(merge, event->class_name, sampling->class_name);
        event->preset |= stated->preset;
        if (stated->skid < event->skid)
                event->skid = stated->skid;
        if (sampling->period < event->min_period)
                event->min_period = sampling->period;
        if (sampling->period > event->max_period)
                event->max_period = sampling->period;
}

static void add_sums(struct sampled_event *event, const struct document *document,
                     const struct sampling *sampling)
{
        event->interrupts = saturating_add(event->interrupts, sampling->interrupts);
        event->lost = saturating_add(event->lost, sampling->lost);
        event->variance += sampling->variance;
        if (document->user_seconds >= 0)
                event->cpu_seconds += document->user_seconds + document->system_seconds;
}

static bool merge_event(struct merge *merge, uint32_t place, struct error *err)
{
        struct profile *profile = merge->profile;
        const struct sampled_event *stated = &merge->report->profile.events.items[place];
        const struct sampling *sampling = &merge->report->document->samplings.items[place];
        uint32_t index = merge_find_event(merge, stated, err);

        if (index == NO_INDEX)
                return false;
        *vec_push(&merge->events) = index;

        uint32_t *first_place = &merge->event_places.items[index];
        bool is_kept = merge->document != NO_INDEX, was_kept = *first_place != UINT32_MAX;

        /* Reports that --only leaves out describe only an event that no other has. */
        if (is_kept && !was_kept)
                forget_settings(merge, index, stated);
        if (is_kept || !was_kept)
                add_settings(merge, index, stated, sampling);
        add_sums(&profile->events.items[index], merge->report->document, sampling);
        if (is_kept) {
                struct sampling *kept =
                        vec_push(&profile->documents.items[merge->document].samplings);

                if (place < *first_place)
                        *first_place = place;
                *kept = *sampling;
                kept->event = index;
                kept->samples = stated->total.samples;
                kept->class_name = merge_intern(merge, kept->class_name);
                kept->class_version = merge_intern(merge, kept->class_version);
        }
        return true;
}

bool merge_events(struct merge *merge, struct error *err)
{
        while (merge->events.count < merge->report->profile.events.count)
                if (!merge_event(merge, (uint32_t)merge->events.count, err))
                        return false;
        return true;
}

void merge_leave_out_losses(struct profile *profile)
{
        uint64_t kept[READ_SAMPLED_EVENTS_MAX] = {0};

        vec_each(document, &profile->documents)
                vec_each(sampling, &document->samplings)
                        kept[sampling->event] =
                                saturating_add(kept[sampling->event], sampling->lost);
        vec_each(event, &profile->events) {
                uint64_t lost = kept[event - profile->events.items], amount;

                if (!__builtin_mul_overflow(event->lost - lost, event->max_period, &amount))
                        event->left_out.amount = saturating_add(event->left_out.amount, amount);
                event->lost = lost;
        }
}

void merge_describe_presets(struct merge *merge)
{
        struct profile *profile = merge->profile;

        vec_each(event, &profile->events)
                if (merge->is_undescribed[event - profile->events.items])
                        offer_description(merge, event, event_preset_description(event->name));
        vec_each(document, &profile->documents)
                vec_each(count, &document->counts)
                        if (!count->description)
                                count->description =
                                        merge_intern(merge, event_preset_description(count->name));
}
