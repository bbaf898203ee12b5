/* Every diagnostic: its code and its wording, which gives the cause and the remedy.
 *
 * Each macro is two arguments, a code and a printf format, so the compiler checks the values that
 * follow it. A code keeps its meaning for good, since documents hold it. Equal texts are shown
 * once, so psrun's leave out the figures that vary from rank to rank. */
#ifndef PSPROF_DIAGNOSTIC_TABLE_H
#define PSPROF_DIAGNOSTIC_TABLE_H

#include <inttypes.h>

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
        "with psrun, or run psrun with CAP_SYS_PTRACE."
#define DIAG_MEMORY_REFUSED "memory-refused", "psrun may not read the program's memory, so " \
        "blocked threads have no callers, and locks no holders. Some locks and files are not " \
        "named. A container's seccomp profile must allow process_vm_readv."
#define DIAG_RUNNABLE_UNKNOWN "runnable-unknown", "This kernel keeps no account of waiting for a " \
        "CPU (CONFIG_SCHED_INFO), so that time counts as blocked, or is missing."
#define DIAG_THREADS_BRIEF "threads-brief", "Many threads ended within a few of psrun's looks " \
        "at them, so over a tenth of the threads' wall-clock time is missing from the samples."
#define DIAG_WAITS_POOLED "waits-pooled", "The program waited for over 500 files or locks. Of " \
        "the later ones, those with brief waits are counted by folder, or together."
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
        "the user that the program becomes."
#define DIAG_COUNTER_SHARED "counter-shared", "%s had a counter for about %d%% of the time, so " \
        "its totals are low by that much. Another tool held the counters, there are more events " \
        "than counters, or only some cores have this event. Stop the other tool, or sample fewer " \
        "events."
#define DIAG_BUFFERS_SMALL "buffers-small", "The kernel's buffers overflowed, and were small for " \
        "want of locked memory. Sample less often, or have the hard limit of ulimit -l raised."
#define DIAG_BUFFERS_FULL "buffers-full", "The kernel's buffers were full at the end, and " \
        "kernels before Linux 6.0 do not count what is lost then. Sample less often."
#define DIAG_UNFINISHED_PERIODS "unfinished-periods", "About %d%% of %s was not sampled. No " \
        "sample falls in a thread's last, unfinished period, so short threads and processes are " \
        "missed. Sample more often."
#define DIAG_EVENTS_UNEXPLAINED "events-unexplained", "About %d%% of %s was counted but not " \
        "sampled, for an unknown reason."
#define DIAG_THROTTLED "throttled", "The kernel paused the sampling because it was faster than " \
        "kernel.perf_event_max_sample_rate. Sample less often."

/* psrun: counting. */
#define DIAG_COUNT_ATTACH_RACE "count-attach-race", "Threads kept starting while psrun attached, " \
        "and a few may not be counted. Start the program under psrun instead."
#define DIAG_NAMED_NOT_COUNTED "named-not-counted", "A process with a wanted name was not " \
        "counted: %s."
#define DIAG_COUNT_NAME_SEARCH "count-name-search", "New processes were found by searching " \
        "/proc, so their first moments, and very short ones, were not counted. Start the command " \
        "under psrun to count everything."
#define DIAG_COUNT_LATE_THREADS "count-late-threads", "Threads that began after psrun attached " \
        "were counted from up to 0.1 s after their start. Totals without -f and -p miss nothing."
#define DIAG_COUNT_IDLE_TIME "count-idle-time", "The whole machine is counted by CPU, so its " \
        "clock includes idle time. For the time that was worked, sample instead."
#define DIAG_THREADS_NOT_COUNTED "threads-not-counted", "Some threads were not counted: %s."
#define DIAG_COUNT_THREADS_OUTLIVED "count-threads-outlived", "Some threads outlived the " \
        "counting. The kernel separates a thread's counts only when it ends, so theirs are with " \
        "the command's first thread. Count until they end."
#define DIAG_COUNT_REPORTS_LOST "count-reports-lost", "Threads ended faster than their counts " \
        "could be read, so some were added to the first thread's. The totals are right."

/* psprocess: reading and merging. */
#define DIAG_RANKS_SAMPLED "ranks-sampled", "Of the %" PRId32 " ranks of job %s, psrun --ranks " \
        "sampled only %s."
#define DIAG_RANKS_MISSING "ranks-missing", "Job %s has %" PRId32 " ranks, and %" PRId64 " %s " \
        "missing here: %s %s. For the whole job, give psprocess every rank's document."
