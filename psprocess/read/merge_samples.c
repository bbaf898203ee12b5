/* Merging samples. A module, site or call enters the profile when a kept sample first needs it. */
#include <stdlib.h>
#include <string.h>

#include "psprocess/read/merge.h"

struct module_key {
        const char *path;
        const char *build_id;
        uint64_t size_bytes; /* these two only without a build ID */
        int64_t modified_ns;
        uint32_t kind;
        uint32_t is_mapped;
};

struct site_key {
        uint64_t address;
        const char *function;
        const char *file;
        uint32_t module;
        uint32_t line;
        uint32_t cut;
        uint32_t unknown;
};

/* The documents of one job hit the same addresses again and again, and merging is the part of
 * reading that is serial. So a direct-mapped cache stands before the two hash tables. */
#define RECENT_COUNT (1 << 18)
#define PREFETCH_SAMPLES 12

struct recent_sample {
        uint64_t address;
        uint32_t module;
        uint32_t tally_number; /* its index plus one; 0 in an empty entry */
};

struct activity_key {
        const char *system_call;
        uint64_t state;
};

static uint32_t merge_activity(struct merge *merge, struct activity activity)
{
        struct activity_key key = {names_intern(&merge->profile->names, activity.system_call),
                                   activity.state};
        bool added;
        void *entry = table_insert(&merge->activities, &key, &added);

        if (added)
                *vec_push(&merge->profile->activities) =
                        (struct activity){activity.state, key.system_call};
        return table_index_of(&merge->activities, entry);
}

void merge_samples_forget(struct merge *merge)
{
        free(merge->recent);
        merge->recent = alloc_zeroed(RECENT_COUNT, sizeof(*merge->recent));
}

void merge_samples_init(struct merge *merge)
{
        merge_samples_forget(merge);
        table_init(&merge->modules, sizeof(struct module_key), sizeof(struct module_key));
        table_init(&merge->sites, sizeof(struct site_key), sizeof(struct site_key));
        table_init(&merge->calls, sizeof(struct call), sizeof(struct call));
        table_init(&merge->activities, sizeof(struct activity_key), sizeof(struct activity_key));
        table_init(&merge->tallies, offsetof(struct tally, weight), sizeof(struct tally));
        merge_activity(merge, (struct activity){THREAD_RUNNING, NULL});
}

/* PerfSuite's reports give only the command's name. */
static bool is_executable(const struct document *stated, const char *path)
{
        if (stated->executable)
                return strcmp(path, stated->executable) == 0;
        return strcmp(text_base_name(path), text_base_name(stated->command)) == 0;
}

static uint32_t merge_module(struct merge *merge, const struct parsed_report *report,
                             const struct module *stated)
{
        struct profile *profile = merge->profile;
        struct module_key key = {
                .path = names_intern(&profile->names, stated->path),
                .build_id = names_intern(&profile->names, stated->build_id),
                .size_bytes = stated->build_id ? 0 : stated->size_bytes,
                .modified_ns = stated->build_id ? 0 : stated->modified_ns,
                .kind = stated->kind,
                .is_mapped = stated->is_mapped,
        };
        bool added;
        uint32_t index =
                table_index_of(&merge->modules, table_insert(&merge->modules, &key, &added));

        if (added) {
                struct module *module = vec_push(&profile->modules);

                *module = *stated;
                module->path = key.path;
                module->build_id = key.build_id;
        }
        if (is_executable(&report->document, key.path)) {
                profile->modules.items[index].is_executable = true;
                profile->documents.items[merge->document].executable = key.path;
        }
        return index;
}

static uint32_t merge_site(struct merge *merge, struct parsed_report *report,
                           const struct site *stated)
{
        struct names *names = &merge->profile->names;
        struct site_key key = {.address = stated->address,
                               .module = NO_INDEX,
                               .line = stated->given_line,
                               .cut = stated->cut,
                               .unknown = stated->unknown};
        bool added;

        if (!stated->cut) {
                struct parsed_image *image = &report->images.items[stated->module];

                if (image->merged_module == NO_INDEX)
                        image->merged_module = merge_module(merge, report, &image->module);
                key.module = image->merged_module;
                if (image->symbols.count)
                        key.function = names_intern(names, parsed_image_symbol(image, key.address));
        }
        if (report->is_mapped) {
                key.function = names_intern(names, stated->given_function);
                key.file = names_intern(names, stated->given_file);
        }
        void *entry = table_insert(&merge->sites, &key, &added);
        if (added) {
                struct site *site = vec_push(&merge->profile->sites);

                *site = *stated;
                site->module = key.module;
                site->given_function = key.function;
                site->given_file = key.file;
        }
        return table_index_of(&merge->sites, entry);
}

/* The call's parent has been merged. */
static void merge_call(struct merge *merge, struct parsed_report *report,
                       struct parsed_call *parsed)
{
        struct parsed_site *site = &report->sites.items[parsed->call.site];
        uint32_t parent = parsed->call.parent;
        bool added;

        if (site->merged_site == NO_INDEX)
                site->merged_site = merge_site(merge, report, &site->site);
        struct call call = {parent == NO_INDEX ? NO_INDEX : report->calls.items[parent].merged_call,
                            site->merged_site};
        parsed->merged_call =
                table_index_of(&merge->calls, table_insert(&merge->calls, &call, &added));
        if (added)
                *vec_push(&merge->profile->calls) = call;
}

