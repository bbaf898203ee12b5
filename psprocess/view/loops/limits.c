/* What most likely limits a loop. The code must have the trait, and the samples must lie there. */
#include <math.h>

#include "psprocess/view/fields.h"
#include "psprocess/view/loops/loops.h"
#include "psprof/text.h"

#define WORD(...) names_printf(&report->profile->names, __VA_ARGS__)

#define SAMPLES_MIN 30
/* Of the loop's samples, for instructions to be blamed. */
#define BLAMED_SHARE 0.25
#define CALLED_SHARE 0.40
/* A share that stands out is twice the instructions' part of the code, or else this. */
#define DOMINANT_SHARE 0.75
/* Of the instructions, that use the stack. */
#define STACK_SHARE 0.25
#define UNOPTIMISED_STACK_SHARE 0.10
#define SPILLS_MIN 8
/* What a typical core starts in a cycle. */
#define INSTRUCTIONS_A_CYCLE 4.0
#define LOADS_OR_FLOATS_A_CYCLE 2.0
#define CHAIN_CYCLES_MIN 3
/* So many could start while a store makes its way to the next load. */
#define FORWARDING_INSTRUCTIONS 16
#define CHAIN_EXCESS 2

typedef struct loop_limit limit_test(struct report *report, const struct hot_loop *loop);

static double share_of(const struct hot_loop *loop, enum loop_trait trait)
{
        return loop->facts.sample_shares[trait] * (1 - loop->called_share);
}

static bool stands_out(const struct hot_loop *loop, enum loop_trait trait)
{
        return share_of(loop, trait) >=
               fmax(BLAMED_SHARE, fmin(DOMINANT_SHARE, 2 * loop->facts.code_shares[trait]));
}

static const char *blame(struct report *report, const struct hot_loop *loop, enum loop_trait trait,
                         const char *what)
{
        uint32_t count = loop->facts.counts[trait];

        return WORD("%s of its samples fall on or just after %" PRIu32 " of its %" PRIu32
                    " instructions: %s.",
                    share_text(&report->profile->names, share_of(loop, trait)), count,
                    loop->facts.counts[TRAIT_ANY], what);
}

static const char *width_of(struct report *report, const struct hot_loop *loop)
{
        unsigned bits = loop->facts.vector_bits;

        if (!bits)
                return "scalar";
        return WORD("%s%s", loop->facts.counts[TRAIT_SCALAR_FLOAT] ? "partly " : "",
                    bits == VECTOR_SCALABLE ? "SVE" : WORD("%u-bit", bits));
}

static const char *on_this_cpu(struct report *report)
{
        return report->loops.cpu_vector_bits
                       ? WORD(", on a CPU with %u-bit vectors", report->loops.cpu_vector_bits)
                       : "";
}

static struct loop_limit test_optimisation(struct report *report, const struct hot_loop *loop)
{
        if (!loop->is_unoptimised)
                return (struct loop_limit){0};
        return (struct loop_limit){
                "unoptimised", "was built without optimisation", "an unoptimised loop",
                WORD("%s %" PRIu32 " of its %" PRIu32
                     " instructions use the stack, which holds even its counter.",
                     loop->build.optimisation == OPTIMISATION_OFF
                             ? "The compiler was given no -O level above 0, and"
                             : "Its flags were not recorded, but",
                     loop->facts.counts[TRAIT_SPILL], loop->facts.counts[TRAIT_ANY]),
                "Rebuild with -O2 -g, and profile again."};
}

static struct loop_limit test_atomics(struct report *report, const struct hot_loop *loop)
{
        if (!stands_out(loop, TRAIT_ATOMIC))
                return (struct loop_limit){0};
        return (struct loop_limit){"atomic", "waits for atomic operations",
                                   "a loop of atomic operations",
                                   blame(report, loop, TRAIT_ATOMIC, "atomic ones"),
                                   "Let each thread work on a copy, and combine the copies once, "
                                   "as a reduction does."};
}

static struct loop_limit test_calls(struct report *report, const struct hot_loop *loop)
{
        if (loop->called_share < CALLED_SHARE)
                return (struct loop_limit){0};
        return (struct loop_limit){
                "call", WORD("spends its time calling %s", loop->callee), "a loop of library calls",
                WORD("%s of its samples are in its calls of system libraries.",
                     share_text(&report->profile->names, loop->called_share)),
                "Make fewer calls, or take those that do not change out of the loop."};
}

