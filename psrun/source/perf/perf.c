/* Class perf: samples from the kernel's rings, read from outside the program. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "psprof/clock.h"
#include "psrun/proc/maps.h"
#include "psrun/proc/processes.h"
#include "psrun/source/perf/anchors.h"
#include "psrun/source/perf/attacher.h"
#include "psrun/source/perf/copier.h"
#include "psrun/source/perf/loss.h"
#include "psrun/source/perf/stack_pages.h"
#include "psrun/source/perf/switching.h"

/* The kernel's limit. It lengthens a shorter period without saying so. */
#define CLOCK_PERIOD_MIN_NS 10000

/* A short-lived program's files should be opened before they are deleted or rebuilt. */
#define DRAIN_INTERVAL_NS (250 * NS_PER_MS)
/* A parent may go unsampled until psrun has heard of its children. */
#define ANCHORING_INTERVAL_NS (50 * NS_PER_MS)
#define UPKEEP_INTERVAL_NS NS_PER_SECOND

struct perf {
        struct source source;
        struct measurement *measurement;
        const struct target *target;
        struct buffers buffers;
        struct copier copier;
        struct probes probes;
        struct follower follower;
        struct attacher attacher;
        struct losses losses;
        struct stack_pages stack_pages;
        struct anchors anchors;
        uint64_t next_upkeep_ns;
        struct switching switching;
        uint64_t drain_interval_ns; /* but for the sake of stack_pages */
        bool had_short_stacks;      /* at the last drain */
        bool has_trimmed;           /* a stack, in this reading of the rings */
};

/* A region is one thread alone. The kernel reports only what that thread maps, and never the ends
 * of the threads that it starts. */
static bool is_region(const struct perf *perf)
{
        return perf->target->kind == TARGET_REGION;
}

static void announce_region(const struct perf *perf)
{
        proc_announce_mappings(perf->target->region_pid, perf->follower.sink, ERROR_IGNORED);
}

/* A stack that psrun itself kept short would not go on with a higher --stack-bytes. */
static void attend_to_stack(struct perf *perf, const struct probe_origin *origin,
                            struct stack_trim trim, struct decoded *decoded)
{
        struct user_context *context = &decoded->context;

        perf->measurement->has_switched_events |= origin->turn == PROBE_SHORT_STACKS;
        if (origin->turn == PROBE_SHORT_STACKS || trim.lost_bytes) {
                context->stack_room = perf->probes.layout.stack_bytes;
                perf->has_trimmed = true;
                return;
        }
        context->stack_room = trim.room ?: context->stack_room;
        stack_pages_attend(&perf->stack_pages, decoded->record.tid, context);
}

static void read_entry(void *context, const struct backlog_entry *entry,
                       const struct perf_event_header *header)
{
        struct perf *perf = context;
        struct decoded decoded;
        struct record *record = &decoded.record;
        enum decoded_kind kind = decode(header, perf->probes.layout, &decoded);

        if (kind == DECODED_THROTTLE || kind == DECODED_UNTHROTTLE)
                losses_add_throttling(&perf->losses, entry->ring, kind == DECODED_THROTTLE,
                                      record->time_ns);
        if (kind != DECODED_RECORD)
                return;

        const struct probe_origin *origin = probes_origin(&perf->probes, decoded.id);

        if (record->kind == RECORD_LOSS) {
                record->loss.event = origin ? origin->event : PROBE_TRACKER;
                perf->follower.last_loss_ns = record->time_ns;
                losses_add_loss(&perf->losses, record);
        } else if (origin && !(is_region(perf) && record->kind == RECORD_THREAD_START)) {
                if (record->kind == RECORD_SAMPLE && origin->event != PROBE_TRACKER) {
                        record->sample.may_precede_mapping = is_region(perf);
                        record->sample.event = origin->event;
                        perf->losses.samples[origin->event]++;
                        if (record->sample.context)
                                attend_to_stack(perf, origin, entry->trim, &decoded);
                }
                if (record->kind == RECORD_THREAD_START && record->tid != record->pid &&
                    perf->probes.layout.stack_bytes && origin->root != EVENT_ANY)
                        stack_pages_meet_thread(&perf->stack_pages, record->tid);
                if (perf->probes.needs_anchors && origin->root != EVENT_ANY)
                        anchors_observe(&perf->anchors, record);
                follower_add(&perf->follower, record, origin->root);
        }
}