static uint32_t merge_stack(struct merge *merge, struct parsed_report *report, uint32_t caller)
{
        struct parsed_call *calls = report->calls.items;
        AUTO_VEC VEC(uint32_t) unmerged = {0};

        for (uint32_t at = caller; at != NO_INDEX && calls[at].merged_call == NO_INDEX;
             at = calls[at].call.parent)
                *vec_push(&unmerged) = at;
        while (unmerged.count)
                merge_call(merge, report, &calls[unmerged.items[--unmerged.count]]);
        return calls[caller].merged_call;
}

/* No tally can overflow if its event's total does not. */
static bool add_to_total(struct sampled_event *event, bool kept,
                         const struct parsed_sample *samples, size_t count, uint64_t period,
                         struct error *err)
{
        struct weight *total = kept ? &event->total : &event->left_out;
        uint64_t sum = 0;

        for (size_t i = 0; i < count; i++)
                sum += samples[i].count;
        if (sum * period > UINT64_MAX - event->total.amount - event->left_out.amount)
                return error_set(err,
                                 "with the documents before it, the amount of %s overflows "
                                 "64 bits; merge fewer at once",
                                 event->name);
        total->samples += sum;
        total->amount += sum * period;
        return true;
}

static struct recent_sample *recent_entry(const struct merge *merge,
                                          const struct parsed_image *image, uint64_t address)
{
        const uint64_t module_stride = 40507;

        return &merge->recent[(address + image->merged_module * module_stride) % RECENT_COUNT];
}

/* Another core merged the previous document, so this one would wait on memory twice a sample. */
static inline __attribute__((always_inline)) void prefetch(const struct merge *merge,
                                                           const struct parsed_image *image,
                                                           const struct parsed_sample *samples,
                                                           size_t count)
{
        if (count <= 2 * PREFETCH_SAMPLES)
                return;
        uint32_t number =
                recent_entry(merge, image, samples[PREFETCH_SAMPLES].address)->tally_number;

        __builtin_prefetch(recent_entry(merge, image, samples[2 * PREFETCH_SAMPLES].address));
        if (number)
                __builtin_prefetch(table_at(&merge->tallies, number - 1), 1);
}

/* key has all but the site. */
static struct tally *find_tally(struct merge *merge, struct parsed_report *report,
                                const struct site *site, struct tally key)
{
        const struct parsed_image *image = &report->images.items[site->module];
        struct recent_sample *recent = recent_entry(merge, image, site->address);
        /* Where the document gives names, an address alone does not tell the site. */
        bool by_address = !image->symbols.count && !report->is_mapped;
        struct tally *tally;

        if (by_address && recent->tally_number && recent->address == site->address &&
            recent->module == image->merged_module) {
                tally = table_at(&merge->tallies, recent->tally_number - 1);
                if (tally->caller == key.caller && tally->group == key.group &&
                    tally->event == key.event && tally->activity == key.activity)
                        return tally;
                key.site = tally->site;
        } else {
                key.site = merge_site(merge, report, site);
        }
        tally = table_insert(&merge->tallies, &key, NULL);
        if (by_address)
                *recent = (struct recent_sample){site->address, image->merged_module,
                                                 table_index_of(&merge->tallies, tally) + 1};
        return tally;
}

static bool merge_batch(struct merge *merge, struct parsed_report *report,
                        const struct parsed_batch *batch, const struct parsed_sample *samples,
                        struct error *err)
{
        const struct parsed_series *series = &report->series.items[batch->series];
        struct parsed_task *task = &report->tasks.items[batch->task];
        const struct parsed_image *image = &report->images.items[batch->site.module];
        bool kept = task->kept && image->kept;

        if (!add_to_total(&merge->profile->events.items[series->merged_event], kept, samples,
                          batch->sample_count, series->sampling.period, err))
                return false;
        if (!kept)
                return true;
        if (task->merged_group == NO_INDEX)
                task->merged_group = groups_find(merge, task);
        struct tally key = {.group = task->merged_group,
                            .event = series->merged_event,
                            .activity = merge_activity(merge, batch->activity)};
        if (key.activity == READ_ACTIVITIES_MAX)
                return error_set(err, "the documents are past the limit of %d system calls",
                                 READ_ACTIVITIES_MAX);

        struct site site = batch->site;
        for (const struct parsed_sample *sample = samples; sample < samples + batch->sample_count;
             sample++) {
                prefetch(merge, image, sample, batch->sample_count - (size_t)(sample - samples));
                site.address = sample->address;
                site.given_line = sample->line;
                key.caller = sample->caller == NO_INDEX
                                     ? NO_INDEX
                                     : merge_stack(merge, report, sample->caller);
                struct tally *tally = find_tally(merge, report, &site, key);
                tally->weight.samples += sample->count;
                tally->weight.amount += sample->count * series->sampling.period;
        }
        return true;
}

bool merge_samples(struct merge *merge, struct parsed_report *report, struct error *err)
{
        const struct parsed_sample *samples = report->samples.items;

        for (; merge->images_seen < report->images.count; merge->images_seen++) {
                struct parsed_image *image = &report->images.items[merge->images_seen];

                image->kept = selection_keeps_module(&merge->selection, image->module.path);
        }
        vec_each(batch, &report->batches) {
                if (!merge_batch(merge, report, batch, samples, err))
                        return false;
                samples += batch->sample_count;
        }
        return true;
}
