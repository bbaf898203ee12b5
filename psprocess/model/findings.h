/* Findings: what stands out in a report, in plain words. */
#ifndef PSPROCESS_MODEL_FINDINGS_H
#define PSPROCESS_MODEL_FINDINGS_H

#include "psprocess/model/profile.h"

/* Its strings are in the profile's pool. */
struct finding {
        const char *kind;     /* a fixed word for scripts: "loop", "imbalance" */
        const char *headline; /* one sentence */
        const char *detail;   /* the evidence, and what to try */
        double value;         /* the fraction that backs it; of the total, or a relative change */
        uint32_t function;    /* where to look, or NO_INDEX */
};

/* The weightiest first. */
typedef VEC(struct finding) finding_vec;

#endif
