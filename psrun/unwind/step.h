/* The outcome of a step from a frame to its caller's. */
#ifndef PSRUN_UNWIND_STEP_H
#define PSRUN_UNWIND_STEP_H

enum step_result {
        STEP_TAKEN,
        STEP_TO_FIBER_END, /* taken, to a return address that no call pushed */
        STEP_AT_START,     /* there is no caller */
        STEP_LACKS_VALUE,
        STEP_LACKS_RULES,
};

#endif
