/* The findings of loops that have a limit, and of hot code that was built badly. */
#include "psprocess/view/loops/loops.h"
#include "psprocess/view/attribution.h"
#include "psprocess/view/findings/evidence.h"
#include "psprof/text.h"

#define LIMITED_LOOPS_MAX 3
#define BUILD_SHARE 0.15

/* The samples of code with one fault, and its heaviest function. */
struct faulty_code {
        struct weight weight;
        uint32_t function;
        uint64_t most;
};

static void add_code(const struct evidence *evidence, struct faulty_code *code, uint32_t function,
                     struct weight weight)
{
        weight_add(&code->weight, weight);
        if (!code->most || (COMPARE(weight.amount, code->most)
                                    ?: strcmp(evidence_name(evidence, code->function),
                                              evidence_name(evidence, function))) > 0)
                *code = (struct faulty_code){code->weight, function, weight.amount};
}

/* Its source file, or else its module. */
static const char *home_of(const struct evidence *evidence, uint32_t index)
{
        const struct function *function = &evidence->profile->functions.items[index];
        const char *file = function->file;

        vec_each(loop, &evidence->report->loops.found)
                if (!file && loop->function == index &&
                    evidence_exceeds(evidence, loop->weights[0], LIMITED_LOOP_SHARE))
                        file = loop->source.file;
        return text_base_name(file ?: evidence->profile->modules.items[function->module].path);
}

static const char *describe_build(const struct evidence *evidence, uint32_t function)
{
        struct profile *profile = evidence->profile;
        const char *summary =
                producer_read(&profile->names, profile->functions.items[function].producer).summary;

        return SAY(evidence, "The hottest is in %s%s%s.", home_of(evidence, function),
                   summary ? ", built with " : "", summary ?: "");
}

/* A function's loop outweighs its flags, which a pragma may override. */
static bool is_unoptimised(const struct evidence *evidence, uint32_t function)
{
        struct profile *profile = evidence->profile;

        vec_each(loop, &evidence->report->loops.found)
                if (loop->function == function &&
                    evidence_exceeds(evidence, loop->weights[0], LIMITED_LOOP_SHARE) &&
                    (loop->is_unoptimised || loop->facts.counts[TRAIT_SPILL] == 0))
                        return loop->is_unoptimised;
        return producer_read(&profile->names, profile->functions.items[function].producer)
                       .optimisation == OPTIMISATION_OFF;
}

static void find_unoptimised_code(const struct evidence *evidence)
{
        const struct profile *profile = evidence->profile;
        AUTO_FREE bool *sets = sets_with(profile, LABEL_ACTIVITY, 1U << ACTIVITY_COMPUTE);
        AUTO_VEC index_vec holders = {0};
        struct faulty_code code = {0};

        vec_each(location, &profile->locations)
                *vec_push(&holders) = outermost_frame(profile, location)->function;

        GUARD(result_deinit)
        struct result result =
                query_run(profile, (struct query){BY_LOCATION, holders.items, .sets = sets});

        result_each(row, &result)
                if (is_unoptimised(evidence, row->id))
                        add_code(evidence, &code, row->id, row->weights[0]);
        if (evidence_exceeds(evidence, code.weight, BUILD_SHARE))
                evidence_add_share(
                        evidence, "unoptimised", "Code that was built without optimisation has",
                        code.weight,
                        SAY(evidence,
                            "%s Rebuild with -O2 -g, and profile again before you tune anything.",
                            describe_build(evidence, code.function)))
                        ->function = code.function;
}

static void find_narrow_code(const struct evidence *evidence)
{
        const struct hot_loops *loops = &evidence->report->loops;
        struct faulty_code code = {0};

        vec_each(loop, &loops->found)
                if (loop->is_for_narrower_cpu && !loop->is_unoptimised &&
                    evidence_exceeds(evidence, loop->weights[0], LIMITED_LOOP_SHARE) &&
                    (loop->facts.vector_bits || names_compare(loop->limit.kind, "scalar") == 0))
                        add_code(evidence, &code, loop->function, loop->weights[0]);
        if (evidence_exceeds(evidence, code.weight, BUILD_SHARE))
                evidence_add_share(evidence, "narrow",
                                   "Loops that were built for a narrower CPU have", code.weight,
                                   SAY(evidence,
                                       "They can use 128-bit vectors at most, and this CPU has %u. "
                                       "%s Try -march=native.",
                                       loops->cpu_vector_bits,
                                       describe_build(evidence, code.function)))
                        ->command = evidence_command(evidence, "-b --loops");
}

static void add_limited_loop(const struct evidence *evidence, const struct hot_loop *loop)
{
        struct finding *finding = evidence_add_share(
                evidence, "loop", SAY(evidence, "One loop in %s has", loop->name), loop->weights[0],
                SAY(evidence, "It %s, at %s. %s %s", loop->limit.clause, loop->place,
                    loop->limit.evidence, loop->limit.advice));

        finding->function = loop->function;
        finding->command = evidence_command(evidence, "-b --loops");
}

void find_limited_loops(const struct evidence *evidence)
{
        size_t count = 0;

        hot_loops_find(evidence->report, LIMITED_LOOP_SHARE);
        find_unoptimised_code(evidence);
        find_narrow_code(evidence);
        /* A hot spot's remark names its library call already. */
        vec_each(loop, &evidence->report->loops.found)
                if (loop->limit.kind && !loop->is_unoptimised &&
                    strcmp(loop->limit.kind, "call") != 0 &&
                    evidence_exceeds(evidence, loop->weights[0], LIMITED_LOOP_SHARE) &&
                    count++ < LIMITED_LOOPS_MAX)
                        add_limited_loop(evidence, loop);
}