static void read_record(void *context, size_t ring, const struct perf_event_header *header)
{
        read_entry(context, &(struct backlog_entry){(uint32_t)ring}, header);
}

static void read_rings(void *context)
{
        struct perf *perf = context;
        struct buffers *buffers = &perf->buffers;

        if (!perf->copier.buffers) {
                perf->losses.overflowed |=
                        buffers_least_room(buffers) <= decode_sample_size(perf->probes.layout);
                ring_merge(buffers->rings.items, buffers->rings.count, read_record, perf);
        } else if (copier_deliver(&perf->copier, read_entry, perf)) {
                perf->losses.overflowed = true;
        }
        stack_pages_prepare(&perf->stack_pages);
        if (perf->has_trimmed)
                sink_diagnose(perf->follower.sink, 0, DIAG_STACKS_TRIMMED);
        perf->has_trimmed = false;
}

static bool check_events(const struct measurement *measurement, struct error *err)
{
        vec_each(measured, &measurement->events) {
                if (!event_check_sampling(&measured->event, CLASS_PERF, measurement->domain, err))
                        return false;
                if (measured->event.kind == EVENT_CPU_CLOCK &&
                    measured->period < CLOCK_PERIOD_MIN_NS)
                        return error_set(err,
                                         "the kernel cannot sample %s every %" PRIu64
                                         " ns; use a threshold of %d or more, or --rate",
                                         measured->event.name, measured->period,
                                         CLOCK_PERIOD_MIN_NS);
        }
        return true;
}

static void perf_destroy(struct source *source)
{
        struct perf *perf = (struct perf *)source;

        copier_stop(&perf->copier);
        anchors_deinit(&perf->anchors);
        losses_deinit(&perf->losses);
        attacher_deinit(&perf->attacher);
        follower_deinit(&perf->follower);
        probes_deinit(&perf->probes);
        buffers_deinit(&perf->buffers);
        free(perf);
}

static struct source *perf_create(struct measurement *measurement, const struct target *target,
                                  struct sink *sink, struct error *err)
{
        struct sample_layout layout = decode_layout_for(measurement);

        if ((!measurement->counting && !check_events(measurement, err)) ||
            (target->kind != TARGET_COMMAND && !process_check_target(target, err)))
                return NULL;
        process_allow_many_descriptors();

        struct perf *perf = alloc_zeroed(1, sizeof(*perf));

        if (!buffers_init(&perf->buffers, measurement, target, decode_sample_size(layout), err)) {
                buffers_deinit(&perf->buffers);
                free(perf);
                return NULL;
        }
        perf->source = (struct source){.type = &perf_source,
                                       .wake_fd = target->kind == TARGET_REGION
                                                          ? perf->buffers.rings.items[0].fd
                                                          : perf->buffers.wake_fd,
                                       .interval_ns = DRAIN_INTERVAL_NS};
        perf->measurement = measurement;
        perf->target = target;
        perf->drain_interval_ns = DRAIN_INTERVAL_NS;
        probes_init(&perf->probes, &perf->buffers, layout, measurement,
                    target->kind == TARGET_COMMAND || target->kind == TARGET_MACHINE);
        anchors_init(&perf->anchors);
        follower_init(&perf->follower, sink, target);
        perf->attacher = (struct attacher){&perf->probes, &perf->follower, read_rings, perf};
        losses_init(&perf->losses, measurement, &perf->probes, &perf->follower);
        return &perf->source;
}

static void plan_next_drain(struct perf *perf)
{
        perf->source.interval_ns =
                MIN(perf->drain_interval_ns, stack_pages_patience_ns(&perf->stack_pages));
}

