/* The compiler and its flags, from the producer that the debug information names. */
#ifndef PSPROCESS_CODE_PRODUCER_H
#define PSPROCESS_CODE_PRODUCER_H

#include "psprof/names.h"

enum optimisation { OPTIMISATION_UNSTATED, OPTIMISATION_OFF, OPTIMISATION_ON };

struct build_flags {
        const char *summary; /* "GNU C17 12.2.0 -O2 -march=x86-64"; NULL without a producer */
        enum optimisation optimisation;
};

/* gcc states its flags unasked, and clang with -grecord-command-line. producer may be NULL. */
struct build_flags producer_read(struct names *names, const char *producer);

#endif
