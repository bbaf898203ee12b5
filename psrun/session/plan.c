/* Settling the events, their periods and the class, by trying each class in turn. */
#include "psrun/session/plan.h"

#include <string.h>

#include "psrun/cli/events.h"
#include "psrun/cli/period.h"

/* Threaded OpenBLAS and x264 have stacks of about 60 KB. With the kernel's maximum, four samples
 * would not fit a ring of 256 KB. */
#define DEFAULT_STACK_BYTES 64000
#define FIRST_HEAP_INTERVAL (4 << 10)
#define DEFAULT_HEAP_INTERVAL (512 << 10)

static const struct event wall_clock = {
        .name = "wall-clock", .description = "Elapsed time", .kind = EVENT_WALL_CLOCK};

static void drop_attempt(struct plan *plan)
{
        sources_deinit(&plan->sources);
        recorder_destroy(plan->recorder);
        plan->recorder = NULL;
        vec_deinit(&plan->measurement.events);
        vec_deinit(&plan->cpu_clock.events);
}

void plan_deinit(struct plan *plan)
{
        drop_attempt(plan);
        table_deinit(&plan->standing.table);
        names_deinit(&plan->names);
}

static bool add_counting_sources(struct plan *plan, const struct target *target, struct error *err)
{
        struct measurement *measurement = &plan->measurement;

        if (!measurement->events.count)
                return true;
        if (target->per_thread && target->kind == TARGET_MACHINE)
                return error_set(err, "the whole machine is counted by CPU, not by thread or "
                                      "process; use --pid or --name, or sample instead");
        return (!plan->tracks_threads ||
                sources_add(&plan->sources, &perf_source, measurement, target, err)) &&
               sources_add(&plan->sources, &count_source, measurement, target, err);
}

static bool add_sampling_sources(struct plan *plan, const struct target *target, struct error *err)
{
        struct measurement *measurement = &plan->measurement;
        const struct source_type *type =
                measurement->class == CLASS_PERF ? &perf_source : &agent_source;
        struct measured_event clock = {.period = measurement->events.items[0].period};

        if (!measurement->wall)
                return sources_add(&plan->sources, type, measurement, target, err);
        if (!event_find("cpu-clock", &clock.event, err))
                return false;
        plan->cpu_clock = *measurement;
        memset(&plan->cpu_clock.events, 0, sizeof(plan->cpu_clock.events));
        *vec_push(&plan->cpu_clock.events) = clock;
        return sources_add(&plan->sources, type, &plan->cpu_clock, target, err) &&
               sources_add(&plan->sources, &wall_source, measurement, target, err);
}

static bool start_sources(struct plan *plan, const struct plan_request *request, struct error *err)
{
        plan->recorder = recorder_create(&plan->measurement);
        sources_init(&plan->sources, recorder_sink(plan->recorder));
        if (!(plan->measurement.counting ? add_counting_sources
                                         : add_sampling_sources)(plan, request->target, err))
                return false;
        /* The other classes have an agent already. */
        if (plan->measurement.heap_interval && plan->measurement.class == CLASS_PERF &&
            !sources_add(&plan->sources, &agent_source, &plan->measurement, request->target, err))
                return error_wrap(err, "--heap");
        vec_each(source, &plan->sources.list)
                if (!(*source)->type->start(*source, request->child, !request->options->delay_ns,
                                            err))
                        return false;
        return true;
}

static bool start_counting(struct plan *plan, const struct plan_request *request, struct error *err)
{
        struct measurement *measurement = &plan->measurement;
        const struct target *target = request->target;
        AUTO_VEC event_vec events = {0};

        measurement->class = CLASS_PERF;
        if (!request->options->no_events &&
            !events_to_count(request->options, measurement->domain, &events, &plan->standing,
                             &plan->names, err))
                return false;
        vec_each(event, &events)
                vec_push(&measurement->events)->event = *event;
        plan->tracks_threads = target->per_thread || target->kind == TARGET_COMMAND;
        if (start_sources(plan, request, err))
                return true;
        if (target->per_thread || !plan->tracks_threads)
                return false;
        /* Totals need the threads only for diagnostics, and can do without locked memory. */
        sources_deinit(&plan->sources);
        recorder_destroy(plan->recorder);
        plan->tracks_threads = false;
        return start_sources(plan, request, err);
}

static bool is_risk(enum preload_verdict verdict)
{
        return verdict == PRELOAD_LOCKS_MEMORY || verdict == PRELOAD_MAY_DEBUG ||
               verdict == PRELOAD_MAY_CONFINE;
}

