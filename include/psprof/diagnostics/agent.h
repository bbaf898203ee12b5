/* What psrun says of the agent: classes PAPI and itimer, and the heap. */
#ifndef PSPROF_DIAGNOSTICS_AGENT_H
#define PSPROF_DIAGNOSTICS_AGENT_H

/* clang-format off */

/* psrun: classes PAPI and itimer. */
#define DIAG_PROGRAM_SKIPPED "program-skipped", "%.*s was not sampled, nor what it started, " \
        "because it %s. %s."
#define DIAG_PROGRAM_UNSEEN "program-unseen", "%s ran without psrun's agent or its signal, as " \
        "after a bare clone, execve or rt_sigaction system call, and was not sampled. %s."
#define DIAG_MORE_SKIPPED "more-skipped", "More programs went unsampled than are named here. %s."
#define DIAG_NO_BUFFER "no-buffer", "Some threads were not sampled, because all %" PRIu32 " " \
        "buffers were in use. %s."
#define DIAG_NO_MAPPING "no-mapping", "Some threads were not sampled, because the kernel refused " \
        "to map their buffers. %s."
#define DIAG_NO_ADDRESS_SPACE "no-address-space", "Some threads were not sampled, because their " \
        "buffers would have taken more than an eighth of ulimit -v or -d. %s."
#define DIAG_CHANNEL_DAMAGED "channel-damaged", "The program overwrote the memory that it shares " \
        "with psrun, so samples may be missing or wrong. Look for a stray pointer."
#define DIAG_AGENT_ABSENT "agent-absent", "The program was not sampled, because the agent never " \
        "started in it: it failed to load, or else cannot take the agent. %s."
#define DIAG_CONSTRUCTORS "constructors", "Libraries' constructors ran before psrun's agent, " \
        "which waits for them where the program or a library replaces malloc or another of the C " \
        "library's functions. %s."
#define DIAG_PAPI_START "papi-start", "PAPI's start in each process and thread took this time, " \
        "which the program would not take by itself. %s."
#define DIAG_THREADS_UNSEEN "threads-unseen", "Some threads were not sampled, because they were " \
        "not started through psrun's agent, as by a bare clone or by the C library for itself. %s."
#define DIAG_SIGNAL_BLOCKED "signal-blocked", "Some threads worked with SIGSTKFLT blocked, the " \
        "signal that brings samples, as a handler on a sigaltstack may. That time is missing, or " \
        "is counted where they unblocked it. %s."
#define DIAG_SIGNAL_FATAL "signal-fatal", "The program was ended by SIGSTKFLT, the signal that " \
        "brings samples, as happens once a bare system call has reset it. %s."
#define DIAG_CALLS_INTERRUPTED "calls-interrupted", "A system call failed with EINTR just as a " \
        "counter's overflow was signalled, so a sample may have interrupted it. Use --class perf."
/* The remedies of this section: */
#define CLAUSE_USE_PERF "Use --class perf"
#define CLAUSE_NO_PERF "That takes class perf, which the kernel refuses here"
#define CLAUSE_USE_PRIVILEGES "Run psrun with those privileges"
#define CLAUSE_MAKE_READABLE "Run a copy that you may read"
#define CLAUSE_LINK_DYNAMICALLY "Link it dynamically"
#define CLAUSE_DROP_SANITIZER "Build it without the sanitizer"
#define CLAUSE_RAISE_ADDRESS_SPACE "Raise that limit"
#define CLAUSE_RAISE_FILE_SIZE "Raise ulimit -f, which bounds their number"
#define DIAG_THREADS_PAPI "threads-papi", "Some threads were %s, because PAPI could not be " \
        "started in their process. Use --class perf."
#define DIAG_THREADS_COUNTER "threads-counter", "Some threads were %s, because the kernel " \
        "refused them the event. Use --class perf."
#define DIAG_THREADS_DESCRIPTOR "threads-descriptor", "Some threads were %s, because no " \
        "descriptor was free for PAPI. Raise ulimit -n, or use --class perf."
#define DIAG_THREADS_LOCKED_MEMORY "threads-locked-memory", "Some threads were %s, because " \
        "PAPI's buffers ran out of locked memory. Raise ulimit -l, or use --class perf."
#define DIAG_THREADS_TIMER "threads-timer", "Some threads were %s, because the user's pending " \
        "signals left no room for a timer. Raise ulimit -i."
#define DIAG_THREADS_TIMER_REFUSED "threads-timer-refused", "Some threads were not sampled, " \
        "because the kernel refused them a timer. %s."
#define DIAG_THREADS_SIGNAL "threads-signal", "Some threads were not sampled, because the " \
        "program waits for SIGSTKFLT, the signal that brings samples. %s."
#define DIAG_THREADS_ADDRESS_SPACE "threads-address-space", "Some threads were %s, because " \
        "ulimit -v left no room for PAPI. Use --class perf."
#define DIAG_THREADS_DEBUGGER "threads-debugger", "Some threads were not sampled, because their " \
        "debugger would have stopped at each sample. %s."
#define DIAG_THREADS_SECCOMP "threads-seccomp", "Some threads were not sampled, because their " \
        "process installed a seccomp filter that kills, and what it started was not sampled " \
        "either. %s."
/* What became of those threads: */
#define CLAUSE_NOT_SAMPLED "not sampled"
#define CLAUSE_BY_TIMER "sampled by a timer, at the kernel's tick"
#define CLAUSE_CLOCK_ALONE "sampled for the clock alone, by a timer"

/* psrun: the heap. Beside class perf, the agent's other diagnostics are dropped by their codes. */
#define DIAG_HEAP_CHANGES_LOST "heap-changes-lost", "Some allocations and frees were missed, so " \
        "peak and leaked may be too high or too low: %s."
#define CLAUSE_HEAP_UNREAD "psrun did not read for 2 s, as when it is stopped. Run it again"
#define CLAUSE_HEAP_SECCOMP "a process installed a seccomp filter that kills, and the agent had " \
        "to stop there. Run the program without the filter"
#define DIAG_HEAP_NO_ROOM "heap-no-room", "Some allocations were not sampled, because the agent " \
        "could get no memory for them. It takes at most an eighth of ulimit -v: raise that, or " \
        "--heap-interval."
#define DIAG_HEAP_OWN_MALLOC "heap-own-malloc", "An executable has a malloc of its own, so its " \
        "blocks show only as the memory that it gets from mmap or from a library's malloc. Link " \
        "the allocator as a shared library."
#define DIAG_HEAP_PROGRAM_SKIPPED "heap-program-skipped", "The heap of %.*s was not sampled, nor " \
        "that of what it started, because it %s."
#define DIAG_HEAP_AGENT_ABSENT "heap-agent-absent", "The heap was not sampled, because the agent " \
        "never started in the program."

/* clang-format on */

#endif
