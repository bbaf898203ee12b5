/* --unknown: where the unresolved samples are, and why. */
#include "psprocess/view/rows.h"

static const struct named_cause {
        const char *name;
        struct wording remedy;
} causes[UNKNOWN_CAUSE_COUNT] = {
        [UNKNOWN_ANONYMOUS] = {"anonymous code", {DIAG_UNKNOWN_ANONYMOUS}},
        [UNKNOWN_BINARY_MISSING] = {"missing binary", {DIAG_UNKNOWN_BINARY_MISSING}},
        [UNKNOWN_BINARY_CHANGED] = {"changed binary", {DIAG_UNKNOWN_BINARY_CHANGED}},
        [UNKNOWN_BINARY_UNREADABLE] = {"unreadable binary", {DIAG_UNKNOWN_BINARY_UNREADABLE}},
        [UNKNOWN_NO_SYMBOL] = {"no symbol", {DIAG_UNKNOWN_NO_SYMBOL}},
        [UNKNOWN_MAPPING_LOST] = {"lost mapping records", {DIAG_UNKNOWN_MAPPING_LOST}},
        [UNKNOWN_KERNEL_HIDDEN] = {"hidden kernel addresses", {DIAG_UNKNOWN_KERNEL_HIDDEN}},
        [UNKNOWN_OUTSIDE] = {"processes outside the PID namespace", {DIAG_UNKNOWN_OUTSIDE}},
};

/* Lost records are blamed only if some were lost. */
static struct named_cause name_cause(const struct profile *profile, enum unknown_cause cause)
{
        if (cause == UNKNOWN_MAPPING_LOST &&
            !diagnostics_have(&profile->run_diagnostics, (struct wording){DIAG_MAPPINGS_LOST}))
                return (struct named_cause){"no known mapping", {DIAG_UNKNOWN_UNMAPPED}};
        return causes[cause];
}

static struct row describe_cause(struct report *report, const struct result_row *found)
{
        struct profile *profile = report->profile;
        struct named_cause cause = name_cause(profile, found->id);

        diagnostics_add(&profile->diagnostics, &profile->names,
                        diagnostic_fill(&profile->names, cause.remedy, cause.name));
        return row_labelled(cause.name);
}

static struct row describe_region(struct report *report, const struct result_row *found)
{
        struct profile *profile = report->profile;
        const struct location *location = &profile->locations.items[found->id];
        uint64_t start = location->address / REGION_BYTES * REGION_BYTES;

        return row_labelled(names_printf(&profile->names, "%s: %s 0x%" PRIx64 "-0x%" PRIx64 " (%s)",
                                         profile_owner_title(profile, found->labels, report->split),
                                         profile->modules.items[location->module].path, start,
                                         start + REGION_BYTES - 1,
                                         name_cause(profile, location->unknown).name));
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        const struct profile *profile = report->profile;
        AUTO_FREE uint32_t *by_cause = alloc_zeroed(profile->locations.count, sizeof(uint32_t));
        AUTO_FREE uint32_t *by_region = alloc_zeroed(profile->locations.count, sizeof(uint32_t));
        GUARD(table_deinit) struct table regions = id_table(3 * sizeof(uint64_t));

        (void)argument, (void)err;
        for (uint32_t i = 0; i < profile->locations.count; i++) {
                const struct location *location = &profile->locations.items[i];

                by_cause[i] = by_region[i] = NO_INDEX;
                if (!location->unknown)
                        continue;
                uint64_t region[] = {(uintptr_t)profile->modules.items[location->module].path,
                                     location->address / REGION_BYTES, location->unknown};

                by_cause[i] = location->unknown;
                by_region[i] = id_of_key(&regions, region, i);
        }
        breakdown_add(report, "unknown-cause", "Unknown Samples by Cause", "Cause",
                      (struct query){BY_LOCATION, by_cause}, describe_cause);
        breakdown_add(report, "unknown-region", "Unknown Samples by Region",
                      "Where: Module and 1 MB Region (Cause)",
                      (struct query){BY_LOCATION, by_region, .labels = LABEL_BIT(report->split)},
                      describe_region);
        report->explains_unknown = true;
        return true;
}

const struct view unknown_view = {
        .flag = {.name = "unknown", .help = "where the unresolved samples are, and why"},
        .shows = SHOWS_BREAKDOWNS,
        .split = LABEL_PROCESS,
        .build = build,
};
