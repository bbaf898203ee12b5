/* The parts that the views of a listing have in common. */
#include "psprocess/format/text/listing.h"

#include <inttypes.h>

#include "psprocess/format/text/layout.h"
#include "psprof/text.h"

void text_put_listing_heading(const struct report *report, const struct listing *listing,
                              const char *view, FILE *stream)
{
        const struct profile *profile = report->profile;
        const struct function *function = &profile->functions.items[listing->function];

        layout_section(stream, "%s %s", view, report->function_labels[listing->function]);
        if (function->module != NO_INDEX)
                layout_field(stream, "Module", "%s", profile->modules.items[function->module].path);
        if (function->size)
                layout_field(stream, "Code", "%" PRIu64 " bytes at 0x%" PRIx64, function->size,
                             function->start);
        if (function->file)
                layout_field(stream, "Defined At", "%s:%" PRIu32, function->file, function->line);
        for (size_t i = 0; i < profile->events.count; i++)
                layout_field(stream, i == 0 ? "Function Samples" : "", "%" PRIu64 " (%.2f%% of %s)",
                             listing->weights[i].samples,
                             percent_of((double)listing->weights[i].amount,
                                        (double)report->totals[i].amount),
                             report->event_labels[i]);
}

char *text_line_tag(const struct function *function, const struct instruction *instruction)
{
        if (!instruction->file || !instruction->line)
                return alloc_string("");
        if (instruction->file == function->file)
                return alloc_printf("[%" PRIu32 "]", instruction->line);
        return alloc_printf("[%s:%" PRIu32 "]", text_base_name(instruction->file),
                            instruction->line);
}
