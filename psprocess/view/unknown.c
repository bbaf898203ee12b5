/* Where the unresolved samples are, and why. */
#include "psprocess/view/unknown.h"

#include <inttypes.h>

#include "psprocess/analysis/ledger.h"

#define REGION_BYTES (UINT64_C(1) << 20)

static const struct {
        const char *name;
        const char *remedy;
} causes[UNKNOWN_CAUSE_COUNT] = {
        [UNKNOWN_ANONYMOUS] = {"anonymous code",
                               "have the JIT compiler write a perf-PID.map file, as node "
                               "--perf-basic-prof and java -XX:+DumpPerfMapAtExit do"},
        [UNKNOWN_BINARY_MISSING] = {"missing binary", "say where it is with -e or --search-path"},
        [UNKNOWN_BINARY_CHANGED] = {"changed binary",
                                    "give the build that ran with -e or --search-path, or profile "
                                    "again without --no-keep-binaries"},
        [UNKNOWN_BINARY_UNREADABLE] = {"unreadable binary",
                                       "give a sound, readable copy with -e or --search-path"},
        [UNKNOWN_NO_SYMBOL] = {"no symbol", "install the module's debug file, or try --debuginfod"},
        [UNKNOWN_MAPPING_LOST] = {"lost mapping records",
                                  "profile again at a lower --rate, so that no record is dropped"},
        [UNKNOWN_KERNEL_HIDDEN] = {"hidden kernel addresses",
                                   "run psrun as a user who may read the addresses in "
                                   "/proc/kallsyms; see kernel.kptr_restrict"},
        [UNKNOWN_OUTSIDE] = {"processes outside the PID namespace",
                             "run psrun on the host to see into them"},
};

struct weight unknown_total(const struct profile *profile, size_t event)
{
        struct weight total = {0};

        vec_each(tally, &profile->tallies)
                if (tally->event == event && profile->sites.items[tally->site].unknown)
                        weight_add(&total, tally->weight);
        return total;
}

static const char *region_label(struct profile *profile, const struct tally *tally)
{
        const struct site *site = &profile->sites.items[tally->site];
        uint64_t start = site->address & ~(REGION_BYTES - 1);

        return names_printf(&profile->names, "%s: %s 0x%" PRIx64 "-0x%" PRIx64 " (%s)",
                            profile->groups.items[tally->group].label,
                            profile->modules.items[site->module].path, start,
                            start + REGION_BYTES - 1, causes[site->unknown].name);
}

void unknown_add(struct report *report)
{
        struct profile *profile = report->profile;
        GUARD(ledger_deinit) struct ledger by_cause;
        GUARD(ledger_deinit) struct ledger by_region;
        bool seen[UNKNOWN_CAUSE_COUNT] = {0};

        ledger_init(&by_cause, report);
        ledger_init(&by_region, report);
        vec_each(tally, &profile->tallies) {
                enum unknown_cause cause = profile->sites.items[tally->site].unknown;

                if (cause == UNKNOWN_NONE)
                        continue;
                seen[cause] = true;
                weight_add(&ledger_label(&by_cause, causes[cause].name)[tally->event],
                           tally->weight);
                weight_add(&ledger_label(&by_region, region_label(profile, tally))[tally->event],
                           tally->weight);
        }
        ledger_close_breakdown(&by_cause, "unknown-cause", "Unknown Samples by Cause", "Cause");
        ledger_close_breakdown(&by_region, "unknown-region", "Unknown Samples by Region",
                               "Where: Module and 1 MB Region (Cause)");
        for (size_t cause = 0; cause < UNKNOWN_CAUSE_COUNT; cause++)
                if (seen[cause])
                        profile_note(profile, "Unknown samples, %s: %s.", causes[cause].name,
                                     causes[cause].remedy);
}