/* Class perf takes nothing from the program, so it comes first where the agent might. */
static enum sampling_class first_class(const struct plan_request *request)
{
        bool at_risk = request->executable && is_risk(request->executable->verdict);

        return at_risk || preload_address_space_limit() != UINT64_MAX ? CLASS_PERF : CLASS_PAPI;
}

/* Whether the class suits the target, before anything is opened. */
static bool check_fit(enum sampling_class class, const struct plan_request *request,
                      enum domain domain, struct error *err)
{
        const struct executable *executable = request->executable;
        enum preload_verdict verdict = executable ? executable->verdict : PRELOAD_FINE;

        if (class == CLASS_PERF)
                return true;
        if (request->target->kind == TARGET_PROCESSES || request->target->kind == TARGET_MACHINE)
                return error_set(err, "it cannot attach to running processes");
        if (domain != DOMAIN_USER)
                return error_set(err, "it cannot sample domain %s", domain_names[domain]);
        /* No class can measure a privileged program, which runs all the same. */
        if (verdict == PRELOAD_FINE || verdict == PRELOAD_PRIVILEGED || is_risk(verdict) ||
            (verdict == PRELOAD_USES_PAPI && class == CLASS_ITIMER))
                return true;
        return error_set(err, "%s %s", executable->path, preload_verdict_text(verdict));
}

static bool check_heap(const struct plan_request *request, struct error *err)
{
        const struct executable *executable = request->executable;
        enum preload_verdict verdict = executable ? executable->verdict : PRELOAD_FINE;

        if (!request->options->heap || verdict == PRELOAD_FINE || verdict == PRELOAD_USES_PAPI ||
            is_risk(verdict))
                return true;
        return error_set(err, "--heap cannot load its agent into %s, which %s; %sleave out --heap",
                         executable->path, preload_verdict_text(verdict),
                         verdict == PRELOAD_STATIC      ? "link it dynamically, or "
                         : verdict == PRELOAD_SANITIZED ? "build it without the sanitizer, or "
                                                        : "");
}

static bool choose_events(struct measurement *measurement, const event_vec *named,
                          struct error *err)
{
        enum sampling_class class = measurement->class;

        if (measurement->wall) {
                struct event clock;

                /* The running threads are sampled by this one. */
                if (!event_find("cpu-clock", &clock, err) ||
                    !event_check_sampling(&clock, class, measurement->domain, err))
                        return false;
                *vec_push(&measurement->events) =
                        (struct measured_event){named->count ? named->items[0] : wall_clock};
                return true;
        }
        if (!named->count)
                return event_check_class(class, measurement->domain,
                                         &vec_push(&measurement->events)->event, err);
        vec_each(event, named) {
                if (!event_check_sampling(event, class, measurement->domain, err))
                        return false;
                vec_push(&measurement->events)->event = *event;
        }
        return true;
}

enum attempt { ATTEMPT_STARTED, ATTEMPT_UNFIT, ATTEMPT_FAILED, ATTEMPT_WRONG_USAGE };

static enum attempt try_class(struct plan *plan, enum sampling_class class, const event_vec *named,
                              const struct plan_request *request, struct error *err)
{
        struct measurement *measurement = &plan->measurement;

        drop_attempt(plan);
        measurement->class = class;
        if (!check_fit(class, request, measurement->domain, err))
                return ATTEMPT_UNFIT;
        if (!choose_events(measurement, named, err))
                return ATTEMPT_FAILED;
        if (!period_settle(measurement, request->options, request->machine->clock_mhz, err))
                return ATTEMPT_WRONG_USAGE;
        return start_sources(plan, request, err) ? ATTEMPT_STARTED : ATTEMPT_FAILED;
}

static void advise_perf(enum domain domain, struct error *err)
{
        struct error refusal;
        struct event event;

        if (event_check_class(CLASS_PERF, domain, &event, &refusal))
                error_advise(err, "use --class perf");
        else
                error_advise(err, "--class perf would be refused too: %s", refusal.message);
}

static bool start_named_class(struct plan *plan, enum sampling_class class, const event_vec *named,
                              const struct plan_request *request, struct error *err)
{
        enum attempt attempt = try_class(plan, class, named, request, err);

        if (attempt == ATTEMPT_UNFIT)
                advise_perf(plan->measurement.domain, err);
        if (attempt == ATTEMPT_FAILED && !named->count && request->executable)
                error_advise(err, "without --class, psrun takes one that works");
        if (attempt == ATTEMPT_UNFIT || attempt == ATTEMPT_FAILED)
                error_wrap(err, "class %s", sampling_class_names[class]);
        return attempt == ATTEMPT_STARTED;
}

