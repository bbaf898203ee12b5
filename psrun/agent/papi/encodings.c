/* The module's answers to what PAPI asks of libpfm.
 *
 * libpfm has the events of hundreds of processors. Relocating those tables and asking for each
 * whether it is this one takes several milliseconds, in every process. But psrun has asked libpfm
 * already. So the module bears libpfm's soname, which keeps the library out of the namespace, and
 * shows PAPI one processor with just the events that are to be sampled. */
#include "psrun/agent/papi/encodings.h"

#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <string.h>

#include "psrun/agent/kernel.h"

/* Any number will do. No row of PAPI's table of presets has the name. */
#define PMU_NUMBER 1
#define PMU_NAME "psprof"

static const struct overflow_events *events;
/* Without the real names' masks, each of which PAPI would want described. */
static char names[OVERFLOW_EVENTS_MAX][32];
static bool was_asked;

void encodings_offer(const struct overflow_events *offered)
{
        events = offered;
        for (uint32_t i = 0; i < events->count; i++)
                snprintf(names[i], sizeof(names[i]), PMU_NAME "::event%c", 'A' + i);
}

/* A PAPI that has libpfm linked into it may never ask. */
const char *encodings_name(uint32_t index)
{
        return was_asked ? names[index] : events->items[index].name;
}

static bool is_event(int index)
{
        return index >= 0 && (uint32_t)index < events->count;
}

EXPORTED pfm_err_t pfm_initialize(void)
{
        was_asked = true;
        return PFM_SUCCESS;
}

EXPORTED void pfm_terminate(void)
{
        was_asked = false;
}

EXPORTED int pfm_get_version(void)
{
        return LIBPFM_VERSION;
}

EXPORTED const char *pfm_strerror(int code)
{
        return code == PFM_SUCCESS ? "success" : "not among psrun's events";
}

/* PAPI counts upwards until a number is invalid. It may set a counter aside for the watchdog. */
EXPORTED pfm_err_t pfm_get_pmu_info(pfm_pmu_t pmu, pfm_pmu_info_t *info)
{
        if (pmu != PMU_NUMBER)
                return pmu < PMU_NUMBER ? PFM_ERR_NOTSUPP : PFM_ERR_INVAL;
        info->name = info->desc = PMU_NAME;
        info->pmu = pmu;
        info->type = PFM_PMU_TYPE_CORE;
        info->nevents = (int)events->count;
        info->first_event = 0;
        info->max_encoding = 1;
        info->num_cntrs = OVERFLOW_EVENTS_MAX + 1;
        info->num_fixed_cntrs = 0;
        info->is_present = info->is_dfl = 1;
        return PFM_SUCCESS;
}

EXPORTED int pfm_find_event(const char *name)
{
        for (int i = 0; is_event(i); i++)
                if (strcmp(name, names[i]) == 0)
                        return i;
        return PFM_ERR_NOTFOUND;
}

EXPORTED int pfm_get_event_next(int index)
{
        return is_event(index) && is_event(index + 1) ? index + 1 : -1;
}

EXPORTED pfm_err_t pfm_get_event_info(int index, pfm_os_t os, pfm_event_info_t *info)
{
        (void)os;
        if (!is_event(index))
                return PFM_ERR_INVAL;
        info->name = names[index] + strlen(PMU_NAME "::");
        info->desc = events->items[index].name;
        info->equiv = NULL;
        info->code = events->items[index].config;
        info->pmu = PMU_NUMBER;
        info->idx = index;
        info->nattrs = 0;
        return PFM_SUCCESS;
}

/* No event has any. */
EXPORTED pfm_err_t pfm_get_event_attr_info(int index, int attribute, pfm_os_t os,
                                           pfm_event_attr_info_t *info)
{
        (void)index, (void)attribute, (void)os, (void)info;
        return PFM_ERR_INVAL;
}

/* PAPI then excludes the kernel, by the event set's domain. */
EXPORTED pfm_err_t pfm_get_os_event_encoding(const char *name, int levels, pfm_os_t os,
                                             void *result)
{
        pfm_perf_encode_arg_t *encoding = result;
        int index = pfm_find_event(name);

        (void)levels;
        if (index < 0 || (os != PFM_OS_PERF_EVENT && os != PFM_OS_PERF_EVENT_EXT))
                return PFM_ERR_NOTFOUND;

        const struct overflow_event *event = &events->items[index];

        encoding->attr->type = event->type;
        encoding->attr->config = event->config;
        encoding->attr->config1 = event->config1;
        encoding->attr->config2 = event->config2;
        encoding->attr->exclude_guest = event->excludes_guest;
        encoding->attr->exclude_hv = 1;
        encoding->idx = index;
        encoding->cpu = -1;
        if (encoding->fstr && !(*encoding->fstr = strdup(name)))
                return PFM_ERR_NOMEM;
        return PFM_SUCCESS;
}
