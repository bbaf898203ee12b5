/* The lifetime of a summary of counts. */
#include "psprocess/model/counts.h"

#include <stdlib.h>

void count_summary_destroy(struct count_summary *summary)
{
        if (!summary)
                return;
        vec_deinit(&summary->events);
        vec_deinit(&summary->metrics);
        free(summary);
}
