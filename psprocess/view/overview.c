/* --overview: the run's shape, what limits its profile, the split, the efficiency and the hot code.
 */
#include <math.h>

#include "psprocess/view/attribution.h"
#include "psprocess/view/call_sites.h"
#include "psprocess/view/cut_diagnostics.h"
#include "psprocess/view/findings/evidence.h"
#include "psprocess/view/hot_spots.h"
#include "psprocess/view/sections.h"
#include "psprocess/view/transfers.h"
#include "psprof/text.h"

#define HOT_SPOTS 5
#define HOT_SHARE 0.02
#define ACTIVITY_SHARE 0.005
/* Of the run's time, off the CPU: worth a hint, and a limit of the profile. */
#define OFF_CPU_HINT 0.10
#define OFF_CPU_LIMIT 0.30
#define OFF_CPU_MIN_SECONDS 0.1
/* Of the CPU time, or of the stacks. Less is left to the Notes. */
#define LIMIT_PERCENT 10.0
#define KERNEL_HINT 0.10
#define ALLOCATION_HINT 0.10
/* A longer one would be cut at the screen's edge. */
#define NOTES_COMMAND_BYTES_MAX 64

static void count_noun(text_buffer *text, size_t count, const char *noun)
{
        text_printf(text, "%zu %s%s", count, noun,
                    count == 1                  ? ""
                    : text_ends_with(noun, "s") ? "es"
                                                : "s");
}

static void describe_workers(const struct report *report, text_buffer *text)
{
        const struct efficiency *efficiency = &report->parallel.efficiency;
        uint32_t least = UINT32_MAX, most = 0;
        size_t processes = 0;

        vec_each(team, &report->parallel.teams)
                if (team->counts) {
                        least = team->members < least ? team->members : least;
                        most = team->members > most ? team->members : most;
                        processes += team->run == 0;
                }
        if (report->profile->runs.count > 1)
                text_printf(text, "%zu runs of ", report->profile->runs.count);
        if (report->parallel.sizes_differ) {
                text_printf(text, "several sizes");
                return;
        }
        if (efficiency->ranks.count && efficiency->ranks.count < (size_t)efficiency->job_size)
                text_printf(text, "%zu of %" PRId32 " ranks", efficiency->ranks.count,
                            efficiency->job_size);
        else if (efficiency->ranks.count || processes > 1)
                count_noun(text, efficiency->ranks.count ?: processes,
                           efficiency->ranks.count ? "rank" : "process");
        if (most < 2 && (efficiency->ranks.count || processes > 1))
                return;
        text_printf(text, "%s", efficiency->ranks.count || processes > 1 ? " of " : "");
        if (least < most)
                text_printf(text, "%" PRIu32 " to ", least);
        count_noun(text, most ?: 1, "thread");
}

static const char *describe_shape(const struct report *report)
{
        struct profile *profile = report->profile;
        GUARD(table_deinit) struct table hosts = table_of_keys(char *);
        AUTO_VEC text_buffer text = {0};

        vec_each(document, &profile->documents)
                table_intern(&hosts, &document->host);
        describe_workers(report, &text);
        if (hosts.count > 1)
                text_printf(&text, " on %zu hosts", hosts.count);
        text_printf(&text, ", %.2f s%s",
                    sections_run_seconds(profile) / (double)profile->runs.count,
                    profile->runs.count > 1 ? " a run" : "");
        return names_intern(&profile->names, text_string(&text));
}

/* The share of the processes' lives in which none of their threads can have run. */
static double off_cpu_share(const struct profile *profile)
{
        double lives = 0, running = 0;

        vec_each(document, &profile->documents) {
                if (document->user_seconds < 0 || document->target == TARGET_MACHINE ||
                    document->thread)
                        return 0;
                lives += document->wall_seconds;
                running += fmin(document->wall_seconds,
                                document->user_seconds + document->system_seconds);
        }
        return (lives - running) / (double)profile->documents.count < OFF_CPU_MIN_SECONDS
                       ? 0
                       : 1 - running / lives;
}

