/* psrun as the collector of a program that uses libpshwpc: it measures the regions that the
 * program's threads mark, and writes their documents. */
#ifndef PSRUN_REGION_COLLECTOR_H
#define PSRUN_REGION_COLLECTOR_H

#include <stdbool.h>

/* Whether libpshwpc made this command line. */
bool collector_is_wanted(int argc, char **argv);
/* Serves the program until it ends, and gives the exit status. */
int collector_run(char **argv);

#endif
