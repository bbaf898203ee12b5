/* How many events make a sample. */
#ifndef PSRUN_CLI_PERIOD_H
#define PSRUN_CLI_PERIOD_H

#include "psrun/cli/options.h"
#include "psrun/stream/measurement.h"

/* Sets the period of each event, which is in the order of the options' events. clock_mhz turns a
 * rate into cycles. */
bool period_settle(struct measurement *measurement, const struct options *options, double clock_mhz,
                   struct error *err);

#endif
