/* psprocess makes the overview. A rank sees only its own documents, so it gives the command
 * instead. */
#include "psrun/session/overview.h"

#include <sys/stat.h>
#include <unistd.h>

#include "psrun/output/reporter.h"

static const char *view_flag(const struct session *session)
{
        return session->plan.measurement.counting ? "--brief" : "--overview";
}

static void tell_command(const struct session *session)
{
        const struct file_names *names = &session->publisher.file_names;
        const char *output = session->options->output;
        AUTO_VEC text_buffer pattern = {0};
        AUTO_VEC text_buffer operand = {0};
        struct stat status;

        if (output && stat(output, &status) == 0 && S_ISDIR(status.st_mode)) {
                text_append_shell_word(&operand, output);
        } else {
                for (const char *at = names->stem; *at; at++) {
                        bool varies = *at == '%' && at[1] && *++at != '%';

                        text_printf(&pattern, "%s%c", !varies && strchr("*?[\\", *at) ? "\\" : "",
                                    varies ? '*' : *at);
                }
                text_printf(&pattern, "%s%s", session->options->every_ns ? "*" : "", names->ending);
                text_printf(&operand, "--glob ");
                text_append_shell_word(&operand, text_string(&pattern));
        }
        say("when all ranks have ended, this gives the report: psprocess %s %s", view_flag(session),
            text_string(&operand));
}

void overview_print(const struct session *session)
{
        const struct options *options = session->options;
        const struct publisher *publisher = &session->publisher;
        AUTO_VEC string_vec arguments = {0};
        struct error err;

        if (!options->report)
                return;
        if (job_may_have_other_ranks(&session->job)) {
                if (session->job.rank ==
                    (options->ranks.set.count ? options->ranks.set.items[0].first : 0))
                        tell_command(session);
                return;
        }
        *vec_push(&arguments) = view_flag(session);
        *vec_push(&arguments) = "--";
        vec_each(file, &publisher->files)
                *vec_push(&arguments) = file->path;
        if (!reporter_run(&arguments, -1, STDERR_FILENO, &err))
                say("--report: %s", err.message);
}
