/* Hirschberg's method: the best alignment, in memory that grows only with the length. */
#include "psprocess/code/alignment.h"

#include <stdlib.h>
#include <string.h>

#define SCORE_SAME 3
#define SCORE_SIMILAR 1
/* Some seconds' work. Longer stretches of changed code stay unpaired. */
#define COMPARISONS_MAX (UINT64_C(1) << 30)

struct token {
        uint64_t shape;
        uint64_t mnemonic;
};

/* A stretch of one listing's instructions. */
struct token_range {
        const struct token *tokens; /* of the whole listing */
        uint32_t first;
        uint32_t count;
};

static struct token *tokens_of(const struct listing *listing)
{
        struct token *tokens = alloc_zeroed(listing->instructions.count, sizeof(*tokens));

        for (size_t i = 0; i < listing->instructions.count; i++) {
                const char *shape = listing->instructions.items[i].shape;

                tokens[i] = (struct token){hash_bytes(shape, strlen(shape)),
                                           hash_bytes(shape, strcspn(shape, " \t"))};
        }
        return tokens;
}

static const struct token *token_at(struct token_range stretch, uint32_t index, bool from_end)
{
        return &stretch.tokens[stretch.first + (from_end ? stretch.count - 1 - index : index)];
}

static uint32_t score(const struct token *a, const struct token *b)
{
        return a->shape == b->shape ? SCORE_SAME : a->mnemonic == b->mnemonic ? SCORE_SIMILAR : 0;
}

static struct token_range part_of(struct token_range whole, uint32_t from, uint32_t to)
{
        return (struct token_range){whole.tokens, whole.first + from, to - from};
}

/* The best score of all of a against each length of b's start, or of its end. */
static uint32_t *best_scores(struct token_range a, struct token_range b, bool from_end)
{
        uint32_t *best = alloc_zeroed((size_t)b.count + 1, sizeof(*best));

        for (uint32_t i = 0; i < a.count; i++) {
                uint32_t diagonal = 0;

                for (uint32_t j = 0; j < b.count; j++) {
                        uint32_t paired = diagonal +
                                          score(token_at(a, i, from_end), token_at(b, j, from_end));

                        diagonal = best[j + 1];
                        uint32_t skipped = best[j] > diagonal ? best[j] : diagonal;

                        best[j + 1] = paired > skipped ? paired : skipped;
                }
        }
        return best;
}

/* Where to cut b, when a is cut in the middle. */
static uint32_t best_cut(struct token_range a, struct token_range b)
{
        AUTO_FREE uint32_t *before = best_scores(part_of(a, 0, a.count / 2), b, false);
        AUTO_FREE uint32_t *after = best_scores(part_of(a, a.count / 2, a.count), b, true);
        uint32_t cut = 0;

        for (uint32_t j = 1; j <= b.count; j++) {
                if (before[j] + after[b.count - j] > before[cut] + after[b.count - cut])
                        cut = j;
        }
        return cut;
}

static void add_pair(struct listing *listing, uint32_t base, uint32_t current)
{
        *vec_push(&listing->pairs) = (struct instruction_pair){base, current};
}

/* Pairs a lone instruction with its best match, and leaves any others apart. */
static void align_simply(struct listing *listing, struct token_range a, struct token_range b)
{
        uint32_t match = NO_INDEX;
        uint32_t best = 0;

        for (uint32_t j = 0; a.count == 1 && j < b.count; j++) {
                uint32_t value = score(token_at(a, 0, false), token_at(b, j, false));

                if (value > best) {
                        best = value;
                        match = j;
                }
        }
        for (uint32_t i = 0; match == NO_INDEX && i < a.count; i++)
                add_pair(listing, a.first + i, NO_INDEX);
        for (uint32_t j = 0; j < b.count; j++)
                add_pair(listing, j == match ? a.first : NO_INDEX, b.first + j);
}

static uint32_t common_length(struct token_range a, struct token_range b, bool from_end)
{
        uint32_t length = 0;

        while (length < a.count && length < b.count &&
               token_at(a, length, from_end)->shape == token_at(b, length, from_end)->shape)
                length++;
        return length;
}

static void align(struct listing *listing, struct token_range a, struct token_range b)
{
        uint32_t head = common_length(a, b, false);
        uint32_t tail = common_length(part_of(a, head, a.count), part_of(b, head, b.count), true);

        for (uint32_t i = 0; i < head; i++)
                add_pair(listing, a.first + i, b.first + i);
        a = part_of(a, head, a.count - tail);
        b = part_of(b, head, b.count - tail);
        if (a.count <= 1 || b.count == 0 || (uint64_t)a.count * b.count > COMPARISONS_MAX) {
                align_simply(listing, a, b);
        } else {
                uint32_t cut = best_cut(a, b);

                align(listing, part_of(a, 0, a.count / 2), part_of(b, 0, cut));
                align(listing, part_of(a, a.count / 2, a.count), part_of(b, cut, b.count));
        }
        for (uint32_t i = 0; i < tail; i++)
                add_pair(listing, a.first + a.count + i, b.first + b.count + i);
}

void listing_align(struct listing *listing)
{
        const struct listing *base = listing->base ?: &(struct listing){0};
        AUTO_FREE struct token *base_tokens = tokens_of(base);
        AUTO_FREE struct token *tokens = tokens_of(listing);

        align(listing, (struct token_range){base_tokens, 0, (uint32_t)base->instructions.count},
              (struct token_range){tokens, 0, (uint32_t)listing->instructions.count});
}
