/* A cut's remedy depends on the class, and on the code in which the stack ends. */
#include "psprocess/view/cut_diagnostics.h"

#include <fnmatch.h>

#include "psprocess/view/run_times.h"
#include "psprof/text.h"

/* The kernel follows at most 127 frame pointers. */
#define CHAIN_FRAMES_SURE 120

/* What the user can do about some code. */
enum code_origin {
        CODE_FOREIGN, /* the system's, Go's, or not known to be the user's */
        CODE_GENERATED,
        CODE_UNMAPPED,
        CODE_ASSEMBLY,
        CODE_COMPILED,
        CODE_PERHAPS_COMPILED, /* the executable's, without debug information */
};

/* The outer end of a stack that was cut. */
struct stack_end {
        uint32_t location; /* NO_INDEX if the stack is whole, or only the mark so far */
        uint32_t depth;
};

struct cut_clause {
        const char *cause;
        const char *remedies[2];
        uint64_t samples;
};

struct cut_evidence {
        const struct profile *profile;
        bool hides_frames;
        bool by_perf;
        bool by_agent;
        bool may_use_agent;
        bool has_java;
        bool *is_go; /* by module */
};

static bool matches_any(const char *text, const char *patterns)
{
        return text && fnmatch(patterns, text, FNM_EXTMATCH) == 0;
}

static enum code_origin origin_of(const struct cut_evidence *evidence,
                                  const struct location *location)
{
        const struct module *module = &evidence->profile->modules.items[location->module];
        const char *file = outermost_frame(evidence->profile, location)->file;

        if (module->kind == MODULE_JIT || module->kind == MODULE_ANONYMOUS)
                return CODE_GENERATED;
        if (module->kind == MODULE_UNMAPPED)
                return CODE_UNMAPPED;
        if (module->kind != MODULE_FILE || evidence->is_go[location->module] ||
            run_time_of(module) ||
            matches_any(module->path, "?(/usr)/@(lib|lib32|lib64|libexec|bin|sbin)/*"))
                return CODE_FOREIGN;
        if (!file)
                return module->is_executable ? CODE_PERHAPS_COMPILED : CODE_FOREIGN;
        if (matches_any(file, "*.@(s|S|asm)"))
                return CODE_ASSEMBLY;
        return matches_any(file, "*.@([cC]|cc|cpp|cxx|h|hh|hpp|[fF]?(or|[0-9][0-9]))")
                       ? CODE_COMPILED
                       : CODE_FOREIGN;
}

static const char *build_remedy(enum code_origin origin, const char *certain, const char *uncertain)
{
        return origin == CODE_COMPILED           ? certain
               : origin == CODE_PERHAPS_COMPILED ? uncertain
                                                 : NULL;
}

static struct cut_clause clause_for_rules(const struct cut_evidence *evidence,
                                          enum code_origin origin)
{
        if (origin == CODE_UNMAPPED)
                return (struct cut_clause){CLAUSE_CUT_UNMAPPED};
        if (origin == CODE_GENERATED)
                return (struct cut_clause){CLAUSE_CUT_GENERATED,
                                           {evidence->has_java ? CLAUSE_JAVA_FRAMES : NULL}};
        return (struct cut_clause){
                CLAUSE_CUT_RULES,
                {origin == CODE_ASSEMBLY
                         ? CLAUSE_ADD_CFI
                         : build_remedy(origin, CLAUSE_ADD_TABLES, CLAUSE_PERHAPS_ADD_TABLES)}};
}

static struct cut_clause clause_for_limit(const struct cut_evidence *evidence,
                                          enum code_origin origin, struct stack_end end)
{
        const char *pointers =
                end.depth < CHAIN_FRAMES_SURE
                        ? build_remedy(origin, CLAUSE_KEEP_POINTERS, CLAUSE_PERHAPS_KEEP_POINTERS)
                        : NULL;

        if (!evidence->by_agent)
                return (struct cut_clause){
                        CLAUSE_CUT_PERF_LIMIT,
                        {evidence->may_use_agent ? CLAUSE_USE_AGENT : NULL, pointers}};
        return (struct cut_clause){evidence->by_perf ? CLAUSE_CUT_LIMIT : CLAUSE_CUT_AGENT_LIMIT,
                                   {pointers}};
}

static bool starts_threads(const struct profile *profile, const struct location *location)
{
        return matches_any(
                profile->functions.items[outermost_frame(profile, location)->function].name,
                "@(main|__libc_start_main*|__libc_start_call_main|start_thread|?(__)clone?(3))");
}

static struct cut_clause clause_for(const struct cut_evidence *evidence, enum stack_cut cut,
                                    struct stack_end end)
{
        const struct location *location = &evidence->profile->locations.items[end.location];
        /* The frame that was outermost may be among those hidden. */
        enum code_origin origin =
                evidence->hides_frames ? CODE_FOREIGN : origin_of(evidence, location);