static struct loop_limit test_strides(struct report *report, const struct hot_loop *loop)
{
        const struct loop_facts *facts = &loop->facts;
        const char *steps = facts->longest_stride
                                    ? WORD("they step through memory by %" PRId64 " bytes",
                                           facts->longest_stride)
                                    : "they step through memory by a run-time amount";

        if (share_of(loop, TRAIT_CROSSES) >= BLAMED_SHARE &&
            facts->bytes[TRAIT_CROSSES] > facts->bytes[TRAIT_FOLLOWS])
                return (struct loop_limit){
                        "order", "walks memory in the wrong order", "a loop in the wrong order",
                        blame(report, loop, TRAIT_CROSSES,
                              WORD("%s, while the outer loop visits neighbours", steps)),
                        "Interchange the two loops, if the result allows."};

        enum loop_trait trait =
                facts->counts[TRAIT_LONG_STRIDE] ? TRAIT_LONG_STRIDE : TRAIT_CROSSES;

        if (share_of(loop, trait) < BLAMED_SHARE)
                return (struct loop_limit){0};
        return (struct loop_limit){
                "stride", "walks memory in long strides", "a loop with long strides",
                blame(report, loop, trait, steps),
                facts->counts[TRAIT_CROSSES]
                        ? "No order of the loops suits all its arrays, so work in tiles that fit "
                          "the cache."
                        : "Lay the data out so that successive iterations use neighbours."};
}

static struct loop_limit test_divisions(struct report *report, const struct hot_loop *loop)
{
        const struct loop_facts *facts = &loop->facts;
        uint32_t divisions = facts->counts[TRAIT_DIVISION], roots = facts->counts[TRAIT_ROOT];
        const char *what = !roots      ? "divisions"
                           : divisions ? "divisions and square roots"
                                       : "square roots";
        bool is_scalar = !facts->vector_bits && facts->counts[TRAIT_SCALAR_FLOAT];

        if (!stands_out(loop, TRAIT_DIVIDER))
                return (struct loop_limit){0};
        return (struct loop_limit){
                "division", WORD("%swaits for %s", is_scalar ? "is scalar, and " : "", what),
                WORD("a %sloop of %s", is_scalar ? "scalar " : "", divisions ? "divisions" : what),
                blame(report, loop, TRAIT_DIVIDER,
                      is_scalar ? WORD("scalar %s%s", what, on_this_cpu(report)) : what),
                !facts->counts[TRAIT_FLOAT] ? "Divide by a constant, or keep a running remainder."
                : is_scalar ? "Have the compiler vectorise it, or do fewer: one reciprocal can "
                              "serve several divisions."
                            : "Do fewer: one reciprocal can serve several divisions."};
}

static struct loop_limit test_indirection(struct report *report, const struct hot_loop *loop)
{
        if (!stands_out(loop, TRAIT_INDIRECT))
                return (struct loop_limit){0};
        return (struct loop_limit){
                "indirect", "waits for memory that it reaches indirectly",
                "a loop of indirect accesses",
                blame(report, loop, TRAIT_INDIRECT, "those whose addresses come from other loads"),
                "Keep what is used together side by side, or visit it in the order of its "
                "addresses."};
}

static struct loop_limit test_gathers(struct report *report, const struct hot_loop *loop)
{
        if (!stands_out(loop, TRAIT_GATHER))
                return (struct loop_limit){0};
        return (struct loop_limit){
                "gather", "waits for gathers or scatters", "a loop of gathers",
                blame(report, loop, TRAIT_GATHER,
                      "those that take each element of a vector from its own address"),
                "Arrange the data, or the loops, so that successive iterations use neighbours."};
}

static struct loop_limit test_updates(struct report *report, const struct hot_loop *loop)
{
        if (!stands_out(loop, TRAIT_FIXED_UPDATE) &&
            (share_of(loop, TRAIT_FIXED_UPDATE) < BLAMED_SHARE ||
             loop->facts.counts[TRAIT_ANY] > FORWARDING_INSTRUCTIONS))
                return (struct loop_limit){0};
        return (struct loop_limit){"update", "updates the same place in memory again and again",
                                   "a loop that updates one address",
                                   blame(report, loop, TRAIT_FIXED_UPDATE,
                                         "loads and stores of an address that never changes"),
                                   "Keep the value in a local variable. If other threads write "
                                   "beside it, that also ends false sharing."};
}

static struct loop_limit test_chain(struct report *report, const struct hot_loop *loop)
{
        const struct loop_facts *facts = &loop->facts;
        double issue = fmax(facts->counts[TRAIT_ANY] / INSTRUCTIONS_A_CYCLE,
                            fmax(facts->counts[TRAIT_LOAD], facts->counts[TRAIT_FLOAT]) /
                                    LOADS_OR_FLOATS_A_CYCLE);

