/* What was run, and how it was sampled. */
#include "psprocess/view/sections.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "psprocess/view/fields.h"
#include "psprocess/view/machines.h"
#include "psprof/number.h"
#include "psprof/sampled_event.h"
#include "psprof/version.h"

/* A detail of a document: where one of its strings is, or one of the few that take working out. */
#define DETAIL(member) offsetof(struct document, member)

static const char *ending_text(struct names *names, const struct document *document)
{
        switch (document->ending) {
        case ENDING_EXITED:
                return names_printf(names, "%d", document->status);
        case ENDING_SIGNALED:
                return names_printf(names, "signal %d (%s)", document->status,
                                    strsignal(document->status));
        case ENDING_PARTIAL:
                return "(unknown: a partial document)";
        case ENDING_DETACHED:
                return document->target == TARGET_COMMAND ? "(still running)" : "(unknown)";
        case ENDING_UNSTATED:
                break;
        }
        return NULL;
}

static const char *detail_text(struct names *names, const struct document *document, size_t detail)
{
        if (detail == DETAIL(pid) || detail == DETAIL(thread))
                return names_printf(names, "%" PRId64,
                                    detail == DETAIL(pid) ? document->pid : document->thread);
        if (detail == DETAIL(ending))
                return ending_text(names, document);
        return *(const char *const *)((const char *)document + detail);
}

static const char *detail_of_all(struct profile *profile, size_t detail)
{
        string_vec values = {0};

        vec_each(document, &profile->documents)
                *vec_push(&values) = detail_text(&profile->names, document, detail);
        return values_join(&profile->names, &values);
}

static void add_detail(struct report *report, struct section *section, const char *label,
                       size_t detail)
{
        section_add(report, section, label, "%s",
                    or_unknown(detail_of_all(report->profile, detail)));
}

static void add_known_detail(struct report *report, struct section *section, const char *label,
                             size_t detail)
{
        const char *value = detail_of_all(report->profile, detail);

        if (value && *value)
                section_add(report, section, label, "%s", value);
}

const char *sections_sources(struct profile *profile)
{
        return or_unknown(detail_of_all(profile, DETAIL(source)));
}

const char *sections_commands(struct profile *profile)
{
        return or_unknown(detail_of_all(profile, DETAIL(command_line)));
}

/* The locale is never set, so the names of days and months are English. */
static void add_date(struct report *report, struct section *section, const char *label,
                     int64_t epoch)
{
        time_t seconds = (time_t)epoch;
        struct tm parts;
        char text[64] = "";

        if (epoch && gmtime_r(&seconds, &parts))
                strftime(text, sizeof(text), "%a %b %d %H:%M:%S UTC %Y", &parts);
        section_add(report, section, label, "%s", or_unknown(text));
}

static void add_header(struct report *report)
{
        struct section *header = &report->header;
        int64_t latest = 0;

        vec_each(document, &report->profile->documents)
                if (document->written_epoch > latest)
                        latest = document->written_epoch;
        header->title = "PerfSuite Hardware Performance Summary Report";
        section_add(report, header, "Version", "1.0");
        add_date(report, header, "Created", latest);
        section_add(report, header, "Generator", "psprocess %s", PSPROF_VERSION);
        add_detail(report, header, "XML Source", DETAIL(source));
        if (!report->profile->is_counting)
                add_detail(report, header, "Executable", DETAIL(executable));
}

/* For each run, how many of its ranks have a document. */
static void add_ranks(struct report *report, struct section *section)
{
        struct profile *profile = report->profile;
        AUTO_FREE uint32_t *present = alloc_zeroed(profile->runs.count, sizeof(*present));
        const struct document *previous = NULL;
        string_vec values = {0};

        vec_each(document, &profile->documents) {
                if (document->rank >= 0 && (!previous || previous->run != document->run ||
                                            previous->rank != document->rank))
                        present[document->run]++;
                previous = document;
        }
        for (size_t run = 0; run < profile->runs.count; run++) {
                int32_t size = profile->runs.items[run].rank_count;

                if (present[run] && size)
                        *vec_push(&values) = names_printf(
                                &profile->names, "%" PRIu32 " of %" PRId32, present[run], size);
                else if (present[run])
                        *vec_push(&values) =
                                names_printf(&profile->names, "%" PRIu32, present[run]);
        }
        if (values.count)
                section_add(report, section, "Ranks", "%s", values_join(&profile->names, &values));
}

