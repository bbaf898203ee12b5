/* What psrun says of a run, and of class perf. */
#ifndef PSPROF_DIAGNOSTICS_RECORDING_H
#define PSPROF_DIAGNOSTICS_RECORDING_H

/* clang-format off */

/* psrun: the run as a whole. */
#define DIAG_BINARY_NOT_KEPT "binary-not-kept", "A binary could not be kept (%s). Make the " \
        "report before rebuilding it%s."
#define CLAUSE_KEEP_ELSEWHERE ", or set XDG_CACHE_HOME to a folder with room"
#define CLAUSE_KEEP_FILE_SIZE ", or raise ulimit -f"
#define CLAUSE_KEEP_DESCRIPTORS ", or raise ulimit -n"
#define DIAG_MAPPINGS_LOST "mappings-lost", "Records of mappings may be among those that were " \
        "lost, so some samples may lack their module. Sample less often (--rate, -t)."
#define DIAG_FILE_NOT_OPENED "file-not-opened", "psrun could not open some files that were " \
        "mapped: those marked (deleted) were gone or replaced by then, and those marked " \
        "(unreadable) lack read permission. Their addresses are file offsets. Leave them in " \
        "place and readable during the run."
#define DIAG_JIT_MAP_REFUSED "jit-map-refused", "Generated code has no names, and its process's " \
        "perf-PID.map was not used: the file is older than the process, or another user's. If " \
        "the run-time was asked to write it, profile again."
#define DIAG_REGION_CLASS "region-class", "The configuration names class %s, but libpshwpc " \
        "samples through class perf. Run the program under psrun to use that class."
#define DIAG_KERNEL_TIME "kernel-time", "Time in the kernel, in system calls and page faults, is " \
        "outside domain user. %s."
#define CLAUSE_SAMPLE_KERNEL "Use psrun -d all to sample it"
#define CLAUSE_SAMPLE_KERNEL_BY_PERF "Use psrun --class perf -d all to sample it"
#define CLAUSE_KERNEL_DENIED "This user may not sample there, but psrun --wall estimates which " \
        "system calls it is for"
#define DIAG_USER_TIME "user-time", "Time in the program's own code is outside domain kernel. " \
        "Use psrun -d all to sample it."
#define DIAG_UNCHARGED_TIME "uncharged-time", "More CPU time was measured than the kernel " \
        "reported, as happens with processes that nobody waits for, and with attached ones that " \
        "soon end. The CPU time given is the measured one, so time that was not sampled is not " \
        "known."
#define DIAG_CROWDED "crowded", "Busy threads were crowded onto fewer CPUs than they needed, " \
        "while the machine has more. Widen their affinity: see mpirun --bind-to, srun " \
        "--cpus-per-task, taskset and OMP_PLACES."
#define DIAG_BACKGROUND "background", "Background processes (%s) outlived the command, and were " \
        "measured only until it ended. Have the command wait for them, or keep a daemon in the " \
        "foreground."
#define DIAG_CHILDREN_LEFT_OUT "children-left-out", "These children were not measured: %s. %s."
#define CLAUSE_ADD_CHILDREN "They ran before psrun attached, so add --children"
#define CLAUSE_NAME_CHILDREN "Add their names to --name, or use --pid with --children"
#define DIAG_PAUSED "paused", "The program paused the measuring with ps_hwpc_suspend or " \
        "ps_hwpc_stop, so only a part of the run is here. PS_HWPC=off in the program's own " \
        "environment has it all measured."
#define DIAG_NO_SUCH_NAME "no-such-name", "No process with a name given to --name was found. " \
        "Compare the names with those that ps -e shows."
#define DIAG_ITIMER_FALLBACK "itimer-fallback", "Class itimer was used, because: %s."
#define DIAG_ITIMER_TICK "itimer-tick", "Class itimer samples on the kernel's tick, so work that " \
        "repeats in step with it, such as every 1, 4 or 10 ms, gets wrong shares. Classes PAPI " \
        "and perf do not have this limit."
#define DIAG_PRIVILEGED "privileged", "%s is setuid, setgid or has capabilities, so the kernel " \
        "lets nothing measure it. Measure a copy without them, or run psrun as its owner."
#define DIAG_DELAY_TOO_LONG "delay-too-long", "The run ended before --delay was over, so nothing " \
        "was measured. Shorten the delay."
#define DIAG_BLOCKED_UNPLACED "blocked-unplaced", "Some threads' blocked time has no place, and " \
        "is shown as [kernel]: the user may not read their /proc/PID/syscall. Start the program " \
        "with psrun, or run psrun with CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH."
