/* Classes PAPI and itimer, and the heap: an agent in each of the program's processes takes the
 * samples. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "psprof/clock.h"
#include "psrun/source/agent/agent_config.h"
#include "psrun/source/agent/cycle_count.h"
#include "psrun/source/agent/heap_only.h"
#include "psrun/source/agent/reader.h"
#include "psrun/source/agent/remedy.h"
#include "psrun/source/agent/wakeup.h"

#define DRAIN_INTERVAL_NS (100 * NS_PER_MS)
#define COUNT_INTERVAL_NS NS_PER_SECOND
#define REAP_INTERVAL_NS (250 * NS_PER_MS)
/* Ample time from a fork or an exec to the agent's start. */
#define ARRIVAL_NS (500 * NS_PER_MS)

struct agent_link {
        struct source source;
        struct shared shared;
        struct channel_reader reader;
        struct wakeup wakeup;
        struct cycle_count cycles;
        struct heap_only heap_only;
        int library_fd; /* -1 if the agent is loaded by its own path */
        char *preload_setting;
        char *channel_setting;
        enum channel_state state;
        uint64_t reaped_ns;
        uint64_t counted_ns;
};

static void destroy(struct source *source)
{
        struct agent_link *agent = (struct agent_link *)source;

        wakeup_deinit(&agent->wakeup);
        cycle_count_deinit(&agent->cycles);
        reader_deinit(&agent->reader);
        shared_deinit(&agent->shared);
        release_descriptor(&agent->library_fd);
        vec_deinit(&source->environment);
        free(agent->preload_setting);
        free(agent->channel_setting);
        free(agent);
}

static bool make_environment(struct agent_link *agent, struct error *err)
{
        AUTO_FREE char *library = agent_config_find_library(agent->shared.settings.heap_interval
                                                                    ? "lib/psprof/agent-heap.so"
                                                                    : "lib/psprof/agent.so",
                                                            err);
        AUTO_FREE char *address = shared_address(&agent->shared);
        AUTO_FREE char *alias = NULL;
        const char *libraries = getenv("LD_PRELOAD");

        if (!library)
                return false;
        /* LD_PRELOAD has no way to quote these. */
        if (strpbrk(library, " :$")) {
                agent->library_fd = open(library, O_RDONLY | O_CLOEXEC);
                if (agent->library_fd < 0)
                        return error_errno(err, "cannot open %s", library);
                alias = shared_descriptor_path(agent->library_fd);
        }
        agent->preload_setting = alloc_printf("LD_PRELOAD=%s%s%s", alias ? alias : library,
                                              libraries ? ":" : "", libraries ? libraries : "");
        agent->channel_setting = alloc_printf(CHANNEL_VARIABLE "=%s", address);
        *vec_push(&agent->source.environment) = agent->preload_setting;
        *vec_push(&agent->source.environment) = agent->channel_setting;
        return true;
}

static struct source *create(struct measurement *measurement, const struct target *target,
                             struct sink *sink, struct error *err)
{
        struct channel_settings settings;

        if (!agent_config_make(&settings, measurement->class, measurement, target, err))
                return NULL;
        struct agent_link *agent = alloc_zeroed(1, sizeof(*agent));

        agent->library_fd = agent->cycles.fd = -1;
        heap_only_init(&agent->heap_only, sink);
        reader_init(&agent->reader, &agent->shared, measurement,
                    measurement->class == CLASS_PERF ? &agent->heap_only.sink : sink);
        if (!shared_init(&agent->shared, &settings, err) || !make_environment(agent, err) ||
            !wakeup_init(&agent->wakeup, agent->shared.channel, err)) {
                destroy(&agent->source);
                return NULL;
        }
        agent->source.type = &agent_source;
        agent->source.wake_fd = agent->wakeup.fd;
        agent->source.interval_ns = DRAIN_INTERVAL_NS;
        return &agent->source;
}

static void set_state(struct agent_link *agent, enum channel_state state)
{
        agent->state = state;
        if (agent->shared.channel->state != state)
                agent->shared.channel->state = state;
}

static void set_enabled(struct source *source, bool enabled)
{
        struct agent_link *agent = (struct agent_link *)source;

        set_state(agent, enabled ? CHANNEL_SAMPLING : CHANNEL_PAUSED);
        cycle_count_set_enabled(&agent->cycles, enabled);
}

static bool start(struct source *source, int32_t child, bool enabled, struct error *err)
{
        struct agent_link *agent = (struct agent_link *)source;

        (void)err;
        set_enabled(source, enabled);
        if (!decoder_is_for_heap_alone(&agent->reader.decoder))
                cycle_count_start(&agent->cycles, agent->reader.decoder.measurement, child,
                                  enabled);
        return true;
}

static bool drain(struct source *source)
{
        struct agent_link *agent = (struct agent_link *)source;
        uint64_t now_ns = clock_now_ns();

        wakeup_clear(&agent->wakeup);
        set_state(agent, agent->state);
        if (now_ns - agent->counted_ns >= COUNT_INTERVAL_NS) {
                cycle_count_report(&agent->cycles, agent->reader.decoder.sink);
                agent->counted_ns = now_ns;
        }
        if (now_ns - agent->reaped_ns < REAP_INTERVAL_NS) {
                reader_drain(&agent->reader);
        } else {
                reader_drain_and_reap(&agent->reader);
                agent->reaped_ns = now_ns;
        }
        if (!decoder_is_for_heap_alone(&agent->reader.decoder))
                reader_look_for_unseen(&agent->reader, agent->state == CHANNEL_PAUSED);
        return true;
}

static void reset(struct source *source)
{
        cycle_count_reset(&((struct agent_link *)source)->cycles);
}

/* A child that the command started just before its end must be heard of, to be named as outliving
 * it. And its loader would complain if the agent's alias went away. */
static void await_children(const struct agent_link *agent)
{
        uint64_t since_ns = MIN(agent->shared.channel->last_expected_ns, clock_now_ns());

        while (reader_expects_process(&agent->reader) && clock_now_ns() - since_ns < ARRIVAL_NS)
                nanosleep(&(struct timespec){.tv_nsec = NS_PER_MS}, NULL);
}

static void finish(struct source *source)
{
        struct agent_link *agent = (struct agent_link *)source;
        const struct decoder *decoder = &agent->reader.decoder;

        cycle_count_report(&agent->cycles, decoder->sink);
        set_state(agent, CHANNEL_PAUSED);
        await_children(agent);
        set_state(agent, CHANNEL_CLOSED);
        reader_drain(&agent->reader);
        if (!agent->reader.has_heard && decoder_is_for_heap_alone(decoder))
                sink_diagnose(decoder->sink, 0, DIAG_HEAP_AGENT_ABSENT);
        else if (!agent->reader.has_heard)
                sink_diagnose(decoder->sink, 0, DIAG_AGENT_ABSENT,
                              remedy_by_perf(decoder->measurement, NULL));
}

const struct source_type agent_source = {
        .create = create,
        .start = start,
        .set_enabled = set_enabled,
        .drain = drain,
        .reset = reset,
        .finish = finish,
        .destroy = destroy,
};