static void add_execution(struct report *report)
{
        const struct profile *profile = report->profile;
        struct section *section = section_open(report, "Execution Information");
        int64_t earliest = 0;

        vec_each(document, &profile->documents) {
                int64_t start =
                        document->start_epoch ? document->start_epoch : document->written_epoch;

                if (start && (!earliest || start < earliest))
                        earliest = start;
        }
        if (profile->is_counting)
                add_detail(report, section, "Collector", DETAIL(collector));
        add_date(report, section, "Date", earliest);
        add_detail(report, section, "Host", DETAIL(host));
        add_detail(report, section, "Process ID", DETAIL(pid));
        if (profile->is_counting)
                add_detail(report, section, "Thread", DETAIL(thread));
        add_detail(report, section, "User", DETAIL(user));
        add_detail(report, section, "Command", DETAIL(command_line));
        (profile->is_counting ? add_known_detail : add_detail)(report, section, "Exit Status",
                                                               DETAIL(ending));
        add_known_detail(report, section, "MD5 Sum", DETAIL(md5));
        add_known_detail(report, section, "Annotation", DETAIL(annotation));
        if (profile->documents.count > 1)
                section_add(report, section, "Documents", "%zu", profile->documents.count);
        if (profile->documents.count > 1 || !profile->is_counting)
                section_add(report, section, "Runs", "%zu", profile->runs.count);
        add_ranks(report, section);
}

/* Of several documents: the greatest peaks, the sums of the faults and times, the mean load. */
static void add_resources(struct report *report)
{
        double resident_kb = 0, virtual_kb = 0, minor = 0, major = 0;
        double user = 0, system = 0, load = 0, peak_load = 0, count = 0;
        bool has_memory = false;

        vec_each(document, &report->profile->documents) {
                const struct resources *used = &document->resources;

                if (!used->present)
                        continue;
                resident_kb = fmax(resident_kb, (double)used->peak_resident_kb);
                virtual_kb = fmax(virtual_kb, (double)used->peak_virtual_kb);
                has_memory = true;
                if (used->only_memory)
                        continue;
                minor += (double)used->minor_faults;
                major += (double)used->major_faults;
                user += fmax(0, document->user_seconds);
                system += fmax(0, document->system_seconds);
                load += used->mean_load;
                peak_load = fmax(peak_load, used->peak_load);
                count++;
        }
        if (!has_memory)
                return;

        struct section *section = section_open(report, "Resource Usage");

        section_add(report, section, "Peak resident memory (MB)", "%.2f", resident_kb / 1024);
        section_add(report, section, "Peak virtual memory (MB)", "%.2f", virtual_kb / 1024);
        if (count == 0)
                return;
        section_add(report, section, "Minor page faults", "%.0f", minor);
        section_add(report, section, "Major page faults", "%.0f", major);
        section_add(report, section, "User time (seconds)", "%.2f", user);
        section_add(report, section, "System time (seconds)", "%.2f", system);
        section_add(report, section, "Mean load", "%.2f", load / count);
        section_add(report, section, "Peak load", "%.2f", peak_load);
}

static bool same_process(const struct document *a, const struct document *b)
{
        return a->run == b->run && a->rank == b->rank && a->host == b->host && a->pid == b->pid &&
               a->thread == b->thread;
}

double *sections_seconds_by_run(const struct profile *profile)
{
        double *runs = alloc_zeroed(profile->runs.count, sizeof(*runs));
        double process = 0;

        /* Several documents of one process are the intervals of psrun --every. */
        vec_each(document, &profile->documents) {
                if (document > profile->documents.items && !same_process(document - 1, document))
                        process = 0;
                process += document->wall_seconds;
                runs[document->run] = fmax(runs[document->run], process);
        }
        return runs;
}

double sections_run_seconds(const struct profile *profile)
{
        AUTO_FREE double *runs = sections_seconds_by_run(profile);
        double seconds = 0;

        for (size_t run = 0; run < profile->runs.count; run++)
                seconds += runs[run];
        return seconds;
}

double sections_sampled_run_seconds(const struct profile *profile)
{
        AUTO_FREE double *runs = sections_seconds_by_run(profile);
        double seconds = 0;

        vec_each(document, &profile->documents)
                if (document_sampled(document, 0)) {
                        seconds += runs[document->run];
                        runs[document->run] = 0;
                }
        return seconds;
}

