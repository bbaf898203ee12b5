/* A whole run has its documents' totals, and a range of time its share of their series. */
#include "psprocess/view/transfers.h"

#include <math.h>
#include <sys/param.h>

static uint64_t part_of(const struct usage_span *span, enum usage_kind kind, double share)
{
        return (uint64_t)fmin(round((double)span->values[kind] * share), 0x1p62);
}

static void add_range(const struct timeline *timeline, const struct time_axis *axis,
                      struct transfers *sum)
{
        vec_each(span, &timeline->usage) {
                uint64_t start_us = timeline->offset_us + span->start_us;
                uint64_t end_us = MAX(timeline->offset_us + span->end_us, start_us + 1);
                double share = (double)saturating_sub(MIN(end_us, axis->to_us),
                                                      MAX(start_us, axis->from_us)) /
                               (double)(end_us - start_us);

                transfers_add(sum, (struct transfers){part_of(span, USAGE_READ_BYTES, share),
                                                      part_of(span, USAGE_WRITTEN_BYTES, share),
                                                      part_of(span, USAGE_READ_CALLS, share),
                                                      part_of(span, USAGE_WRITE_CALLS, share)});
        }
}

struct transfers transfers_measure(const struct report *report)
{
        const struct request *request = report->request;
        struct transfers sum = {0};

        if (request->cuts_stacks || (request->has_range && request->cuts_threads))
                return sum;
        vec_each(document, &report->profile->documents) {
                if (request->has_range)
                        add_range(&document->timeline, &report->axis, &sum);
                else
                        transfers_add(&sum, document->transfers);
        }
        return sum;
}

const char *transfers_describe(const struct report *report, const char *noun, uint64_t calls,
                               uint64_t bytes)
{
        double runs = (double)report->profile->runs.count;
        double count = fmax(1, round((double)calls / runs));

        if (calls == 0)
                return names_printf(&report->profile->names, "no %ss", noun);
        if (count == 1)
                return names_printf(&report->profile->names, "1 %s of %s", noun,
                                    number_size_text((double)bytes / (double)calls).text);
        return names_printf(&report->profile->names, "%.0f %ss of %s (%s)", count, noun,
                            number_size_text((double)bytes / (double)calls).text,
                            number_size_text((double)bytes / runs).text);
}
