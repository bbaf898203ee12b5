/* The diagnostics that psrun itself makes on what a profile lacks. */
#include "psrun/session/accounting.h"

#include <sys/param.h>
#include <time.h>

#include "psprof/event_open.h"
#include "psprof/number.h"
#include "psrun/source/agent/remedy.h"

/* Less than this is the cost of starting any process, or the rounding of the kernel's clocks. */
#define NEGLIGIBLE_NS (30 * NS_PER_MS)
#define BACKGROUND_NAMES_MAX 8

/* The CPU time that no sample stands for, and that no cause has been found for yet. */
struct missing_time {
        const struct plan *plan;
        uint64_t ns;
};

/* Takes no more than the cause can explain. Gives 0 if that is not worth a diagnostic. */
static uint64_t explain(struct missing_time *missing, uint64_t most_ns)
{
        uint64_t part_ns = MIN(missing->ns, most_ns);

        missing->ns -= part_ns;
        return part_ns >= NEGLIGIBLE_NS ? part_ns : 0;
}

static const char *perf_as_remedy(const struct plan *plan)
{
        return plan->measurement.class != CLASS_PERF && remedy_perf_may_sample(DOMAIN_USER)
                       ? CLAUSE_TRY_PERF
                       : "";
}

static const char *kernel_remedy(const struct plan *plan)
{
        if (!remedy_perf_may_sample(DOMAIN_ALL))
                return CLAUSE_KERNEL_DENIED;
        return plan->measurement.class == CLASS_PERF ? CLAUSE_SAMPLE_KERNEL
                                                     : CLAUSE_SAMPLE_KERNEL_BY_PERF;
}

static void explain_by_domain(struct missing_time *missing, struct cpu_time charged)
{
        const struct plan *plan = missing->plan;
        enum domain domain = plan->measurement.domain;
        uint64_t part_ns = explain(missing, domain == DOMAIN_USER     ? charged.system_ns
                                            : domain == DOMAIN_KERNEL ? charged.user_ns
                                                                      : 0);

        if (part_ns && domain == DOMAIN_USER)
                plan_diagnose(plan, part_ns, DIAG_KERNEL_TIME, kernel_remedy(plan));
        else if (part_ns)
                plan_diagnose(plan, part_ns, DIAG_USER_TIME);
}

/* The kernel charges a guest's time as user time, but the clock's interrupts find it in KVM. */
static void explain_by_guest(struct missing_time *missing, struct cpu_time charged)
{
        uint64_t part_ns;

        if (missing->plan->measurement.domain == DOMAIN_USER &&
            (part_ns = explain(missing, charged.guest_ns)))
                plan_diagnose(missing->plan, part_ns, DIAG_GUEST_TIME);
}

static uint64_t tick_ns(void)
{
        struct timespec tick = {0};

        clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
        return (uint64_t)tick.tv_nsec;
}

static uint64_t times_threads(const struct plan *plan, double thread_ns)
{
        return (uint64_t)MIN(thread_ns * (double)recorder_thread_count(plan->recorder), 0x1p62);
}

/* Each thread leaves a period unfinished. Class PAPI makes up for that with a random first one. */
static void explain_rest(struct missing_time *missing, double period_ns)
{
        const struct plan *plan = missing->plan;
        int events = plan->measurement.has_switched_events ? 2 : 1;
        uint64_t part_ns;

        if (plan->measurement.class == CLASS_PERF &&
            (part_ns = explain(missing, times_threads(plan, period_ns * events))))
                plan_diagnose(plan, part_ns, DIAG_PERF_UNSAMPLED);
        if (plan->measurement.class == CLASS_ITIMER &&
            (part_ns = explain(missing, times_threads(plan, period_ns + (double)tick_ns()))))
                plan_diagnose(plan, part_ns, DIAG_ITIMER_UNSAMPLED, perf_as_remedy(plan));
        if ((part_ns = explain(missing, UINT64_MAX)))
                plan_diagnose(plan, part_ns, DIAG_UNEXPLAINED, perf_as_remedy(plan));
}

static void compare_clock(const struct plan *plan, uint32_t event, struct cpu_time charged)
{
        struct missing_time missing = {plan, charged.user_ns + charged.system_ns};

        explain(&missing,
                recorder_clock_ns(plan->recorder) + recorder_unsampled_ns(plan->recorder));
        explain_by_domain(&missing, charged);
        explain_by_guest(&missing, charged);
        explain_rest(&missing, (double)plan->measurement.events.items[event].period);
}

/* The clock rate varies, so cycles can only be compared with their own count. */
static void compare_cycles(const struct plan *plan, uint32_t event, struct cpu_time charged)
{
        uint64_t cycles = recorder_count(plan->recorder, event, (struct document_scope){0}).value;
        struct missing_time missing = {plan,
                                       (uint64_t)(recorder_unsampled_share(plan->recorder, event) *
                                                  (double)charged.user_ns)};

        if (plan->measurement.domain == DOMAIN_USER && cycles) {
                explain(&missing, recorder_unsampled_ns(plan->recorder));
                explain_rest(&missing, (double)plan->measurement.events.items[event].period *
                                               (double)charged.user_ns / (double)cycles);
        }
        explain_by_domain(&(struct missing_time){plan, UINT64_MAX}, charged);
}

void accounting_compare(const struct plan *plan, struct cpu_time charged)
{
        const struct measurement *measurement = &plan->measurement;
        uint32_t clock = measurement_find(measurement, EVENT_CPU_CLOCK);
        uint32_t cycles = measurement_find(measurement, EVENT_CYCLES);

        if (measurement->counting || measurement->wall)
                return;
        if (clock < measurement->events.count)
                compare_clock(plan, clock, charged);
        else if (cycles < measurement->events.count)
                compare_cycles(plan, cycles, charged);
}

void accounting_note_guest(const struct plan *plan, struct cpu_time charged)
{
        vec_each(measured, &plan->measurement.events)
                if (charged.guest_ns >= NEGLIGIBLE_NS && measured->event.part_count &&
                    event_type_is_hardware(measured->event.parts[0].type))
                        plan_diagnose(plan, 0, DIAG_GUEST_TIME);
}

uint64_t accounting_uncharged_ns(const struct plan *plan, struct cpu_time charged)
{
        uint64_t charged_ns = charged.user_ns + charged.system_ns;
        uint64_t clock_ns = recorder_clock_ns(plan->recorder);

        /* The two clocks may differ by a little, as they do in a virtual machine. */
        return clock_ns > charged_ns + charged_ns / 10 + NEGLIGIBLE_NS ? clock_ns - charged_ns : 0;
}

void accounting_note_background(const struct plan *plan, int32_t command_pid)
{
        GUARD(names_deinit) struct names pool = {0};
        AUTO_VEC string_vec names = {0};
        AUTO_VEC text_buffer list = {0};
        struct task_stat stat;

        for (size_t i = 0; i < recorder_thread_count(plan->recorder); i++) {
                struct thread_summary thread = recorder_thread(plan->recorder, i);

                if (thread.ended || thread.pid == command_pid || thread.tid != thread.pid ||
                    !task_stat_read(thread.pid, 0, &stat) || stat.state == 'Z')
                        continue;
                const char *name = names_intern(&pool, thread.name ? thread.name : "?");
                bool known = false;

                vec_each(other, &names)
                        known = known || *other == name;
                if (!known && names.count < BACKGROUND_NAMES_MAX) {
                        text_printf(&list, "%s%s", names.count ? ", " : "", name);
                        *vec_push(&names) = name;
                }
        }
        if (names.count)
                plan_diagnose(plan, 0, DIAG_BACKGROUND, text_string(&list));
}
