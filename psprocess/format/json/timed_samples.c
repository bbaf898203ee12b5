/* JSON: the timed samples, and all that the page needs to draw them and to add up a range. Long
 * columns are strings of VLQs. psprocess/format/html/timed.js reads them. */
#include <math.h>
#include <sys/param.h>

#include "psprocess/format/json/parts.h"
#include "psprocess/view/attribution.h"
#include "psprocess/view/time/timed_links.h"

/* An index with fewer stacks is small enough as it is. */
#define CONTRACTED_FROM_STACKS 50000

/* Writes a string with the value for each item of a VEC. */
#define write_column(json, key, item, vec, value)                                                  \
        do {                                                                                       \
                AUTO_VEC text_buffer column = {0};                                                 \
                                                                                                   \
                vec_each(item, vec)                                                                \
                        vlq_append(&column, value);                                                \
                json_data(json, key, text_string(&column));                                        \
        } while (0)

static void write_nodes(struct json_writer *json, const struct timed_index *index)
{
        json_open_object(json, "stacks");
        write_column(json, "parent", parent, &index->parents, (uint32_t)(*parent + 1));
        json_close_object(json);
        json_open_object(json, "points");
        write_column(json, "parent", point, &index->points, (uint32_t)(point->parent + 1));
        write_column(json, "activity", point, &index->points, point->activity);
        write_column(json, "use", point, &index->points, point->use);
        json_close_object(json);
}

static uint64_t gap_before(const struct timed_index *index, const struct timed_entry *entry)
{
        bool follows = entry > index->entries.items && entry[-1].thread == entry->thread;

        return entry->start_us - (follows ? entry[-1].start_us : 0);
}

static void write_entries(struct json_writer *json, const struct timed_index *index)
{
        json_open_object(json, "weights");
        write_column(json, "event", each, &index->weights, each->event);
        write_column(json, "samples", each, &index->weights, each->weight.samples);
        write_column(json, "amount", each, &index->weights, each->weight.amount);
        json_close_object(json);
        json_open_object(json, "entries");
        write_column(json, "gap", entry, &index->entries, gap_before(index, entry));
        write_column(json, "span", entry, &index->entries, entry->span_us);
        write_column(json, "point", entry, &index->entries, entry->point);
        write_column(json, "weight", entry, &index->entries, entry->weight);
        json_close_object(json);
}

static const char *merged_title(const struct report *report, const struct timed_index *index,
                                uint32_t group)
{
        const char *noun = label_kinds[index->split].name;

        if (group != NO_INDEX)
                return report->profile->labels[index->split].items[group].title;
        return index->has_pool ? POOL_TITLE
                               : names_printf(&report->profile->names, "(other %s%s)", noun,
                                              index->split == LABEL_PROCESS ? "es" : "s");
}

static bool opens_group(const struct timed_index *index, const struct timed_thread *thread)
{
        return thread == index->threads.items || thread->group != thread[-1].group;
}

/* A partial index lists only the groups of its threads. */
static void write_groups(const struct json_report *out, const struct timed_index *index)
{
        json_string(out->json, "by", label_kinds[index->split].name);
        if (!index->is_partial) {
                json_objects(out->json, "groups", group, report_groups(out->report)) {
                        json_string(out->json, "label", group->title);
                        if (group->role == ROLE_HELPER)
                                json_bool(out->json, "helper", true);
                }
                return;
        }
        json_bool(out->json, "partial", true);
        json_open_array(out->json, "groups");
        vec_each(thread, &index->threads) {
                if (!opens_group(index, thread))
                        continue;
                json_open_object(out->json, NULL);
                json_string(out->json, "label", merged_title(out->report, index, thread->group));
                if (thread->group == NO_INDEX)
                        json_bool(out->json, "rest", true);
                json_close_object(out->json);
        }
        json_close_array(out->json);
}

static bool opens_process(const struct profile *profile, const struct timed_thread *thread)
{
        const struct label_value *labels = profile->labels[LABEL_THREAD].items;

        return thread->run != thread[-1].run || thread->thread == NO_INDEX ||
               thread[-1].thread == NO_INDEX ||
               !labels_share_process(&labels[thread->thread], &labels[thread[-1].thread]);
}

static void write_threads(const struct json_report *out, const struct timed_index *index)
{
        static const char *const roles[] = {"plain", "opener", "worker", "helper"};
        const struct profile *profile = out->report->profile;
        AUTO_FREE uint32_t *counts = alloc_zeroed(index->threads.count, sizeof(*counts));
        uint32_t process = 0, groups = 0;

        vec_each(entry, &index->entries)
                counts[entry->thread]++;
        json_objects(out->json, "threads", thread, &index->threads) {
                bool is_merged = thread->thread == NO_INDEX;

                process += thread > index->threads.items && opens_process(profile, thread);
                groups += opens_group(index, thread);
                json_string(out->json, "label",
                            is_merged ? merged_title(out->report, index, thread->group)
                                      : profile->labels[LABEL_THREAD].items[thread->thread].title);
                json_unsigned(out->json, "group", index->is_partial ? groups - 1 : thread->group);
                json_unsigned(out->json, "run", thread->run);
                json_unsigned(out->json, "process", process);
                json_string(out->json, "role", roles[thread->role]);
                json_unsigned(out->json, "count", counts[thread - index->threads.items]);
                if (is_merged)
                        json_unsigned(out->json, "merged", MAX(thread->merged, 1));
        }
}

