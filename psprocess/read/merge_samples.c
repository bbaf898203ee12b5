/* Merging samples. A module, location or stack enters the profile when a kept sample needs it. */
#include <stdlib.h>

#include "psprocess/read/merge.h"
#include "psprof/by_start.h"

/* How many earlier symbols are tried for one that encloses the nearest. */
#define NESTED_SYMBOLS_MAX 16

struct module_key {
        const char *path;
        const char *build_id;
        uint64_t size_bytes; /* these two only without a build ID */
        int64_t modified_ns;
        uint32_t kind;
        uint32_t is_mapped;
};

/* The documents of one job hit the same stacks again and again, and merging is the part of reading
 * that is serial. So a direct-mapped cache stands before the three hash tables. The first document,
 * which is often the only one, touches few of its pages. */
#define RECENT_COUNT (1 << 18)
#define FIRST_RECENT_COUNT (1 << 12)
#define PREFETCH_SAMPLES 12

struct recent_stack {
        uint64_t address;
        uint32_t module;
        uint32_t parent;
        uint32_t stack_number;  /* its index plus one; 0 in an empty entry */
        uint32_t sample_number; /* the same, of the latest sample there */
};

/* PerfSuite's reports give only the command's name. */
static bool is_executable(const struct document *stated, const char *path)
{
        if (stated->executable)
                return strcmp(path, stated->executable) == 0;
        return strcmp(text_base_name(path), text_base_name(stated->command)) == 0;
}

uint32_t merge_module(struct merge *merge, struct module module)
{
        struct profile *profile = merge->profile;

        module.path = names_intern(&profile->names, module.path);
        module.build_id = names_intern(&profile->names, module.build_id);
        module.packed_binary = names_intern(&profile->names, module.packed_binary);
        module.symbols = (code_name_vec){0};

        struct module_key key = {module.path,
                                 module.build_id,
                                 module.build_id ? 0 : module.size_bytes,
                                 module.build_id ? 0 : module.modified_ns,
                                 module.kind,
                                 module.is_mapped};
        uint32_t index = table_intern(&merge->modules, &key);

        if (index == profile->modules.count)
                *vec_push(&profile->modules) = module;

        struct module *known = &profile->modules.items[index];

        known->is_executable |= module.is_executable;
        if (names_compare(module.packed_binary, known->packed_binary) > 0)
                known->packed_binary = module.packed_binary;
        return index;
}

static const char *symbol_at(const code_name_vec *symbols, uint64_t address)
{
        size_t low = count_up_to(BY_START(symbols), address);

        for (size_t back = 1; back <= low && back <= NESTED_SYMBOLS_MAX; back++) {
                const struct code_name *symbol = &symbols->items[low - back];

                if (address - symbol->start < symbol->size)
                        return symbol->name;
        }
        return NULL;
}

static void split_python_name(struct names *names, struct location *location)
{
        const char *name = location->given_function;
        const char *colon = name && text_starts_with(name, PYTHON_NAME_PREFIX)
                                    ? strchr(name + strlen(PYTHON_NAME_PREFIX), ':')
                                    : NULL;

        if (colon && colon[1]) {
                location->given_function = names_intern_bytes(names, name, (size_t)(colon - name));
                location->given_file = colon + 1;
        }
}

/* The profile's index for one of the report's modules. */
static inline uint32_t need_module(struct merge *merge, uint32_t stated)
{
        struct merged_module *merged = &merge->report_modules.items[stated];

        if (merged->index != NO_INDEX)
                return merged->index;

        struct profile *profile = merge->profile;
        struct module module = merge->report->profile.modules.items[stated];

        module.is_executable = is_executable(merge->report->document, module.path);
        merged->index = merge_module(merge, module);
        if (module.is_executable)
                profile->documents.items[merge->document].executable =
                        profile->modules.items[merged->index].path;
        return merged->index;
}

