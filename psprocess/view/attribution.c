/* IDs and names that follow from the stacks' contexts and their own frames. */
#include "psprocess/view/attribution.h"

#include <inttypes.h>

#include "psprocess/symbols/function_name.h"
#include "psprocess/view/rows.h"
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

static const char *short_label_of(const struct report *report, const struct frame *frame)
{
        return report->short_labels[frame->function];
}

/* Of a node that no run-time claims. A frame without a file may be the user's, built without -g. */
static struct own_place place_in_program(const struct report *report, uint32_t stack)
{
        const struct profile *profile = report->profile;
        const struct location *location = stack_location(profile, stack);
        const struct frame *frames = innermost_frame(profile, location);
        const struct frame *holder = outermost_frame(profile, location);
        uint32_t parent = profile->stacks.items[stack].parent;

        for (uint32_t i = 0; i < location->frame_count; i++)
                if (frames[i].is_own)
                        return (struct own_place){
                                stack, location->first_frame + i,
                                .callee = i ? short_label_of(report, &frames[i - 1]) : NULL};
        if (parent == NO_INDEX || !profile->frames.items[report->own_places[parent].frame].is_own ||
            (!holder->file && !profile->modules.items[location->module].is_system))
                return (struct own_place){stack, location->first_frame};

        struct own_place place = report->own_places[parent];

        /* A template goes by the name that the user wrote, and a library by its hot function. */
        if (!place.callee || location->module != stack_location(profile, place.node)->module)
                place.callee = short_label_of(report, holder);
        return place;
}

static struct own_place find_place(const struct report *report, uint32_t stack)
{
        const struct stack_context *context = &report->profile->contexts.items[stack];

        if (context->owner == NO_INDEX)
                return (struct own_place){stack,
                                          stack_location(report->profile, stack)->first_frame};
        if (context->owner == stack)
                return place_in_program(report, stack);

        struct own_place place = report->own_places[context->owner];

        place.callee = place.callee ?: context->call ?: stack_location(report->profile, context->owner)->callee;
        return place;
}

void owners_find(struct report *report)
{
        const struct profile *profile = report->profile;
        GUARD(table_deinit) struct table sites = id_table(2 * sizeof(uint64_t));

        free(report->own_places);
        free(report->owners);
        report->own_places = alloc_zeroed(profile->stacks.count, sizeof(*report->own_places));
        report->owners = alloc_zeroed(profile->stacks.count, sizeof(*report->owners));
        for (uint32_t stack = 0; stack < profile->stacks.count; stack++) {
                struct own_place place = find_place(report, stack);
                const struct frame *frame = &profile->frames.items[place.frame];
                uint32_t location = profile->stacks.items[place.node].location;
                uint32_t owner = frame->is_own ? report->representatives[frame->function]
                                               : report->row_ids[SUMMARY_FUNCTION][location];
                uint64_t line[] = {(uintptr_t)frame->file, (uint64_t)owner << 32 | frame->line};

                if (place.node == stack)
                        place.site = id_of_key(
                                &sites, frame->line ? line : (uint64_t[]){location, 0}, stack);
                report->own_places[stack] = place;
                report->owners[stack] = owner;
        }
}

const char *site_label(const struct report *report, uint32_t stack)
{
        return frame_label(report, report->short_labels[report->owners[stack]],
                           stack_location(report->profile, report->own_places[stack].node),
                           own_frame(report, stack));
}

const char *site_brief(const struct report *report, uint32_t stack)
{
        const struct frame *place = own_frame(report, stack);

        if (place->line && place->file)
                return names_printf(&report->profile->names, "at %s:%" PRIu32,
                                    text_base_name(place->file), place->line);
        return names_printf(&report->profile->names, "in %s",
                            report->short_labels[report->owners[stack]]);
}

const char *brief_name(const struct report *report, const char *label)
{
        return strlen(label) > BRIEF_NAME_BYTES
                       ? function_short_name(&report->profile->names, label)
                       : label;
}