#define DIAG_MORE_RANKS_MISSING "more-ranks-missing", "Later jobs may lack ranks too; report on " \
        "each to see."
#define DIAG_DATE_UNKNOWN "date-unknown", "The date in %s, '%.80s', is not of the form 'Tue Mar " \
        "3 09:15:42 2026', so it is taken as unknown."
#define DIAG_PARTIAL "partial", "%s partial: psrun is still running, was killed or failed, so " \
        "the end of the run is missing. Any signal but SIGKILL lets psrun write all of it."
#define DIAG_PERIODS_DIFFER "periods-differ", "The documents sampled %s with different periods, " \
        "from %" PRIu64 " to %" PRIu64 ". Each sample is weighed by its period, so shares follow " \
        "the amounts; --units amount shows those."
#define DIAG_EVENTS_DIFFER "events-differ", "The documents hold different events or domains. " \
        "Each has its own column, and they are never added."
#define DIAG_SOME_STACKS "some-stacks", "Only %zu of %zu documents have call stacks, so the " \
        "samples of the others have no callers. Record all of them with psrun -g."
#define DIAG_COPIES "copies", "%s seems to repeat a report in %s, and both are counted (%zu such " \
        "in all). Leave out the copies to count each run once."
#define DIAG_NO_RANKS "no-ranks", "These documents record no ranks. Try --by process."
#define DIAG_FILE_REPEATED "file-repeated", "%s%s given more than once, and counted once."
#define DIAG_LEFT_OUT "left-out", "%s left out %s."

/* psprocess: time. */
#define DIAG_CLOCKS_DIFFER "clocks-differ", "By their own clocks, the ranks on %s began and " \
        "ended about %.1f s after those on %s. Ranks line up by the wall clock, so if the " \
        "hosts' clocks disagree, their times are off by that much; --only host=NAME shows one."
#define DIAG_RANGE "range", "%s kept %s, and the report is of that part of the run alone."
#define DIAG_RANGE_ESTIMATED "range-estimated", "These figures are estimates: %" PRIu64 " " \
        "timed samples of %s stand for the range's %" PRIu64 ". A share is within %.1f points, " \
        "19 times in 20. psrun --timeline-samples keeps more."
#define DIAG_TIMES_THINNED "times-thinned", "Figures over time are estimates, from about one " \
        "sample in %" PRIu64 "%s. The whole run's totals are exact."
#define DIAG_RUNS_OVERLAID "runs-overlaid", "These %zu runs lie over each other in time, each " \
        "from its own start. Give one run's documents to see its phases."

/* psprocess: filters by code. */
#define DIAG_NO_MATCH "no-match", "For %s, %s."
#define DIAG_FOCUS_WITHOUT_STACKS "focus-without-stacks", "Without stacks, --focus and --ignore " \
        "see only the sampled function and what is inlined there. Record with psrun -g."
#define DIAG_HIDDEN "hidden", "%s gave %s to their callers."
#define DIAG_NOT_OWN "not-own", "--own-code moved %s from other code to your lines."
#define DIAG_HIDDEN_ALONE "hidden-alone", "%s keep a hidden function, since they have no other " \
        "frame.%s"
#define DIAG_NO_OWN_FRAME "no-own-frame", "%s have no frame in your sources, and stay in other " \
        "code. If it is yours, build it with -g, or name its folder with --own-code=DIR.%s"
#define CLAUSE_RECORD_STACKS " With psrun -g they would go to their callers."
#define DIAG_INVERTED_DEPTH "inverted-depth", "The inverted tree would be too large, so it ends " \
        "after %u levels. Choose a part with --focus, or shorten the stacks with --hide."

/* psprocess: loops. */
#define DIAG_NO_LOOPS "no-loops", "No loop has %g%% of the samples. A lower -t shows lighter " \
        "ones, and --overview where the time goes."
#define DIAG_LOOPS_UNREAD "loops-unread", "No loops were sought in %s of the computing: their machine " \
        "code is not at hand, or is for neither x86-64 nor aarch64."
#define DIAG_LOOPS_WITHOUT_STACKS "loops-without-stacks", "Without stacks, a loop's share leaves " \
        "out its calls of libm and other system libraries. Record with psrun -g."

