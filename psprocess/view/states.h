/* What threads were doing when they were sampled by the wall clock. */
#ifndef PSPROCESS_VIEW_STATES_H
#define PSPROCESS_VIEW_STATES_H

#include "psprocess/view/report.h"

/* With a wall-clock event, fills in the activity weights and adds breakdowns by state, by system
 * call, and by function and state. */
void states_add(struct report *report);

#endif