#define DIAG_MEMORY_REFUSED "memory-refused", "psrun may not read the program's memory, so " \
        "blocked threads have no callers, and locks no holders. Some locks and files are not " \
        "named. A container's seccomp profile must allow process_vm_readv."
#define DIAG_RUNNABLE_UNKNOWN "runnable-unknown", "This kernel keeps no account of waiting for a " \
        "CPU (CONFIG_SCHED_INFO), so that time counts as blocked, or is missing."
#define DIAG_THREADS_BRIEF "threads-brief", "Many threads ended within a few of psrun's looks " \
        "at them, so over a tenth of the threads' wall-clock time is missing from the samples."
#define DIAG_LOOKS_LATE "looks-late", "psrun was held up between two of its looks at the " \
        "threads, so over a tenth of their wall-clock time is missing from the samples. Run " \
        "longer, or leave psrun a free CPU."
#define DIAG_WAITS_POOLED "waits-pooled", "The program waited for over 500 files or locks. Of " \
        "the later ones, those with brief waits are counted by folder, or together."
#define DIAG_STACKS_TOO_MANY "stacks-too-many", "There were too many different stacks to keep, " \
        "so psrun lowered the limit of depth for the later, rare ones. Every sample keeps its " \
        "own place. Sample less often (--rate, -t, --heap-interval), or for less time."
#define DIAG_PERF_UNSAMPLED "perf-unsampled", "No sample falls in a thread's last, unfinished " \
        "period, so short threads and processes are missed. Sample more often (--rate, -t)."
#define DIAG_ITIMER_UNSAMPLED "itimer-unsampled", "Class itimer misses what a thread does after " \
        "its last tick, so short threads and processes are missed.%s"
#define DIAG_UNEXPLAINED "unexplained", "That is unexplained: nothing that psrun saw accounts " \
        "for it.%s"
#define CLAUSE_TRY_PERF " Class perf needs nothing inside the program: try --class perf."
#define DIAG_EVENT_UNKNOWN "event-unknown", "Left out: %s%s"
#define DIAG_EVENTS_LACKING "events-lacking", "These events cannot be counted on this machine, " \
        "and were left out: %s. psinv -p lists those that can."

/* psrun: class perf. */
#define DIAG_MAPPINGS_UNREADABLE "mappings-unreadable", "The mappings of other users' processes " \
        "that were running already could not be read, so their samples are unknown. Run psrun as " \
        "root, or with CAP_SYS_PTRACE."
#define DIAG_CHILD_NOT_MEASURED "child-not-measured", "Descendant %d was not measured: %s."
#define DIAG_NAMED_NOT_MEASURED "named-not-measured", "A process with a wanted name was not " \
        "measured: %s."
#define DIAG_THREADS_NOT_MEASURED "threads-not-measured", "Some threads were not measured: %s."
#define DIAG_NAME_SEARCH "name-search", "New processes were found by searching /proc, so their " \
        "first moments, and very short ones, were missed. To catch them all, run psrun as root " \
        "or with CAP_PERFMON."
#define DIAG_HIDDEN_PROGRAM "hidden-program", "%s was not measured, nor was anything that it " \
        "started: the kernel hides a program that is setuid, setgid or unreadable. Run psrun as " \
        "the program's owner, or on a plain copy that you may read."
#define DIAG_COUNTER_SHARED "counter-shared", "%s had a counter for about %d%% of the time, so " \
        "its totals are low by that much. Another tool held the counters, there are more events " \
        "than counters, or only some cores have this event. Stop the other tool, or sample fewer " \
        "events."
#define DIAG_BUFFERS_SMALL "buffers-small", "The kernel's buffers overflowed, and were small for " \
        "want of locked memory. Sample less often, or have the hard limit of ulimit -l raised."
#define DIAG_BUFFERS_FULL "buffers-full", "The kernel's buffers were full at the end, and " \
        "kernels before Linux 6.0 do not count what is lost then. Sample less often."
#define DIAG_STACKS_TRIMMED "stacks-trimmed", "psrun could not keep up with whole stacks, as " \
        "happens among many busy threads, so for a time it read at most 2 KB of each. Those " \
        "samples keep their own places and weights. Sample less often (--rate, -t)."
#define DIAG_UNFINISHED_PERIODS "unfinished-periods", "About %d%% of %s was not sampled. No " \
        "sample falls in a thread's last, unfinished period, so short threads and processes are " \
        "missed. Sample more often."
#define DIAG_EVENTS_UNEXPLAINED "events-unexplained", "About %d%% of %s was counted but not " \
        "sampled, for an unknown reason."
#define DIAG_THROTTLED "throttled", "The kernel paused the sampling because it was faster than " \
        "kernel.perf_event_max_sample_rate. Sample less often."

/* clang-format on */

#endif
