/* A restored sample is the one without an owner, with its task's labels added. */
#include "psprocess/transform/pool/restore.h"

#include "psprocess/transform/transform.h"

void restore_begin(struct profile *profile)
{
        vec_each(sample, &profile->samples)
                if (!profile_is_pooled(profile, sample->labels))
                        sample->weight = (struct weight){0};
}

void restore_end(struct profile *profile)
{
        samples_drop_empty(profile);
        spool_deinit(&profile->spool);
}

struct label_set labels_join(const struct profile *profile, uint32_t base, uint32_t added)
{
        struct label_set set = profile->label_sets.items[base];

        for (enum label label = 0; label < LABEL_COUNT; label++)
                if (profile->label_sets.items[added].values[label] != NO_INDEX)
                        set.values[label] = profile->label_sets.items[added].values[label];
        return set;
}

void restore_times(const struct profile *profile, struct document *document,
                   struct timeline *spooled, size_t count)
{
        vec_each(timed, &spooled->samples)
                timed->event = profile->samples.items[timed->sample].event;
        document->timeline.samples = spooled->samples;
        document_thin(document, count);
        vec_unshare(&document->timeline.samples);
}

/* The latest label set, which the next sample is likely to have too. */
struct latest_set {
        uint32_t plain, owner, joined;
};

static struct sample *add_owned(struct profile *profile, struct latest_set *latest, uint32_t sample,
                                uint32_t owner)
{
        struct sample key = profile->samples.items[sample];

        if (key.labels != latest->plain || owner != latest->owner) {
                struct label_set set = labels_join(profile, key.labels, owner);

                *latest = (struct latest_set){key.labels, owner,
                                              table_intern(&profile->label_sets.table, &set)};
        }
        key.labels = latest->joined;
        return profile_add_sample(profile, key);
}

bool restore_document(struct profile *profile, struct document *document, size_t timed_samples,
                      struct error *err)
{
        AUTO_VEC spooled_sample_vec samples = {0};
        GUARD(timeline_deinit) struct timeline spooled = {0};
        const uint32_t *owners = document->task_labels.items;
        struct latest_set latest = {NO_INDEX};

        if (!spool_read(&profile->spool, document->spool_offset, document->spool_bytes, &samples,
                        &spooled, err))
                return false;
        vec_each(sample, &samples)
                weight_add(
                        &add_owned(profile, &latest, sample->sample, owners[sample->task])->weight,
                        sample->weight);
        restore_times(profile, document, &spooled, timed_samples);
        vec_each(timed, &document->timeline.samples)
                timed->sample = table_index_of(
                        &profile->samples.table,
                        add_owned(profile, &latest, timed->sample, owners[timed->task]));
        document->timeline.usage = spooled.usage;
        vec_unshare(&document->timeline.usage);
        return true;
}

bool spool_restore(struct profile *profile, size_t timed_samples, struct error *err)
{
        restore_begin(profile);
        vec_each(document, &profile->documents)
                if (!restore_document(profile, document, timed_samples, err))
                        return false;
        restore_end(profile);
        return true;
}
