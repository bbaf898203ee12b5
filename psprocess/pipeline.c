/* The order of the stages: read, symbolize, transform, and build the views. */
#include "psprocess/pipeline.h"

#include "psprocess/filters.h"
#include "psprocess/pooling.h"
#include "psprocess/symbols/locks.h"
#include "psprocess/time_axis.h"
#include "psprocess/transform/transform.h"
#include "psprocess/view/functions.h"
#include "psprof/progress.h"

void study_deinit(struct study *study)
{
        report_deinit(&study->report);
        profile_deinit(&study->profile);
}

/* A flag that was given and works on samples, other than a view, --skid and --diff; or NULL. */
static const char *sample_filter_flag(const struct request *request)
{
        const struct {
                bool is_given;
                const char *flag;
        } flags[] = {
                {request->activities, "--only activity"},
                {request->wait_filters.count, "--only with a file or lock"},
                {request->focus.count, "--focus"},
                {request->ignore.count, "--ignore"},
                {request->hide.count, "--hide"},
                {request->hide_interpreter, "--hide-interpreter"},
                {request->own_code, "--own-code"},
                {request->event, "--event"},
                {request->has_range, "--from or --to"},
        };

        for (size_t i = 0; i < ARRAY_COUNT(flags); i++)
                if (flags[i].is_given)
                        return flags[i].flag;
        return NULL;
}

static bool check_counts(const struct report_options *options, struct error *err)
{
        const struct request *request = &options->request;
        /* Scripts may match the first wording, which release 0.1.0 has for these three. */
        const char *subject = request->shows || request->skid || options->diff
                                      ? "that view"
                                      : sample_filter_flag(request);

        if (subject)
                return error_set(err,
                                 "%s needs samples, and the documents hold counts; "
                                 "run psrun without --count",
                                 subject);
        return options->format->takes_counts ||
               error_set(err,
                         "format %s needs samples, and the documents hold counts; "
                         "use text, json, csv or html",
                         options->format->name);
}

static bool check_samples(const struct request *request, const struct profile *profile,
                          struct error *err)
{
        if (request->metric_files.count)
                return error_set(err, "-m derives metrics from counts, and the documents hold "
                                      "samples; record counts with psrun --count");
        if (!profile->events.count)
                return error_set(err, "the documents hold no sampled event");
        for (size_t i = 0; views[i]; i++)
                if (request->is_built[i] && views[i]->needs & NEEDS_STACKS && !profile->has_stacks)
                        return error_set(err,
                                         "--%s needs call stacks, and the documents have none; "
                                         "record them with psrun -g",
                                         views[i]->flag.name);
        return true;
}

static bool symbolize(struct report *report, struct error *err)
{
        struct profile *profile = report->profile;
        const struct symbol_options *symbols = &report->request->symbols;

        if (report->request->skid && profile->packed.places.count)
                return error_set(err,
                                 "--skid needs the code around every sample, which a pack lacks; "
                                 "give it to psprocess --pack with psrun's documents");
        progress_show("naming %zu addresses", profile->locations.count);
        if (!symbols_resolve(profile, symbols, &report->symbol_errors, err))
                return false;
        if (!report->request->skid)
                return true;
        skid_correct(profile, symbols);
        return symbols_resolve(profile, symbols, &report->symbol_errors, err);
}

static bool transform(struct report *report, const struct read_options *reading,
                      const struct activity_rules *rules, struct error *err)
{
        struct profile *profile = report->profile;
        const struct request *request = report->request;
        bool has_contexts =
                profile->has_stacks || request->needs & (NEEDS_ACTIVITIES | NEEDS_OWN_CODE);

        if (has_contexts)
                stacks_prepare(profile, rules);
        if (request->needs & NEEDS_OWN_CODE)
                own_code_mark(profile, rules, &request->own_folders);
        functions_label(report);
        locks_name(profile, &request->symbols);
        if (!pooling_settle(report, reading, rules, err))
                return false;
        /* A pack has the samples as they were read, for each report to do the rest. */
        if (request->packs)
                return true;
        if (has_contexts)
                activities_assign(profile, rules, request->needs & NEEDS_ACTIVITIES);
        return time_axis_settle(report, err) &&
               (!request->activities || activities_select(profile, request->activities, err)) &&
               (!request->wait_filters.count ||
                waits_select(profile, &request->wait_filters, err)) &&
               filters_apply(report, err);
}

static bool build_views(struct report *report, struct error *err)
{
        const struct request *request = report->request;
        enum view_subject other = report->profile->is_counting ? OF_SAMPLES : OF_COUNTS;

        report->split = request->split;
        if (!report->split && request->needs & NEEDS_WORKERS)
                report->split =
                        report->profile->labels[LABEL_RANK].count > 1 ? LABEL_RANK : LABEL_THREAD;
        progress_show("adding up the samples");
        for (size_t i = 0; views[i]; i++)
                if (request->is_built[i] && views[i]->subject != other &&
                    !views[i]->build(report, request->arguments[i], err))
                        return false;
        return true;
}

/* base is the report to compare with, or NULL. */
static bool analyse(const struct report_options *options, const struct activity_rules *rules,
                    struct study *study, const struct report *base, struct error *err)
{
        report_init(&study->report, &study->profile, &options->request);
        study->report.is_base = options->diff && !base;
        study->report.base = base;
        if (!study->profile.documents.count)
                return true;
        if (study->profile.is_counting)
                return check_counts(options, err) && build_views(&study->report, err);
        return check_samples(&options->request, &study->profile, err) &&
               symbolize(&study->report, err) &&
               transform(&study->report, &options->reading, rules, err) &&
               build_views(&study->report, err);
}

bool pipeline_run(const struct report_options *options, const string_vec *files,
                  const string_vec *base_files, struct study *study, struct study *base,
                  struct error *err)
{
        GUARD(activity_rules_deinit) struct activity_rules rules = {0};
        struct read_options base_reading = options->reading;

        base_reading.is_base = true;
        if (!activity_rules_load(&rules, &options->request.activity_rules, err))
                return false;
        progress_show("reading the documents");
        if (options->diff && !read_documents(base_files, &base_reading, &base->profile, err))
                return false;
        if (!read_documents(files, &options->reading, &study->profile, err))
                return false;
        if (!options->diff)
                return analyse(options, &rules, study, NULL, err);
        return clocks_reconcile(&base->profile, &study->profile, err) &&
               analyse(options, &rules, base, NULL, err) &&
               analyse(options, &rules, study, &base->report, err);
}
