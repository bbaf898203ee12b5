/* The heap's totals, and the owners of its peak. */
#include <math.h>

#include "psprocess/view/attribution.h"
#include "psprof/number.h"
#include "psprof/sampled_event.h"

#define OWNERS_MAX 4
#define OWNER_SHARE 0.02
/* Of an amount: a smaller error is lost in the rounding. */
#define VISIBLE_ERROR 0.002

const char *const heap_owner_titles[HEAP_EVENT_COUNT] = {"Allocated", "Calls", "At peak", "Leaked"};

const char *heap_amount_text(struct report *report, enum heap_event event, double amount)
{
        struct names *names = &report->profile->names;

        if (event != HEAP_EVENT_ALLOCATIONS)
                return names_intern(names, number_size_text(amount).text);
        if (amount < 1e6)
                return names_printf(names, "%.0f", amount);
        return amount < 999.5e6 ? names_printf(names, "%.3g million", amount / 1e6)
                                : names_printf(names, "%.1f billion", amount / 1e9);
}

const char *heap_figure_text(struct report *report, enum heap_event event,
                             struct heap_figure figure)
{
        struct names *names = &report->profile->names;
        const char *amount = heap_amount_text(report, event, figure.amount);
        const char *error = heap_amount_text(report, event, figure.error);

        if (figure.error <= VISIBLE_ERROR * figure.amount)
                return amount;
        if (figure.amount == 0)
                return names_printf(names, "under %s", error);
        if (event == HEAP_EVENT_ALLOCATIONS && figure.error < figure.amount)
                return names_printf(names, "%s +/- %.0f%%", amount,
                                    ceil(percent_of(figure.error, figure.amount)));
        return names_printf(names, "%s +/- %s", amount, error);
}

static struct heap_figure figure_of(const struct report *report, enum heap_event kind,
                                    const struct weight *weights)
{
        uint32_t event = report->heap.events[kind];

        if (event == NO_INDEX)
                return (struct heap_figure){0};

        double runs = events_count_runs(report->profile, event);

        return (struct heap_figure){
                (double)weights[event].amount / runs,
                heap_error(&report->profile->events.items[event], weights[event]) / runs};
}

static const char *place_of(struct report *report, uint32_t stack)
{
        struct profile *profile = report->profile;
        const struct frame *frame = own_frame(report, stack);
        uint32_t module = profile->functions.items[report->owners[stack]].module;

        if (frame->line && frame->file)
                return names_printf(&profile->names, "%s:%" PRIu32, text_base_name(frame->file),
                                    frame->line);
        return module == NO_INDEX ? "??" : text_base_name(profile->modules.items[module].path);
}

static int compare_sites(const void *left, const void *right, void *by)
{
        const struct heap_site *a = left, *b = right;
        enum heap_event event = *(enum heap_event *)by;
        int order = COMPARE(b->figures[event].amount, a->figures[event].amount)
                            ?: strcmp(a->name, b->name) ?: strverscmp(a->place, b->place);

        for (event = 0; !order && event < HEAP_EVENT_COUNT; event++)
                order = COMPARE(b->figures[event].amount, a->figures[event].amount);
        return order;
}

void heap_sites_find(struct report *report, const bool *sets, enum heap_event by,
                     heap_site_vec *sites)
{
        AUTO_VEC index_vec ids = {0};

        for (size_t stack = 0; stack < report->profile->stacks.count; stack++)
                *vec_push(&ids) = report->own_places[stack].site;

        GUARD(result_deinit)
        struct result result =
                query_run(report->profile, (struct query){BY_STACK, ids.items, .sets = sets});

        result_each(row, &result) {
                struct heap_site site = {row->id, report->owners[row->id],
                                         report->short_labels[report->owners[row->id]]};

                for (enum heap_event event = 0; event < HEAP_EVENT_COUNT; event++)
                        site.figures[event] = figure_of(report, event, row->weights);
                if (!(site.figures[by].amount > 0))
                        continue;
                site.place = place_of(report, row->id);
                *vec_push(sites) = site;
        }
        vec_sort_with(sites, compare_sites, &by);
}

