/* What psprocess says of names, stacks and views. */
#ifndef PSPROF_DIAGNOSTICS_VIEWS_H
#define PSPROF_DIAGNOSTICS_VIEWS_H

/* clang-format off */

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

/* psprocess: what a large HTML report leaves out. */
#define DIAG_PAGE_TREE "page-tree", "To keep this page small, %zu light nodes of the call tree " \
        "are folded into frames named (other), in which up to %.1f%% of the stacks end. The tables " \
        "and the other frames' widths are exact; the inverted graph, searches, callers and " \
        "callees miss what is folded. psprocess --tree and --format folded have every node, and " \
        "--focus makes a page of a part."
#define DIAG_PAGE_ROWS "page-rows", "To keep this page small, its tables and lists end after %zu " \
        "rows, and (other) has the rest of those that add up. psprocess --format json has every row."
#define DIAG_PAGE_CODE "page-code", "To keep this page small, the code of some functions or " \
        "loops is left out, %zu in all. psprocess --disasm FUNCTION, --source FUNCTION and " \
        "--loops show it."
#define DIAG_PAGE_GROUPS "page-groups", "This page names only the heaviest and the lightest %s, " \
        "and outlines the load of all %zu. psprocess --by %s --top %zu lists each."
#define DIAG_PAGE_THREADS "page-threads", "The timeline does not have every thread apart, so a " \
        "range of time has no balance here. Give psprocess its --from and --to."
#define DIAG_PAGE_TIMES "page-times", "To keep this page small, its timeline has one in about " \
        "%llu samples. psprocess --from and --to use every one that has a time."
#define DIAG_PAGE_TEXT "page-text", "To keep this page small, names and other texts are cut " \
        "after %zu bytes. psprocess --format json has them whole."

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
#define DIAG_BALANCE_OF_RUNS "balance-of-runs", "The balance is of each rank's sum over %" PRIu32 \
        " runs. Within one run, an even load would save %.3f s on average."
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
#define DIAG_SCALING_OF_PART "scaling-of-part", "The run times and speed-ups are of the whole " \
        "runs. The costs, and the threads that make a size, are those that %s keeps."
#define DIAG_SCALING_LOOKS_WEAK "scaling-looks-weak", "The work grew about as much as the runs " \
        "did. If the problem grew with them, add --weak."
#define DIAG_MAPPED_LOSES "mapped-loses", "A mapped profile has only each document's samples by " \
        "line. This one drops %sthe instructions and any times. psprocess --pack keeps them."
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
#define DIAG_LOST_SAMPLES "lost-samples", "%" PRIu64 " sample%s of %s (%.2f%%) %s lost when a " \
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