static void expect_first_samples(struct perf *perf)
{
        if (perf->probes.layout.stack_bytes && perf->probes.enabled && !is_region(perf))
                stack_pages_begin(&perf->stack_pages);
        plan_next_drain(perf);
}

static void perf_set_enabled(struct source *source, bool enabled)
{
        struct perf *perf = (struct perf *)source;

        probes_set_enabled(&perf->probes, enabled);
        switching_begin(&perf->switching);
        expect_first_samples(perf);
}

static void start_copier(struct perf *perf)
{
        if (perf->probes.layout.stack_bytes &&
            copier_start(&perf->copier, &perf->buffers, &perf->probes, perf->target))
                perf->source.wake_fd = perf->copier.wake_fd;
}

static bool perf_start(struct source *source, int32_t child, bool enabled, struct error *err)
{
        struct perf *perf = (struct perf *)source;

        if (child) {
                if (perf->probes.needs_anchors) {
                        anchors_add(&perf->anchors, child);
                        perf->drain_interval_ns = ANCHORING_INTERVAL_NS;
                }
                probes_set_enabled(&perf->probes, enabled);
                if (!probes_attach(&perf->probes, child, true, err))
                        return false;
                start_copier(perf);
                expect_first_samples(perf);
                return true;
        }
        if (is_region(perf)) {
                if (!probes_attach(&perf->probes, perf->target->region_tid, false, err))
                        return false;
                announce_region(perf);
                return true;
        }
        /* Attaching to many threads takes a while, and they should all start at once. */
        if (!attacher_start(&perf->attacher, err))
                return false;
        read_rings(perf);
        start_copier(perf);
        perf_set_enabled(source, enabled);
        perf->drain_interval_ns = attacher_update(&perf->attacher);
        plan_next_drain(perf);
        return true;
}

/* psrun wakes for its polls too, and unwinding a few stacks each time would find the caches cold.
 */
static bool can_put_off_reading(struct perf *perf)
{
        return perf->copier.buffers && perf->target->kind == TARGET_COMMAND &&
               !perf->measurement->needs_prompt_samples &&
               stack_pages_patience_ns(&perf->stack_pages) == UINT64_MAX &&
               !perf->stack_pages.new_count && copier_can_wait(&perf->copier);
}

static bool perf_drain(struct source *source)
{
        struct perf *perf = (struct perf *)source;
        const struct ring *first = perf->buffers.rings.items;
        bool region_has_run = is_region(perf) && ring_room(first) < first->size;

        if (!can_put_off_reading(perf))
                read_rings(perf);
        if (region_has_run)
                announce_region(perf);
        if (perf->had_short_stacks != perf->probes.has_short_stacks) {
                perf->had_short_stacks = !perf->had_short_stacks;
                switching_begin(&perf->switching);
        }
        if (switching_needs_repeat(&perf->switching))
                probes_set_enabled(&perf->probes, perf->probes.enabled);
        if (region_has_run || clock_now_ns() >= perf->next_upkeep_ns) {
                losses_report(&perf->losses, false);
                if (perf->target->kind == TARGET_PROCESSES)
                        probes_close_ended(&perf->probes);
                perf->next_upkeep_ns = clock_now_ns() + UPKEEP_INTERVAL_NS;
        }
        if (perf->target->kind == TARGET_PROCESSES)
                perf->drain_interval_ns = attacher_update(&perf->attacher);
        plan_next_drain(perf);
        return !process_target_is_gone(perf->target);
}

static void perf_finish(struct source *source)
{
        struct perf *perf = (struct perf *)source;

        probes_set_enabled(&perf->probes, false);
        read_rings(perf);
        losses_report(&perf->losses, true);
}

static void perf_list_switches(const struct source *source, descriptor_vec *switches)
{
        probes_list_switches(&((const struct perf *)source)->probes, switches);
}

const struct source_type perf_source = {
        .create = perf_create,
        .start = perf_start,
        .set_enabled = perf_set_enabled,
        .drain = perf_drain,
        .finish = perf_finish,
        .destroy = perf_destroy,
        .list_switches = perf_list_switches,
};
