/* A held report has all its samples, and owns what the parser made of it. */
#include "psprocess/read/held.h"

void held_reports_deinit(struct held_reports *held)
{
        vec_each(report, &held->reports)
                parsed_report_deinit(report);
        vec_deinit(&held->reports);
        pack_deinit(&held->pack);
}

bool held_reports_take(void *context, struct parsed_report *report, bool is_last, struct error *err)
{
        struct held_reports *held = context;
        struct parsed_report *copy = held->awaits_more
                                             ? &held->reports.items[held->reports.count - 1]
                                             : vec_push(&held->reports);

        (void)err;
        vec_append(&copy->batches, &report->batches);
        vec_append(&copy->samples, &report->samples);
        held->awaits_more = !is_last;
        if (!is_last)
                return true;
        copy->profile = report->profile;
        copy->document = report->document;
        copy->is_mapped = report->is_mapped;
        report->profile = (struct profile){0};
        if (report->pack) {
                held->pack = *report->pack;
                copy->pack = &held->pack;
                *report->pack = (struct pack){0};
        }
        return true;
}
