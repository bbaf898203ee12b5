/* What samples count for. */
#ifndef PSPROF_WEIGHT_H
#define PSPROF_WEIGHT_H

#include <stdint.h>

struct weight {
        uint64_t samples;
        uint64_t amount; /* in the event's unit: what shares and orders are computed from */
};

/* All the samples that agree in their stack, labels and event. */
struct sample {
        uint32_t stack;
        uint32_t labels;
        uint64_t event;
        struct weight weight;
};

static inline void weight_add(struct weight *sum, struct weight added)
{
        sum->samples += added.samples;
        sum->amount += added.amount;
}

/* The part that so many of its samples make, or would. */
static inline struct weight weight_of_samples(struct weight whole, uint64_t samples)
{
        return (struct weight){
                samples, (uint64_t)((unsigned __int128)whole.amount * samples / whole.samples)};
}

#endif