        if (cut != CUT_DEPTH && starts_threads(evidence->profile, location))
                return (struct cut_clause){CLAUSE_CUT_AT_START};
        switch (cut) {
        case CUT_COPY:
                return (struct cut_clause){CLAUSE_CUT_COPY,
                                           {evidence->by_perf ? CLAUSE_COPY_MORE : NULL}};
        case CUT_LIMIT:
                return clause_for_limit(evidence, origin, end);
        case CUT_RULES:
                return clause_for_rules(evidence, origin);
        case CUT_REGISTERS:
                return (struct cut_clause){CLAUSE_CUT_REGISTERS};
        case CUT_UNREADABLE:
                return (struct cut_clause){CLAUSE_CUT_UNREADABLE};
        default:
                return (struct cut_clause){CLAUSE_CUT_DEPTH};
        }
}

static struct cut_evidence gather_evidence(const struct report *report)
{
        const struct profile *profile = report->profile;
        struct cut_evidence evidence = {
                profile, request_hides_frames(report->request), .may_use_agent = true,
                .has_java = run_time_is_present(profile, RUN_TIME_JAVA),
                .is_go = alloc_zeroed(profile->modules.count, sizeof(bool))};

        vec_each(document, &profile->documents) {
                evidence.may_use_agent &= document->target == TARGET_COMMAND;
                vec_each(sampling, &document->samplings)
                        *(names_compare(sampling->class_name, "perf") == 0 ? &evidence.by_perf
                                                                           : &evidence.by_agent) =
                                true;
        }
        vec_each(function, &profile->functions) {
                if (function->module != NO_INDEX &&
                    (matches_any(function->name, "@(runtime.*|main.main)") ||
                     matches_any(function->file, "*.go"))) {
                        evidence.is_go[function->module] = true;
                        evidence.may_use_agent = false;
                }
        }
        return evidence;
}

static struct stack_end *find_ends(const struct profile *profile)
{
        struct stack_end *ends = alloc_zeroed(profile->stacks.count, sizeof(*ends));

        for (uint32_t i = 0; i < profile->stacks.count; i++) {
                const struct stack *node = &profile->stacks.items[i];

                ends[i] = node->parent == NO_INDEX ? (struct stack_end){NO_INDEX}
                                                   : ends[node->parent];
                ends[i].depth++;
                if (ends[i].location == NO_INDEX && !stack_location(profile, i)->cut)
                        ends[i].location = node->location;
        }
        return ends;
}

uint32_t *cut_stacks_select(const struct profile *profile)
{
        AUTO_FREE struct stack_end *ends = find_ends(profile);
        uint32_t *ids = alloc_zeroed(profile->stacks.count, sizeof(*ids));

        for (size_t i = 0; i < profile->stacks.count; i++)
                if (i >= profile->contexts.count || !profile->contexts.items[i].cut ||
                    ends[i].location == NO_INDEX ||
                    starts_threads(profile, &profile->locations.items[ends[i].location]))
                        ids[i] = NO_INDEX;
        return ids;
}

static int compare_clauses(const void *left, const void *right)
{
        const struct cut_clause *a = left;
        const struct cut_clause *b = right;

        return COMPARE(b->samples, a->samples)                 ?:
               strcmp(a->cause, b->cause)                      ?:
               names_compare(a->remedies[0], b->remedies[0]) ?:
                       names_compare(a->remedies[1], b->remedies[1]);
}

static void append_clause(text_buffer *text, const struct cut_clause *clause)
{
        const char *first = clause->remedies[0] ?: clause->remedies[1];

        text_printf(text, "%s%" PRIu64 " %s", text->count ? "; " : "", clause->samples,
                    clause->cause);
        if (clause->remedies[0] && clause->remedies[1])
                text_printf(text, " (%s; or %s)", first, clause->remedies[1]);
        else if (first)
                text_printf(text, " (%s)", first);
}

void diagnose_cut_stacks(struct report *report)
{
        struct profile *profile = report->profile;
        struct cut_evidence evidence = gather_evidence(report);
        AUTO_FREE struct stack_end *ends = find_ends(profile);
        GUARD(result_deinit) struct result result = query_run(profile, (struct query){BY_STACK});
        TABLE(struct cut_clause)
        clauses = {table_empty(offsetof(struct cut_clause, samples), sizeof(struct cut_clause))};
        AUTO_VEC text_buffer causes = {0};
        uint64_t all = 0;
        uint64_t cut = 0;

        result_each(row, &result) {
                uint64_t samples = 0;

                for (size_t event = 0; event < profile->events.count; event++)
                        samples += row->weights[event].samples;
                all += samples;
                if (!profile->contexts.items[row->id].cut || ends[row->id].location == NO_INDEX)
                        continue;

                struct cut_clause clause =
                        clause_for(&evidence, profile->contexts.items[row->id].cut, ends[row->id]);

                ((struct cut_clause *)table_insert(&clauses.table, &clause, NULL))->samples +=
                        samples;
                cut += samples;
        }
        vec_sort(&clauses, compare_clauses);
        vec_each(clause, &clauses)
                append_clause(&causes, clause);
        if (cut)
                diagnose(profile, DIAG_STACKS_CUT, cut, all, percent_of((double)cut, (double)all),
                         text_string(&causes));
        table_deinit(&clauses.table);
        free(evidence.is_go);
}
