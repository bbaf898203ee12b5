/* The CPU's own events, which libpfm knows. */
#include "lib/event/native.h"

#include <ctype.h>
#include <errno.h>
#include <perfmon/pfmlib_perf_event.h>
#include <string.h>

#include "lib/event/generic.h"
#include "psprof/text.h"

static bool mentions(const char *name, const char *const *words)
{
        for (; *words; words++)
                if (strcasestr(name, *words))
                        return true;
        return false;
}

/* libpfm does not classify its events, but the vendors' names are regular. */
static enum event_kind kind_of(const char *name)
{
        static const char *const memory[] = {"CACHE", "TLB", "L1", "L2", "L3", "LLC", "MEM_", NULL};
        static const char *const no_data_access[] = {
                "CYCLE", "STALL", "PENDING", "ITLB", "L1I", "ICACHE", "CODE", "INSTRUCTION", NULL};
        static const char *const cycles[] = {"UNHALTED", "NOT_IN_HALT", "CPU_CYCLES", NULL};

        if (mentions(name, cycles))
                return EVENT_CYCLES;
        return mentions(name, memory) && !mentions(name, no_data_access) ? EVENT_MEMORY
                                                                         : EVENT_OTHER;
}

/* Accesses of the first level, or of a TLB, are as frequent as loads and stores. */
static bool is_rare_memory_event(const char *name)
{
        static const char *const rare[] = {
                "MISS", "FILL",     "REPLACE",    "WALK",        "EVICT", "L2", "L3",
                "LLC",  "LL_CACHE", "LAST_LEVEL", "LONGEST_LAT", "STLB",  NULL};

        return kind_of(name) == EVENT_MEMORY && mentions(name, rare);
}

static bool may_be_precise(const char *name, const struct perf_event_attr *plain)
{
        AUTO_FREE char *precise = alloc_printf("%s:precise=2", name);
        struct perf_event_attr attr = {.size = sizeof(attr)};
        pfm_perf_encode_arg_t encoding = {.attr = &attr, .size = sizeof(encoding)};

        /* libpfm lets the kernel's generic events have any precision, on any CPU. */
        return event_type_is_hardware(plain->type) &&
               !event_type_is_generic_hardware(plain->type) &&
               pfm_get_os_event_encoding(precise, PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &encoding) ==
                       PFM_SUCCESS &&
               attr.config == plain->config;
}

/* libpfm's spelling is pmu::EVENT:MASK:modifier=1. */
static void respell(char *name)
{
        const char *pmu_end = strstr(name, "::");

        for (char *at = name; *at; at++) {
                bool in_modifier = memchr(at, '=', strcspn(at, ":.")) != NULL;
                int letter = *at == '.' ? ':' : (unsigned char)*at;

                *at = in_modifier || (pmu_end && at < pmu_end) ? tolower(letter) : toupper(letter);
        }
}

static bool look_up(int index, pfm_event_info_t *info, pfm_pmu_info_t *pmu)
{
        *info = (pfm_event_info_t){.size = sizeof(*info)};
        *pmu = (pfm_pmu_info_t){.size = sizeof(*pmu)};
        return pfm_get_event_info(index, PFM_OS_PERF_EVENT, info) == PFM_SUCCESS &&
               pfm_get_pmu_info(info->pmu, pmu) == PFM_SUCCESS;
}

/* The name of an event's attribute if it is a unit mask, else NULL. */
static const char *mask_name(const pfm_event_info_t *info, int attribute)
{
        pfm_event_attr_info_t mask = {.size = sizeof(mask)};

        if (pfm_get_event_attr_info(info->idx, attribute, PFM_OS_PERF_EVENT, &mask) != PFM_SUCCESS)
                return NULL;
        return mask.type == PFM_ATTR_UMASK ? mask.name : NULL;
}

static bool refuse(const char *name, int status, struct error *err)
{
        AUTO_VEC text_buffer masks = {0};
        pfm_event_info_t info;
        pfm_pmu_info_t pmu;

        error_set(err, "event %s: %s", name, pfm_strerror(status));
        if (status == PFM_ERR_NOTFOUND || status == PFM_ERR_ATTR || status == PFM_ERR_INVAL ||
            status == PFM_ERR_NOINIT)
                err->code = ENOENT;
        if (status != PFM_ERR_UMASK || !look_up(pfm_find_event(name), &info, &pmu))
                return false;
        for (int i = 0; i < info.nattrs; i++)
                if (mask_name(&info, i))
                        text_printf(&masks, " :%s", mask_name(&info, i));
        return error_advise(err, "add one of%s", text_string(&masks));
}

