/* What the user asked to see. */
#ifndef PSPROCESS_VIEW_REQUEST_H
#define PSPROCESS_VIEW_REQUEST_H

#include "psprocess/model/profile.h"

/* All zeroes asks for the plain report. */
struct request {
        double min_percent; /* -t */
        uint64_t top;       /* 0: no limit */
        bool brief;
        bool show_amounts;
        bool innermost; /* --inline */
        bool skid;
        bool combine; /* -c */
        enum split by;
        /* The views. In text they take the place of the four summaries. */
        bool tree;
        bool unknown;
        const char *callers; /* these four name a function */
        const char *source;
        const char *disasm;
        const char *stalls;

        string_vec source_paths;
        const char *stall_costs; /* a file, in place of the stock one */

        bool has_gate;
        double gate_percent; /* --fail-above */
};

static inline bool request_has_view(const struct request *request)
{
        return request->tree || request->unknown || request->callers || request->source ||
               request->disasm || request->stalls;
}

#endif
