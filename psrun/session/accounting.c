/* The diagnostics that psrun itself makes on what a profile lacks. */
#include "psrun/session/accounting.h"

#include <sys/param.h>

#include "psprof/number.h"

/* Less than this is the cost of starting any process, or the rounding of the kernel's clocks. */
#define NEGLIGIBLE_NS (30 * NS_PER_MS)
#define BACKGROUND_NAMES_MAX 8

static void note_time(const struct plan *plan, uint64_t unsampled_ns, struct wording cause)
{
        if (unsampled_ns >= NEGLIGIBLE_NS)
                sink_diagnose_with(recorder_sink(plan->recorder), unsampled_ns, cause, NULL);
}

static void note_rest(const struct plan *plan, uint64_t unsampled_ns)
{
        static const struct wording causes[CLASS_COUNT] = {
                [CLASS_PAPI] = {DIAG_PAPI_UNSAMPLED},
                [CLASS_PERF] = {DIAG_PERF_UNSAMPLED},
                [CLASS_ITIMER] = {DIAG_ITIMER_UNSAMPLED},
        };

        note_time(plan, unsampled_ns, causes[plan->measurement.class]);
}

static void compare_clock(const struct plan *plan, struct cpu_time charged)
{
        const struct measurement *measurement = &plan->measurement;
        uint64_t charged_ns = charged.user_ns + charged.system_ns;
        uint64_t explained_ns =
                recorder_clock_ns(plan->recorder) + recorder_unsampled_ns(plan->recorder);
        uint64_t missing_ns = charged_ns - MIN(explained_ns, charged_ns);
        uint64_t outside_ns = 0;

        if (measurement->domain == DOMAIN_USER) {
                outside_ns = MIN(missing_ns, charged.system_ns);
                note_time(plan, outside_ns, (struct wording){DIAG_KERNEL_TIME});
        } else if (measurement->domain == DOMAIN_KERNEL) {
                outside_ns = MIN(missing_ns, charged.user_ns);
                note_time(plan, outside_ns, (struct wording){DIAG_USER_TIME});
        }
        note_rest(plan, missing_ns - outside_ns);
}

/* The clock rate varies, so cycles can only be compared with their own count. */
static void compare_cycles(const struct plan *plan, uint32_t event, struct cpu_time charged)
{
        if (plan->measurement.domain == DOMAIN_KERNEL)
                note_time(plan, charged.user_ns, (struct wording){DIAG_USER_TIME});
        if (plan->measurement.domain != DOMAIN_USER)
                return;
        uint64_t missing_ns = (uint64_t)(recorder_unsampled_share(plan->recorder, event) *
                                         (double)charged.user_ns);

        note_rest(plan, missing_ns - MIN(recorder_unsampled_ns(plan->recorder), missing_ns));
        note_time(plan, charged.system_ns, (struct wording){DIAG_KERNEL_TIME});
}

void accounting_compare(const struct plan *plan, struct cpu_time charged)
{
        const struct measurement *measurement = &plan->measurement;
        uint32_t cycles = measurement_find(measurement, EVENT_CYCLES);

        if (measurement->counting || measurement->wall)
                return;
        if (measurement_find(measurement, EVENT_CPU_CLOCK) < measurement->events.count)
                compare_clock(plan, charged);
        else if (cycles < measurement->events.count)
                compare_cycles(plan, cycles, charged);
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