static bool is_limit(const struct diagnostic *note)
{
        static const char *const codes[] = {
                "signaled",          "partial",         "empty",
                "empty-waited",      "empty-too-short", "few-samples",
                "left-out",          "ranks-missing",   "ranks-sampled",
                "sizes-differ",      "binary-missing",  "binary-changed",
                "binary-unreadable", "crowded",         "paused",
                "privileged",        "background",      "copies",
                "events-differ",     "range",           "range-estimated",
                "empty-unmeasured",  "clocks-differ",   "small-heap",
                "allocation-slowed", "python-nameless", "java-nameless",
                "node-nameless",     "file-skipped",    "more-files-skipped",
                "parts-missing",     "pool-cut"};
        /* The place of each one's percentage among its arguments. */
        static const struct {
                const char *code;
                size_t argument;
        } sized[] = {{"unsampled-time", 1}, {"lost-samples", 3}, {"unknown-samples", 0}};

        for (size_t i = 0; i < ARRAY_COUNT(sized); i++)
                if (names_compare(note->code, sized[i].code) == 0 &&
                    note->arguments[sized[i].argument])
                        return strtod(note->arguments[sized[i].argument], NULL) >= LIMIT_PERCENT;
        for (size_t i = 0; i < ARRAY_COUNT(codes); i++)
                if (names_compare(note->code, codes[i]) == 0)
                        return true;
        return note->code && text_starts_with(note->code, "heap-");
}

/* Of the working threads' samples. */
static double cut_share(const struct evidence *evidence)
{
        const struct profile *profile = evidence->profile;
        AUTO_FREE bool *sets = sets_with(profile, LABEL_USE, ~USE_BIT(USE_HELPER));
        AUTO_FREE uint32_t *ids = cut_stacks_select(profile);
        GUARD(result_deinit)
        struct result result = query_run(profile, (struct query){BY_STACK, ids, .sets = sets});
        const struct weight *weights = result_find(&result, 0);

        return weights ? evidence_share(evidence, weights[0]) : 0;
}

static void add_limits_and_hints(const struct evidence *evidence, struct overview *overview)
{
        const struct profile *profile = evidence->profile;
        bool is_wall = evidence->event.unit == UNIT_WALL_NS;
        double off_cpu = is_wall || !evidence->event.total.samples ? 0 : off_cpu_share(profile);
        double cut = cut_share(evidence);

        if (100 * cut >= LIMIT_PERCENT)
                *vec_push(&overview->limits) = SAY(evidence,
                                                   "%s of the stacks were cut short, and lack "
                                                   "their callers. The notes say why.",
                                                   evidence_percent(evidence, cut));
        if (off_cpu >= OFF_CPU_HINT)
                *vec_push(off_cpu >= OFF_CPU_LIMIT ? &overview->limits : &overview->hints) =
                        SAY(evidence,
                            "For %s of the run the program was off the CPU; psrun --wall shows "
                            "where.",
                            evidence_percent(evidence, off_cpu));
        if (!profile->has_stacks && evidence->event.total.samples)
                *vec_push(&overview->hints) =
                        "psrun -g adds the call sites, and your function behind each library call.";
        if (!evidence->report->heap.is_known &&
            evidence_exceeds(evidence, evidence_activity(evidence, ACTIVITY_ALLOCATION),
                             ALLOCATION_HINT))
                *vec_push(&overview->hints) =
                        "psrun --heap shows which lines allocate, how often and how much.";
        if (is_wall && names_compare(evidence->event.domain, "user") == 0 &&
            evidence_share(evidence, evidence_activity(evidence, ACTIVITY_KERNEL)) >= KERNEL_HINT)
                *vec_push(&overview->hints) = "psrun -d all shows which calls the kernel's time is "
                                              "for, if you may sample there.";
}

static int compare_shares(const void *left, const void *right)
{
        const struct activity_share *a = left, *b = right;

        return COMPARE(b->weight.amount, a->weight.amount) ?: COMPARE(a->activity, b->activity);
}

static void add_activities(const struct evidence *evidence, struct overview *overview)
{
        bool has_helpers = evidence->event.total.amount < evidence->report->totals[0].amount;
        size_t helpers = 0;

        for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
                struct weight weight = evidence_activity(evidence, activity);
                struct activity_share part = {activity, weight, evidence_share(evidence, weight)};
                const struct call_row *site = call_sites_leading(evidence->report, activity);

                if (part.share < ACTIVITY_SHARE || (activity == ACTIVITY_HELPER && has_helpers))
                        continue;
                if (site && evidence_share(evidence, site->row.self[0]) >= ACTIVITY_SHARE)
                        part.remark =
                                SAY(evidence, "%s %s",
                                    evidence_percent(evidence,
                                                     evidence_share(evidence, site->row.self[0])),
                                    site->brief);
                *vec_push(&overview->activities) = part;
        }
        vec_sort(&overview->activities, compare_shares);
        vec_each(thread, &evidence->profile->labels[LABEL_THREAD])
                helpers += thread->role == ROLE_HELPER;
        overview->whole =
                SAY(evidence, "Shares are of %s: %s%s%s%s.", evidence->whole,
                    evidence_amount(evidence, (double)evidence->event.total.amount),
                    evidence->profile->runs.count > 1 ? " a run" : "",
                    evidence->cpu_share > 0 ? SAY(evidence, ", or %s of the CPU time",
                                                  evidence_percent(evidence, evidence->cpu_share))
                                            : "",
                    has_helpers && evidence->event.unit == UNIT_WALL_NS
                            ? SAY(evidence, ", without %zu helper thread%s", helpers,
                                  text_plural(helpers))
                            : "");
}

