/* The time axis alone, for a format that shows the timed samples themselves. */
#include "psprocess/view/report.h"

static void append_bound(text_buffer *text, const char *flag, uint64_t time_us)
{
        text_printf(text, "%s%s %.6f", text->count ? " " : "", flag,
                    (double)time_us / US_PER_SECOND);
        while (text->items[text->count - 1] == '0')
                text->count--;
        text->count -= text->items[text->count - 1] == '.';
}

const char *range_flags(struct names *names, uint64_t from_us, uint64_t to_us)
{
        AUTO_VEC text_buffer text = {0};

        if (from_us || !to_us)
                append_bound(&text, "--from", from_us);
        if (to_us)
                append_bound(&text, "--to", to_us);
        return names_intern(names, text_string(&text));
}

static bool build(struct report *report, const char *argument, struct error *err)
{
        (void)report, (void)argument, (void)err;
        return true;
}

const struct view timed_samples_view = {.needs = NEEDS_TIMES | NEEDS_TEAMS, .build = build};
