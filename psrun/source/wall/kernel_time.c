/* The clock ticks on in the kernel, and those ticks show as gaps between a thread's user samples.
 * A tick that falls as a system call returns is sampled just after its instruction. So where a
 * thread makes many short calls, as one that yields does, such samples lie among short gaps, and
 * the gaps are filled with them. Long calls leave no such mark. Their time has no place, but is
 * named read or write if the thread moved enough bytes to explain it. The scheduler's account
 * bounds both. */
#include "psrun/source/wall/kernel_time.h"

#include <sys/param.h>

#include "psprof/clock.h"

/* In ticks of the clock, which for a timer are several periods. A longer gap may hold anything. */
#define GAP_MAX 32
#define NEAR_CALL_MAX 256
/* Of the periods that seem missing, this many may be on their way. */
#define IN_FLIGHT 2
/* A slow transfer, so that less than this cannot explain the time: 200 MB/s, and 5 us a call. */
#define BYTE_NS 5
#define CALL_NS 5000
/* The clock's samples are compared with the account of a while ago, so transfers are kept that
 * long. */
#define TRANSFERS_KEPT_NS (150 * NS_PER_MS)
/* More than one tick of the kernel's account of system time. */
#define SUDDEN_NS (15 * NS_PER_MS)
/* A thread that has run so long without more system time has none to hide. It spans three
 * settlings. */
#define QUIET_NS (160 * NS_PER_MS)

void kernel_time_begin(struct kernel_time *time, int32_t pid, int32_t tid, uint64_t period_ns,
                       uint64_t running_ns, uint64_t system_ns)
{
        *time = (struct kernel_time){pid, tid, period_ns, running_ns, 0, system_ns, system_ns};
        time->settled_system_ns = system_ns;
        time->grown_running_ns = running_ns;
        time->given_ns = clock_now_ns();
        probe_transfers(pid, tid, &time->transfers);
}

uint64_t kernel_time_missing(const struct kernel_time *time, uint64_t running_ns)
{
        return saturating_sub(saturating_sub(running_ns, time->earlier_running_ns) /
                                      time->period_ns,
                              time->running_samples);
}

uint64_t kernel_time_hidden(const struct kernel_time *time, uint64_t running_ns)
{
        if (running_ns > time->grown_running_ns + QUIET_NS)
                return 0;
        return saturating_sub(kernel_time_missing(time, running_ns), IN_FLIGHT);
}

static void add_samples(const struct kernel_time *time, struct sample_record sample,
                        uint64_t samples, uint64_t time_ns, struct sink *sink)
{
        sample.weight.samples = samples;
        if (samples)
                sink_add(sink, &(struct record){RECORD_SAMPLE, time->pid, time->tid, time_ns,
                                                .sample = sample});
}

static uint64_t recent_gaps(const struct kernel_time *time)
{
        uint64_t periods = 0;

        for (size_t i = 0; i < MIN(time->gap_count, GAPS_KEPT); i++)
                periods += time->gaps[i];
        return periods;
}

void kernel_time_observe(struct kernel_time *time, const struct record *record, uint64_t running_ns,
                         struct sink *sink)
{
        const struct sample_record *sample = &record->sample;

        time->running_samples += sample->weight.samples;
        if (sample->repeats || sample->in_kernel || !time->period_ns)
                return;

        uint64_t periods =
                (saturating_sub(record->time_ns, time->last_sample_ns) + time->period_ns / 2) /
                time->period_ns;
        uint64_t gap = saturating_sub(periods, sample->weight.samples);
        uint64_t missing = saturating_sub(kernel_time_missing(time, running_ns), IN_FLIGHT);

        time->last_sample_ns = record->time_ns;
        time->gaps[time->gap_count++ % GAPS_KEPT] =
                gap <= MIN(GAP_MAX * sample->weight.samples, UINT8_MAX) ? (uint8_t)gap : 0;
        if (time->gap_count > GAPS_KEPT) {
                time->near_call = 0;
                time->follows_call = false;
        }

        uint64_t recent = recent_gaps(time);

        if (recent + time->near_call == 0 || !probe_follows_system_call(time->tid, sample->address))
                return;
        time->gap_count = 0;
        time->follows_call = true;
        time->near_call = MIN(time->near_call + recent, NEAR_CALL_MAX);
        missing = MIN(missing, time->near_call);
        time->near_call -= missing;
        time->counted_system_ns += missing * time->period_ns;
        add_samples(time, (struct sample_record){.repeats = true}, missing, record->time_ns, sink);
}

static uint64_t add_transfers(uint64_t kept_ns, uint64_t bytes, uint64_t calls)
{
        return MIN(kept_ns / 2 + MIN(bytes, TRANSFERS_KEPT_NS) * BYTE_NS +
                           MIN(calls, TRANSFERS_KEPT_NS) * CALL_NS,
                   TRANSFERS_KEPT_NS);
}

void kernel_time_settle(struct kernel_time *time, uint64_t running_ns, bool is_last,
                        struct sink *sink)
{
        uint64_t kept_back = time->follows_call && !is_last ? recent_gaps(time) : 0;
        uint64_t missing =
                MIN(saturating_sub(kernel_time_missing(time, running_ns), kept_back),
                    saturating_sub(time->system_ns, time->counted_system_ns) / time->period_ns);
        struct transfers before = time->transfers, *now = &time->transfers;
        struct sample_record sample = {.in_kernel = true};

        if (time->system_ns > time->counted_system_ns)
                probe_transfers(time->pid, time->tid, now);
        time->reading_ns =
                add_transfers(time->reading_ns, saturating_sub(now->read_bytes, before.read_bytes),
                              saturating_sub(now->reads, before.reads));
        time->writing_ns = add_transfers(time->writing_ns,
                                         saturating_sub(now->written_bytes, before.written_bytes),
                                         saturating_sub(now->writes, before.writes));
        time->counted_system_ns += missing * time->period_ns;

        uint64_t transfer_ns = time->reading_ns + time->writing_ns;
        const char *call = time->reading_ns > time->writing_ns ? "read" : "write";

        if (time->system_ns > time->settled_system_ns &&
            time->system_ns - time->settled_system_ns <= transfer_ns) {
                time->explained_system_ns = time->system_ns;
                time->explaining_call = call;
        }
        if (time->system_ns > time->settled_system_ns)
                time->grown_running_ns = running_ns;
        time->settled_system_ns = time->system_ns;
        /* While a thread runs on, its newest samples hide as much of the missing time. */
        if (time->counted_system_ns <= time->explained_system_ns)
                sample.labels[LABEL_SYSTEM_CALL] = time->explaining_call;
        else if (missing * time->period_ns <= transfer_ns)
                sample.labels[LABEL_SYSTEM_CALL] = call;

        uint64_t now_ns = clock_now_ns();

        /* Much of it at once came lately, and a little may have been gathering for long. */
        sample.since_ns = is_last || missing * time->period_ns < SUDDEN_NS
                                  ? time->given_ns
                                  : MAX(time->given_ns,
                                        saturating_sub(now_ns, 2 * missing * time->period_ns));
        time->given_ns = missing ? now_ns : time->given_ns;
        add_samples(time, sample, missing, now_ns, sink);
}
