/* Writing an hwpcreport: a document's counts, or its samples by address. */
#include <stdlib.h>

#include "lib/profile/write_run.h"
#include "lib/profile/write_timeline.h"
#include "psprof/text.h"
#include "psprof/version.h"

/* PerfSuite's version of hwpcreport. */
#define REPORT_VERSION "0.2"
/* Keeps a deep stack's text well within what parsers take in one piece. */
#define CALLS_PER_ELEMENT 1024

struct sample_element {
        const struct sample *sample;
        uint64_t address;
        uint32_t module;
        uint32_t caller; /* its number in the document */
};

static void write_transfers(struct xml_writer *writer, struct transfers transfers)
{
        if (transfers.reads) {
                xml_attributef(writer, "reads", "%" PRIu64, transfers.reads);
                xml_attributef(writer, "readbytes", "%" PRIu64, transfers.read_bytes);
        }
        if (transfers.writes) {
                xml_attributef(writer, "writes", "%" PRIu64, transfers.writes);
                xml_attributef(writer, "writtenbytes", "%" PRIu64, transfers.written_bytes);
        }
}

static void write_tasks(struct xml_writer *writer, const struct document *document)
{
        xml_open(writer, "ps:tasks");
        write_transfers(writer, document->transfers);
        vec_each(task, &document->tasks) {
                xml_open(writer, "ps:task");
                xml_attributef(writer, "process", "%" PRIu32, task->pid);
                xml_attributef(writer, "tid", "%" PRIu32, task->tid);
                xml_attributef(writer, "number", "%" PRIu64, task->number);
                xml_attribute(writer, "name", task->name);
                xml_attribute(writer, "program", task->program);
                xml_attribute(writer, "command", task->command_line);
                if (task->cpu_seconds > 0)
                        xml_attributef(writer, "cpu", "%.6f", task->cpu_seconds);
                xml_attribute(writer, "affinity", task->affinity);
                if (task->gone)
                        xml_attributef(writer, "gone", "%" PRIu32, task->gone);
                write_transfers(writer, task->transfers);
                xml_close(writer);
        }
        xml_close(writer);
}

static void write_image(struct xml_writer *writer, const struct module *module)
{
        xml_open(writer, "ps:image");
        xml_attribute(writer, "path", module->path);
        xml_attribute(writer, "kind", module_kind_words[module->kind]);
        xml_attribute(writer, "buildid", module->build_id);
        if (module->size_bytes) {
                xml_attributef(writer, "bytes", "%" PRIu64, module->size_bytes);
                xml_attributef(writer, "modified", "%" PRId64, module->modified_ns);
        }
        vec_each(symbol, &module->symbols) {
                xml_open(writer, "ps:symbol");
                xml_attributef(writer, "start", "%" PRIx64, symbol->start);
                xml_attributef(writer, "length", "%" PRIx64, symbol->size);
                xml_attribute(writer, "name", symbol->name);
                xml_close(writer);
        }
        xml_close(writer);
}

/* A document's call nodes are the stacks that have children. Gives each stack's number among
 * those, or NO_INDEX, which the caller frees. calls gets the stacks by number. */
static uint32_t *number_calls(const struct profile *profile, index_vec *calls)
{
        uint32_t *numbers = alloc_zeroed(profile->stacks.count, sizeof(*numbers));

        vec_each(stack, &profile->stacks)
                if (stack->parent != NO_INDEX)
                        numbers[stack->parent] = true;
        for (uint32_t i = 0; i < profile->stacks.count; i++) {
                numbers[i] = numbers[i] ? (uint32_t)calls->count : NO_INDEX;
                if (numbers[i] != NO_INDEX)
                        *vec_push(calls) = i;
        }
        return numbers;
}

static void write_site(struct xml_writer *writer, const struct location *location)
{
        xml_open(writer, "ps:site");
        if (location->cut) {
                xml_attribute(writer, "cut", stack_cut_words[location->cut]);
        } else {
                xml_attributef(writer, "image", "%" PRIu32, location->module);
                xml_attributef(writer, "pc", "%" PRIx64, location->address);
        }
        xml_close(writer);
}

