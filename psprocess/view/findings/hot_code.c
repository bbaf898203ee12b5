/* The findings of a hot loop, a hot function or a flat profile, among the samples that compute. */
#include "psprocess/query/noise.h"
#include "psprocess/view/attribution.h"
#include "psprocess/view/findings/evidence.h"
#include "psprocess/view/hot_spots.h"
#include "psprocess/view/listings.h"
#include "psprof/text.h"

#define HOT_LOOP_SHARE 0.30
/* Of the loop around it, for an inner loop to be named instead. */
#define INNER_LOOP_SHARE 0.90
#define HOT_FUNCTION_SHARE 0.25
#define FLAT_SHARE 0.10

static const char *describe_loop(const struct evidence *evidence, const struct listing *listing,
                                 const struct loop *loop)
{
        const struct instruction *instructions = listing->instructions.items;
        const struct instruction *hottest =
                &instructions[listing->blocks.items[loop->first_block].first];

        vec_each(block, &listing->blocks) {
                if (!listing_loop_holds(listing, (uint32_t)(loop - listing->loops.items),
                                        (uint32_t)(block - listing->blocks.items)))
                        continue;
                for (uint32_t i = block->first; i < block->first + block->count; i++)
                        if (instructions[i].weights[0].amount > hottest->weights[0].amount)
                                hottest = &instructions[i];
        }
        if (hottest->file && hottest->line)
                return SAY(evidence, "Its hottest instruction is at %s:%" PRIu32 ".",
                           text_base_name(hottest->file), hottest->line);
        return SAY(
                evidence, "Its hottest instruction is at 0x%" PRIx64 " in %s.", hottest->address,
                text_base_name(
                        evidence->profile->modules
                                .items[evidence->profile->functions.items[listing->function].module]
                                .path));
}

static bool has_loop_finding(const struct report *report, uint32_t function)
{
        vec_each(finding, &report->findings)
                if (strcmp(finding->kind, "loop") == 0 &&
                    report->representatives[finding->function] == report->representatives[function])
                        return true;
        return false;
}

/* The samples that compute, by the function whose machine code holds them, as a listing's are. */
static struct result measure_computing(const struct profile *profile)
{
        AUTO_FREE bool *sets = sets_with(profile, LABEL_ACTIVITY, 1U << ACTIVITY_COMPUTE);
        AUTO_VEC index_vec holders = {0};

        vec_each(location, &profile->locations)
                *vec_push(&holders) = outermost_frame(profile, location)->function;
        return query_run(profile, (struct query){BY_LOCATION, holders.items, .sets = sets});
}

/* A run-time's loop is hot because it waits. */
static bool computes(const struct result *computing, const struct listing *listing)
{
        const struct weight *weights = result_find(computing, listing->function);

        return weights && weights[0].amount > listing->own[0].amount / 2;
}

/* The heaviest loop, or one inside it that has nearly all of its samples. */
static bool find_hot_loop(const struct evidence *evidence, const listing_vec *listings,
                          const struct result *computing)
{
        const struct listing *holder = NULL;
        const struct loop *best = NULL;

        vec_each(listing, listings)
                vec_each(loop, &listing->loops) {
                        bool is_inner = listing == holder && loop->parent != NO_INDEX &&
                                        &listing->loops.items[loop->parent] == best;

                        if (evidence_exceeds(evidence, loop->weights[0], HOT_LOOP_SHARE) &&
                            computes(computing, listing) &&
                            (!best || (double)loop->weights[0].amount >
                                              (double)best->weights[0].amount *
                                                      (is_inner ? INNER_LOOP_SHARE : 1))) {
                                holder = listing;
                                best = loop;
                        }
                }
        if (!best || has_loop_finding(evidence->report, holder->function))
                return best;

        struct finding *finding = evidence_add_share(
                evidence, "loop",
                SAY(evidence, "One loop in %s has", evidence_name(evidence, holder->function)),
                best->weights[0], describe_loop(evidence, holder, best));

        finding->function = holder->function;
        finding->command = evidence_command_for(evidence, "--disasm", holder->function);
        return true;
}

static void find_hot_function(const struct evidence *evidence, const struct hot_spot *top)
{
        double computing = evidence_share(evidence, evidence_activity(evidence, ACTIVITY_COMPUTE));
        struct finding *finding;

        if (evidence_exceeds(evidence, top->weight, HOT_FUNCTION_SHARE)) {
                finding = evidence_add_share(
                        evidence, "function", SAY(evidence, "%s has", top->name), top->weight,
                        top->remark ? SAY(evidence,
                                          "That is its own code and the libraries that it uses, "
                                          "with %s.",
                                          top->remark)
                                    : "That is its own code, without the program's other functions "
                                      "that it calls.");
                finding->command = evidence_command_for(
                        evidence, top->has_lines ? "--source" : "--disasm", top->function);
        } else if (computing > 0.5 &&
                   noise_share_bound(&evidence->event, evidence_share(evidence, top->weight), 1) <
                           FLAT_SHARE * computing) {
                finding = evidence_add_share(
                        evidence, "flat",
                        SAY(evidence, "The profile is flat: the top function, %s, has", top->name),
                        top->weight, "Look for a costly caller rather than for a hot spot.");
                if (evidence->profile->has_stacks)
                        finding->command = evidence_command(evidence, "-b --tree -t 5");
        } else {
                return;
        }
        finding->function = top->function;
}

/* A loop cannot have more than its function, so few functions ever need decoding. */
void find_hot_code(const struct evidence *evidence)
{
        struct report *report = evidence->report;
        bool has_listings = report->request->needs & NEEDS_HOT_CODE;
        GUARD(result_deinit) struct result computing = measure_computing(evidence->profile);
        GUARD(listings_deinit) listing_vec listings = {0};
        AUTO_VEC hot_spot_vec spots = {0};
        size_t kept = 0;

        if (!has_listings) {
                listings_select_hottest(report, &listings, HOTTEST_LISTINGS);
                vec_each(listing, &listings)
                        if (evidence_exceeds(evidence, listing->own[0], HOT_LOOP_SHARE) &&
                            computes(&computing, listing))
                                listings.items[kept++] = *listing;
                listings.count = kept;
                listings_decode(report, &listings);
        }
        if (find_hot_loop(evidence, has_listings ? &report->listings : &listings, &computing))
                return;
        hot_spots_find(report, &spots, 1);
        if (spots.count && spots.items[0].function != UNKNOWN_FUNCTION &&
            !has_loop_finding(report, spots.items[0].function))
                find_hot_function(evidence, &spots.items[0]);
}
