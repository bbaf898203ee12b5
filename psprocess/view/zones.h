/* Zones: whether a stack is in serial code, or in which OpenMP region. */
#ifndef PSPROCESS_VIEW_ZONES_H
#define PSPROCESS_VIEW_ZONES_H

#include "psprocess/view/report.h"

/* The first two zones. Each further one is a region. */
enum { ZONE_SERIAL, ZONE_ANY_REGION };

struct zones {
        uint32_t *of_stack;
        VEC(bool) has_opener; /* by zone: else only its workers were seen */
};

/* Also gives the report a region, as yet without times, for each zone. */
void zones_init(struct zones *zones, struct report *report);
void zones_deinit(struct zones *zones);

/* Fills in the report's serial code. idlers has, for each thread, the workers that idle while it is
 * in serial code. */
void zones_charge_serial_code(const struct zones *zones, struct report *report,
                              const double *idlers, double pooled_idlers);

#endif
