/* IDs and names that follow from the stacks' contexts. None depends on inline chains, which only
 * some formats look up. */
#include "psprocess/view/attribution.h"

#include <inttypes.h>

#include "psprocess/symbols/function_name.h"
#include "psprof/text.h"

#define BRIEF_NAME_BYTES 40

bool *sets_with(const struct profile *profile, enum label label, unsigned values)
{
        bool *sets = alloc_zeroed(profile->label_sets.count, sizeof(*sets));

        for (uint32_t set = 0; set < profile->label_sets.count; set++) {
                uint32_t value = label_value_of(profile, set, label);

                sets[set] = value != NO_INDEX && values & (1U << value);
        }
        return sets;
}

void owners_find(struct report *report)
{
        const struct profile *profile = report->profile;

        report->owners = alloc_zeroed(profile->stacks.count, sizeof(*report->owners));
        for (uint32_t stack = 0; stack < profile->stacks.count; stack++) {
                uint32_t owner = profile->contexts.items[stack].owner;

                report->owners[stack] =
                        report->row_ids[SUMMARY_FUNCTION]
                                       [profile->stacks.items[owner == NO_INDEX ? stack : owner]
                                                .location];
        }
}

static const struct frame *place_of(const struct report *report, uint32_t location)
{
        return innermost_frame(report->profile, &report->profile->locations.items[location]);
}

uint32_t site_of(const struct report *report, uint32_t stack)
{
        uint32_t location = report->profile->stacks.items[stack].location;

        return place_of(report, location)->line ? report->row_ids[SUMMARY_LINE][location]
                                                : location;
}

const char *site_label(const struct report *report, uint32_t location)
{
        struct profile *profile = report->profile;
        const struct location *call = &profile->locations.items[location];
        const struct function *holder =
                &profile->functions.items[outermost_frame(profile, call)->function];
        const struct frame *place = place_of(report, location);
        const char *name = report->function_labels[report->row_ids[SUMMARY_FUNCTION][location]];

        if (place->line)
                return names_printf(&profile->names, "%s:%s:%" PRIu32, name, place->file ?: "??",
                                    place->line);
        /* By its return address. */
        if (holder->size && holder->symbol)
                return names_printf(&profile->names, "%s+0x%" PRIx64, name,
                                    call->address + 1 - holder->start);
        return names_printf(&profile->names, "%s at 0x%" PRIx64, name, call->address + 1);
}

const char *site_brief(const struct report *report, uint32_t location)
{
        const struct frame *place = place_of(report, location);

        if (place->line && place->file)
                return names_printf(&report->profile->names, "at %s:%" PRIu32,
                                    text_base_name(place->file), place->line);
        return names_printf(
                &report->profile->names, "in %s",
                brief_name(report,
                           report->function_labels[report->row_ids[SUMMARY_FUNCTION][location]]));
}

const char *brief_name(const struct report *report, const char *label)
{
        return strlen(label) > BRIEF_NAME_BYTES
                       ? function_short_name(&report->profile->names, label)
                       : label;
}