/* psprocess: names. The argument lists the modules. */
#define DIAG_BINARY_NOT_RECORDED "binary-not-recorded", "psrun could not open the binary, so " \
        "samples are shown by file offset, for %s. Profile again with the file in place and " \
        "readable."
#define DIAG_BINARY_NOT_OPENED "binary-not-opened", "psrun had no descriptor free to open the " \
        "binary, so samples are shown by file offset, for %s. Profile again with a higher " \
        "ulimit -n."
#define DIAG_BINARY_FROM_MEMORY "binary-from-memory", "Only exported functions have names, and " \
        "none has lines, in %s: the file was gone, so psrun copied what was loaded. Leave the " \
        "file in place during the run, or if it has a build ID, give its folder with " \
        "--search-path DIR."
#define DIAG_BINARY_MISSING "binary-missing", "The binary is missing, so samples are shown by " \
        "offset, for %s. Give its new place with -e FILE or --search-path DIR."
#define DIAG_BINARY_CHANGED "binary-changed", "The binary has changed since the run, so samples " \
        "are shown by offset, for %s. Give the build that ran with -e FILE or --search-path DIR, " \
        "or profile again."
#define DIAG_BINARY_UNREADABLE "binary-unreadable", "The binary cannot be read, so samples are " \
        "shown by offset, for %s. Give a sound copy with -e FILE or --search-path DIR."
#define DIAG_OTHER_EXECUTABLE "other-executable", "The file given with -e was not used, as it is " \
        "not the build that ran as %s. Give that build."
#define DIAG_BINARY_UNVERIFIED "binary-unverified", "The file given with -e has no build ID, and " \
        "only its size shows it to be %s. Link with -Wl,--build-id to have it checked."
#define DIAG_OTHER_DEBUG_FILE "other-debug-file", "A debug file that does not match was refused " \
        "for %s. Give the matching one with --search-path DIR."
#define DIAG_DOWNLOAD_FAILED "download-failed", "--debuginfod got no answer for %s. Check " \
        "DEBUGINFOD_URLS and the network, and that DEBUGINFOD_CACHE_PATH can be written."
#define DIAG_STRANGE_COMPRESSION "strange-compression", "The debug information is compressed by a " \
        "method that this psprocess's libraries lack, so lines are missing, for %s. Run objcopy " \
        "--decompress-debug-sections on it where it was built."
#define DIAG_SYMBOLS_NO_MEMORY "symbols-no-memory", "psprocess ran out of memory, so lines are " \
        "missing, for %s. Raise ulimit -v, or make the report where there is more."
#define DIAG_READER_FAILED "reader-failed", "libdw did not get through the debug information, so " \
        "lines are missing, for %s. Try --lines bfd."
#define DIAG_BFD_FAILED "bfd-failed", "BFD did not get through the debug information, so lines " \
        "are missing, for %s. Try without --lines bfd."
#define DIAG_DWARF_UNREADABLE "dwarf-unreadable", "The debug information is damaged, so lines " \
        "are missing, for %s. Rebuild or reinstall it."
#define DIAG_SHARED_DWARF_MISSING "shared-dwarf-missing", "Inline chains are missing, as the " \
        "DWARF that dwz moved out was not found, for %s. Give its folder with --search-path DIR."
#define DIAG_SPLIT_DWARF_MISSING "split-dwarf-missing", "Inline chains are missing, as split " \
        "DWARF was not found or is of another build, for %s. Give the folder of its .dwo files " \
        "or its .dwp with --search-path DIR."
#define DIAG_BFD_NO_SPLIT_DWARF "bfd-no-split-dwarf", "Inline chains are missing, as BFD does " \
        "not read split DWARF, for %s. Leave out --lines bfd."
#define DIAG_GO_TABLE_ONLY "go-table-only", "Inline chains are missing, as there is only Go's " \
        "own table of lines, for %s. A build without -ldflags '-s -w' has them."
#define DIAG_STRIPPED "stripped", "Functions are named by their start, for want of symbols, in " \
        "%s. Give the unstripped file, or its debug file, with --search-path DIR."
#define DIAG_NO_LINES "no-lines", "There is no line information for %s. Building with -g gives " \
        "lines, as does a library's debug package."
#define DIAG_ASSEMBLY_LINES "assembly-lines", "There is no line information for code that has no " \
        "unwind rules either, as is usual in assembly, in %s. --disasm FUNC shows its samples by " \
        "instruction."