static uint32_t merge_location(struct merge *merge, const struct location *stated)
{
        struct location location = *stated;

        if (!stated->cut) {
                const struct module *module = &merge->report->profile.modules.items[stated->module];

                location.module = need_module(merge, stated->module);
                if (module->symbols.count)
                        location.given_function = symbol_at(&module->symbols, stated->address);
                if (module->kind == MODULE_JIT)
                        split_python_name(&merge->profile->names, &location);
        }
        return profile_add_location(merge->profile, location);
}

void merge_samples_init(struct merge *merge)
{
        merge->recent = alloc_zeroed(RECENT_COUNT, sizeof(*merge->recent));
        merge->modules = table_of_keys(struct module_key);
}

static bool refuse_overflow(const struct sampled_event *event, struct error *err)
{
        return error_set(err,
                         "with the documents before it, the amount of %s overflows "
                         "64 bits; merge fewer at once",
                         event->name);
}

/* No sum of samples can overflow if their event's total does not. */
bool merge_add_to_total(struct sampled_event *event, bool kept, struct weight sum,
                        struct error *err)
{
        struct weight before = event->total;

        weight_add(&before, event->left_out);
        if (sum.amount > UINT64_MAX - before.amount || sum.samples > UINT64_MAX - before.samples)
                return refuse_overflow(event, err);
        weight_add(kept ? &event->total : &event->left_out, sum);
        return true;
}

static bool add_to_total(struct sampled_event *event, bool kept,
                         const struct parsed_sample *samples, size_t count, struct error *err)
{
        struct weight sum = {0};
        bool overflows = false;

        for (size_t i = 0; i < count; i++) {
                sum.samples += samples[i].weight.samples;
                overflows |=
                        __builtin_add_overflow(sum.amount, samples[i].weight.amount, &sum.amount);
        }
        return overflows ? refuse_overflow(event, err) : merge_add_to_total(event, kept, sum, err);
}

static inline struct recent_stack *recent_entry(const struct merge *merge, uint32_t module,
                                                uint64_t address, uint32_t parent)
{
        const uint32_t module_stride = 40507, parent_stride = 9973;

        return &merge->recent[(address + module * module_stride + parent * parent_stride) &
                              ((merge->document ? RECENT_COUNT : FIRST_RECENT_COUNT) - 1)];
}

/* The result is valid until the next call. */
static inline struct recent_stack *find_stack(struct merge *merge, const struct location *stated,
                                              uint32_t parent, struct recent_stack *spare)
{
        const struct parsed_report *report = merge->report;
        struct recent_stack *recent = spare;

        /* Where the document gives names, an address alone does not tell the location. */
        if (!stated->cut && !report->is_mapped &&
            !report->profile.modules.items[stated->module].symbols.count) {
                uint32_t module = need_module(merge, stated->module);

                recent = recent_entry(merge, module, stated->address, parent);
                if (recent->stack_number && recent->address == stated->address &&
                    recent->module == module && recent->parent == parent)
                        return recent;
                *recent = (struct recent_stack){stated->address, module, parent};
        }
        recent->stack_number =
                profile_add_stack(merge->profile, parent, merge_location(merge, stated)) + 1;
        return recent;
}

/* The profile's index for one of the report's call nodes. */
static inline uint32_t need_caller(struct merge *merge, uint32_t node)
{
        const struct profile *stated = &merge->report->profile;
        uint32_t *numbers = merge->callers.items;
        index_vec *missing = &merge->missing_callers;

        for (; node != NO_INDEX && !numbers[node]; node = stated->stacks.items[node].parent)
                missing->items[missing->count++] = node;

        uint32_t stack = node == NO_INDEX ? NO_INDEX : numbers[node] - 1;

        while (missing->count) {
                struct recent_stack spare;

                node = missing->items[--missing->count];
                numbers[node] = find_stack(merge, stack_location(stated, node), stack, &spare)
                                        ->stack_number;
                stack = numbers[node] - 1;
        }
        return stack;
}