static void add_estimate(struct report *report, struct section *section,
                         const struct sampled_event *event)
{
        double error = heap_error(event, event->total);

        if (event->unit == UNIT_BYTES)
                section_add(report, section, "Sampled Bytes", "%" PRIu64 " (%s)",
                            event->total.amount,
                            number_size_text((double)event->total.amount).text);
        else
                section_add(report, section, "Sampled Events", "%" PRIu64, event->total.amount);
        if (error > 0)
                section_add(report, section, "Sampling Error", "%.0f (%.2f%%, 19 times in 20)",
                            error, percent_of(error, fmax(error, (double)event->total.amount)));
        else
                section_add(report, section, "Sampling Error", "0 (exact)");
}

static const char *name_filters(struct report *report)
{
        const struct request *request = report->request;
        int kinds = !!request->selections.count + !!request->focus.count + !!request->ignore.count;

        return names_printf(&report->profile->names, ", with what %s left out",
                            kinds > 1 ? "the filters" : request_cutting_flag(request));
}

static void add_amounts(struct report *report, struct section *section,
                        const struct sampled_event *event)
{
        uint64_t taken = event->total.samples + event->left_out.samples;

        if (event_is_heap(event))
                return add_estimate(report, section, event);
        if (event_is_time(event))
                section_add(report, section, "Sampled Time", "%.2f (seconds)",
                            (double)event->total.amount / NS_PER_SECOND);
        else
                section_add(report, section,
                            event->unit == UNIT_BYTES ? "Sampled Bytes" : "Sampled Events",
                            "%" PRIu64, event->total.amount);
        if (event->cpu_seconds <= 0)
                return;
        section_add(report, section, "CPU Time", "%.2f (seconds%s)", event->cpu_seconds,
                    event->left_out.samples ? name_filters(report) : "");
        if (event->unit != UNIT_WALL_NS)
                section_add(report, section, "Rate Achieved", "%.0f (samples a CPU-second)",
                            (double)(event->interrupts ? event->interrupts : taken) /
                                    event->cpu_seconds);
}

static void add_event(struct report *report, size_t index)
{
        struct profile *profile = report->profile;
        const struct sampled_event *event = &profile->events.items[index];
        struct weight unknown = report->unknown[index];
        struct section *section = section_open(
                report, index ? names_printf(&profile->names, "Profile Information (%s)",
                                             report->event_labels[index])
                              : "Profile Information");

        section_add(report, section, "Class", "%s", or_unknown(event->class_name));
        if (event->description && *event->description)
                section_add(report, section, "Event", "%s (%s)", event->name, event->description);
        else
                section_add(report, section, "Event", "%s", event->name);
        if (event->min_period == event->max_period)
                section_add(report, section, "Period", "%" PRIu64, event->min_period);
        else
                section_add(report, section, "Period", "%" PRIu64 " to %" PRIu64, event->min_period,
                            event->max_period);
        section_add(report, section, "Samples", "%" PRIu64, event->total.samples);
        section_add(report, section, "Domain", "%s", or_unknown(event->domain));
        section_add(report, section, "Run Time", "%.2f (seconds)", sections_run_seconds(profile));
        if (report->request->min_percent > 0)
                section_add(report, section, "Min Self %", "%.2f", report->request->min_percent);
        else
                section_add(report, section, "Min Self %", "(all)");
        section_add(report, section, "Lost Samples", "%" PRIu64, event->lost);
        section_add(report, section, "Unknown Samples", "%" PRIu64 " (%.2f%%)", unknown.samples,
                    percent_of((double)unknown.amount, (double)event->total.amount));
        add_amounts(report, section, event);
        vec_each(ratio, &report->ratios) {
                double value;

                if (ratio->numerator == index && ratio_value(ratio, report->totals, &value))
                        section_add(report, section, ratio->label, "%.2f (%s)", value,
                                    ratio->description);
        }
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        (void)argument, (void)err;
        add_header(report);
        add_execution(report);
        if (!report->request->brief)
                machines_add_sections(report);
        add_resources(report);
        for (size_t i = 0; i < report->profile->events.count; i++)
                add_event(report, i);
        return true;
}

const struct view sections_view = {.always = true, .subject = OF_ANY_DOCUMENT, .build = build};
