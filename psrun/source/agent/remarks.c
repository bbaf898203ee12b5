/* What the report's Notes say when the agent could not sample everything. */
#include "psrun/source/agent/remarks.h"

static const struct {
        const char *cause;
        const char *remedy;
} failures[FAILURE_COUNT] = {
        [FAILURE_NO_PAPI] = {"PAPI could not be started in their process", "Use --class perf"},
        [FAILURE_NO_COUNTER] = {"the kernel refused them the event", "Use --class perf"},
        [FAILURE_NO_DESCRIPTOR] = {"no descriptor was free for PAPI",
                                   "Raise ulimit -n, or use --class perf"},
        [FAILURE_NO_LOCKED_MEMORY] = {"PAPI's buffers ran out of locked memory",
                                      "Raise ulimit -l, or use --class perf"},
        [FAILURE_NO_TIMER] = {"the kernel refused them a timer", "Raise ulimit -i"},
        [FAILURE_SIGNAL_TAKEN] = {"the program waits for SIGSTKFLT, the signal that brings samples",
                                  "Use --class perf"},
        [FAILURE_NO_ADDRESS_SPACE] = {"ulimit -v left no room for PAPI", "Use --class perf"},
        [FAILURE_DEBUGGER] = {"their debugger would have stopped at each sample",
                              "Use --class perf"},
        [FAILURE_SECCOMP] = {"their process installed a seccomp filter that kills, and what it "
                             "started was not sampled either",
                             "Use --class perf"},
};

void remark_on_failure(struct recorder *recorder, const struct measurement *measurement,
                       const struct message_thread *thread)
{
        const char *outcome = "not sampled";

        if (thread->on_timer)
                outcome = measurement->events.count == 1
                                  ? "sampled by a timer, at the kernel's tick"
                                  : "sampled for the clock alone, by a timer";
        /* A retired agent sends nothing more, so how much is missed is not known. */
        uint64_t unsampled_ns = thread->failure == FAILURE_SECCOMP ? 0 : thread->unsampled_ns;

        recorder_remark(recorder, unsampled_ns, "Some threads were %s, because %s. %s.", outcome,
                        failures[thread->failure].cause, failures[thread->failure].remedy);
}

void remark_on_skipped(struct recorder *recorder, const struct skipped_program *program)
{
        recorder_remark(
                recorder, 0, "%.*s was not sampled, nor what it started, because it %s. %s.",
                (int)sizeof(program->path), program->path, preload_verdict_text(program->verdict),
                program->verdict == PRELOAD_PRIVILEGED ? "Run psrun with those privileges"
                                                       : "Use --class perf");
}

void remark_on_more_skipped(struct recorder *recorder)
{
        recorder_remark(recorder, 0,
                        "More programs went unsampled than are named here. Use --class perf.");
}

void remark_on_threads_without_slot(struct recorder *recorder)
{
        recorder_remark(recorder, 0,
                        "Some threads were not sampled, because they could get no buffer: too many "
                        "ran at once, or their process had no descriptor free or had changed its "
                        "user or its root. Use --class perf.");
}

void remark_on_threads_without_address_space(struct recorder *recorder)
{
        recorder_remark(
                recorder, 0,
                "Some threads were not sampled, because their buffers would have taken more "
                "than an eighth of ulimit -v. Use --class perf.");
}

void remark_on_damage(struct recorder *recorder)
{
        recorder_remark(recorder, 0,
                        "The program overwrote the memory that it shares with psrun, so samples "
                        "may be missing or wrong. Look for a stray pointer, or use --class perf.");
}

void remark_on_absence(struct recorder *recorder)
{
        recorder_remark(recorder, 0,
                        "The program was not sampled, because the agent never started in it. Use "
                        "--class perf.");
}
