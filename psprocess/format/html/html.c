/* The HTML report: one page that holds the JSON report, and the scripts and styles that show it. */
#include <string.h>

#include "psprocess/format/format.h"
#include "psprocess/format/html/page_data.h"
#include "psprof/embed.h"

#define PAGE_BYTES_MAX 10000000
/* Room for the scripts and styles. */
#define CODE_BYTES_MAX 300000

EMBED(html_page_css, "psprocess/format/html/page.css");
EMBED(html_views_css, "psprocess/format/html/views.css");
EMBED(html_timeline_css, "psprocess/format/html/timeline.css");
EMBED(html_report_js, "psprocess/format/html/report.js");
EMBED(html_address_js, "psprocess/format/html/address.js");
EMBED(html_position_js, "psprocess/format/html/position.js");
EMBED(html_selection_js, "psprocess/format/html/selection.js");
EMBED(html_elements_js, "psprocess/format/html/elements.js");
EMBED(html_table_js, "psprocess/format/html/table.js");
EMBED(html_forest_js, "psprocess/format/html/forest.js");
EMBED(html_shape_js, "psprocess/format/html/shape.js");
EMBED(html_flame_layout_js, "psprocess/format/html/flame_layout.js");
EMBED(html_flame_js, "psprocess/format/html/flame.js");
EMBED(html_summaries_js, "psprocess/format/html/summaries.js");
EMBED(html_activity_js, "psprocess/format/html/activity.js");
EMBED(html_scaling_js, "psprocess/format/html/scaling.js");
EMBED(html_overview_js, "psprocess/format/html/overview.js");
EMBED(html_listing_js, "psprocess/format/html/listing.js");
EMBED(html_function_js, "psprocess/format/html/function.js");
EMBED(html_loops_js, "psprocess/format/html/loops.js");
EMBED(html_balance_js, "psprocess/format/html/balance.js");
EMBED(html_counts_js, "psprocess/format/html/counts.js");
EMBED(html_timed_js, "psprocess/format/html/timed.js");
EMBED(html_range_balance_js, "psprocess/format/html/range_balance.js");
EMBED(html_range_listing_js, "psprocess/format/html/range_listing.js");
EMBED(html_range_js, "psprocess/format/html/range.js");
EMBED(html_timeline_grid_js, "psprocess/format/html/timeline_grid.js");
EMBED(html_timeline_bands_js, "psprocess/format/html/timeline_bands.js");
EMBED(html_timeline_chart_js, "psprocess/format/html/timeline_chart.js");
EMBED(html_timeline_brush_js, "psprocess/format/html/timeline_brush.js");
EMBED(html_timeline_js, "psprocess/format/html/timeline.js");
EMBED(html_main_js, "psprocess/format/html/main.js");

/* The policy forbids every request, and any markup made from a string. The nonce is no secret,
 * since a report has the same bytes every time: it is there to shut out inline event handlers. */
static const char page_head[] =
        "<!DOCTYPE html>\n"
        "<html lang=\"en\">\n"
        "<meta charset=\"utf-8\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
        "script-src 'nonce-psprof'; style-src 'nonce-psprof'; base-uri 'none'; "
        "form-action 'none'; require-trusted-types-for 'script'\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<title>psprof report</title>\n"
        "<style nonce=\"psprof\">\n";

static const char page_body[] =
        "</style>\n"
        "<body>\n"
        "<noscript>This report needs JavaScript. Without --format html, psprocess prints it as "
        "text.</noscript>\n";

/* A page in one file cannot import, so its modules are joined into one, without their imports.
 * Their top-level names must therefore differ. */
static void put_module(const char *text, FILE *stream)
{
        for (const char *import; (import = strstr(text, "\nimport "));
             text = strchr(import, ';') + 1)
                fwrite(text, 1, (size_t)(import - text), stream);
        fputs(text, stream);
}

static bool write_html(const struct report *report, FILE *stream, struct error *err)
{
        /* Each comes after those that it imports, and main.js starts the page. */
        const char *const scripts[] = {
                html_report_js,         html_address_js,        html_position_js,
                html_selection_js,      html_elements_js,       html_table_js,
                html_forest_js,         html_shape_js,          html_flame_layout_js,
                html_flame_js,          html_summaries_js,      html_activity_js,
                html_scaling_js,        html_overview_js,       html_listing_js,
                html_function_js,       html_loops_js,          html_balance_js,
                html_counts_js,         html_timed_js,          html_range_balance_js,
                html_range_listing_js,  html_range_js,          html_timeline_grid_js,
                html_timeline_bands_js, html_timeline_chart_js, html_timeline_brush_js,
                html_timeline_js,       html_main_js,
        };

        fprintf(stream, "%s%s%s%s%s", page_head, html_page_css, html_views_css, html_timeline_css,
                page_body);
        if (!page_data_write(report, PAGE_BYTES_MAX - CODE_BYTES_MAX, stream, err))
                return false;
        fputs("<script type=\"module\" nonce=\"psprof\">\n", stream);
        for (size_t i = 0; i < ARRAY_COUNT(scripts); i++)
                put_module(scripts[i], stream);
        fputs("</script>\n</body>\n</html>\n", stream);
        return true;
}

const struct format html_format = {
        .name = "html",
        .includes = {&whole_tree_view, &balance_view, &hot_code_view, &frame_changes_view,
                     &activity_view, &waits_view, &loops_view, &overview_view, &numbers_view,
                     &timed_samples_view},
        .shows = SHOWS_ALL,
        .takes_counts = true,
        .takes_comparison = true,
        .holds_notes = true,
        .write = write_html,
};
