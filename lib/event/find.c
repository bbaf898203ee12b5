/* Events by name: generic ones first, since they cost nothing, then presets, then native ones. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "lib/event/generic.h"
#include "lib/event/native.h"
#include "lib/event/papi_query.h"
#include "psprof/text.h"

const char *const sampling_class_names[] = {"PAPI", "perf", "itimer", NULL};
const char *const domain_names[] = {"user", "kernel", "all", NULL};

static const struct preset *find_preset(const char *name)
{
        if (strncasecmp(name, "PAPI_", strlen("PAPI_")) != 0)
                return NULL;

        const struct preset_catalog *catalog = papi_presets();

        for (size_t i = 0; i < catalog->count; i++)
                if (strcasecmp(name, catalog->presets[i].name) == 0)
                        return &catalog->presets[i];
        return NULL;
}

const char *event_preset_description(const char *name)
{
        const struct preset *preset = find_preset(name);

        return preset ? preset->description : NULL;
}

/* The names of misses end in M. */
static bool is_frequent(const struct preset *preset)
{
        return preset->kind != EVENT_MEMORY ||
               (text_starts_with(preset->name, "PAPI_L1_") && !text_ends_with(preset->name, "M"));
}

static bool define_preset(const struct preset *preset, struct event *event)
{
        *event = (struct event){.preset = true,
                                .kind = preset->kind,
                                .is_frequent = is_frequent(preset),
                                .part_count = preset->term_count};
        snprintf(event->name, sizeof(event->name), "%s", preset->name);
        snprintf(event->description, sizeof(event->description), "%s", preset->description);
        for (size_t i = 0; i < preset->term_count; i++) {
                struct event native;

                if (!native_find(preset->terms[i], &native, ERROR_IGNORED))
                        return false;
                event->parts[i] = native.parts[0];
                event->parts[i].factor = preset->factors[i];
        }
        return preset->term_count > 0;
}

static bool refuse_preset(const struct preset *preset, struct error *err)
{
        const char *failure = papi_presets()->failure;

        error_set(err, "%s (%s) is not available: %s", preset->name, preset->description,
                  failure[0] ? failure : "PAPI has no definition of it for this CPU");
        error_advise(err, "use cpu-clock, or another event that psinv -p lists");
        err->code = ENOTSUP;
        return false;
}

static bool refuse_name(const char *name, struct error *err)
{
        const struct preset_catalog *catalog = papi_presets();
        struct suggestion suggestion = {.typed = name};

        generic_suggest(&suggestion);
        for (size_t i = 0; i < catalog->count; i++)
                suggestion_consider(&suggestion, catalog->presets[i].name);
        native_suggest(&suggestion);
        error_set(err, "unknown event %s", name);
        if (suggestion.name[0])
                return error_advise(err, "did you mean %s?", suggestion.name);
        if (catalog->failure[0])
                error_advise(err, "%s, so it has no native events", catalog->failure);
        return error_advise(err, "psinv -p lists the events that work here");
}

bool event_find(const char *name, struct event *event, struct error *err)
{
        if (!name[0])
                return error_set(err, "an event's name is empty");
        if (strlen(name) >= EVENT_NAME_MAX)
                return error_set(err, "unknown event %.40s...: the name is too long", name);
        /* The generic definitions hold on every kind of core, and where PAPI knows nothing. */
        if (generic_find(name, event) || generic_find_preset(name, event))
                return true;

        const struct preset *preset = find_preset(name);

        if (preset)
                return define_preset(preset, event) || refuse_preset(preset, err);
        if (native_find(name, event, err))
                return true;
        return err->code == ENOENT ? refuse_name(name, err) : false;
}
