/* Reading PerfSuite's configuration files, as people type them. */
#include "psprof/config.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "psprof/cli.h"
#include "psprof/number.h"
#include "psprof/text.h"
#include "psprof/xml_read.h"

/* The value without surrounding space, or NULL. The caller frees it. */
static char *trimmed_attribute(const struct xml_tag *tag, const char *name)
{
        const char *value = xml_tag_attribute(tag, name);

        if (!value)
                return NULL;
        AUTO_FREE char *copy = alloc_string(value);
        return alloc_string(text_trim(copy));
}

static bool read_class(struct config *config, const struct xml_tag *tag, struct error *err)
{
        AUTO_FREE char *name = trimmed_attribute(tag, "class");

        if (!name)
                return true;
        int class = strcasecmp(name, "profil") == 0 ? CLASS_ITIMER
                                                    : cli_choose(name, sampling_class_names, err);
        if (class < 0)
                return error_wrap(err, "class");
        config->has_class = true;
        config->class = class;
        return true;
}

static bool read_domain(struct config *config, const struct xml_tag *tag, struct error *err)
{
        AUTO_FREE char *name = trimmed_attribute(tag, "domain");

        if (!name)
                return true;
        int domain = cli_choose(name, domain_names, err);
        if (domain < 0)
                return error_wrap(err, "domain");
        if (config->has_domain && config->domain != (enum domain)domain)
                return error_set(err, "domain %s follows domain %s; a run has only one",
                                 domain_names[domain], domain_names[config->domain]);
        config->has_domain = true;
        config->domain = domain;
        return true;
}

static bool add_event(struct config *config, const struct config_event *event, struct error *err)
{
        vec_each(earlier, &config->events) {
                if (strcasecmp(earlier->name, event->name) != 0)
                        continue;
                if (earlier->threshold == event->threshold)
                        return true;
                return error_set(err, "%s has another threshold on line %u; keep one of them",
                                 event->name, earlier->line);
        }
        if (config->events.count == CONFIG_EVENTS_MAX)
                return error_set(err, "the list is past the limit of %d events", CONFIG_EVENTS_MAX);
        *vec_push(&config->events) = *event;
        return true;
}

static bool read_event(struct config *config, const struct xml_tag *tag, struct error *err)
{
        AUTO_FREE char *name = trimmed_attribute(tag, "name");
        const char *threshold = xml_tag_attribute(tag, "threshold");
        struct config_event event = {.line = tag->line};

        if (!name || !*name)
                return error_set(err, "the event has no name; psinv -p lists them");
        if (snprintf(event.name, sizeof(event.name), "%s", name) >= EVENT_NAME_MAX)
                return error_set(err, "the event's name is past the limit of %d bytes",
                                 EVENT_NAME_MAX - 1);
        if (threshold && !config->counting) {
                if (!number_parse_count(threshold, &event.threshold, err))
                        return error_wrap(err, "threshold");
                if (!event.threshold)
                        return error_set(err, "the threshold is 0; it must be 1 or more");
        }
        return add_event(config, &event, err);
}

static bool on_open(void *context, const struct xml_tag *tag, struct error *err)
{
        struct config *config = context;

        if (!read_domain(config, tag, err))
                return false;
        if (strcmp(tag->name, "ps_hwpc_event") == 0)
                return read_event(config, tag, err);
        config->counting = strcmp(tag->name, "ps_hwpc_eventlist") == 0;
        return read_class(config, tag, err);
}

bool config_read(int fd, struct config *config, struct error *err)
{
        const struct xml_handler handler = {.open = on_open, .context = config};

        return xml_read(fd, XML_SCHEMA_CONFIGURATION, &handler, err);
}

bool config_load(const char *path, struct config *config, struct error *err)
{
        AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

        return fd < 0 ? error_errno(err, "cannot open") : config_read(fd, config, err);
}

void config_deinit(struct config *config)
{
        vec_deinit(&config->events);
}
