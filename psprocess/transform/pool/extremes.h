/* Choosing the documents of a large job that stay whole. */
#ifndef PSPROCESS_TRANSFORM_POOL_EXTREMES_H
#define PSPROCESS_TRANSFORM_POOL_EXTREMES_H

#include "psprocess/transform/pool/survey.h"

/* All zeroes is empty. */
struct extremes {
        VEC(struct ranking) rankings;
};

void extremes_deinit(struct extremes *extremes);

/* Whether the document is among the extremes so far. Of equals, the earlier one stays. */
bool extremes_offer(struct extremes *extremes, const struct survey *survey, uint32_t document);
bool extremes_hold(const struct extremes *extremes, uint32_t document);

#endif
