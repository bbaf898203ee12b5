/* Running the psprocess that was installed with this psrun. */
#ifndef PSRUN_OUTPUT_REPORTER_H
#define PSRUN_OUTPUT_REPORTER_H

#include "psprof/error.h"
#include "psprof/vec.h"

/* Whether it is there, for the flag that needs it. */
bool reporter_check(const char *flag, struct error *err);
/* Waits for it to end. An input_fd of -1 leaves it psrun's standard input, and open to signals. */
bool reporter_run(const string_vec *arguments, int input_fd, int output_fd, struct error *err);

#endif