static void write_links(const struct json_report *out, const struct timed_links *links)
{
        struct json_writer *json = out->json;

        json_real(json, "quantum", links->quantum);
        json_objects(json, "links", link, &links->links) {
                json_string(json, "table", link->table);
                write_column(json, "gap", pair, &link->pairs,
                             pair->node - (pair > link->pairs.items ? pair[-1].node : 0));
                write_column(json, "row", pair, &link->pairs, pair->row);
        }
        json_open_object(json, "spots");
        write_column(json, "function", spot, &links->spots, spot->function);
        json_array(json, "place")
                vec_each(spot, &links->spots)
                        json_string(json, NULL, spot->place);
        json_close_object(json);
}

/* What the overview and the balance go by. */
static void write_rules(const struct json_report *out, const struct timed_index *index)
{
        const struct report *report = out->report;
        const struct request *request = report->request;
        const label_value_table *groups = report_groups(report);
        unsigned uses = report->split == LABEL_RANK ? WORKING_USES : USE_BIT(USE_WORK);

        if (request->activities || request->has_module_filter)
                uses = (USE_BIT(USE_COUNT) - 1) & ~USE_BIT(USE_HELPER);
        json_unsigned(out->json, "working_uses", uses);
        json_unsigned(out->json, "hot_activities", request->activities ?: 1U << ACTIVITY_COMPUTE);
        json_bool(out->json, "times_ranks",
                  report->split == LABEL_RANK && groups->count && groups->items[0].number >= 0 &&
                          report->parallel.unit_seconds > 0 && !request->cuts_threads);
        write_groups(out, index);
        json_array(out->json, "activities")
                for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
                        json_string(out->json, NULL, activity_words[activity]);
        json_array(out->json, "briefs")
                vec_each(site, bounds_leading(out->bounds, &report->call_sites)) {
                        if (!site->brief)
                                continue;
                        json_open_object(out->json, NULL);
                        json_string(out->json, "label", site->row.label);
                        json_string(out->json, "name", activity_words[site->activity]);
                        json_string(out->json, "brief", site->brief);
                        json_close_object(out->json);
                }
}

/* A column for each kind. */
static void write_usage(const struct json_report *out)
{
        const stretch_vec *bins = out->bounds->usage;
        bool has_usage = false;

        vec_each(bin, bins)
                has_usage |= bin->has_usage;
        if (!has_usage)
                return;
        json_open_object(out->json, "usage");
        json_array(out->json, "to")
                vec_each(bin, bins)
                        json_real(out->json, NULL, seconds_of(bin->to_us));
        for (int kind = 0; kind < usage_kinds_of(out->report->profile); kind++)
                json_array(out->json, usage_kind_words[kind])
                        vec_each(bin, bins)
                                json_real(out->json, NULL, round(100 * bin->usage[kind]) / 100);
        json_close_object(out->json);
}

/* Each of count indexes' number in the page. The caller frees the result. */
static uint32_t *page_numbers(const struct numbering *numbers, const struct renumbering *used,
                              size_t count)
{
        uint32_t *result = alloc_zeroed(count, sizeof(*result));

        for (size_t i = 0; i < count; i++)
                result[i] =
                        used->new_of ? used->new_of[numbers->number_of[i]] : numbers->number_of[i];
        return result;
}

/* The functions and modules that nothing has referred to so far count for "(other)". */
static void link_index(const struct json_report *out, struct timed_index *index,
                       struct timed_links *links)
{
        struct report numbered = *out->report;
        AUTO_FREE uint32_t *functions =
                page_numbers(&numbered.numbers.functions, &out->bounds->functions,
                             numbered.profile->functions.count);
        AUTO_FREE uint32_t *modules = page_numbers(&numbered.numbers.modules, &out->bounds->modules,
                                                   numbered.profile->modules.count);

        numbered.numbers.functions.number_of = functions;
        numbered.numbers.modules.number_of = modules;
        timed_links_init(links, &numbered, index);
        links->report = out->report;
        if (index->stacks.count >= CONTRACTED_FROM_STACKS)
                timed_links_contract(links, index);
}

void json_report_timed_samples(const struct json_report *out)
{
        const struct report *report = out->report;
        struct json_bounds *bounds = out->bounds;
        GUARD(timed_index_deinit) struct timed_index index = {0};
        GUARD(timed_links_deinit) struct timed_links links = {0};

        timed_index_init(&index, report,
                         &(struct timed_limits){bounds->limits[PART_TIMES], bounds_threads(bounds),
                                                bounds_groups(bounds), bounds->is_named});
        if (!index.entries.count)
                return;
        link_index(out, &index, &links);
        bounds->counts[PART_TIMES] = index.entries.count;
        bounds->cut_threads = index.is_partial;
        json_open_object(out->json, "timed");
        if (index.stride > report->axis.stride)
                json_unsigned(out->json, "stride", bounds->stride = index.stride);
        json_array(out->json, "starts")
                for (size_t i = 0; i < json_report_document_count(out); i++)
                        json_real(out->json, NULL,
                                  seconds_of(MAX(
                                          report->profile->documents.items[i].timeline.offset_us,
                                          report->axis.from_us)));
        write_rules(out, &index);
        write_threads(out, &index);
        write_nodes(out->json, &index);
        write_entries(out->json, &index);
        write_links(out, &links);
        write_usage(out);
        json_close_object(out->json);
}
