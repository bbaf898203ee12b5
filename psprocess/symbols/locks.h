/* Naming a profile's locks. */
#ifndef PSPROCESS_SYMBOLS_LOCKS_H
#define PSPROCESS_SYMBOLS_LOCKS_H

#include "psprocess/symbols/symbols.h"

/* Gives each value of LABEL_LOCK and LABEL_HELD_LOCK its title: "table.buckets[3].lock", or
 * "libz.so.1+0x1a040" without a symbol, or "lock at 0x55d0c0a012a0" outside all modules. Different
 * variables get different titles, but for those of psrun's agent, which are all AGENTS_LOCK. */
void locks_name(struct profile *profile, const struct symbol_options *options);

/* Chooses files or locks by a title, a file's name without its folder, or a glob. */
struct wait_filter {
        enum label label;
        const char *pattern;
};

typedef VEC(struct wait_filter) wait_filter_vec;

#endif
