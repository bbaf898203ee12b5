/* Every diagnostic: its code and its wording, which gives the cause and the remedy.
 *
 * Each macro is two arguments, a code and a printf format, so the compiler checks the values that
 * follow it. A code keeps its meaning for good, since documents hold it. Equal texts are shown
 * once, so psrun's leave out the figures that vary from rank to rank. */
#ifndef PSPROF_DIAGNOSTIC_TABLE_H
#define PSPROF_DIAGNOSTIC_TABLE_H

#include <inttypes.h>

#include "psprof/diagnostics/agent.h"
#include "psprof/diagnostics/counting.h"
#include "psprof/diagnostics/reading.h"
#include "psprof/diagnostics/recording.h"
#include "psprof/diagnostics/views.h"

#endif