/* A sample's new callers were added one after another, so the nodes already form long chains. */
static void write_stacks(struct xml_writer *writer, const struct profile *profile,
                         const index_vec *calls, const uint32_t *call_numbers)
{
        const struct stack *stacks = profile->stacks.items;
        AUTO_FREE uint32_t *sites = alloc_zeroed(profile->locations.count, sizeof(*sites));
        AUTO_VEC text_buffer chain = {0};
        uint32_t site_count = 0;

        xml_open(writer, "ps:stacks");
        vec_each(call, calls) {
                if (sites[stacks[*call].location])
                        continue;
                sites[stacks[*call].location] = ++site_count;
                write_site(writer, stack_location(profile, *call));
        }
        for (size_t i = 0; i < calls->count;) {
                uint32_t parent = stacks[calls->items[i]].parent;

                xml_open(writer, "ps:calls");
                if (parent != NO_INDEX)
                        xml_attributef(writer, "from", "%" PRIu32, call_numbers[parent]);
                chain.count = 0;
                do
                        text_printf(&chain, " %" PRIu32,
                                    sites[stacks[calls->items[i]].location] - 1);
                while (++i < calls->count &&
                       stacks[calls->items[i]].parent == calls->items[i - 1] &&
                       i % CALLS_PER_ELEMENT != 0);
                xml_text(writer, text_string(&chain) + 1);
                xml_close(writer);
        }
        xml_close(writer);
}

static void write_event_name(struct xml_writer *writer, const char *name, bool preset, bool derived)
{
        xml_attribute(writer, "type", preset ? "preset" : "native");
        xml_attribute(writer, "name", name);
        xml_attribute(writer, "derived", derived ? "yes" : "no");
}

static int compare_elements(const void *left, const void *right)
{
        const struct sample_element *a = left;
        const struct sample_element *b = right;

        return COMPARE(a->module, b->module) ?: COMPARE(a->sample->labels, b->sample->labels)
               ?: COMPARE(a->address, b->address) ?: COMPARE(a->caller, b->caller);
}

/* How many of the module and samples elements two samples have in common. Either may be NULL. */
static int shared_levels(const struct sample_element *a, const struct sample_element *b)
{
        if (!a || !b || a->module != b->module)
                return 0;
        return a->sample->labels == b->sample->labels ? 2 : 1;
}

static void write_label(struct xml_writer *writer, const struct label_kind *kind,
                        const struct label_value *value)
{
        if (value && kind->attribute)
                xml_attribute(writer, kind->attribute, value->text);
        if (value && kind->image_attribute && value->number)
                xml_attributef(writer, kind->image_attribute, "%" PRId64, value->number - 1);
}

static void open_sample(struct xml_writer *writer, const struct profile *profile,
                        const struct sample_element *element, int open_levels)
{
        uint32_t labels = element->sample->labels;

        if (open_levels < 1) {
                xml_open(writer, "module");
                xml_attribute(writer, "file", profile->modules.items[element->module].path);
                xml_attribute(writer, "offset", "0");
                xml_attributef(writer, "ps:image", "%" PRIu32, element->module);
        }
        if (open_levels < 2) {
                xml_open(writer, "samples");
                xml_attributef(writer, "ps:task", "%" PRId64,
                               profile_label(profile, labels, LABEL_TASK)->number);
                for (enum label label = 0; label < LABEL_COUNT; label++)
                        write_label(writer, &label_kinds[label],
                                    profile_label(profile, labels, label));
        }
        xml_open(writer, "sample");
        xml_attributef(writer, "pc", "%" PRIx64, element->address);
        if (element->caller != NO_INDEX)
                xml_attributef(writer, "ps:caller", "%" PRIu32, element->caller);
}

static void open_series(struct xml_writer *writer, const struct sampled_event *event,
                        const struct sampling *sampling, uint64_t total)
{
        xml_open(writer, "hwpcprofiledata");
        xml_attribute(writer, "class", sampling->class_name);
        xml_attribute(writer, "version", sampling->class_version);
        xml_open(writer, "profileinfo");
        xml_open(writer, "profileevent");
        xml_attribute(writer, "domain", event->domain);
        write_event_name(writer, event->name, event->preset, event->derived);
        write_sampling(writer, event, sampling);
        xml_close(writer);
        xml_elementf(writer, "threshold", "%" PRIu64, sampling->period);
        xml_elementf(writer, "totalsamples", "%" PRIu64, total);
        xml_close(writer);
}