        if (facts->chain.cycles < fmax(CHAIN_CYCLES_MIN, CHAIN_EXCESS * issue) ||
            facts->counts[TRAIT_CALL])
                return (struct loop_limit){0};
        return (struct loop_limit){
                "dependency", "waits in each iteration for the one before",
                "a loop of dependent operations",
                WORD("A chain of dependent %soperations takes about %u cycles an iteration, and "
                     "its %" PRIu32 " instructions could start in %.0f.",
                     facts->chain.is_float ? "floating-point " : "", facts->chain.cycles,
                     facts->counts[TRAIT_ANY], ceil(issue)),
                facts->chain.is_float ? "If it is a sum, let the compiler split it, as with omp "
                                        "simd reduction; else interleave independent ones."
                                      : "Interleave several independent chains."};
}

static struct loop_limit test_spills(struct report *report, const struct hot_loop *loop)
{
        const struct loop_facts *facts = &loop->facts;

        if (facts->counts[TRAIT_SPILL] < fmax(SPILLS_MIN, STACK_SHARE * facts->counts[TRAIT_ANY]) ||
            share_of(loop, TRAIT_SPILL) < 2 * BLAMED_SHARE || facts->has_sampled_call)
                return (struct loop_limit){0};
        return (struct loop_limit){
                "spill", "has more values than registers", "a loop that spills registers",
                blame(report, loop, TRAIT_SPILL, "loads and stores on the stack"),
                "Split the loop, or unroll it less."};
}

/* A loop that does little for each value that it moves is bound by memory, scalar or not. */
static struct loop_limit test_scalar(struct report *report, const struct hot_loop *loop)
{
        const uint32_t *counts = loop->facts.counts;
        uint32_t moving = counts[TRAIT_SHORT_STRIDE] + counts[TRAIT_LONG_STRIDE] +
                          counts[TRAIT_VARIABLE_STRIDE] + counts[TRAIT_INDIRECT] +
                          counts[TRAIT_UNKNOWN_STRIDE];

        if (loop->facts.vector_bits || loop->facts.has_sampled_call || loop->has_inner_loops ||
            !counts[TRAIT_SHORT_STRIDE] || counts[TRAIT_SCALAR_FLOAT] <= moving ||
            share_of(loop, TRAIT_SCALAR_FLOAT) < BLAMED_SHARE)
                return (struct loop_limit){0};
        return (struct loop_limit){
                "scalar", WORD("is scalar%s", on_this_cpu(report)), "a scalar loop",
                blame(report, loop, TRAIT_SCALAR_FLOAT, "floating-point ones, on one value each"),
                "Build with -O3. The compiler says why it cannot vectorise with "
                "-fopt-info-vec-missed, or -Rpass-analysis=loop-vectorize."};
}

void hot_loop_diagnose(struct report *report, struct hot_loop *loop)
{
        /* The first that holds is taken, so the more specific come first. */
        static limit_test *const tests[] = {
                test_atomics, test_calls,   test_strides, test_divisions, test_indirection,
                test_gathers, test_updates, test_chain,   test_spills,    test_scalar};
        const struct loop_facts *facts = &loop->facts;
        const struct profile *profile = report->profile;
        unsigned cpu_bits = report->loops.cpu_vector_bits;
        bool is_arm = profile->machines.count &&
                      text_starts_with(profile->machines.items[0].architecture, "aarch64");

        loop->width = width_of(report, loop);
        loop->build = producer_read(&report->profile->names,
                                    profile->functions.items[loop->function].producer);
        loop->is_unoptimised = facts->counts_on_stack &&
                               (loop->build.optimisation == OPTIMISATION_OFF ||
                                (!loop->build.optimisation &&
                                 facts->counts[TRAIT_SPILL] >=
                                         UNOPTIMISED_STACK_SHARE * facts->counts[TRAIT_ANY]));
        /* Arm's cores with 256-bit SVE have twice as many Neon units. */
        loop->is_for_narrower_cpu = facts->is_baseline && cpu_bits >= (is_arm ? 512 : 256);
        loop->limit = test_optimisation(report, loop);
        for (size_t i = 0;
             i < ARRAY_COUNT(tests) && !loop->limit.kind && loop->weights[0].samples >= SAMPLES_MIN;
             i++)
                loop->limit = tests[i](report, loop);
}
