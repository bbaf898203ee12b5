/* Sets of ranks, written as "0-3,64". */
#ifndef PSPROF_RANKS_H
#define PSPROF_RANKS_H

#include "psprof/text.h"

struct rank_range {
        int64_t first;
        int64_t last;
};

/* Once tidied, the ranges ascend and do not touch. Release it with vec_deinit. */
typedef VEC(struct rank_range) rank_set;

/* Adds the ranks in text, and tidies the set. */
bool ranks_parse(const char *text, rank_set *ranks, struct error *err);
void ranks_add(rank_set *ranks, int64_t first, int64_t last);
void ranks_tidy(rank_set *ranks);

/* These take tidy sets. */
bool ranks_hold(const rank_set *ranks, int64_t rank);
int64_t ranks_count(const rank_set *ranks);
void ranks_subtract(const rank_set *from, const rank_set *removed, rank_set *rest);
/* A long list ends with ",...". */
void ranks_print(const rank_set *ranks, text_buffer *text);
void ranks_print_all(const rank_set *ranks, text_buffer *text);

#endif
