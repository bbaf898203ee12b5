/* Completing the request that the flags began. */
#ifndef PSPROCESS_REQUEST_H
#define PSPROCESS_REQUEST_H

#include "psprocess/options.h"

/* The views of code share one set of listings, so they must name the same functions. */
bool request_choose_functions(struct request *request, struct error *err);
/* Settles which views are built, and what they need of the earlier stages. The format is set. */
void request_choose_views(struct report_options *options);

#endif