#define DIAG_NO_SYMBOL "no-symbol", "Neither a symbol nor an unwind table covers some code, " \
        "which is shown by offset, in %s. Use an unstripped build; in assembly, give functions a " \
        ".size."
/* The same for the distribution's files, with one of the clauses: */
#define DIAG_PACKAGE_STRIPPED "package-stripped", "Functions are named by their start, for want " \
        "of symbols, in %s. %s"
#define DIAG_PACKAGE_NO_LINES "package-no-lines", "There is no line information for %s. %s"
#define DIAG_PACKAGE_NO_SYMBOL "package-no-symbol", "Neither a symbol nor an unwind table covers " \
        "some code, which is shown by offset, in %s. %s"
#define CLAUSE_DEBUG_PACKAGE "Install the distribution's debug package, or unpack it and give " \
        "its usr/lib/debug with --search-path DIR"
#define CLAUSE_OR_DEBUGINFOD ", or try --debuginfod"
#define DIAG_FOLDED "folded", "Some functions share one copy of their code, whose samples go by " \
        "one of the names: %s. Unless they are aliases, linking without --icf, or compiling with " \
        "gcc's -fno-ipa-icf, parts them."

/* psprocess: the samples and the views. */
#define DIAG_SKID_EXACT "skid-exact", "--skid moved no samples of %s, as they are exact."
#define DIAG_SKID_MOVED "skid-moved", "--skid moved %" PRIu64 " of the %" PRIu64 " samples of %s " \
        "back to the %s in their basic block."
#define DIAG_HEAVIEST_GROUPS "heaviest-groups", "Only the heaviest of the %zu have tables of " \
        "their own here; --only %s=VALUE shows any one in full."
#define DIAG_WORKERS_SHARED "workers-shared", "%" PRIu64 " samples of OpenMP workers (%.2f%%) " \
        "are in regions with several callers, and their times don't tell which. They are shared " \
        "as the opening thread's samples are, so these callers' inclusive costs are estimates."
#define DIAG_WORKERS_UNJOINED "workers-unjoined", "%" PRIu64 " samples of OpenMP workers " \
        "(%.2f%%) lack the callers of their region, as the thread that opened it has no whole " \
        "stack there. Run longer, and keep that thread if you give --only."
#define DIAG_SIZES_DIFFER "sizes-differ", "These jobs have from %" PRId32 " to %" PRId32 " " \
        "ranks, so there is no balance or efficiency of them all. --scaling compares them."
#define DIAG_ACTIVITY_WITHOUT_STACKS "activity-without-stacks", "Without call stacks there are " \
        "no call sites, and what a run-time does in libc may count for another activity. Record " \
        "with psrun -g."
#define DIAG_WAITS_WITHOUT_STACKS "waits-without-stacks", "Without call stacks, waiters and " \
        "holders have no callers. Record with psrun --wall -g."
#define DIAG_SCALING_LOOKS_WEAK "scaling-looks-weak", "The work grew about as much as the runs " \
        "did. If the problem grew with them, add --weak."
#define DIAG_MAPPED_LOSES "mapped-loses", "A mapped profile has only each document's samples by " \
        "line. This one drops %sthe instructions and any times. Keep psrun's documents for those."
#define DIAG_SIGNALED "signaled", "The run was cut short by signal %d (%s). The report covers it " \
        "up to then%s."
#define CLAUSE_LET_FINISH "; let it finish for a profile of the whole"
#define DIAG_SMALL_HEAP "small-heap", "The heap is small beside the %s between its samples, so " \
        "peak and leaked are rough. Lower psrun --heap-interval; 1 makes them exact."
#define DIAG_ALLOCATION_SLOWED "allocation-slowed", "The heap had %.0f samples a CPU-second, which " \
        "slows allocation, so the CPU's profile overstates it. Raise psrun --heap-interval, or " \
        "time the program without --heap."
#define DIAG_FEW_SAMPLES "few-samples", "Too few samples of %s (%" PRIu64 ") for reliable " \
        "shares. Run longer, merge several runs, or sample more often (--rate, -t)."
#define DIAG_LOST_SAMPLES "lost-samples", "%" PRIu64 " sample%s of %s (%.2f%%) were lost when a " \
        "buffer overflowed, and are in no table. Sample less often (--rate, -t)."
#define DIAG_UNKNOWN_SAMPLES "unknown-samples", "%.2f%% of %s has no name; --unknown shows " \
        "where, and why."
