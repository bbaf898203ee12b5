/* The labels of the rows by state and system call. */
#ifndef PSPROCESS_VIEW_STATES_H
#define PSPROCESS_VIEW_STATES_H

#include "psprocess/view/report.h"

const char *state_label(enum thread_state state);
/* In these two, call is a value of LABEL_SYSTEM_CALL, or NO_INDEX. */
const char *state_call_label(const struct report *report, enum thread_state state, uint32_t call);
const char *state_function_label(const struct report *report, uint32_t function,
                                 enum thread_state state, uint32_t call);

#endif
