/* One spooled document's threads, and their subtotals. */
#ifndef PSPROCESS_TRANSFORM_POOL_SURVEY_H
#define PSPROCESS_TRANSFORM_POOL_SURVEY_H

#include "psprocess/transform/classify.h"
#include "psprocess/transform/roles.h"

#define NO_KIND UINT8_MAX

/* What a sample comes to in a thread of one kind. Ranks are alike, so this is seldom worked out. */
struct sample_fate {
        uint8_t kind;
        struct sample_class class;
        /* For pooling to fill in: */
        uint32_t pooled; /* the sample of the pool that it goes to, or NO_INDEX if not known yet */
        uint32_t function_spread, site_spread;
};

/* One of the profile's samples that spooled ones refer to. */
struct ownerless_sample {
        uint32_t stack;
        uint32_t waits; /* a label set with only its file and lock */
        uint32_t zone;  /* the stack of its subtotal, if that needs no guess */
        uint8_t event;
        bool is_heap;
        bool is_running;
        struct sample_fate fates[2]; /* the latest, of OpenMP's workers and of other threads */
};

struct subtotal {
        struct subtotal_key {
                uint32_t task;
                uint32_t waits;
                uint32_t zone;
                struct sample_class class;
                uint16_t event;
        } key;
        struct weight weight;
};

struct survey {
        struct profile *profile;
        const struct activity_rules *rules;
        const uint32_t *functions; /* for each stack */
        struct sample_classifier classifier;
        VEC(struct ownerless_sample) ownerless; /* by the profile's index */
        VEC(struct function_parts) function_parts;

        /* Of the document in hand: */
        size_t turn; /* how many surveys there have been */
        spooled_sample_vec samples;
        struct timeline timeline;
        index_vec thread_of_task; /* an index into the next three, or NO_INDEX */
        VEC(struct label_value) threads;
        VEC(struct thread_evidence) evidence;
        VEC(struct thread_uses { double uses[USE_COUNT]; }) uses; /* of the first event */
        TABLE(struct subtotal) subtotals;
};

/* The profile's samples must be those of the reading, and its stacks have contexts. */
void survey_init(struct survey *survey, struct profile *profile, const struct activity_rules *rules,
                 const uint32_t *functions);
void survey_deinit(struct survey *survey);

bool survey_take(struct survey *survey, const struct document *document, struct error *err);

static inline const struct label_value *survey_thread(const struct survey *survey, uint32_t task)
{
        return &survey->threads.items[survey->thread_of_task.items[task]];
}

/* Of one of the profile's samples, in a task of the document in hand. */
static inline struct sample_fate *survey_fate(struct survey *survey, uint32_t sample, uint32_t task)
{
        const struct label_value *thread = survey_thread(survey, task);
        struct sample_fate *fate =
                &survey->ownerless.items[sample].fates[thread->role == ROLE_WORKER];

        if (fate->kind != thread_kind(thread))
                *fate = (struct sample_fate){
                        (uint8_t)thread_kind(thread),
                        sample_classify(&survey->classifier,
                                        &survey->profile->samples.items[sample], thread),
                        NO_INDEX};
        return fate;
}

#endif
