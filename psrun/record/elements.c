/* The elements of a document that hold its measurements. */
#include "psrun/record/elements.h"

#include <inttypes.h>

#include "psprof/number.h"
#include "psprof/text.h"

/* Keeps a deep stack's text well within what parsers take in one piece. */
#define CALLS_PER_ELEMENT 1024

void write_seconds_attribute(struct xml_writer *writer, const char *name, uint64_t ns)
{
        xml_attributef(writer, name, "%" PRIu64 ".%06" PRIu64, ns / NS_PER_SECOND,
                       ns % NS_PER_SECOND / 1000);
}

void write_tasks(struct xml_writer *writer, const struct layout *layout)
{
        xml_open(writer, "ps:tasks");
        vec_each(each, &layout->tasks) {
                const struct thread *thread = *each;

                xml_open(writer, "ps:task");
                xml_attributef(writer, "process", "%d", thread->process->pid);
                xml_attributef(writer, "tid", "%d", thread->tid);
                xml_attributef(writer, "number", "%u", thread->number);
                xml_attribute(writer, "name", thread->name);
                xml_attribute(writer, "program", thread->process->program);
                if (thread->cpu_ns > thread->earlier_cpu_ns)
                        write_seconds_attribute(writer, "cpu",
                                                thread->cpu_ns - thread->earlier_cpu_ns);
                xml_attribute(writer, "affinity", thread->affinity);
                xml_close(writer);
        }
        xml_close(writer);
}

static void write_identity(struct xml_writer *writer, const struct image *image)
{
        if (image->file.binary.build_id[0])
                xml_attribute(writer, "buildid", image->file.binary.build_id);
        if (image->kind == IMAGE_FILE) {
                xml_attributef(writer, "bytes", "%" PRIu64, image->file.stamp.bytes);
                xml_attributef(writer, "modified", "%" PRId64, image->file.stamp.modified_ns);
        }
}

static void write_images(struct xml_writer *writer, const struct layout *layout)
{
        size_t next = 0;

        xml_open(writer, "ps:images");
        for (size_t i = 0; i < layout->modules.count; i++) {
                const struct layout_module *module = table_at(&layout->modules, i);

                xml_open(writer, "ps:image");
                xml_attribute(writer, "path", module->path);
                xml_attribute(writer, "kind", module->kind);
                if (module->image)
                        write_identity(writer, module->image);
                for (; next < layout->symbols.count && layout->symbols.items[next].module == i;
                     next++) {
                        const struct code_name *name = &layout->symbols.items[next].name;

                        xml_open(writer, "ps:symbol");
                        xml_attributef(writer, "start", "%" PRIx64, name->start);
                        xml_attributef(writer, "length", "%" PRIx64, name->size);
                        xml_attribute(writer, "name", name->name);
                        xml_close(writer);
                }
                xml_close(writer);
        }
        xml_close(writer);
}

static void write_site(struct xml_writer *writer, const struct layout_site *site)
{
        static const char *const cuts[] = {
                [CUT_COPY] = "copy",
                [CUT_DEPTH] = "depth",
                [CUT_RULES] = "rules",
                [CUT_REGISTERS] = "registers",
        };

        xml_open(writer, "ps:site");
        xml_attribute(writer, "cut", cuts[site->cut]);
        if (site->module != NO_MODULE) {
                xml_attributef(writer, "image", "%u", site->module);
                xml_attributef(writer, "pc", "%" PRIx64, site->address);
        }
        xml_close(writer);
}

/* A sample's new callers were added one after another, so the nodes already form long chains. */
static void write_stacks(struct xml_writer *writer, const struct layout *layout)
{
        const struct layout_call *calls = layout->calls.items;
        AUTO_VEC text_buffer chain = {0};

        xml_open(writer, "ps:stacks");
        for (size_t i = 0; i < layout->sites.count; i++)
                write_site(writer, table_at(&layout->sites, i));
        for (size_t i = 0; i < layout->calls.count;) {
                xml_open(writer, "ps:calls");
                if (calls[i].parent != NO_CALL)
                        xml_attributef(writer, "from", "%u", calls[i].parent);
                chain.count = 0;
                text_printf(&chain, "%u", calls[i].site);
                while (++i < layout->calls.count && calls[i].parent == i - 1 &&
                       i % CALLS_PER_ELEMENT != 0)
                        text_printf(&chain, " %u", calls[i].site);
                xml_text(writer, text_string(&chain));
                xml_close(writer);
        }
        xml_close(writer);
}

static void write_class(struct xml_writer *writer, enum sampling_class class)
{
        xml_attribute(writer, "class", sampling_class_names[class]);
        if (class == CLASS_PAPI)
                xml_attribute(writer, "version", event_papi_version());
}

static void write_event(struct xml_writer *writer, const struct event *event)
{
        xml_attribute(writer, "type", event->preset ? "preset" : "native");
        xml_attribute(writer, "name", event->name);
        xml_attribute(writer, "derived", event->part_count > 1 ? "yes" : "no");
        if (event->description[0])
                xml_attribute(writer, "ps:description", event->description);
}

static const char *unit_of(const struct event *event)
{
        if (event->kind == EVENT_WALL_CLOCK)
                return "wall-ns";
        return event->kind == EVENT_CPU_CLOCK ? "cpu-ns" : "events";
}