#define DIAG_UNSAMPLED_TIME "unsampled-time", "%.2f s of CPU time (%.1f%%) was not sampled. %s"
#define DIAG_IN_SOME_DOCUMENTS "in-some-documents", "In %" PRIu32 " of %zu documents: %s"
#define DIAG_STACKS_CUT "stacks-cut", "%" PRIu64 " of %" PRIu64 " stacks (%.2f%%) were cut " \
        "short, so their outer callers are undercounted: %s."
#define DIAG_EMPTY_TOO_SHORT "empty-too-short", "There are no samples of %s: the run ended after " \
        "%.3f s, too soon for a sample. Give it more work, or sample more often (--rate, -t)."
#define DIAG_EMPTY_WAITED "empty-waited", "There are no samples of %s: the program mostly " \
        "waited, and used %.3f s of CPU time in %.3f s. psrun --wall shows where it waits."
#define DIAG_EMPTY "empty", "There are no samples of %s, at a period of %" PRIu64 " in domain " \
        "%s. A lower period, with psrun -t, takes more."
#define DIAG_EMPTY_UNMEASURED "empty-unmeasured", "There are no samples of %s. The notes that " \
        "follow say why."
/* The causes of cut stacks, each after its number of samples: */
#define CLAUSE_CUT_COPY "where the copy of the stack ended"
#define CLAUSE_CUT_PERF_LIMIT "beyond the 64 KB that class perf can copy"
#define CLAUSE_CUT_AGENT_LIMIT "beyond what the agent copies, which is 2 MB of a thread's stack " \
        "and 64 KB of a fiber's"
#define CLAUSE_CUT_LIMIT "beyond the most that their class copies"
#define CLAUSE_CUT_UNREADABLE "where the rest of the stack could not be read"
#define CLAUSE_CUT_DEPTH "at the limit of depth (their innermost frames are kept)"
#define CLAUSE_CUT_RULES "in code whose frame neither unwinding rules nor its instructions gave"
#define CLAUSE_CUT_GENERATED "in generated code whose frame could not be worked out"
#define CLAUSE_CUT_UNMAPPED "at an address in no known code"
#define CLAUSE_CUT_REGISTERS "for want of a register, as Linux shows few of a blocked thread's"
#define CLAUSE_CUT_AT_START "only in the start-up code above main or a thread's function"
/* Their remedies: */
#define CLAUSE_COPY_MORE "raise psrun --stack-bytes, up to 65528"
#define CLAUSE_USE_AGENT "for a dynamically linked program, use --class papi or itimer"
#define CLAUSE_KEEP_POINTERS "build it and its callers with -fno-omit-frame-pointer, for class perf"
#define CLAUSE_PERHAPS_KEEP_POINTERS "if it is C, C++ or Fortran, " CLAUSE_KEEP_POINTERS
#define CLAUSE_ADD_TABLES "build it with -fasynchronous-unwind-tables"
#define CLAUSE_PERHAPS_ADD_TABLES "if it is C, C++ or Fortran, " CLAUSE_ADD_TABLES
#define CLAUSE_ADD_CFI "describe the frame with .cfi directives"
#define CLAUSE_JAVA_FRAMES "run java with -XX:+PreserveFramePointer"

/* psprocess: run-times that have named nothing. */
#define DIAG_PYTHON_NAMELESS "python-nameless", "Python's interpreter is hot, and the Python " \
        "functions that it runs have no names. Record with psrun -g python -X perf, or set " \
        "PYTHONPERFSUPPORT=1; psprocess --hide-interpreter then leaves out its own frames."
#define DIAG_PYTHON_TOO_OLD "python-too-old", "Python's interpreter is hot, and this version " \
        "cannot name the Python functions that it runs. Python 3.12 and later can: record with " \
        "psrun -g python -X perf."
#define DIAG_JAVA_NAMELESS "java-nameless", "Java's compiled methods have no names. Run java, 17 " \
        "or later, with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, and let it exit " \
        "during the run."
#define DIAG_NODE_NAMELESS "node-nameless", "JavaScript's compiled functions have no names. Run " \
        "node with --perf-basic-prof."

/* psprocess --unknown. The argument is the cause's name. */
#define DIAG_UNKNOWN_ANONYMOUS "unknown-anonymous", "Unknown samples, %s: have the JIT compiler " \
        "write a perf-PID.map file, as node --perf-basic-prof and java -XX:+DumpPerfMapAtExit do."
