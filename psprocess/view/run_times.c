/* Recognising run-times by their modules. */
#include "psprocess/view/run_times.h"

#include <fnmatch.h>

#include "psprof/text.h"

#define HOT_PERCENT 10.0
/* The first Python 3 with -X perf. */
#define PYTHON_MINOR_MIN 12

enum run_time run_time_of(const struct module *module)
{
        static const struct {
                const char *pattern;
                enum run_time run_time;
        } files[] = {
                {"python", RUN_TIME_PYTHON},         {"python[23]*", RUN_TIME_PYTHON},
                {"libpython[23]*", RUN_TIME_PYTHON}, {"libjvm.so", RUN_TIME_JAVA},
                {"libjli.so", RUN_TIME_JAVA},        {"node", RUN_TIME_NODE},
                {"nodejs", RUN_TIME_NODE},           {"libnode.so*", RUN_TIME_NODE},
        };

        for (size_t i = 0; i < ARRAY_COUNT(files) && module->kind == MODULE_FILE; i++)
                if (fnmatch(files[i].pattern, text_base_name(module->path), 0) == 0)
                        return files[i].run_time;
        return RUN_TIME_NONE;
}

bool run_time_is_present(const struct profile *profile, enum run_time run_time)
{
        vec_each(module, &profile->modules)
                if (run_time_of(module) == run_time)
                        return true;
        return false;
}

static bool is_too_old_for_names(const struct module *python)
{
        const char *version = strpbrk(text_base_name(python->path), "23");

        return version && (version[0] == '2' ||
                           (version[1] == '.' && strtol(version + 2, NULL, 10) < PYTHON_MINOR_MIN));
}

/* Whether the JIT names hold one of Python's, or one of another run-time's. */
static bool has_names(const struct profile *profile, bool of_python)
{
        vec_each(function, &profile->functions)
                if (function->module != NO_INDEX &&
                    profile->modules.items[function->module].kind == MODULE_JIT &&
                    text_starts_with(function->name, PYTHON_NAME_PREFIX) == of_python)
                        return true;
        return false;
}

void diagnose_run_times(struct report *report)
{
        struct profile *profile = report->profile;
        AUTO_FREE uint64_t *amounts = alloc_zeroed(profile->modules.count, sizeof(*amounts));
        double python = 0;
        double old_python = 0;
        double anonymous = 0;

        result_each(row, report->by_location)
                amounts[profile->locations.items[row->id].module] += row->weights[0].amount;
        for (size_t i = 0; i < profile->modules.count; i++) {
                const struct module *module = &profile->modules.items[i];
                double percent = amounts[i]
                                         ? percent_of((double)amounts[i],
                                                      (double)profile->events.items[0].total.amount)
                                         : 0;

                if (run_time_of(module) == RUN_TIME_PYTHON)
                        *(is_too_old_for_names(module) ? &old_python : &python) += percent;
                else if (module->kind == MODULE_ANONYMOUS)
                        anonymous += percent;
        }
        if (old_python >= HOT_PERCENT)
                diagnose(profile, DIAG_PYTHON_TOO_OLD);
        if (python >= HOT_PERCENT && !has_names(profile, true))
                diagnose(profile, DIAG_PYTHON_NAMELESS);
        if (anonymous < HOT_PERCENT || has_names(profile, false))
                return;
        if (run_time_is_present(profile, RUN_TIME_JAVA))
                diagnose(profile, DIAG_JAVA_NAMELESS);
        if (run_time_is_present(profile, RUN_TIME_NODE))
                diagnose(profile, DIAG_NODE_NAMELESS);
}
