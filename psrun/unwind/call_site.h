/* What the code around a return address shows: the checks on every frame that rules don't give. */
#ifndef PSRUN_UNWIND_CALL_SITE_H
#define PSRUN_UNWIND_CALL_SITE_H

#include "psrun/space/tasks.h"
#include "psrun/unwind/frame.h"

/* What made a frame. */
struct call_seen {
        enum call_form form;
        struct place site;   /* the byte before the return address; no image unless in a file */
        struct place target; /* of a direct call */
};

/* A call through a PLT counts as indirect, and so does any from code that has no file. */
struct call_seen call_site_read(const struct process *process, uint64_t return_address);
/* Whether the call could have led straight to code that has no rules. */
bool call_site_may_call_ruleless(const struct abi *abi, struct call_seen call);
/* Whether a signal handler returns there. */
bool call_site_ends_handler(const struct abi *abi, struct call_seen call);
/* A fiber's first function gets a return address that no call pushed: the first instruction of the
 * code that ends the fiber. */
bool call_site_begins_fiber(const struct abi *abi, struct call_seen call);
/* Whether a word of the stack, from start up to end or the end of the copy, could be a return
 * address; with in_ruled_code, one into code that has rules. */
bool call_site_on_stack(const struct process *process, const struct machine_frame *frame,
                        uint64_t start, uint64_t end, bool in_ruled_code);

#endif
