/* Merging what reports say of their runs, machines and events. */
#include "psprocess/read/merge.h"

#include <stdlib.h>
#include <string.h>

#include "psprof/event.h"

/* Reports that agree in all of this are taken for copies. */
struct fingerprint {
        struct {
                const char *job, *host, *date, *event;
                int64_t rank, pid, thread;
                uint64_t total;
                double wall_seconds;
        } key;
        const char *source;
};

void merge_init(struct merge *merge, const struct read_options *options, struct profile *profile)
{
        *merge = (struct merge){.profile = profile, .options = options, .first_rank = -1};
        profile->split = options->split_by_workers ? SPLIT_THREAD : options->split;
        selection_init(&merge->selection, options);
        table_init(&merge->runs, sizeof(char *), sizeof(struct run_facts));
        table_init(&merge->groups, sizeof(struct group_key), sizeof(struct group_entry));
        table_init(&merge->machines, sizeof(char *), sizeof(char *));
        table_init(&merge->remarks, sizeof(char *), sizeof(char *));
        table_init(&merge->fingerprints, offsetof(struct fingerprint, source),
                   sizeof(struct fingerprint));
        merge_samples_init(merge);
}

void merge_deinit(struct merge *merge)
{
        struct table *tables[] = {&merge->runs,        &merge->groups,     &merge->machines,
                                  &merge->remarks,     &merge->modules,    &merge->sites,
                                  &merge->calls,       &merge->activities, &merge->tallies,
                                  &merge->fingerprints};

        for (size_t i = 0; i < merge->runs.count; i++)
                vec_deinit(&((struct run_facts *)table_at(&merge->runs, i))->ranks);
        for (size_t i = 0; i < ARRAY_COUNT(tables); i++)
                table_deinit(tables[i]);
        free(merge->recent);
        vec_deinit(&merge->event_places);
        selection_deinit(&merge->selection);
}

static const char *intern(struct merge *merge, const char *string)
{
        return names_intern(&merge->profile->names, string);
}

static const char *describe(struct merge *merge, const char *event, const char *stated)
{
        return intern(merge, stated ?: event_preset_description(event));
}

static uint32_t merge_run(struct merge *merge, const struct parsed_report *report)
{
        const char *job = intern(merge, report->run.job);
        bool added;
        struct run_facts *facts = table_insert(&merge->runs, &job, &added);
        uint32_t index = table_index_of(&merge->runs, facts);

        if (added)
                vec_push(&merge->profile->runs)->job = job;
        if (added || report->document.start_epoch < facts->start_epoch)
                facts->start_epoch = report->document.start_epoch;
        if (report->document.rank >= 0)
                ranks_add(&facts->ranks, report->document.rank, report->document.rank);

        struct run *run = &merge->profile->runs.items[index];
        if (report->run.rank_count > run->rank_count)
                run->rank_count = report->run.rank_count;
        if (names_compare(report->run.sampled_ranks, run->sampled_ranks) > 0)
                run->sampled_ranks = intern(merge, report->run.sampled_ranks);
        return index;
}

/* Appends a VEC's items to bytes, and zeroes the VEC. */
#define FLATTEN(bytes, vec)                                                                        \
        (text_printf(bytes, "%zu:", (vec)->count),                                                 \
         (vec)->count                                                                              \
                 ? text_append(bytes, (char *)(vec)->items, (vec)->count * vec_item_size(vec))     \
                 : (void)0,                                                                        \
         memset(vec, 0, sizeof(*(vec))))

/* A machine that was read started as zeroes, so equal machines have equal bytes. */
static uint32_t merge_machine(struct merge *merge, const struct machine *machine)
{
        AUTO_VEC text_buffer bytes = {0};
        struct machine flat;
        bool added;

        memcpy(&flat, machine, sizeof(flat));
        FLATTEN(&bytes, &flat.caches);
        FLATTEN(&bytes, &flat.tlbs);
        FLATTEN(&bytes, &flat.core_kinds);
        FLATTEN(&bytes, &flat.huge_page_kb);
        text_append(&bytes, (const char *)&flat, sizeof(flat));

        const char *key = names_intern_bytes(&merge->profile->names, bytes.items, bytes.count);
        void *entry = table_insert(&merge->machines, &key, &added);
        if (added)
                machine_copy(vec_push(&merge->profile->machines), machine);
        return table_index_of(&merge->machines, entry);
}

static void merge_remarks(struct merge *merge, const struct parsed_report *report)
{
        vec_each(stated, &report->remarks) {
                const char *text = intern(merge, stated->text);
                bool added;
                void *entry = table_insert(&merge->remarks, &text, &added);

                if (added)
                        vec_push(&merge->profile->remarks)->text = text;
                struct remark *remark =
                        &merge->profile->remarks.items[table_index_of(&merge->remarks, entry)];
                remark->unsampled_seconds += stated->unsampled_seconds;
                remark->document_count++;
        }
}

