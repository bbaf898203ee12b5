/* Mapped profiles. The model's writer does the work. */
#include "psprocess/format/format.h"

static bool write_xml(const struct report *report, FILE *stream, struct error *err)
{
        return profile_write_mapped(report->profile, &report->mapped_lines,
                                    report_exported_events(report), report->request->combine,
                                    stream, err);
}

const struct format xml_format = {
        .name = "xml",
        .includes = {&mapped_lines_view},
        .write = write_xml,
};