static const char *skid_of(const struct measured_event *measured, struct event_totals totals)
{
        if ((measured->precise && !totals.skidded) || measured->event.kind == EVENT_EXACT)
                return "none";
        return measured->event.kind == EVENT_MEMORY ? "memory" : "next";
}

static void write_profile_info(struct xml_writer *writer, const struct recorder *recorder,
                               uint32_t event, uint64_t samples)
{
        const struct measured_event *measured = &recorder->measurement->events.items[event];
        struct event_totals totals = recorder_totals(recorder, event);
        /* Interrupts and losses are not known by thread, so a part of the run gets its share. */
        double share = samples == totals.samples ? 1 : (double)samples / (double)totals.samples;

        xml_open(writer, "profileinfo");
        xml_open(writer, "profileevent");
        xml_attribute(writer, "domain", domain_names[recorder->measurement->domain]);
        write_event(writer, &measured->event);
        xml_attribute(writer, "ps:unit", unit_of(&measured->event));
        xml_attribute(writer, "ps:skid", skid_of(measured, totals));
        xml_attributef(writer, "ps:interrupts", "%.0f", share * (double)totals.interrupts);
        xml_attributef(writer, "ps:lost", "%.0f",
                       share * (double)(totals.lost < INT64_MAX ? totals.lost : INT64_MAX));
        xml_close(writer);
        xml_elementf(writer, "threshold", "%" PRIu64, measured->period);
        xml_elementf(writer, "totalsamples", "%" PRIu64, samples);
        xml_close(writer);
}

/* These two write the run of samples that begins at first, and give the index after it. */
static size_t write_samples(struct xml_writer *writer, const struct layout *layout, size_t first,
                            size_t end)
{
        static const char *const states[] = {
                [THREAD_RUNNABLE] = "runnable", [THREAD_BLOCKED] = "blocked"};
        const struct layout_sample *leader = &layout->samples.items[first];
        size_t next = first;

        xml_open(writer, "samples");
        xml_attributef(writer, "ps:task", "%u", leader->task);
        xml_attribute(writer, "ps:state", states[leader->state]);
        xml_attribute(writer, "ps:syscall", leader->system_call);
        for (; next < end; next++) {
                const struct layout_sample *sample = &layout->samples.items[next];

                if (sample->module != leader->module || sample->task != leader->task ||
                    sample->state != leader->state || sample->system_call != leader->system_call)
                        break;
                xml_open(writer, "sample");
                xml_attributef(writer, "pc", "%" PRIx64, sample->address);
                if (sample->caller != NO_CALL)
                        xml_attributef(writer, "ps:caller", "%u", sample->caller);
                xml_textf(writer, "%" PRIu64, sample->samples);
                xml_close(writer);
        }
        xml_close(writer);
        return next;
}

static size_t write_module(struct xml_writer *writer, const struct layout *layout, size_t first,
                           size_t end)
{
        uint32_t number = layout->samples.items[first].module;
        const struct layout_module *module = table_at(&layout->modules, number);
        size_t next = first;

        xml_open(writer, "module");
        xml_attribute(writer, "file", module->path);
        xml_attribute(writer, "offset", "0");
        xml_attributef(writer, "ps:image", "%u", number);
        while (next < end && layout->samples.items[next].module == number)
                next = write_samples(writer, layout, next, end);
        xml_close(writer);
        return next;
}

void write_profile(struct xml_writer *writer, const struct recorder *recorder,
                   const struct layout *layout)
{
        size_t next = 0;

        write_images(writer, layout);
        if (recorder->measurement->stacks)
                write_stacks(writer, layout);
        for (uint32_t event = 0; event < recorder->measurement->events.count; event++) {
                uint64_t samples = 0;
                size_t end = next;

                while (end < layout->samples.count && layout->samples.items[end].event == event)
                        samples += layout->samples.items[end++].samples;
                xml_open(writer, "hwpcprofiledata");
                write_class(writer, recorder->measurement->class);
                write_profile_info(writer, recorder, event, samples);
                while (next < end)
                        next = write_module(writer, layout, next, end);
                xml_close(writer);
        }
}

void write_counts(struct xml_writer *writer, const struct recorder *recorder,
                  struct document_scope scope)
{
        const struct measurement *measurement = recorder->measurement;
        AUTO_VEC VEC(struct event_count) counts = {0};
        bool multiplexed = false;

        for (uint32_t event = 0; event < measurement->events.count; event++) {
                struct event_count count = recorder_count(recorder, event, scope);

                multiplexed |= count.share > 0 && count.share < 0.9999995;
                *vec_push(&counts) = count;
        }
        xml_open(writer, "hwpceventdata");
        write_class(writer, measurement->class);
        xml_attribute(writer, "domain", domain_names[measurement->domain]);
        xml_attribute(writer, "multiplexed", multiplexed ? "yes" : "no");
        vec_each(count, &counts) {
                /* A share that rounded to 0 would read as not counted. */
                double share = count->share > 1e-6 ? count->share : count->share > 0 ? 1e-6 : 0;

                xml_open(writer, "hwpcevent");
                write_event(writer, &measurement->events.items[count->event].event);
                xml_attributef(writer, "ps:share", "%.6f", share < 1 ? share : 1);
                xml_textf(writer, "%" PRIu64, count->value);
                xml_close(writer);
        }
        xml_close(writer);
}