/* Appends the indexes of the samples to written. */
static void write_series(struct xml_writer *writer, const struct profile *profile,
                         const struct sampling *sampling, const uint32_t *call_numbers,
                         index_vec *written)
{
        AUTO_VEC VEC(struct sample_element) elements = {0};
        uint64_t total = 0;

        vec_each(sample, &profile->samples) {
                const struct location *location = stack_location(profile, sample->stack);
                uint32_t parent = profile->stacks.items[sample->stack].parent;

                if (sample->event != sampling->event)
                        continue;
                total += sample->weight.samples;
                *vec_push(&elements) = (struct sample_element){
                        sample, location->address, location->module,
                        parent == NO_INDEX ? NO_INDEX : call_numbers[parent]};
        }
        vec_sort(&elements, compare_elements);
        open_series(writer, &profile->events.items[sampling->event], sampling, total);
        for (size_t i = 0; i < elements.count; i++) {
                const struct sample_element *element = &elements.items[i];
                int kept_open = shared_levels(element, i + 1 < elements.count ? element + 1 : NULL);

                open_sample(writer, profile, element,
                            shared_levels(i ? element - 1 : NULL, element));
                write_weight(writer, element->sample->weight, sampling->period);
                *vec_push(written) = (uint32_t)(element->sample - profile->samples.items);
                for (int level = 2; level > kept_open; level--)
                        xml_close(writer);
        }
        xml_close(writer);
}

static void write_samples(struct xml_writer *writer, const struct profile *profile)
{
        AUTO_VEC index_vec calls = {0};
        AUTO_VEC index_vec written = {0};
        AUTO_FREE uint32_t *call_numbers = number_calls(profile, &calls);

        xml_open(writer, "ps:images");
        vec_each(module, &profile->modules)
                write_image(writer, module);
        xml_close(writer);
        if (profile->has_stacks)
                write_stacks(writer, profile, &calls, call_numbers);
        vec_each(sampling, &profile->documents.items[0].samplings)
                write_series(writer, profile, sampling, call_numbers, &written);
        if (profile->documents.items[0].timeline.stride)
                write_timeline(writer, &profile->documents.items[0].timeline, &written);
}

static void write_counts(struct xml_writer *writer, const struct document *document)
{
        xml_open(writer, "hwpceventdata");
        xml_attribute(writer, "class", document->count_class);
        xml_attribute(writer, "domain", document->count_domain);
        xml_attribute(writer, "multiplexed", document->multiplexed ? "yes" : "no");
        vec_each(count, &document->counts) {
                /* A share that rounded to 0 would read as not counted. */
                double share = count->share > 1e-6 ? count->share : count->share > 0 ? 1e-6 : 0;

                xml_open(writer, "hwpcevent");
                write_event_name(writer, count->name, count->preset, count->derived);
                xml_attribute(writer, "ps:description", count->description);
                xml_attributef(writer, "ps:share", "%.6f", share < 1 ? share : 1);
                xml_textf(writer, "%" PRIu64, count->value);
                xml_close(writer);
        }
        xml_close(writer);
}

bool profile_write_raw(const struct profile *profile, FILE *stream, struct error *err)
{
        const struct document *document = &profile->documents.items[0];
        struct xml_writer *writer = xml_writer_create(stream, "hwpcreport");

        xml_attribute(writer, "version", REPORT_VERSION);
        xml_attribute(writer, "generator", document->collector);
        xml_attribute(writer, "mode", profile->is_counting ? "count" : "profile");
        xml_attributef(writer, "ps:format", "%d", PSPROF_FORMAT_VERSION);
        write_execution(writer, profile, document, &profile->run_diagnostics);
        write_tasks(writer, document);
        if (profile->is_counting)
                write_counts(writer, document);
        else
                write_samples(writer, profile);
        return xml_writer_finish(writer, err);
}
