/* Whether this user can really measure an event here, found out by trying it. */
#include <unistd.h>

#include "lib/event/generic.h"
#include "lib/event/papi_query.h"
#include "psprof/clock.h"
#include "psprof/event_open.h"
#include "psprof/text.h"

/* Several of the turns in which the kernel shares out counters. */
#define COUNTER_WAIT_NS (30 * NS_PER_MS)
#define TRIAL_PERIOD 1000000000

/* An open event may still never get a counter, and some hypervisors offer ones that stand still. */
static bool check_progress(int fd, bool must_advance, struct error *err)
{
        uint64_t deadline_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) + COUNTER_WAIT_NS;
        struct {
                uint64_t value, running_ns;
        } reading = {0};

        do {
                if (read(fd, &reading, sizeof(reading)) < 0)
                        return error_errno(err, "reading its counter");
                if (reading.running_ns && (reading.value || !must_advance))
                        return true;
        } while (clock_read_ns(CLOCK_THREAD_CPUTIME_ID) < deadline_ns);
        if (reading.running_ns)
                return error_set(err, "its counter stands still, as in some virtual machines");
        return error_set(err, "it gets no counter, so another tool or the kernel's NMI watchdog "
                              "holds them");
}

/* Other events may rightly stay at 0, so cycles speak for them, where there are any. */
static bool check_cycles_advance(struct error *err)
{
        const struct event_part cycles = {.type = PERF_TYPE_HARDWARE,
                                          .config = PERF_COUNT_HW_CPU_CYCLES};
        struct perf_event_attr attr = event_attributes(&cycles, DOMAIN_USER);
        static enum { UNTRIED, TRUSTED, DISTRUSTED } verdict;
        static struct error cause;

        if (verdict == UNTRIED) {
                attr.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;

                AUTO_CLOSE int fd = event_open(&attr, 0, EVENT_ANY, &cause);

                verdict = fd < 0 || check_progress(fd, true, &cause) ? TRUSTED : DISTRUSTED;
        }
        if (verdict == DISTRUSTED)
                *err = cause;
        return verdict == TRUSTED;
}

static bool try_parts(const struct event *event, enum domain domain, uint64_t period,
                      struct error *err)
{
        uint32_t kinds[CORE_KINDS_MAX];

        for (size_t i = 0; i < event->part_count; i++) {
                struct perf_event_attr attr = event_attributes(&event->parts[i], domain);

                attr.sample_period = period;
                attr.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;

                AUTO_CLOSE int fd = event_open(&attr, 0, EVENT_ANY, err);

                if (fd < 0)
                        return false;
                /* On a hybrid CPU, this thread may just be on the other kind of core. */
                if (!event_type_is_hardware(attr.type) || event_core_kinds(kinds))
                        continue;
                if (!check_progress(fd, event->kind == EVENT_CYCLES, err) ||
                    (event->kind != EVENT_CYCLES && !check_cycles_advance(err)))
                        return false;
        }
        return true;
}

static bool advise_instead(enum domain domain, bool timer_helps, struct error *err)
{
        struct event clock;

        generic_find("cpu-clock", &clock);
        if (try_parts(&clock, domain, 0, ERROR_IGNORED))
                return error_advise(err, "use cpu-clock, or another event that psinv -p lists");
        if (try_parts(&clock, DOMAIN_USER, 0, ERROR_IGNORED))
                return error_advise(err, "-d user works as things are");
        if (timer_helps)
                error_advise(err, "class itimer can sample CPU time without perf events");
        return false;
}

static bool check_plain_sum(const struct event *event, struct error *err)
{
        AUTO_VEC text_buffer names = {0};
        bool plain = true;

        for (size_t i = 0; i < event->part_count; i++) {
                plain &= event->parts[i].factor == 1;
                text_printf(&names, "%s%s", i ? "," : "", event->parts[i].papi_name);
        }
        return plain || error_set(err,
                                  "on this CPU it is a difference or a weighted sum of events; "
                                  "count it with --count, or sample its terms with -e %s",
                                  text_string(&names));
}

static bool check_timer(const struct event *event, enum domain domain, struct error *err)
{
        if (event->kind != EVENT_CPU_CLOCK && event->kind != EVENT_WALL_CLOCK)
                return error_set(err, "class itimer has only clocks; use -e cpu-clock, or class "
                                      "perf");
        if (domain != DOMAIN_USER)
                return error_set(err, "class itimer cannot see into the kernel; use -d user, or "
                                      "class perf");
        return true;
}

static bool check_papi(const struct event *event, enum domain domain, struct error *err)
{
        uint32_t kinds[CORE_KINDS_MAX];

        if (domain != DOMAIN_USER)
                return error_set(err, "in the kernel, PAPI's signals would interrupt the "
                                      "program's system calls; use -d user, or class perf");
        if (event_type_is_hardware(event->parts[0].type) && event_core_kinds(kinds))
                return error_set(err, "PAPI would see only one of this CPU's kinds of core; use "
                                      "class perf");
        return papi_check_overflow(event, err) || error_advise(err, "class perf can sample it");
}

