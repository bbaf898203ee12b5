/* The balance of work across threads, processes, ranks or hosts. */
#ifndef PSPROCESS_VIEW_BALANCE_H
#define PSPROCESS_VIEW_BALANCE_H

#include "psprocess/view/report.h"

/* Of one event, over the report's groups. Release it with balance_deinit. */
void balance_init(struct balance *balance, const struct report *report, uint32_t event);

#endif