/* Moves the report's arrays to the profile, and copies its strings. */
static void add_document(struct merge *merge, struct parsed_report *report, uint32_t run)
{
        struct document *document = vec_push(&merge->profile->documents);
        const char **strings[] = {
                &document->collector,    &document->date,       &document->host,
                &document->domain_name,  &document->user,       &document->command,
                &document->command_line, &document->executable, &document->md5,
                &document->annotation,   &document->target,     &document->count_class,
                &document->count_domain,
        };

        *document = report->document;
        memset(&report->document.arguments, 0, sizeof(document->arguments));
        memset(&report->document.counts, 0, sizeof(document->counts));
        for (size_t i = 0; i < ARRAY_COUNT(strings); i++)
                *strings[i] = intern(merge, *strings[i]);
        vec_each(word, &document->arguments)
                *word = intern(merge, *word);
        vec_each(count, &document->counts) {
                count->name = intern(merge, count->name);
                count->description = describe(merge, count->name, count->description);
        }
        document->source = intern(merge, merge->source);
        document->run = run;
        ((struct run_facts *)table_at(&merge->runs, run))->has_documents = true;
        document->machine = merge_machine(merge, &report->machine);
}

static void find_copy(struct merge *merge, const struct parsed_report *report)
{
        const struct document *document = &report->document;
        const struct parsed_series *series = report->series.items;
        const struct counted_event *count = document->counts.count ? document->counts.items : NULL;
        struct fingerprint wanted = {.key = {
                                             .job = intern(merge, report->run.job),
                                             .host = intern(merge, document->host),
                                             .date = intern(merge, document->date),
                                             .event = intern(merge, series  ? series->event.name
                                                                    : count ? count->name
                                                                            : NULL),
                                             .rank = document->rank,
                                             .pid = document->pid,
                                             .thread = document->thread,
                                             .total = series  ? series->stated_total
                                                      : count ? count->value
                                                              : 0,
                                             .wall_seconds = document->wall_seconds,
                                     }};
        struct fingerprint *found = table_insert(&merge->fingerprints, &wanted, NULL);

        if (!found->source) {
                found->source = merge->source;
        } else if (!merge->copy_count++) {
                merge->first_copy[0] = found->source;
                merge->first_copy[1] = merge->source;
        }
}

static bool check_mode(struct merge *merge, const struct parsed_report *report, struct error *err)
{
        static const char *const holdings[] = {"samples", "counts"};

        if (!merge->report_count++) {
                merge->first_source = merge->source;
                merge->profile->is_counting = report->is_counting;
        }
        return report->is_counting == merge->profile->is_counting ||
               error_set(err,
                         "this report holds %s, but %s holds %s; report on each kind by itself",
                         holdings[report->is_counting], merge->first_source,
                         holdings[!report->is_counting]);
}

static bool begin_report(struct merge *merge, struct parsed_report *report, struct error *err)
{
        /* A report that lists its tasks is more than any one thread. */
        size_t first_listed = report->tasks.count > 1 ? WHOLE_TASK + 1 : WHOLE_TASK;
        uint32_t run = merge_run(merge, report);
        bool kept = false;

        if (!check_mode(merge, report, err))
                return false;
        find_copy(merge, report);
        for (size_t i = 0; i < report->tasks.count; i++) {
                struct parsed_task *task = &report->tasks.items[i];

                task->kept = selection_keeps_task(&merge->selection, &report->document, task);
                kept |= task->kept && i >= first_listed;
        }
        report->tasks.items[WHOLE_TASK].kept &= kept;
        merge->images_seen = 0;
        merge->document = kept ? (uint32_t)merge->profile->documents.count : NO_INDEX;
        if (!kept)
                return true;

        add_document(merge, report, run);
        merge_remarks(merge, report);
        merge->reports_with_stacks += report->has_stacks;
        groups_see_rank(merge, report->document.rank);
        for (size_t i = first_listed; i < report->tasks.count; i++)
                if (report->tasks.items[i].kept)
                        report->tasks.items[i].merged_group =
                                groups_find(merge, &report->tasks.items[i]);
        return true;
}

