/* JSON: the timed samples, and all that the page needs to draw them and to add up a range. Long
 * columns are strings of VLQs. psprocess/format/html/timed.js reads them. */
#include <math.h>
#include <sys/param.h>

#include "psprocess/format/json/parts.h"
#include "psprocess/view/attribution.h"
#include "psprocess/view/time/stretches.h"
#include "psprocess/view/time/timed_links.h"

#define USAGE_BINS 1500

/* Writes a string with the value for each item of a VEC. */
#define write_column(json, key, item, vec, value)                                                  \
        do {                                                                                       \
                AUTO_VEC text_buffer column = {0};                                                 \
                                                                                                   \
                vec_each(item, vec)                                                                \
                        vlq_append(&column, value);                                                \
                json_string(json, key, text_string(&column));                                      \
        } while (0)

static void write_nodes(struct json_writer *json, const struct timed_index *index)
{
        json_open_object(json, "stacks");
        write_column(json, "parent", parent, &index->parents, (uint32_t)(*parent + 1));
        json_close_object(json);
        json_open_object(json, "points");
        write_column(json, "parent", point, &index->points, point->parent + 1);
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

static void write_threads(const struct json_report *out, const struct timed_index *index)
{
        static const char *const roles[] = {"plain", "opener", "worker", "helper"};
        const struct profile *profile = out->report->profile;
        const struct label_value *labels = profile->labels[LABEL_THREAD].items;
        AUTO_FREE uint32_t *counts = alloc_zeroed(index->threads.count, sizeof(*counts));
        uint32_t process = 0;

        vec_each(entry, &index->entries)
                counts[entry->thread]++;
        json_objects(out->json, "threads", thread, &index->threads) {
                const struct label_value *label = &labels[thread->thread];

                process += thread > index->threads.items &&
                           (thread->run != thread[-1].run ||
                            !labels_share_process(label, &labels[thread[-1].thread]));
                json_string(out->json, "label", label->title);
                json_unsigned(out->json, "group", thread->group);
                json_unsigned(out->json, "run", thread->run);
                json_unsigned(out->json, "process", process);
                json_string(out->json, "role", roles[label->role]);
                json_unsigned(out->json, "count", counts[thread - index->threads.items]);
        }
}

static void write_links(const struct json_report *out, const struct timed_index *index)
{
        struct json_writer *json = out->json;
        GUARD(timed_links_deinit) struct timed_links links = {0};

        timed_links_init(&links, out->report, index);
        json_real(json, "quantum", links.quantum);
        json_objects(json, "links", link, &links.links) {
                json_string(json, "table", link->table);
                write_column(json, "gap", pair, &link->pairs,
                             pair->node - (pair > link->pairs.items ? pair[-1].node : 0));
                write_column(json, "row", pair, &link->pairs, pair->row);
        }
        json_open_object(json, "spots");
        write_column(json, "function", spot, &links.spots, spot->function);
        json_array(json, "place")
                vec_each(spot, &links.spots)
                        json_string(json, NULL, spot->place);
        json_close_object(json);
}

/* What the overview and the balance go by. */
static void write_rules(const struct json_report *out)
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
        json_string(out->json, "by", label_kinds[report->split].name);
        json_objects(out->json, "groups", group, groups) {
                json_string(out->json, "label", group->title);
                if (group->role == ROLE_HELPER)
                        json_bool(out->json, "helper", true);
        }
        json_array(out->json, "activities")
                for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
                        json_string(out->json, NULL, activity_words[activity]);
        json_array(out->json, "briefs")
                vec_each(site, &report->call_sites) {
                        if (!site->brief)
                                continue;
                        json_open_object(out->json, NULL);
                        json_string(out->json, "label", site->row.label);
                        json_string(out->json, "name", activity_words[site->activity]);
                        json_string(out->json, "brief", site->brief);
                        json_close_object(out->json);
                }
}

/* A column for each kind, in bins that are fine enough to draw. */
static void write_usage(const struct json_report *out)
{
        AUTO_VEC stretch_vec bins = {0};
        bool has_usage = false;

        stretches_divide(&out->report->axis, USAGE_BINS, &bins);
        stretches_measure(out->report, &bins);
        vec_each(bin, &bins)
                has_usage |= bin->has_usage;
        if (!has_usage)
                return;
        json_open_object(out->json, "usage");
        json_array(out->json, "to")
                vec_each(bin, &bins)
                        json_real(out->json, NULL, seconds_of(bin->to_us));
        for (int kind = 0; kind < usage_kinds_of(out->report->profile); kind++)
                json_array(out->json, usage_kind_words[kind])
                        vec_each(bin, &bins)
                                json_real(out->json, NULL, round(100 * bin->usage[kind]) / 100);
        json_close_object(out->json);
}

void json_report_timed_samples(const struct json_report *out)
{
        GUARD(timed_index_deinit) struct timed_index index = {0};

        timed_index_init(&index, out->report);
        if (!index.entries.count)
                return;
        json_open_object(out->json, "timed");
        json_array(out->json, "starts")
                vec_each(document, &out->report->profile->documents)
                        json_real(out->json, NULL,
                                  (double)MAX(document->timeline.offset_us,
                                              out->report->axis.from_us) /
                                          US_PER_SECOND);
        write_rules(out);
        write_threads(out, &index);
        write_nodes(out->json, &index);
        write_entries(out->json, &index);
        write_links(out, &index);
        write_usage(out);
        json_close_object(out->json);
}
