/* Patterns become sets of functions here, for the transforms. */
#include "psprocess/filters.h"

#include "psprocess/transform/transform.h"
#include "psprocess/view/function_search.h"
#include "psprocess/view/run_times.h"
#include "psprof/text.h"

/* All the patterns of one flag. */
struct pattern_set {
        struct code_match match;
        text_buffer flags;
        bool has_match;
};

static void pattern_set_deinit(struct pattern_set *set)
{
        free(set->match.functions);
        free(set->match.calls);
        vec_deinit(&set->flags);
}

static bool match_calls(struct profile *profile, const char *pattern, bool *calls)
{
        bool found = false;

        vec_each(location, &profile->locations)
                if (location->callee &&
                    functions_match_callee(&profile->names, location->callee, pattern))
                        found = calls[location - profile->locations.items] = true;
        return found;
}

/* A script's patterns need not all be in every profile. err tells of the last that is not. */
static void pattern_set_init(struct pattern_set *set, const struct report *report, const char *flag,
                             const string_vec *patterns, struct error *err)
{
        struct profile *profile = report->profile;
        bool *functions = alloc_zeroed(profile->functions.count, sizeof(bool));

        *set = (struct pattern_set){
                {functions, alloc_zeroed(profile->locations.count, sizeof(bool))}};
        vec_each(pattern, patterns) {
                AUTO_VEC index_vec found = {0};
                bool is_called = match_calls(profile, *pattern, set->match.calls);

                text_printf(&set->flags, "%s%s ", set->flags.count ? " " : "", flag);
                text_append_shell_word(&set->flags, *pattern);
                if (functions_find(report, *pattern, &found, err) || is_called)
                        set->has_match = true;
                else
                        diagnose(profile, DIAG_NO_MATCH, flag, err->message);
                vec_each(function, &found)
                        functions[*function] = true;
        }
        for (size_t i = 0; i < profile->functions.count; i++)
                functions[i] = functions[report->representatives[i]];
}

static bool focus(struct report *report, struct error *err)
{
        GUARD(pattern_set_deinit) struct pattern_set set;
        bool base_has_samples = report->base && report->base->profile->samples.count;

        pattern_set_init(&set, report, "--focus", &report->request->focus, err);
        stacks_select(report->profile, set.match, true, text_string(&set.flags));
        if (set.has_match || report->is_base || base_has_samples)
                return true;
        error_wrap(err, "--focus");
        return !report->profile->has_stacks && error_advise(err, "callers show only with psrun -g");
}

static void ignore(struct report *report)
{
        GUARD(pattern_set_deinit) struct pattern_set set;

        pattern_set_init(&set, report, "--ignore", &report->request->ignore, ERROR_IGNORED);
        stacks_select(report->profile, set.match, false, text_string(&set.flags));
}

static void add_interpreters(struct pattern_set *set, const struct profile *profile)
{
        AUTO_VEC VEC(bool) is_run_time = {0};

        text_printf(&set->flags, "%s--hide-interpreter", set->flags.count ? " " : "");
        vec_each(module, &profile->modules)
                *vec_push(&is_run_time) = run_time_of(module) != RUN_TIME_NONE;
        vec_each(function, &profile->functions)
                if (function->module < is_run_time.count && is_run_time.items[function->module])
                        set->match.functions[function - profile->functions.items] = true;
}

static void hide(struct report *report)
{
        GUARD(pattern_set_deinit) struct pattern_set set;

        pattern_set_init(&set, report, "--hide", &report->request->hide, ERROR_IGNORED);
        if (report->request->hide_interpreter)
                add_interpreters(&set, report->profile);
        functions_hide(report->profile, set.match.functions, text_string(&set.flags));
}

bool filters_apply(struct report *report, struct error *err)
{
        const struct request *request = report->request;

        if (request->focus.count && !focus(report, err))
                return false;
        if (request->ignore.count)
                ignore(report);
        if ((request->focus.count || request->ignore.count) && !report->profile->has_stacks)
                diagnose(report->profile, DIAG_FOCUS_WITHOUT_STACKS);
        if (request->starts_at_main)
                stacks_start_at_main(report->profile);
        if (request->hide.count || request->hide_interpreter)
                hide(report);
        if (request->own_code)
                own_code_keep(report->profile);
        return true;
}