static bool check_level(const struct event *event, enum domain domain, struct error *err)
{
        return !event->is_user_only || domain == DOMAIN_USER ||
               error_set(err, "its :u means user code, but -d is %s; drop one of them",
                         domain_names[domain]);
}

static bool check_sampling(const struct event *event, enum sampling_class class, enum domain domain,
                           struct error *err)
{
        if (class == CLASS_ITIMER)
                return check_timer(event, domain, err);
        if (event->part_count == 0)
                return error_set(err, "it is a timer of class itimer; use that class, or -e "
                                      "cpu-clock");
        if (domain == DOMAIN_USER && event_part_is_kernel_only(&event->parts[0]))
                return try_parts(event, DOMAIN_ALL, TRIAL_PERIOD, err)
                               ? error_set(err, "it happens only in the kernel; add -d all")
                               : error_wrap(err, "it happens only in the kernel");
        if (!try_parts(event, domain, TRIAL_PERIOD, err))
                return advise_instead(domain, event->kind != EVENT_CPU_CLOCK, err);
        return check_plain_sum(event, err) &&
               (class != CLASS_PAPI || check_papi(event, domain, err));
}

bool event_check_sampling(const struct event *event, enum sampling_class class, enum domain domain,
                          struct error *err)
{
        return (check_level(event, domain, err) && check_sampling(event, class, domain, err)) ||
               error_wrap(err, "cannot sample %s", event->name);
}

bool event_check_counting(const struct event *event, enum domain domain, struct error *err)
{
        if (!check_level(event, domain, err))
                return error_wrap(err, "cannot count %s", event->name);
        if (event->part_count == 0)
                error_set(err, "it is a timer for sampling; use cpu-clock");
        else if (try_parts(event, domain, 0, err))
                return true;
        else
                advise_instead(domain, false, err);
        return error_wrap(err, "cannot count %s", event->name);
}

bool event_check_class(enum sampling_class class, enum domain domain, struct event *event,
                       struct error *err)
{
        generic_find_preset("PAPI_TOT_CYC", event);
        if (check_sampling(event, class, domain, err))
                return true;
        generic_find("cpu-clock", event);
        return check_sampling(event, class, domain, err);
}

void event_list_countable(enum domain domain, event_vec *events)
{
        const struct preset_catalog *catalog = papi_presets();
        AUTO_VEC event_vec candidates = {0};

        for (size_t i = 0; i < catalog->count; i++)
                if (!event_find(catalog->presets[i].name, vec_push(&candidates), ERROR_IGNORED))
                        candidates.count--;
        generic_list(&candidates);
        vec_each(event, &candidates)
                if (try_parts(event, domain, 0, ERROR_IGNORED))
                        *vec_push(events) = *event;
}

static bool add_if_countable(const char *name, enum domain domain, event_vec *events)
{
        struct event event;

        if (!name || !event_find(name, &event, ERROR_IGNORED) ||
            !try_parts(&event, domain, 0, ERROR_IGNORED))
                return false;
        *vec_push(events) = event;
        return true;
}

/* Each event takes time on the counters from the others, so these are just the ones that the stock
 * metrics use. A second name stands in where the first is not available. */
void event_list_usual(enum domain domain, event_vec *events)
{
        static const char *const usual[][2] = {
                {"PAPI_TOT_CYC"},
                {"PAPI_TOT_INS"},
                {"PAPI_TOT_IIS"},
                {"PAPI_LST_INS"},
                {"PAPI_FP_INS"},
                {"PAPI_FP_OPS", "PAPI_DP_OPS"},
                {"PAPI_BR_PRC", "PAPI_BR_INS"},
                {"PAPI_BR_MSP", "branch-misses"},
                {"PAPI_L1_DCM", "L1-dcache-load-misses"},
                {"PAPI_L1_TCM"},
                {"PAPI_L1_TCA"},
                {"PAPI_L2_DCM"},
                {"PAPI_L2_TCM"},
                {"PAPI_L2_TCA"},
                {"PAPI_L3_TCM", "cache-misses"},
                {"PAPI_L3_TCA", "cache-references"},
                {"PAPI_TLB_DM", "dTLB-load-misses"},
                {"PAPI_STL_ICY"},
                {"PAPI_RES_STL"},
                {"PAPI_MEM_SCY"},
                {"cpu-clock"},
                {"page-faults"},
                {"major-faults"},
                {"context-switches"},
                {"cpu-migrations"},
        };

        for (size_t i = 0; i < ARRAY_COUNT(usual); i++)
                if (!add_if_countable(usual[i][0], domain, events))
                        add_if_countable(usual[i][1], domain, events);
}
