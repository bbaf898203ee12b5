/* The progress line. */
#include "psprof/progress.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "psprof/clock.h"
#include "psprof/text.h"

#define QUIET_START_NS NS_PER_SECOND
#define REDRAW_NS (100 * NS_PER_MS)
#define ERASE_LINE "\r\033[K"

static uint64_t next_draw_ns;
static bool shown;

/* A job in the background must not draw over the shell's prompt. */
static bool may_draw(void)
{
        const char *terminal = getenv("TERM");
        pid_t foreground = tcgetpgrp(STDERR_FILENO);

        return isatty(STDERR_FILENO) && (foreground <= 0 || foreground == getpgrp()) &&
               !(terminal && strcmp(terminal, "dumb") == 0);
}

void progress_show(const char *format, ...)
{
        uint64_t now_ns = clock_now_ns();

        if (!next_draw_ns)
                next_draw_ns = now_ns + QUIET_START_NS;
        if (now_ns < next_draw_ns)
                return;
        next_draw_ns = now_ns + REDRAW_NS;
        if (!may_draw())
                return;

        AUTO_VEC text_buffer raw = {0};
        AUTO_VEC text_buffer line = {0};
        struct winsize window = {0};

        text_printf(&raw, "%s: ", program_invocation_short_name);
        text_printf_rest(&raw, format);
        text_append_printable(&line, text_string(&raw));
        /* A line that wraps cannot be erased. */
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
        fprintf(stderr, ERASE_LINE "%.*s", window.ws_col ? window.ws_col - 1 : 79,
                text_string(&line));
        shown = true;
}

void progress_clear(void)
{
        if (shown)
                fputs(ERASE_LINE, stderr);
        shown = false;
}