static const char *describe_efficiency(const struct evidence *evidence)
{
        const struct efficiency *efficiency = &evidence->report->parallel.efficiency;

        if (efficiency->obstacle || (!efficiency->sees_peers && !efficiency->has_openmp))
                return NULL;
        if (!efficiency->sees_peers)
                return SAY(evidence, "%sefficiency %.2f = serial code %.2f x regions %.2f",
                           isnan(efficiency->parallel) || efficiency->has_mpi ? "OpenMP " : "",
                           efficiency->openmp, efficiency->serial, efficiency->regions);
        return SAY(evidence, "efficiency %.2f = load balance %.2f x communication %.2f%s",
                   efficiency->parallel, efficiency->load_balance, efficiency->communication,
                   efficiency->has_openmp ? SAY(evidence, " x OpenMP %.2f", efficiency->openmp)
                                          : "");
}

static void add_transfers(const struct evidence *evidence, struct overview *overview)
{
        struct transfers sum = overview->transfers = transfers_measure(evidence->report);

        if (sum.reads || sum.writes)
                overview->transfers_text =
                        SAY(evidence, "%s, and %s",
                            transfers_describe(evidence->report, "read", sum.reads, sum.read_bytes),
                            transfers_describe(evidence->report, "write", sum.writes,
                                               sum.written_bytes));
}

static void hint_at_lines(const struct evidence *evidence, struct overview *overview)
{
        const struct hot_spot *top = overview->hottest.items;
        uint32_t index = overview->hottest.count
                                 ? evidence->profile->functions.items[top->function].module
                                 : NO_INDEX;

        if (index != NO_INDEX && !top->has_lines && evidence->profile->modules.items[index].binary)
                *vec_push(&overview->hints) =
                        SAY(evidence, "For lines, build %s with -g, or install its debug package.",
                            text_base_name(evidence->profile->modules.items[index].path));
}

/* Of a loop that is most of the spot. */
static const char *remark_on_loop(const struct evidence *evidence, const struct hot_spot *spot)
{
        vec_each(loop, &evidence->report->loops.found)
                if (loop->limit.kind && names_compare(loop->place, spot->place) == 0 &&
                    evidence_exceeds(evidence, loop->weights[0], LIMITED_LOOP_SHARE) &&
                    2 * loop->weights[0].amount >= spot->weight.amount)
                        return loop->limit.brief;
        return NULL;
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        struct overview *overview = &report->overview;
        struct evidence evidence;

        (void)argument, (void)err;
        if (!report->by_activity)
                return true;
        evidence_init(&evidence, report);
        overview->command = sections_commands(report->profile);
        overview->shape = describe_shape(report);
        overview->notes_command = evidence_command(&evidence, "-b --top 5");
        if (strlen(overview->notes_command) > NOTES_COMMAND_BYTES_MAX)
                overview->notes_command = "psprocess without --overview";
        vec_each(note, &report->profile->diagnostics)
                if (is_limit(note))
                        *vec_push(&overview->limits) = note->text;
        if (event_is_heap(&evidence.event))
                return true;
        add_limits_and_hints(&evidence, overview);
        add_activities(&evidence, overview);
        overview->efficiency = describe_efficiency(&evidence);
        add_transfers(&evidence, overview);
        hot_spots_find(report, &overview->hottest, HOT_SPOTS);
        vec_each(spot, &overview->hottest) {
                spot->share = evidence_share(&evidence, spot->weight);
                spot->remark = spot->remark ?: remark_on_loop(&evidence, spot);
        }
        while (overview->hottest.count > 1 &&
               overview->hottest.items[overview->hottest.count - 1].share < HOT_SHARE)
                overview->hottest.count--;
        hint_at_lines(&evidence, overview);
        return true;
}

const struct view overview_view = {
        .flag = {.name = "overview", .help = "why the run is slow, on one screen", .since = 1},
        .uses = &findings_view,
        .shows = SHOWS_OVERVIEW,
        .build = build,
};
