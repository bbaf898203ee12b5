/* A document's frame: who ran what, where and for how long. */
#include "psrun/record/document.h"

#include <inttypes.h>
#include <time.h>

#include "psprof/number.h"
#include "psprof/text.h"
#include "psprof/version.h"
#include "psrun/record/elements.h"

/* PerfSuite's version of hwpcreport. */
#define REPORT_VERSION "0.2"

static const char *or_empty(const char *string)
{
        return string ? string : "";
}

static void write_date(struct xml_writer *writer)
{
        time_t now = time(NULL);
        struct tm fields;
        char text[64];

        strftime(text, sizeof(text), "%a %b %e %H:%M:%S %Y", gmtime_r(&now, &fields));
        xml_element(writer, "date", text);
}

static void write_subject(struct xml_writer *writer, const struct run_description *run,
                          struct document_scope scope, const struct layout *layout)
{
        const char *command = run->arguments && run->arguments[0] ? run->arguments[0] : NULL;
        const struct thread *first = layout->tasks.count > 0 ? layout->tasks.items[0] : NULL;
        bool is_descendant = scope.pid != 0 && scope.pid != run->pid && first;

        if (is_descendant && first->process->program)
                command = first->process->program;
        xml_element(writer, "hostname", or_empty(run->host));
        xml_elementf(writer, "pid", "%d", scope.pid != 0 ? scope.pid : run->pid);
        xml_elementf(writer, "thread", "%u", scope.tid != 0 && first ? first->number : 0);
        xml_element(writer, "username", or_empty(run->user));
        xml_open(writer, "command");
        xml_attribute(writer, "md5sum", is_descendant ? NULL : run->md5);
        xml_text(writer, text_base_name(or_empty(command ? command : run->executable)));
        xml_close(writer);
        xml_element(writer, "annotation", run->annotation);
}

static void write_times(struct xml_writer *writer, const struct run_description *run)
{
        xml_open(writer, "wallclock");
        xml_attribute(writer, "units", "ticks");
        xml_textf(writer, "%.0f", (double)run->wall_ns * machine_tick_mhz(run->machine) / 1000);
        xml_close(writer);
        xml_open(writer, "cputime");
        xml_attribute(writer, "units", "seconds");
        xml_elementf(writer, "usertime", "%.6f", (double)run->user_ns / NS_PER_SECOND);
        xml_elementf(writer, "systemtime", "%.6f", (double)run->system_ns / NS_PER_SECOND);
        xml_close(writer);
}

static void write_usage(struct xml_writer *writer, const struct resource_usage *usage)
{
        xml_open(writer, "ps:usage");
        xml_attributef(writer, "residentkb", "%" PRIu64, usage->peak_resident_kb);
        xml_attributef(writer, "virtualkb", "%" PRIu64, usage->peak_virtual_kb);
        xml_attributef(writer, "minorfaults", "%" PRIu64, usage->minor_faults);
        xml_attributef(writer, "majorfaults", "%" PRIu64, usage->major_faults);
        xml_attributef(writer, "meanload", "%.2f", usage->mean_load);
        xml_attributef(writer, "peakload", "%.2f", usage->peak_load);
        xml_close(writer);
}

static void write_remarks(struct xml_writer *writer, const struct table *remarks, bool with_times)
{
        for (size_t i = 0; i < remarks->count; i++) {
                const struct remark *remark = table_at(remarks, i);

                xml_open(writer, "ps:remark");
                xml_attribute(writer, "text", remark->text);
                if (with_times && remark->unsampled_ns > 0)
                        write_seconds_attribute(writer, "unsampled", remark->unsampled_ns);
                xml_close(writer);
        }
}

/* Leaves the element open for the remarks. */
static void open_run(struct xml_writer *writer, const struct run_description *run)
{
        static const char *const targets[] = {"command", "processes", "machine", "region"};
        static const char *const endings[] = {"partial", "exited", "signaled", "detached"};

        xml_open(writer, "ps:run");
        xml_attribute(writer, "job", or_empty(run->job));
        if (run->rank >= 0)
                xml_attributef(writer, "rank", "%d", run->rank);
        if (run->rank_count > 0)
                xml_attributef(writer, "ranks", "%d", run->rank_count);
        xml_attribute(writer, "sampledranks", run->sampled_ranks);
        xml_attribute(writer, "executable", run->executable);
        write_seconds_attribute(writer, "start", run->start_epoch_ns);
        xml_attribute(writer, "target", targets[run->target]);
        xml_attribute(writer, "ending", endings[run->ending]);
        if (run->ending == ENDING_EXITED || run->ending == ENDING_SIGNALED)
                xml_attributef(writer, "status", "%d", run->status);
        for (char *const *argument = run->arguments; argument && *argument; argument++) {
                xml_open(writer, "ps:arg");
                xml_attribute(writer, "value", *argument);
                xml_close(writer);
        }
        if (run->resources)
                write_usage(writer, run->resources);
}

bool document_write(struct recorder *recorder, const struct run_description *run,
                    struct document_scope scope, FILE *stream, struct error *err)
{
        bool counting = recorder->measurement->counting;
        GUARD(layout_deinit) struct layout layout;

        if (run->ending != ENDING_PARTIAL)
                recorder_finish_keeping(recorder);
        layout_init(&layout, recorder, scope, run->target == TARGET_MACHINE);

        struct xml_writer *writer = xml_writer_create(stream, "hwpcreport");

        xml_attribute(writer, "version", REPORT_VERSION);
        xml_attribute(writer, "generator", "psrun " PSPROF_VERSION);
        xml_attribute(writer, "mode", counting ? "count" : "profile");
        xml_attributef(writer, "ps:format", "%d", PSPROF_FORMAT_VERSION);
        write_date(writer);
        write_subject(writer, run, scope, &layout);
        write_times(writer, run);
        machine_write(run->machine, writer);
        open_run(writer, run);
        /* The times are the whole run's, so of its several documents only one may state them. */
        write_remarks(writer, &recorder->remarks, scope_holds(scope, run->pid, run->pid));
        xml_close(writer);
        write_tasks(writer, &layout);
        if (counting)
                write_counts(writer, recorder, scope);
        else
                write_profile(writer, recorder, &layout);
        return xml_writer_finish(writer, err);
}
