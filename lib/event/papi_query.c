/* What PAPI knows and can do here, asked in a child process. */
#include "lib/event/papi_query.h"

#include <dlfcn.h>
#include <limits.h>
#include <papi.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "lib/event/apart.h"
#include "lib/event/formula.h"
#include "psprof/file.h"
#include "psprof/papi_module.h"
#include "psprof/papi_start.h"

#define COPY_STRING(to, from) snprintf(to, sizeof(to), "%.*s", (int)sizeof(to) - 1, from)

static enum event_kind kind_of(const PAPI_event_info_t *info)
{
        if (info->event_code == (unsigned)PAPI_TOT_CYC ||
            info->event_code == (unsigned)PAPI_REF_CYC)
                return EVENT_CYCLES;
        /* A miss in fetching instructions has no load or store to be traced back to. */
        if (info->event_type & (PAPI_PRESET_BIT_CACH | PAPI_PRESET_BIT_TLB) &&
            !(info->event_type & PAPI_PRESET_BIT_INS))
                return EVENT_MEMORY;
        return EVENT_OTHER;
}

static bool find_factors(const PAPI_event_info_t *info, double factors[EVENT_PARTS_MAX])
{
        bool difference = strcmp(info->derived, "DERIVED_SUB") == 0;

        if (info->count > EVENT_PARTS_MAX)
                return false;
        if (info->postfix[0])
                return formula_factors(info->postfix, info->count, factors);
        for (size_t i = 0; i < info->count; i++)
                factors[i] = difference && i > 0 ? -1 : 1;
        return difference || strcmp(info->derived, "DERIVED_ADD") == 0 ||
               strcmp(info->derived, "NOT_DERIVED") == 0;
}

static void fill_catalog(void *data)
{
        struct preset_catalog *catalog = data;

        papi_start_library(catalog->failure, sizeof(catalog->failure));
        for (int i = 0; i < PRESETS_MAX; i++) {
                PAPI_event_info_t info;

                if (PAPI_get_event_info((int)(PAPI_PRESET_MASK | i), &info) != PAPI_OK ||
                    !info.symbol[0])
                        continue;

                struct preset *preset = &catalog->presets[catalog->count++];

                COPY_STRING(preset->name, info.symbol);
                COPY_STRING(preset->description, info.long_descr);
                preset->kind = kind_of(&info);
                preset->term_count = find_factors(&info, preset->factors) ? info.count : 0;
                for (size_t term = 0; term < preset->term_count; term++)
                        COPY_STRING(preset->terms[term], info.name[term]);
        }
}

static struct preset_catalog the_catalog;

static void load_catalog(void)
{
        struct error err;

        if (run_apart(fill_catalog, &the_catalog, sizeof(the_catalog), &err))
                return;
        error_wrap(&err, "asking PAPI");
        COPY_STRING(the_catalog.failure, err.message);
}

const struct preset_catalog *papi_presets(void)
{
        static pthread_once_t once = PTHREAD_ONCE_INIT;

        pthread_once(&once, load_catalog);
        return &the_catalog;
}

/* The module takes psrun's word for the CPU and the events, so PAPI's own is asked here. */
static bool check_known(const struct event *event, struct error *err)
{
        char failure[sizeof(the_catalog.failure)];

        if (!papi_start_library(failure, sizeof(failure)))
                return error_set(err, "%s", failure);
        for (size_t i = 0; i < event->part_count; i++) {
                int status = PAPI_event_name_to_code((char *)event->parts[i].papi_name, &(int){0});

                if (status != PAPI_OK)
                        return error_set(err, "PAPI refuses it: %s", PAPI_strerror(status));
        }
        return true;
}

/* Does what the agent will do in the program. */
static bool start_overflow(const struct event *event, struct error *err)
{
        static struct overflow_events events;
        AUTO_FREE char *path = file_installed_path(PAPI_MODULE_FILE);
        void *library = dlmopen(LM_ID_NEWLM, path, RTLD_NOW);
        const struct papi_module *module = library ? dlsym(library, PAPI_MODULE_SYMBOL) : NULL;

        if (!module)
                return error_set(err, "PAPI cannot be loaded: %s", dlerror());
        for (; events.count < event->part_count; events.count++)
                overflow_event_set(&events.items[events.count], &event->parts[events.count],
                                   INT_MAX);
        return (module->initialize(&(struct overflow_setup){&events, SIGURG}) &&
                module->start(INT_MAX - 1) == OVERFLOW_STARTED) ||
               error_set(err, "%s", module->failure());
}

struct overflow_trial {
        struct event event;
        bool works;
        struct error err;
};

static void try_overflow(void *data)
{
        struct overflow_trial *trial = data;

        trial->works = check_known(&trial->event, &trial->err) &&
                       start_overflow(&trial->event, &trial->err);
}

bool papi_check_overflow(const struct event *event, struct error *err)
{
        /* The default event is checked when it is chosen, and again by its source. */
        static struct overflow_trial last;

        if (strcmp(last.event.name, event->name) != 0) {
                last = (struct overflow_trial){.event = *event};
                if (!run_apart(try_overflow, &last, sizeof(last), &last.err))
                        error_wrap(&last.err, "trying PAPI");
        }
        if (!last.works)
                *err = last.err;
        return last.works;
}

const char *event_papi_version(void)
{
        static char version[32];

        snprintf(version, sizeof(version), "%d.%d.%d.%d", PAPI_VERSION_MAJOR(PAPI_VERSION),
                 PAPI_VERSION_MINOR(PAPI_VERSION), PAPI_VERSION_REVISION(PAPI_VERSION),
                 PAPI_VERSION_INCREMENT(PAPI_VERSION));
        return version;
}