/* Class perf can do the most, so its refusal is the one to act on. */
static bool start_any_class(struct plan *plan, const event_vec *named,
                            const struct plan_request *request, struct error *err)
{
        struct error perf_refusal = {0};
        enum attempt attempt = ATTEMPT_FAILED;

        for (enum sampling_class class = first_class(request); class < CLASS_COUNT; class ++) {
                attempt = try_class(plan, class, named, request, err);
                if (attempt == ATTEMPT_STARTED && class == CLASS_ITIMER)
                        plan->fallback_cause = names_intern(&plan->names, perf_refusal.message);
                if (attempt == ATTEMPT_STARTED || attempt == ATTEMPT_WRONG_USAGE)
                        return attempt == ATTEMPT_STARTED;
                if (class == CLASS_PERF)
                        perf_refusal = *err;
        }
        if (!named->count && request->executable && plan->measurement.domain == DOMAIN_USER)
                error_advise(&perf_refusal, "class itimer cannot stand in: %s", err->message);
        *err = perf_refusal;
        return false;
}

static bool start_sampling(struct plan *plan, const struct plan_request *request, struct error *err)
{
        const struct options *options = request->options;
        AUTO_VEC event_vec named = {0};
        int class = options->class;

        if (!events_to_sample(options, &named, err))
                return false;
        vec_each(event, &named) {
                if (event->kind == EVENT_WALL_CLOCK && named.count > 1)
                        return error_set(err, "%s cannot be sampled beside other events",
                                         event->name);
                if (event->kind == EVENT_WALL_CLOCK)
                        plan->measurement.wall = true;
                else if (class == NOT_CHOSEN && text_starts_with(event->name, "ITIMER_"))
                        class = CLASS_ITIMER;
        }
        if (class != NOT_CHOSEN)
                return start_named_class(plan, (enum sampling_class) class, &named, request, err);
        return start_any_class(plan, &named, request, err);
}

static void repeat_standing(struct plan *plan)
{
        vec_each(diagnostic, &plan->standing)
                sink_add(recorder_sink(plan->recorder),
                         &(struct record){RECORD_DIAGNOSTIC, .diagnostic = diagnostic});
}

static void add_standing(struct plan *plan, struct wording wording, const char *argument)
{
        diagnostics_add(&plan->standing, &plan->names,
                        diagnostic_fill(&plan->names, wording, argument));
}

void plan_reset(struct plan *plan)
{
        recorder_reset(plan->recorder);
        repeat_standing(plan);
        vec_each(source, &plan->sources.list)
                if ((*source)->type->reset)
                        (*source)->type->reset(*source);
}

bool plan_start(struct plan *plan, const struct plan_request *request, struct error *err)
{
        const struct options *options = request->options;

        plan->measurement = (struct measurement){
                .domain = options->domain == NOT_CHOSEN ? DOMAIN_USER : options->domain,
                .counting = options->count,
                .wall = options->wall,
                .stacks = options->stacks,
                .stack_bytes = options->stack_bytes ? options->stack_bytes : DEFAULT_STACK_BYTES,
                .heap_interval =
                        options->heap ? options->heap_interval ?: DEFAULT_HEAP_INTERVAL : 0,
                .first_heap_interval =
                        options->heap ? options->heap_interval ?: FIRST_HEAP_INTERVAL : 0,
                .needs_prompt_samples = options->wall || options->every_ns || options->max_samples,
                .keep_binaries = !options->no_keep_binaries,
                .command_lines = !options->all,
                .sample_limit = options->max_samples,
                .timeline_samples = options->count ? 0 : options->timeline_samples,
                .rank_count = request->rank_count,
        };
        if (!check_heap(request, err) ||
            !(options->count ? start_counting : start_sampling)(plan, request, err))
                return false;
        if (plan->fallback_cause)
                add_standing(plan, (struct wording){DIAG_ITIMER_FALLBACK}, plan->fallback_cause);
        if (plan->measurement.class == CLASS_ITIMER)
                add_standing(plan, (struct wording){DIAG_ITIMER_TICK}, NULL);
        repeat_standing(plan);
        return true;
}