/* Another core merged the previous document, so this one would wait on memory twice a sample. */
static inline __attribute__((always_inline)) void prefetch(const struct merge *merge,
                                                           uint32_t module,
                                                           const struct parsed_sample *samples,
                                                           size_t count)
{
        if (count <= 2 * PREFETCH_SAMPLES)
                return;

        const struct parsed_sample *near = &samples[PREFETCH_SAMPLES],
                                   *far = near + PREFETCH_SAMPLES;
        uint32_t number = recent_entry(merge, module, near->address, near->caller)->sample_number;

        __builtin_prefetch(recent_entry(merge, module, far->address, far->caller));
        if (number)
                __builtin_prefetch(&merge->profile->samples.items[number - 1], 1);
}

/* key has all but the stack. */
static inline struct sample *find_sample(struct merge *merge, const struct location *stated,
                                         uint32_t caller, struct sample key)
{
        struct profile *profile = merge->profile;
        struct recent_stack spare = {0}, *recent = find_stack(merge, stated, caller, &spare);
        struct sample *sample =
                recent->sample_number ? &profile->samples.items[recent->sample_number - 1] : NULL;

        if (sample && sample->labels == key.labels && sample->event == key.event)
                return sample;
        key.stack = recent->stack_number - 1;
        sample = profile_add_sample(profile, key);
        recent->sample_number = (uint32_t)(sample - profile->samples.items) + 1;
        return sample;
}

static uint32_t need_label_module(void *merge, uint32_t stated)
{
        return need_module(merge, stated);
}

static bool merge_batch(struct merge *merge, const struct parsed_batch *batch,
                        struct parsed_sample *samples, struct error *err)
{
        const struct merged_module *module = &merge->report_modules.items[batch->location.module];
        bool kept = selection_keeps_state(&merge->selection, batch->labels[LABEL_STATE]) &&
                    merge->tasks.items[batch->task].kept && module->kept;
        struct sample key = {.event = merge->events.items[batch->event]};
        struct location location = batch->location;

        if (!add_to_total(&merge->profile->events.items[key.event], kept, samples,
                          batch->sample_count, err))
                return false;
        for (size_t i = 0; merge->keeps_times && i < batch->sample_count; i++)
                *vec_push(&merge->elements) = (struct timed_sample){
                        0, 0, NO_INDEX, key.event, batch->task, samples[i].weight};
        if (!kept)
                return true;
        key.labels =
                merge_plain_labels(merge, merge_sample_labels(merge, batch->task), batch->labels,
                                   batch->label_images, need_label_module, merge);
        for (size_t i = 0; i < batch->sample_count; i++)
                samples[i].caller = need_caller(merge, samples[i].caller);
        for (size_t i = 0; i < batch->sample_count; i++) {
                prefetch(merge, module->index, &samples[i], batch->sample_count - i);
                location.address = samples[i].address;
                location.given_line = samples[i].line;

                struct sample *sum = find_sample(merge, &location, samples[i].caller, key);

                merge_add_weight(merge, sum, batch->task, samples[i].weight);
                if (merge->keeps_times)
                        merge->elements.items[merge->elements.count - batch->sample_count + i]
                                .sample = (uint32_t)(sum - merge->profile->samples.items);
        }
        return true;
}

bool merge_samples(struct merge *merge, struct error *err)
{
        const struct parsed_report *report = merge->report;
        struct parsed_sample *samples = report->samples.items;
        size_t added_nodes = report->profile.stacks.count - merge->callers.count;

        /* The list of missing ones gets room for the longest path. */
        vec_extend(&merge->callers, added_nodes);
        vec_extend(&merge->missing_callers, added_nodes ? merge->callers.count : 0);
        merge->missing_callers.count = 0;
        for (size_t i = merge->report_modules.count; i < report->profile.modules.count; i++)
                *vec_push(&merge->report_modules) = (struct merged_module){
                        selection_keeps_module(&merge->selection,
                                               report->profile.modules.items[i].path),
                        NO_INDEX};
        vec_each(batch, &report->batches) {
                if (!merge_batch(merge, batch, samples, err))
                        return false;
                samples += batch->sample_count;
        }
        return true;
}
