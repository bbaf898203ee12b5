/* What PAPI knows and can do here, asked in a child process. */
#include "lib/event/papi_query.h"

#include <papi.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "lib/event/apart.h"
#include "lib/event/formula.h"

#define COPY_STRING(to, from) snprintf(to, sizeof(to), "%.*s", (int)sizeof(to) - 1, from)

static bool start_papi(struct error *err)
{
        int status = PAPI_library_init(PAPI_VER_CURRENT);

        if (status > 0 && status != PAPI_VER_CURRENT)
                return error_set(err, "the PAPI library is not the %s that psprof was built for",
                                 event_papi_version());
        if (status < 0)
                return error_set(err, "PAPI does not start: %s", PAPI_strerror(status));

        const PAPI_component_info_t *cpu = PAPI_get_component_info(0);

        if (!cpu)
                return error_set(err, "PAPI has no component for the CPU");
        if (cpu->disabled && strstr(cpu->disabled_reason, "libpfm"))
                return error_set(err, "PAPI does not know this CPU (%s)", cpu->disabled_reason);
        if (cpu->disabled)
                return error_set(err, "PAPI cannot use perf events (%s)", cpu->disabled_reason);
        return true;
}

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
        struct error err;

        if (!start_papi(&err))
                COPY_STRING(catalog->failure, err.message);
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

static void ignore_overflow(int set, void *address, long long vector, void *context)
{
        (void)set;
        (void)address;
        (void)vector;
        (void)context;
}

static bool start_overflow(const struct event *event, struct error *err)
{
        int codes[EVENT_PARTS_MAX];
        int set = PAPI_NULL;
        int status = PAPI_create_eventset(&set);

        for (size_t i = 0; i < event->part_count && status == PAPI_OK; i++) {
                status = PAPI_event_name_to_code(event->parts[i].papi_name, &codes[i]);
                if (status == PAPI_OK)
                        status = PAPI_add_event(set, codes[i]);
        }
        for (size_t i = 0; i < event->part_count && status == PAPI_OK; i++)
                status = PAPI_overflow(set, codes[i], 1000000000, 0, ignore_overflow);
        if (status == PAPI_OK)
                status = PAPI_start(set);
        return status == PAPI_OK || error_set(err, "PAPI refuses it: %s", PAPI_strerror(status));
}

struct overflow_trial {
        struct event event;
        bool works;
        struct error err;
};

static void try_overflow(void *data)
{
        struct overflow_trial *trial = data;

        trial->works = start_papi(&trial->err) && start_overflow(&trial->event, &trial->err);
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
