/* The order of the stages, and the table of the views. */
#include "psprocess/pipeline.h"

#include "psprocess/transform/skid.h"
#include "psprocess/view/balance.h"
#include "psprocess/view/callers.h"
#include "psprocess/view/compare.h"
#include "psprocess/view/counts.h"
#include "psprocess/view/diagnostics.h"
#include "psprocess/view/events.h"
#include "psprocess/view/findings.h"
#include "psprocess/view/functions.h"
#include "psprocess/view/listings.h"
#include "psprocess/view/sections.h"
#include "psprocess/view/states.h"
#include "psprocess/view/summaries.h"
#include "psprocess/view/tree.h"
#include "psprocess/view/unknown.h"
#include "psprof/progress.h"

#define HOTTEST_LISTINGS 40

void study_deinit(struct study *study)
{
        report_deinit(&study->report);
        profile_deinit(&study->profile);
}

static bool format_needs(const struct report_options *options, enum format_needs need)
{
        return options->format->needs & need;
}

static bool needs_tree(const struct report_options *options)
{
        return options->request.tree || options->request.callers ||
               format_needs(options, NEEDS_TREE);
}

/* The one that --source, --disasm and --stalls name, or NULL. */
static const char *listed_function(const struct request *request)
{
        return request->source   ? request->source
               : request->disasm ? request->disasm
                                 : request->stalls;
}

static struct read_options reading_for(const struct report_options *options)
{
        struct read_options reading = options->reading;

        if (options->format == &xml_format)
                reading.split = SPLIT_DOCUMENT;
        else if (options->diff)
                reading.split = SPLIT_RUN;
        else if (options->request.by)
                reading.split = options->request.by;
        else if (options->request.unknown)
                reading.split = SPLIT_PROCESS;
        else
                reading.split_by_workers = format_needs(options, NEEDS_BALANCE);
        return reading;
}

static struct symbol_options symbols_for(const struct report_options *options)
{
        struct symbol_options symbols = options->symbols;

        symbols.inline_chains = options->request.innermost || options->diff ||
                                listed_function(&options->request) || needs_tree(options) ||
                                format_needs(options, NEEDS_INLINE_CHAINS);
        return symbols;
}

static bool resolve(const struct report_options *options, struct profile *profile,
                    struct error *err)
{
        struct symbol_options symbols = symbols_for(options);
        listing_vec skidded = {0};

        progress_show("naming %zu addresses", profile->sites.count);
        if (!symbols_resolve(profile, &symbols, err))
                return false;
        if (!options->request.skid)
                return true;
        skid_select(profile, &skidded);
        symbols_decode(profile, &symbols, &skidded);
        skid_correct(profile, &skidded);
        listings_deinit(&skidded);
        return symbols_resolve(profile, &symbols, err);
}

static bool add_tree(const struct report_options *options, struct report *report, struct error *err)
{
        const struct request *request = &options->request;

        if ((request->tree || request->callers) && !report->profile->has_stacks)
                return error_set(err,
                                 "%s needs call stacks, and the documents have none; record "
                                 "them with psrun -g",
                                 request->tree ? "--tree" : "--callers");
        if (needs_tree(options))
                tree_build(report);
        if (request->tree)
                tree_prune(report);
        return !request->callers || callers_add(report, request->callers, err);
}

static bool add_groups(const struct report_options *options, struct report *report,
                       struct error *err)
{
        (void)err;
        if (options->request.unknown)
                unknown_add(report);
        if (options->request.by || (format_needs(options, NEEDS_BALANCE) && !options->diff &&
                                    report->profile->groups.count > 1))
                balance_add(report);
        if (options->request.by)
                balance_add_summaries(report);
        return true;
}

static bool add_listings(const struct report_options *options, struct report *report,
                         struct error *err)
{
        const struct request *request = &options->request;
        const char *name = listed_function(request);
        bool hottest = format_needs(options, NEEDS_LISTINGS) && !report->is_base;
        struct symbol_options symbols = symbols_for(options);

        /* In a comparison it is enough that one side has the function. */
        if (name && !listings_select(report, name, err) && !options->diff)
                return false;
        if (hottest)
                listings_select_hottest(report, HOTTEST_LISTINGS);
        if (!report->listings.count)
                return true;
        symbols_decode(report->profile, &symbols, &report->listings);
        listings_weigh(report);
        if (request->source || hottest)
                listings_add_sources(report, &request->source_paths);
        return !request->stalls || listings_add_stalls(report, err);
}

/* Each adds to a report with summaries those of its views that are wanted. */
static const struct {
        const char *activity;
        bool (*add)(const struct report_options *options, struct report *report, struct error *err);
} views[] = {
        {"building the call tree", add_tree},
        {"splitting the profile", add_groups},
        {"decoding instructions", add_listings},
};

static bool analyse_samples(const struct report_options *options, struct study *study,
                            struct error *err)
{
        struct report *report = &study->report;

        if (options->metric_files.count)
                return error_set(err, "-m derives metrics from counts, and the documents hold "
                                      "samples; record counts with psrun --count");
        if (!study->profile.events.count)
                return error_set(err, "the documents hold no sampled event");
        if (!resolve(options, &study->profile, err))
                return false;
        progress_show("adding up the samples");
        events_label(report);
        functions_label(report);
        summaries_add(report);
        states_add(report);
        for (size_t i = 0; i < ARRAY_COUNT(views); i++) {
                progress_show("%s", views[i].activity);
                if (!views[i].add(options, report, err))
                        return false;
        }
        return true;
}

static bool analyse_counts(const struct report_options *options, struct study *study,
                           struct error *err)
{
        const struct request *request = &options->request;

        if (request_has_view(request) || request->by || request->skid || options->diff)
                return error_set(err, "that view needs samples, and the documents hold counts; "
                                      "run psrun without --count");
        if (!options->format->takes_counts)
                return error_set(err,
                                 "format %s needs samples, and the documents hold counts; "
                                 "use text, json, csv or html",
                                 options->format->name);
        study->report.counts = counts_summarize(&study->profile, &options->metric_files, err);
        return study->report.counts;
}

static bool analyse(const struct report_options *options, bool is_base, struct study *study,
                    struct error *err)
{
        report_init(&study->report, &study->profile, &options->request);
        study->report.is_base = is_base;
        if (!(study->profile.is_counting ? analyse_counts : analyse_samples)(options, study, err))
                return false;
        sections_add(&study->report);
        notes_add(&study->report);
        return true;
}

static bool add_comparison(const struct report_options *options, struct report *report,
                           const struct report *base, struct error *err)
{
        /* err still says why the function was not found. */
        if (options->request.disasm && !report->listings.count && !base->listings.count)
                return false;
        if (!compare_add(report, base, err))
                return false;
        if (options->request.disasm)
                listings_pair(report);
        return true;
}

bool pipeline_run(const struct report_options *options, const string_vec *files,
                  const string_vec *base_files, struct study *study, struct study *base,
                  struct error *err)
{
        struct read_options reading = reading_for(options);

        progress_show("reading the documents");
        if (options->diff && !read_documents(base_files, &reading, &base->profile, err))
                return false;
        if (!read_documents(files, &reading, &study->profile, err))
                return false;
        events_reconcile(&base->profile, &study->profile);
        if (options->diff && !analyse(options, true, base, err))
                return false;
        if (!analyse(options, false, study, err))
                return false;
        if (options->diff && !add_comparison(options, &study->report, &base->report, err))
                return false;
        if (format_needs(options, NEEDS_FINDINGS) && !study->profile.is_counting)
                findings_collect(&study->report, &study->report.findings);
        return true;
}
