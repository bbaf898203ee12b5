/* Writing who ran what, where and for how long. */
#include "lib/profile/write_run.h"

static void write_values(struct xml_writer *writer, const char *element, const char *const *values,
                         size_t count)
{
        for (size_t i = 0; i < count && values[i]; i++) {
                xml_open(writer, element);
                xml_attribute(writer, "value", values[i]);
                xml_close(writer);
        }
}

static void write_usage(struct xml_writer *writer, const struct resources *usage)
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

static void write_diagnostic(struct xml_writer *writer, const struct diagnostic *diagnostic)
{
        xml_open(writer, "ps:remark");
        xml_attribute(writer, "text", diagnostic->text);
        if (diagnostic->unsampled_seconds > 0)
                xml_attributef(writer, "unsampled", "%.6f", diagnostic->unsampled_seconds);
        xml_attribute(writer, "ps:code", diagnostic->code);
        write_values(writer, "ps:detail", diagnostic->arguments, DIAGNOSTIC_ARGUMENTS_MAX);
        xml_close(writer);
}

static void write_run(struct xml_writer *writer, const struct run *run,
                      const struct document *document, const diagnostic_list *diagnostics)
{
        xml_open(writer, "ps:run");
        xml_attribute(writer, "job", run->job);
        if (document->rank >= 0)
                xml_attributef(writer, "rank", "%" PRId32, document->rank);
        if (run->rank_count)
                xml_attributef(writer, "ranks", "%" PRId32, run->rank_count);
        xml_attribute(writer, "sampledranks", run->sampled_ranks);
        xml_attribute(writer, "executable", document->executable);
        if (document->start_microseconds)
                xml_attributef(writer, "start", "%" PRId64 ".%06" PRIu32, document->start_epoch,
                               document->start_microseconds);
        else
                xml_attributef(writer, "start", "%" PRId64, document->start_epoch);
        xml_attribute(writer, "target", run_target_words[document->target]);
        xml_attribute(writer, "ending", ending_words[document->ending]);
        if (document->ending == ENDING_EXITED || document->ending == ENDING_SIGNALED)
                xml_attributef(writer, "status", "%d", document->status);
        write_values(writer, "ps:arg", document->arguments.items, document->arguments.count);
        if (document->resources.present)
                write_usage(writer, &document->resources);
        for (size_t i = 0; diagnostics && i < diagnostics->count; i++)
                write_diagnostic(writer, &diagnostics->items[i]);
        xml_close(writer);
}

static void write_times(struct xml_writer *writer, const struct document *document,
                        const struct machine *machine)
{
        xml_open(writer, "wallclock");
        xml_attribute(writer, "units", "ticks");
        xml_textf(writer, "%.0f", document->wall_seconds * machine_tick_mhz(machine) * 1e6);
        xml_close(writer);
        if (document->user_seconds < 0)
                return;
        xml_open(writer, "cputime");
        xml_attribute(writer, "units", "seconds");
        xml_elementf(writer, "usertime", "%.6f", document->user_seconds);
        xml_elementf(writer, "systemtime", "%.6f", document->system_seconds);
        xml_close(writer);
}

void write_origin(struct xml_writer *writer, const struct document *document)
{
        xml_element(writer, "date", document->date);
        xml_element(writer, "hostname", document->host);
        xml_element(writer, "domainname", document->domain_name);
}

void write_execution(struct xml_writer *writer, const struct profile *profile,
                     const struct document *document, const diagnostic_list *diagnostics)
{
        const struct machine *machine = &profile->machines.items[document->machine];
        const struct run *run = &profile->runs.items[document->run];

        write_origin(writer, document);
        xml_elementf(writer, "pid", "%" PRId64, document->pid);
        xml_elementf(writer, "thread", "%" PRIu64, (uint64_t)document->thread);
        xml_element(writer, "username", document->user);
        xml_open(writer, "command");
        xml_attribute(writer, "md5sum", document->md5);
        xml_text(writer, document->command);
        xml_close(writer);
        xml_element(writer, "annotation", document->annotation);
        write_times(writer, document, machine);
        machine_write(machine, writer);
        if (run->job)
                write_run(writer, run, document, diagnostics);
}

void write_sampling(struct xml_writer *writer, const struct sampled_event *event,
                    const struct sampling *sampling)
{
        xml_attribute(writer, "ps:description", event->description);
        xml_attribute(writer, "ps:unit", unit_words[event->unit]);
        xml_attribute(writer, "ps:skid", event_skid_words[event->skid]);
        xml_attributef(writer, "ps:interrupts", "%" PRIu64, sampling->interrupts);
        xml_attributef(writer, "ps:lost", "%" PRIu64, sampling->lost);
        if (sampling->variance > 0)
                xml_attributef(writer, "ps:variance", "%.6e", sampling->variance);
}

void write_weight(struct xml_writer *writer, struct weight weight, uint64_t period)
{
        if (weight.amount != weight.samples * period)
                xml_attributef(writer, "ps:amount", "%" PRIu64, weight.amount);
        xml_textf(writer, "%" PRIu64, weight.samples);
        xml_close(writer);
}
