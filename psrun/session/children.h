/* The children of attached processes that are not measured, so that the report can name them. */
#ifndef PSRUN_SESSION_CHILDREN_H
#define PSRUN_SESSION_CHILDREN_H

#include "psrun/session/plan.h"

struct unmeasured_children {
        const struct target *target;
        struct table table;
};

/* Before the attaching, since a child that starts after it inherits the events. */
void children_init(struct unmeasured_children *children, const struct target *target);
void children_deinit(struct unmeasured_children *children);

/* As measuring begins: what they have used so far does not count. */
void children_begin(struct unmeasured_children *children, const struct plan *plan);
void children_poll(struct unmeasured_children *children);
/* Names those that have worked or ended since this was last called. */
void children_note(struct unmeasured_children *children, const struct plan *plan);

#endif
