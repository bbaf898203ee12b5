/* Names for addresses in the kernel and its modules. */
#ifndef PSRUN_PROC_KALLSYMS_H
#define PSRUN_PROC_KALLSYMS_H

#include <stdio.h>

#include "psprof/names.h"
#include "psprof/profile.h"

struct kernel_address {
        uint64_t run_address;
        /* Set by kernel_name_addresses: */
        const char *module; /* "[kernel]" or "[ext4]"; NULL if the user may not know */
        uint64_t address;   /* from the module's start, so that it tells nothing of the layout */
        struct code_name name;
};

typedef VEC(struct kernel_address) kernel_address_vec;

/* Names addresses, which are in ascending order, in one pass over a stream in the form of
 * /proc/kallsyms. The strings go into names. */
void kernel_name_addresses(FILE *kallsyms, kernel_address_vec *addresses, struct names *names);
/* The same from this machine's, as far as the user may read it. */
void kernel_name_running(kernel_address_vec *addresses, struct names *names);

#endif
