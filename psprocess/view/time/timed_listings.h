/* The timed links of a function's listing. */
#ifndef PSPROCESS_VIEW_TIME_TIMED_LISTINGS_H
#define PSPROCESS_VIEW_TIME_TIMED_LISTINGS_H

#include "psprocess/view/time/timed_links.h"

/* Of one of the report's listings. The tables' names end with its index. */
void timed_listing_link(struct timed_links *links, const struct listing *listing);

#endif
