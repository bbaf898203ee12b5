/* Refusing a command line that contradicts itself. */
#ifndef PSPROCESS_CONFLICTS_H
#define PSPROCESS_CONFLICTS_H

#include "psprocess/options.h"

/* Flags that exclude each other, and views that the format has no place for. */
bool conflicts_check_flags(const struct report_options *options, struct error *err);
/* Flags that need another, and the number of operands. */
bool conflicts_check_operands(const struct report_options *options, struct error *err);

#endif