/* Threads of one process are side by side, and a process is in one run. */
static void find_largest_process(struct report *report, struct heap_summary *heap)
{
        struct profile *profile = report->profile;
        const label_value_table *threads = &profile->labels[LABEL_THREAD];
        uint32_t event = heap->events[HEAP_EVENT_PEAK];
        AUTO_FREE struct weight *peaks = alloc_zeroed(threads->count, sizeof(*peaks));
        GUARD(result_deinit)
        struct result result =
                query_run(profile, (struct query){.labels = LABEL_BIT(LABEL_THREAD)});

        result_each(row, &result)
                weight_add(&peaks[label_value_of(profile, row->labels, LABEL_THREAD)],
                           row->weights[event]);
        for (size_t first = 0, end = 0; first < threads->count; first = end) {
                const struct label_value *process = &threads->items[first];
                struct weight peak = {0};

                for (; end < threads->count && labels_share_process(process, &threads->items[end]);
                     end++)
                        weight_add(&peak, peaks[end]);
                heap->process_count += peak.samples > 0;
                if ((double)peak.amount <= heap->largest_peak.amount)
                        continue;
                heap->largest_peak = (struct heap_figure){
                        (double)peak.amount, heap_error(&profile->events.items[event], peak)};
                heap->largest_holder =
                        process->rank >= 0
                                ? names_printf(&profile->names, "rank %" PRId32, process->rank)
                                : names_printf(&profile->names, "%s (%" PRId64 ")",
                                               process->text ?: "process", process->number);
        }
}

static void describe(struct report *report, struct heap_summary *heap)
{
        struct names *names = &report->profile->names;
        const char *totals[HEAP_EVENT_COUNT];

        for (enum heap_event event = 0; event < HEAP_EVENT_COUNT; event++)
                totals[event] = heap_figure_text(report, event, heap->totals[event]);
        *vec_push(&heap->sentences) = names_printf(
                names, "peak %s; %s %s", totals[HEAP_EVENT_PEAK], totals[HEAP_EVENT_LEAKED],
                heap->is_unfinished || heap->misses_frees ? "still held at the end"
                                                          : "never freed");
        if (heap->process_count > 1)
                *vec_push(&heap->sentences) = names_printf(
                        names, "that adds up %zu processes' own peaks; the largest is %s, in %s",
                        heap->process_count,
                        heap_figure_text(report, HEAP_EVENT_PEAK, heap->largest_peak),
                        heap->largest_holder);
        *vec_push(&heap->sentences) =
                names_printf(names, "%s allocated; calls %s", totals[HEAP_EVENT_ALLOCATED],
                             totals[HEAP_EVENT_ALLOCATIONS]);
}

static void find_doubts(const struct profile *profile, struct heap_summary *heap)
{
        vec_each(document, &profile->documents)
                heap->is_unfinished |= document->ending != ENDING_EXITED;
        vec_each(note, &profile->run_diagnostics)
                heap->misses_frees |= names_compare(note->code, "heap-changes-lost") == 0;
}

static void find_owners(struct report *report, struct heap_summary *heap)
{
        size_t kept = 0;

        heap_sites_find(report, NULL, heap->owned, &heap->owners);
        vec_each(site, &heap->owners) {
                site->share = site->figures[heap->owned].amount / heap->totals[heap->owned].amount;
                if (kept == OWNERS_MAX || (kept && site->share < OWNER_SHARE))
                        break;
                site->size = heap_figure_text(report, heap->owned, site->figures[heap->owned]);
                kept++;
        }
        heap->owners.count = kept;
}

void heap_summarize(struct report *report)
{
        const struct profile *profile = report->profile;
        struct heap_summary *heap = &report->heap;
        enum heap_event leader = heap_event_of(profile->events.items);

        heap->is_known = true;
        for (enum heap_event event = 0; event < HEAP_EVENT_COUNT; event++) {
                heap->events[event] = heap_event_index(profile, event);
                heap->is_known &= heap->events[event] != NO_INDEX;
        }
        if (!heap->is_known)
                return;
        for (enum heap_event event = 0; event < HEAP_EVENT_COUNT; event++)
                heap->totals[event] = figure_of(report, event, report->totals);
        find_doubts(profile, heap);
        if (profile->runs.count == 1 && !profile->pool.is_cut)
                find_largest_process(report, heap);
        describe(report, heap);
        heap->owned = leader == HEAP_EVENT_COUNT ? HEAP_EVENT_PEAK : leader;
        find_owners(report, heap);
}
