/* Findings: shares and differences that are large, and that sampling noise cannot explain.
 * They come from queries of their own, so no other view, format or limit on rows changes them. */
#include "psprocess/view/findings/evidence.h"

#define FINDINGS_MAX 6

/* The hot code follows all else, and then comes what a flag might gain there. */
static int tier_of(const struct finding *finding)
{
        if (strcmp(finding->kind, "narrow") == 0)
                return 2;
        return strcmp(finding->kind, "loop") == 0 || strcmp(finding->kind, "function") == 0 ||
               strcmp(finding->kind, "flat") == 0;
}

/* What can be saved comes first, and then the time that goes to anything but computing. */
static int compare_findings(const void *left, const void *right)
{
        const struct finding *a = left, *b = right;

        return COMPARE(b->saving_seconds, a->saving_seconds) ?: COMPARE(tier_of(a), tier_of(b)) ?: COMPARE(b->value, a->value)
               ?: strcmp(a->kind, b->kind) ?: strcmp(a->detail, b->detail);
}

static void find_costs(struct evidence *evidence)
{
        find_uneven_ranks(evidence);
        find_uneven_threads(evidence);
        find_costly_waits(evidence);
        if (!find_costly_activities(evidence)) {
                find_limited_loops(evidence);
                find_hot_code(evidence);
        }
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        struct evidence evidence;

        (void)argument, (void)err;
        evidence_init(&evidence, report);
        if (report->comparisons.items)
                find_changes(&evidence);
        /* Runs of several sizes have the finding of --scaling alone. */
        if (!report->by_activity || report->request->arguments[view_index(&scaling_view)])
                return true;
        heap_summarize(report);
        find_heap_use(&evidence);

        size_t of_heap = report->findings.count;

        if (evidence.event.total.amount > 0 && !event_is_heap(&evidence.event))
                find_costs(&evidence);
        /* Whoever asks for the heap wants to hear of it first. */
        if (report->findings.count > of_heap)
                qsort(report->findings.items + of_heap, report->findings.count - of_heap,
                      sizeof(struct finding), compare_findings);
        if (report->findings.count > FINDINGS_MAX)
                report->findings.count = FINDINGS_MAX;
        return true;
}

const struct view findings_view = {.uses = &phases_view,
                                   .needs = NEEDS_TEAMS | NEEDS_WORKERS,
                                   .labels = LABEL_BIT(LABEL_LIFETIME),
                                   .build = build};
