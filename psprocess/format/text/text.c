/* The text report: the order of its parts. */
#include "psprocess/format/format.h"
#include "psprocess/format/text/layout.h"
#include "psprocess/format/text/listing.h"
#include "psprocess/format/text/views.h"

static void put_views(const struct report *report, FILE *stream)
{
        const struct request *request = report->request;

        if (request->shows & SHOWS_TIMELINE)
                text_write_timeline(report, stream);
        text_write_balance(report, stream);
        if (report->group_summaries.count)
                text_write_breakdown(report, &report->group_summaries.items[0], stream);
        if (!request_has_view(request)) {
                text_write_figures(report, stream);
                text_write_summaries(report, stream);
        }
        vec_each(breakdown, &report->breakdowns)
                text_write_breakdown(report, breakdown, stream);
        if (request_has_view(request))
                text_write_figures(report, stream);
        if (request->shows & SHOWS_LOOPS)
                text_write_loops(report, stream);
        if (request->shows & SHOWS_TREE)
                text_write_tree(report, stream);
        if (request->shows & SHOWS_SOURCE)
                text_write_source(report, stream);
        if (request->shows & SHOWS_DISASSEMBLY)
                text_write_disassembly(report, stream);
        if (request->shows & SHOWS_STALLS)
                text_write_stalls(report, stream);
        for (size_t i = 1; i < report->group_summaries.count; i++)
                text_write_breakdown(report, &report->group_summaries.items[i], stream);
}

static bool write_text(const struct report *report, FILE *stream, struct error *err)
{
        (void)err;
        if (report->request->shows & SHOWS_OVERVIEW) {
                text_write_overview(report, stream);
                if (report->request->shows == SHOWS_OVERVIEW)
                        return true;
                putc('\n', stream);
        }
        fprintf(stream, "%s\n\n", report->header.title);
        layout_fields(stream, &report->header);
        vec_each(section, &report->sections) {
                layout_section(stream, "%s", section->title);
                layout_fields(stream, section);
        }
        if (report->counts) {
                text_write_counts(report, stream);
        } else if (report->comparisons.items) {
                text_write_comparison(report, request_has_view(report->request), stream);
                if (report->request->shows & SHOWS_DISASSEMBLY)
                        text_write_disassembly_pairs(report, stream);
        } else {
                put_views(report, stream);
        }
        if (report->profile->diagnostics.count)
                layout_section(stream, "Notes");
        vec_each(note, &report->profile->diagnostics)
                layout_line(stream, "- %s", note->text);
        return true;
}

const struct format text_format = {
        .name = "text",
        .shows = SHOWS_ALL,
        .takes_counts = true,
        .takes_comparison = true,
        .holds_notes = true,
        .write = write_text,
};