static int compare_words(const void *left, const void *right)
{
        return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Adds word to a list such as "PAPI, perf", which stays sorted. */
static const char *join_word(struct merge *merge, const char *list, const char *word)
{
        const size_t list_bytes_max = 200;
        AUTO_VEC string_vec words = {0};
        AUTO_VEC text_buffer joined = {0};
        char *rest;

        if (!list || !word || strcmp(list, word) == 0 || strlen(list) > list_bytes_max)
                return list ?: intern(merge, word);
        AUTO_FREE char *all = alloc_printf("%s,%s", list, word);
        for (char *next = strtok_r(all, ",", &rest); next; next = strtok_r(NULL, ",", &rest))
                *vec_push(&words) = text_trim(next);
        vec_sort(&words, compare_words);
        for (size_t i = 0; i < words.count; i++)
                if (!i || strcmp(words.items[i], words.items[i - 1]) != 0)
                        text_printf(&joined, "%s%s", i ? ", " : "", words.items[i]);
        return intern(merge, text_string(&joined));
}

static uint32_t find_event(struct merge *merge, const struct sampled_event *stated)
{
        struct profile *profile = merge->profile;
        const char *name = intern(merge, stated->name);
        const char *domain = intern(merge, stated->domain);
        uint32_t index = 0;

        for (; index < profile->events.count; index++) {
                const struct sampled_event *event = &profile->events.items[index];

                if (event->name == name && event->domain == domain &&
                    event->is_time == stated->is_time && event->is_wall == stated->is_wall)
                        return index;
        }
        struct sampled_event *event = vec_push(&profile->events);
        *event = *stated;
        event->name = name;
        event->domain = domain;
        event->description = NULL;
        event->min_period = UINT64_MAX;
        *vec_push(&merge->event_places) = UINT32_MAX;
        return index;
}

static uint64_t add_saturating(uint64_t a, uint64_t b)
{
        return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static void add_sampling(struct merge *merge, struct sampled_event *event,
                         const struct parsed_series *series, const struct document *document)
{
        const struct sampling *sampling = &series->sampling;
        const char *description = describe(merge, event->name, series->event.description);

        if (names_compare(description, event->description) > 0)
                event->description = description;
        event->class_name = join_word(merge, event->class_name, sampling->class_name);
        event->class_version = join_word(merge, event->class_version, sampling->class_version);
        event->preset |= series->event.preset;
        if (series->event.skid < event->skid)
                event->skid = series->event.skid;
        if (sampling->period < event->min_period)
                event->min_period = sampling->period;
        if (sampling->period > event->max_period)
                event->max_period = sampling->period;
        event->interrupts = add_saturating(event->interrupts, sampling->interrupts);
        event->lost = add_saturating(event->lost, sampling->lost);
        if (document->user_seconds >= 0)
                event->cpu_seconds += document->user_seconds + document->system_seconds;
}

static bool merge_series(struct merge *merge, struct parsed_report *report, uint32_t place,
                         struct error *err)
{
        struct profile *profile = merge->profile;
        struct parsed_series *series = &report->series.items[place];
        uint32_t index = find_event(merge, &series->event);

        if (index == READ_SAMPLED_EVENTS_MAX)
                return error_set(err, "the documents are past the limit of %d sampled events",
                                 READ_SAMPLED_EVENTS_MAX);
        series->merged_event = index;
        if (place < merge->event_places.items[index])
                merge->event_places.items[index] = place;
        add_sampling(merge, &profile->events.items[index], series, &report->document);
        if (merge->document != NO_INDEX) {
                struct sampling *kept =
                        vec_push(&profile->documents.items[merge->document].samplings);

                *kept = series->sampling;
                kept->event = index;
                kept->class_name = intern(merge, kept->class_name);
                kept->class_version = intern(merge, kept->class_version);
        }
        return true;
}

bool merge_report(struct merge *merge, const char *source, struct parsed_report *report,
                  bool is_last, struct error *err)
{
        merge->source = source;
        if (!merge->begun && !begin_report(merge, report, err))
                return false;
        merge->begun = !is_last;
        for (uint32_t i = 0; i < report->series.count; i++)
                if (report->series.items[i].merged_event == NO_INDEX &&
                    !merge_series(merge, report, i, err))
                        return false;
        return merge_samples(merge, report, err);
}

bool merge_finish(struct merge *merge, struct error *err)
{
        struct profile *profile = merge->profile;

        if (!selection_check(&merge->selection, err))
                return false;
        if (!profile->documents.count)
                return error_set(err, "nothing in these documents matches every --only at once");
        profile->has_stacks = merge->reports_with_stacks;

        /* The tallies can be most of the memory, so they move and are not copied. */
        profile->tallies.items = (struct tally *)merge->tallies.entries;
        profile->tallies.count = merge->tallies.count;
        profile->tallies.capacity = merge->tallies.capacity;
        merge->tallies.entries = NULL;
        table_deinit(&merge->tallies);

        merge_order(merge);
        merge_notes(merge);
        return true;
}