static bool names_user_level(const char *name)
{
        struct perf_event_attr attr = {.size = sizeof(attr)};
        pfm_perf_encode_arg_t encoding = {.attr = &attr, .size = sizeof(encoding)};

        return pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &encoding) ==
                       PFM_SUCCESS &&
               attr.exclude_kernel;
}

/* The kernel's clocks count nanoseconds, under whatever name. */
static bool find_clock(const struct perf_event_attr *attr, struct event *event)
{
        return attr->type == PERF_TYPE_SOFTWARE &&
               (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
                attr->config == PERF_COUNT_SW_TASK_CLOCK) &&
               generic_find(attr->config == PERF_COUNT_SW_CPU_CLOCK ? "cpu-clock" : "task-clock",
                            event);
}

bool native_find(const char *name, struct event *event, struct error *err)
{
        struct perf_event_attr attr = {.size = sizeof(attr)};
        pfm_perf_encode_arg_t encoding = {.attr = &attr, .size = sizeof(encoding)};
        pfm_event_info_t info;
        pfm_pmu_info_t pmu;

        pfm_initialize();

        int status = pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &encoding);

        if (status != PFM_SUCCESS)
                return refuse(name, status, err);
        if (!look_up(encoding.idx, &info, &pmu))
                return refuse(name, PFM_ERR_NOTFOUND, err);
        if (pmu.type == PFM_PMU_TYPE_UNCORE)
                return error_set(err,
                                 "event %s belongs to a whole processor, not to the code "
                                 "that runs on it; use an event of the cores",
                                 name);
        if (attr.exclude_user || (!attr.exclude_kernel && attr.type != PERF_TYPE_TRACEPOINT))
                return error_set(err, "event %s names a privilege level; use -d instead", name);

        if (find_clock(&attr, event)) {
                event->is_user_only = names_user_level(name);
                return true;
        }
        *event = (struct event){.kind = kind_of(name),
                                .is_user_only = names_user_level(name),
                                .is_frequent = event_type_is_hardware(attr.type) &&
                                               !is_rare_memory_event(name),
                                .part_count = 1};
        snprintf(event->name, sizeof(event->name), "%s", name);
        respell(event->name);
        snprintf(event->description, sizeof(event->description), "%s", info.desc);
        event->parts[0] = (struct event_part){.type = attr.type,
                                              .config = attr.config,
                                              .config1 = attr.config1,
                                              .config2 = attr.config2,
                                              .factor = 1,
                                              .may_be_precise = may_be_precise(name, &attr)};
        snprintf(event->parts[0].papi_name, EVENT_TERM_MAX, "%s", name);
        respell(event->parts[0].papi_name);
        return true;
}

static void suggest_event(const pfm_event_info_t *info, struct suggestion *suggestion)
{
        suggestion_consider(suggestion, info->name);
        for (int i = 0; i < info->nattrs; i++) {
                char name[EVENT_NAME_MAX];
                const char *mask = mask_name(info, i);

                if (!mask)
                        continue;
                snprintf(name, sizeof(name), "%s:%s", info->name, mask);
                suggestion_consider(suggestion, name);
        }
}

void native_suggest(struct suggestion *suggestion)
{
        pfm_initialize();
        for (pfm_pmu_t id = PFM_PMU_NONE; id < PFM_PMU_MAX; id++) {
                pfm_pmu_info_t pmu = {.size = sizeof(pmu)};

                if (pfm_get_pmu_info(id, &pmu) != PFM_SUCCESS || !pmu.is_present ||
                    pmu.type != PFM_PMU_TYPE_CORE)
                        continue;
                for (int index = pmu.first_event; index >= 0; index = pfm_get_event_next(index)) {
                        pfm_event_info_t info;

                        if (look_up(index, &info, &pmu))
                                suggest_event(&info, suggestion);
                }
        }
}
