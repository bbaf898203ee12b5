/* --disasm: a function's instructions, and in a comparison those of both sides in pairs. */
#include <stdlib.h>
#include <string.h>

#include "psprocess/code/alignment.h"
#include "psprocess/query/noise.h"
#include "psprocess/view/listings.h"

/* One side of a pair of listings. */
struct listing_side {
        const struct sampled_event *event;
        uint32_t runs;
        uint64_t total;
        /* One for each instruction, then one for all other code, then an empty one. */
        struct dispersion *rows;
        uint32_t empty_row;
};

static struct listing_side weigh_side(const struct profile *profile, const struct listing *listing,
                                      uint32_t event, uint32_t runs)
{
        uint32_t count = listing ? (uint32_t)listing->instructions.count : 0;
        AUTO_FREE uint32_t *row_of_location =
                alloc_zeroed(profile->locations.count, sizeof(uint32_t));

        for (size_t i = 0; i < profile->locations.count; i++) {
                const struct location *location = &profile->locations.items[i];
                uint32_t row =
                        count && listing_holds_location(profile, listing->function, location, false)
                                ? listing_find_instruction(listing, location->address)
                                : NO_INDEX;

                row_of_location[i] = row == NO_INDEX ? count : row;
        }
        return (struct listing_side){
                &profile->events.items[event], runs, count ? listing->weights[event].amount : 0,
                query_dispersion(profile, (struct query){BY_LOCATION, row_of_location}, count + 2,
                                 event, LABEL_RUN),
                count + 1};
}

static struct observation observe(const struct listing_side *side, uint32_t instruction)
{
        return noise_observe(side->event,
                             &side->rows[instruction == NO_INDEX ? side->empty_row : instruction],
                             side->runs);
}

static void judge_pairs(const struct report *report, struct listing *listing)
{
        const struct comparison *comparison = report->comparisons.items;
        struct listing_side old = weigh_side(report->base->profile, listing->base,
                                             comparison->base_event, comparison->base_runs);
        struct listing_side new =
                weigh_side(report->profile, listing, comparison->event, comparison->runs);

        vec_each(pair, &listing->pairs) {
                struct observation base = observe(&old, pair->base);
                struct observation current = observe(&new, pair->current);

                pair->base_amount = base.amount / base.runs;
                pair->current_amount = current.amount / current.runs;
                pair->real = base.amount + current.amount > 0 &&
                             noise_is_real(&base, &current,
                                           noise_share(&base, &current, old.total, new.total));
        }
        free(old.rows);
        free(new.rows);
}

enum likeness { SAME_LABEL, SAME_NAME, ONLY_ONE, LIKENESS_COUNT };

static bool are_alike(const struct report *report, const struct listing *listing,
                      const struct listing *old, enum likeness likeness)
{
        const struct report *base = report->base;

        if (likeness == SAME_LABEL)
                return strcmp(report->function_labels[listing->function],
                              base->function_labels[old->function]) == 0;
        if (likeness == SAME_NAME)
                return strcmp(report->profile->functions.items[listing->function].name,
                              base->profile->functions.items[old->function].name) == 0;
        return report->listings.count == 1 && base->listings.count == 1;
}

static void match_listings(struct report *report)
{
        const listing_vec *olds = &report->base->listings;
        AUTO_FREE bool *taken = alloc_zeroed(olds->count, sizeof(*taken));

        for (enum likeness likeness = 0; likeness < LIKENESS_COUNT; likeness++) {
                vec_each(listing, &report->listings) {
                        for (size_t i = 0; i < olds->count && !listing->base; i++) {
                                if (taken[i] ||
                                    !are_alike(report, listing, &olds->items[i], likeness))
                                        continue;
                                listing->base = &olds->items[i];
                                taken[i] = true;
                        }
                }
        }
        for (size_t i = 0; i < olds->count; i++) {
                if (!taken[i])
                        *vec_push(&report->listings) =
                                (struct listing){.function = UNKNOWN_FUNCTION,
                                                 .weights = report_new_weights(report, 1),
                                                 .base = &olds->items[i]};
        }
}

void listings_pair(struct report *report)
{
        match_listings(report);
        vec_each(listing, &report->listings) {
                listing_align(listing);
                judge_pairs(report, listing);
        }
}

static bool build(struct report *report, const char *name, struct error *err)
{
        (void)name;
        return listings_prepare(report, err);
}

const struct view disassembly_view = {
        .flag = {.name = "disasm",
                 .value = "FUNC",
                 .set = cli_add_string,
                 .help = "its instructions, with samples"},
        .compares = true,
        .shows = SHOWS_DISASSEMBLY,
        .needs = NEEDS_INLINE_CHAINS,
        .build = build,
};
