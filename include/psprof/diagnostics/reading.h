/* What psprocess says of the documents and their times. */
#ifndef PSPROF_DIAGNOSTICS_READING_H
#define PSPROF_DIAGNOSTICS_READING_H

/* clang-format off */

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
#define DIAG_FILE_SKIPPED "file-skipped", "--keep-going left out %s: %s."
#define DIAG_MORE_FILES_SKIPPED "more-files-skipped", "--keep-going left out %zu files in all. " \
        "psprocess --validate on the documents names each."

/* psprocess: packs. */
#define DIAG_PARTS_MISSING "parts-missing", "%s of %" PRIu32 " %s missing, with %" PRIu64 " of " \
        "the %" PRIu64 " files that the launcher's tasks shared. Give psprocess every part, or " \
        "pack again."
#define DIAG_POOLED "pooled", "The pack keeps %zu extreme documents whole%s, and pools the " \
        "stacks of the other %zu. The tables are of all. To see a pooled rank or host alone, or " \
        "the balance under a filter, give psprocess psrun's documents."
#define DIAG_POOL_CUT "pool-cut", "The pack has each pooled rank's totals only for the whole " \
        "run, without filters or further rules, so balance and efficiency are unknown here. Give " \
        "psprocess psrun's documents for those."
#define DIAG_POOL_LACKS_SPREADS "pool-lacks-spreads", "The pack has the spread of functions and " \
        "call sites only by rank, for one document a rank and with no frames hidden or inlined, " \
        "so it is left out here. Give psprocess psrun's documents for it."
#define DIAG_PACKED_WITH_SKID "packed-with-skid", "The samples were corrected for skid " \
        "when they were packed."
#define DIAG_LINES_AS_PACKED "lines-as-packed", "Files and lines are those that %s gave when " \
        "the pack was made. For the other reader, give --lines to psprocess --pack."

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

/* clang-format on */

#endif
