/* Completing the options from PerfSuite's variables and configurations, and checking the whole. */
#include "psrun/cli/settings.h"

#include <stdlib.h>
#include <strings.h>

#include "psprof/config.h"
#include "psprof/file.h"

#define STOCK_FOLDER "share/psprof/configs"

static bool read_variables(struct options *options, struct error *err)
{
        bool has_events = options->events.words.count || options->count || options->wall ||
                          options->resource_only_ns;
        const char *power = getenv("PS_HWPC");
        const struct {
                const char *name;
                bool overridden;
                cli_setter *set;
                void *field;
        } variables[] = {
                {"PS_HWPC_CONFIG", options->config || has_events, cli_set_string, &options->config},
                {"PS_HWPC_FILE", options->output, cli_set_string, &options->output},
                {"PS_HWPC_ANNOTATION", options->annotation, cli_set_string, &options->annotation},
                {"PS_HWPC_FORMAT", options->format != NOT_CHOSEN, options_set_format,
                 &options->format},
                {"PS_HWPC_DOMAIN", options->domain != NOT_CHOSEN, options_set_domain,
                 &options->domain},
                {"PS_HWPC_THRESHOLD", options->thresholds.count || options->rate_hz,
                 options_add_threshold, &options->thresholds},
        };

        options->off = power && (strcasecmp(power, "off") == 0 || strcasecmp(power, "no") == 0);
        for (size_t i = 0; i < ARRAY_COUNT(variables) && !options->off; i++) {
                const char *value = getenv(variables[i].name);

                if (value && *value && !variables[i].overridden &&
                    !variables[i].set(variables[i].field, value, err))
                        return error_wrap(err, "%s", variables[i].name);
        }
        return true;
}

/* The options' thresholds are in microseconds only for the ITIMER_ events. */
static uint64_t threshold_of(const struct config *config, const struct config_event *event)
{
        if (!config->has_class || config->class != CLASS_ITIMER ||
            strncasecmp(event->name, "ITIMER_", sizeof("ITIMER_") - 1) == 0)
                return event->threshold;
        return event->threshold > UINT64_MAX / NS_PER_US ? UINT64_MAX
                                                         : event->threshold * NS_PER_US;
}

static bool take_events(struct options *options, const struct config *config, struct error *err)
{
        bool with_thresholds = !options->count && !options->thresholds.count && !options->rate_hz;

        vec_each(event, &config->events) {
                struct event found;

                /* A list to count may well hold another machine's native events. */
                if (!options->count && !event_find(event->name, &found, err))
                        return error_wrap(err, "line %u", event->line);
                *vec_push(&options->events.words) =
                        names_intern(&options->events.storage, event->name);
                if (with_thresholds)
                        *vec_push(&options->thresholds) = threshold_of(config, event);
        }
        options->no_events = !config->events.count;
        options->events_configured = true;
        return true;
}

static bool read_configuration(struct options *options, struct error *err)
{
        AUTO_FREE char *folder = file_installed_path(STOCK_FOLDER);
        AUTO_FREE char *path = options->stock_config
                                       ? alloc_printf("%s/%s", folder, options->config)
                                       : alloc_string(options->config);
        GUARD(config_deinit) struct config config = {0};

        if (!config_load(path, &config, err))
                return error_wrap(err, "reading %s", path);
        options->count = options->count || config.counting;
        if (config.has_class && options->class == NOT_CHOSEN && !options->count)
                options->class = (int)config.class;
        if (config.has_domain && options->domain == NOT_CHOSEN)
                options->domain = (int)config.domain;
        if (options->events.words.count || options->wall)
                return true;
        return take_events(options, &config, err) || error_wrap(err, "reading %s", path);
}

/* One of the flags given that are for sampling only, or NULL. */
static const char *sampling_flag(const struct options *options)
{
        const struct {
                bool given;
                const char *name;
        } flags[] = {
                {options->heap, "--heap"},
                {options->stacks, "-g"},
                {options->wall, "--wall"},
                {options->rate_hz, "--rate"},
                {options->max_samples, "--max-samples"},
                {options->class == CLASS_ITIMER, "class itimer"},
        };

        for (size_t i = 0; i < ARRAY_COUNT(flags); i++)
                if (flags[i].given)
                        return flags[i].name;
        return NULL;
}

static bool check_conflicts(const struct options *options, struct error *err)
{
        size_t event_count = options->events.words.count;
        const struct {
                bool present;
                const char *message;
        } conflicts[] = {
                {options->stock_config && !options->config,
                 "-C needs -c and the name of a stock configuration, such as itimer.xml"},
                {options->wall && event_count, "--wall samples by the wall clock, and takes no -e"},
                {options->wall && options->all,
                 "--wall cannot watch the whole machine; name processes with --pid or --name"},
                {options->heap && !options->command,
                 "--heap loads an agent, which it cannot do in a running process; start the "
                 "program with psrun"},
                {options->heap && options->every_ns,
                 "--heap cannot be split by --every, since blocks outlive an interval; use -S to "
                 "have the document written on a signal"},
                {options->children && !options->pids.count,
                 "--children needs --pid; a command's children are always measured"},
                {options->stack_bytes && !options->stacks, "--stack-bytes needs -g"},
                {options->report && options->format == FORMAT_TEXT,
                 "--report needs the XML document; leave out -F text"},
                {options->keep && !options->every_ns, "--keep needs --every"},
                {options->resource_only_ns && event_count,
                 "--resourceonly measures no events; use --resource to have both"},
                {options->resource_ns && options->all,
                 "--resource is for a command or for processes, not for --all"},
                {options->no_events && !options->command &&
                         (options->pids.count || options->all || options->names.words.count),
                 "with no events to measure, psrun needs a command"},
                {options->thresholds.count > 1 && options->thresholds.count != event_count,
                 "give -t once for all events, or once for each event of -e"},
        };

        for (size_t i = 0; i < ARRAY_COUNT(conflicts); i++)
                if (conflicts[i].present)
                        return error_set(err, "%s", conflicts[i].message);
        if (options->count && sampling_flag(options))
                return error_set(err, "%s is for sampling, and this run only counts",
                                 sampling_flag(options));
        return true;
}

bool settings_complete(struct options *options, struct error *err)
{
        bool has_threshold_flag = options->thresholds.count;

        if (!read_variables(options, err))
                return false;
        if (options->off)
                return true;
        if (options->config && !read_configuration(options, err))
                return false;
        if (options->resource_only_ns) {
                options->resource_ns = options->resource_only_ns;
                options->count = options->no_events = true;
        }
        options->heap |= options->heap_interval > 0;
        options->stacks |= options->heap;
        if (options->count && has_threshold_flag)
                return error_set(err, "-t is for sampling, and this run only counts");
        return check_conflicts(options, err);
}
