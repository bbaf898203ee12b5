/* The activity and the use of one sample. */
#ifndef PSPROCESS_TRANSFORM_CLASSIFY_H
#define PSPROCESS_TRANSFORM_CLASSIFY_H

#include "psprocess/transform/rules.h"
#include "psprof/profile.h"

struct sample_classifier {
        const struct profile *profile;
        struct call_class *system_calls; /* one for each value of that label */
};

struct sample_class {
        uint8_t activity;
        uint8_t use;
};

void sample_classifier_init(struct sample_classifier *classifier, const struct profile *profile,
                            const struct activity_rules *rules);
void sample_classifier_deinit(struct sample_classifier *classifier);

/* The sample's stack has a context, and thread a role and traits. */
struct sample_class sample_classify(const struct sample_classifier *classifier,
                                    const struct sample *sample, const struct label_value *thread);

#endif