#define DIAG_UNKNOWN_BINARY_MISSING "unknown-binary-missing", "Unknown samples, %s: say where it " \
        "is with -e or --search-path."
#define DIAG_UNKNOWN_BINARY_CHANGED "unknown-binary-changed", "Unknown samples, %s: give the " \
        "build that ran with -e or --search-path, or profile again without --no-keep-binaries."
#define DIAG_UNKNOWN_BINARY_UNREADABLE "unknown-binary-unreadable", "Unknown samples, %s: give a " \
        "sound, readable copy with -e or --search-path."
#define DIAG_UNKNOWN_NO_SYMBOL "unknown-no-symbol", "Unknown samples, %s: where the module is " \
        "stripped, give its debug file with --search-path DIR."
#define DIAG_UNKNOWN_MAPPING_LOST "unknown-mapping-lost", "Unknown samples, %s: sample less often " \
        "(--rate, -t), so that no record is dropped."
#define DIAG_UNKNOWN_UNMAPPED "unknown-unmapped", "Unknown samples, %s: psrun never learnt what " \
        "code was at these addresses."
#define DIAG_UNKNOWN_KERNEL_HIDDEN "unknown-kernel-hidden", "Unknown samples, %s: run psrun as a " \
        "user who may read the addresses in /proc/kallsyms; see kernel.kptr_restrict."
#define DIAG_UNKNOWN_OUTSIDE "unknown-outside", "Unknown samples, %s: run psrun on the host to " \
        "see into them."

/* psprocess --diff. */
#define DIAG_GATE_NAMELESS "gate-nameless", "--fail-above passed over functions that seem to " \
        "have grown, but may only have moved: the base has enough code without a name to account " \
        "for them. Give both sides binaries with symbols."
#define DIAG_GATE_BLUNT "gate-blunt", "--fail-above %g could have seen no growth of %s under " \
        "%.0f%%, as %s."
#define CLAUSE_BLUNT_SPREAD "the runs vary too much. Give each side more runs, on a quieter machine"
#define CLAUSE_BLUNT_SAMPLES "there are too few samples. Run longer, or give each side a folder " \
        "of five runs with one period"
#define DIAG_GATE_WAITING "gate-waiting", "A run's elapsed time grew from %.2f to %.2f s, which " \
        "its CPU time does not account for. --fail-above sees no waiting, unless both sides are " \
        "recorded with psrun --wall."
#define DIAG_UNFAIR "unfair", "The sides may not have done the same work: %s."
#define DIAG_CPU_TIME_UNSEEN "cpu-time-unseen", "A run's CPU time changed by %+.3f s, and the " \
        "tables have %+.3f s of that. Its time in the kernel changed by %+.3f s."
#define DIAG_BASE_LACKS_EVENT "base-lacks-event", "The base did not sample %s, so it is not " \
        "compared."
#define DIAG_ONLY_BASE_HAS_EVENT "only-base-has-event", "Only the base sampled %s, so it is not " \
        "compared."
#define DIAG_IN_BASE "in-base", "In the base: %s"
#define DIAG_ONE_RUN "one-run", "With one run a side, \"real\" means only that sampling cannot " \
        "explain a change. Runs also vary among themselves; to allow for that, give each side as " \
        "a folder of three or more runs."
#define DIAG_CYCLES_AS_TIME "cycles-as-time", "To compare with a clock, %s became CPU time at " \
        "%.2f GHz: the cycles sampled over the time charged. That is an estimate; for a " \
        "measurement, record both sides with psrun -e cpu-clock."

/* psprocess: counting documents. */
#define DIAG_METRIC_LACKS_VALUE "metric-lacks-value", "The metric %s is left out, since there is " \
        "no value for %s. Check the spelling, or count that event with psrun --count -e."
#define DIAG_METRIC_DIVIDES_BY_ZERO "metric-divides-by-zero", "The metric %s is left out, since " \
        "it divides by zero."
#define DIAG_PERFSUITE_ZERO "perfsuite-zero", "PerfSuite writes 0 for a multiplexed event that " \
        "never got a counter, so a 0 above may mean not counted. Count fewer events, or a longer " \
        "run."
#define DIAG_NOT_COUNTED "not-counted", "An event that is not counted never got a counter. Count " \
        "fewer events at a time, or a longer run."
#define DIAG_PARTLY_COUNTED "partly-counted", "%s was counted in %u of the %zu documents, and " \
        "its figures are of those alone."

/* clang-format on */

#endif
