/* psprocess: turns the documents that psrun wrote into reports. */
#include <errno.h>
#include <signal.h>
#include <sys/stat.h>

#include "psprocess/part.h"
#include "psprocess/pipeline.h"
#include "psprof/output.h"
#include "psprof/progress.h"

enum status { STATUS_DONE, STATUS_FAILED, STATUS_WRONG_USAGE, STATUS_REGRESSED };

struct inputs {
        struct names names;
        string_vec files;
        string_vec base_files; /* --diff */
};

static void inputs_deinit(struct inputs *inputs)
{
        vec_deinit(&inputs->files);
        vec_deinit(&inputs->base_files);
        names_deinit(&inputs->names);
}

static bool inputs_list(struct inputs *inputs, const struct report_options *options,
                        struct error *err)
{
        for (size_t i = 0; i < options->operands.count; i++) {
                string_vec *files = options->diff && i == 0 ? &inputs->base_files : &inputs->files;

                if (!read_list_files(options->operands.items[i], false, &inputs->names, files, err))
                        return false;
        }
        vec_each(pattern, &options->patterns)
                if (!read_list_files(*pattern, true, &inputs->names, &inputs->files, err))
                        return false;
        return true;
}

static bool check_not_among(const char *output, const string_vec *files, struct error *err)
{
        struct stat written;
        struct stat input;

        if (!output || stat(output, &written) != 0 || !S_ISREG(written.st_mode))
                return true;
        vec_each(file, files)
                if (stat(*file, &input) == 0 && input.st_dev == written.st_dev &&
                    input.st_ino == written.st_ino)
                        return error_set(err, "%s is also an input; give -o another name", output);
        return true;
}

/* Each file stands alone here: two valid documents need not be fit to merge. */
static enum status validate(const string_vec *files)
{
        enum status status = STATUS_DONE;

        vec_each(file, files) {
                struct error err;

                progress_show("checking %s", *file);
                if (read_validate(*file, &err))
                        continue;
                progress_clear();
                say("%s", err.message);
                status = STATUS_FAILED;
        }
        return status;
}

static enum status tell_regression(const struct report *report, const struct change *change,
                                   const char *measure)
{
        if (change->base > 0)
                say("%s: %s grew by %.1f%%, above the limit of %g%%", change->label, measure,
                    percent_of(change->current - change->base, change->base),
                    report->request->gate_percent);
        else
                say("%s: %s grew from nothing", change->label, measure);
        return STATUS_REGRESSED;
}

static enum status judge(const struct report *report, struct error *err)
{
        enum status status = STATUS_DONE;

        if (report->request->has_gate && report->unfair) {
                error_set(err,
                          "--fail-above cannot judge these runs: %s; compare whole runs that "
                          "end alike",
                          report->unfair);
                return STATUS_FAILED;
        }
        if (report->cpu_time.regressed)
                status = tell_regression(report, &report->cpu_time.total, "CPU time");
        vec_each(each, &report->comparisons)
                vec_each(change, &each->regressions)
                        status = tell_regression(report, change, report->event_labels[each->event]);
        return status;
}

static enum status write_report(const struct report_options *options, const struct inputs *inputs,
                                struct output *output, struct error *err)
{
        GUARD(study_deinit) struct study base = {0};
        GUARD(study_deinit) struct study study = {0};

        if (!pipeline_run(options, &inputs->files, &inputs->base_files, &study, &base, err))
                return STATUS_FAILED;
        progress_clear();
        if (!options->format->write(&study.report, output->stream, err) ||
            !output_commit(output, err))
                return STATUS_FAILED;
        /* A part's notes are of a few ranks. Those of the whole come with the step that finishes.
         */
        if (!options->format->holds_notes && options->reading.part.part_count < 2)
                vec_each(note, &study.profile.diagnostics)
                        say("note: %s", note->text);
        return judge(&study.report, err);
}

static enum status process(struct report_options *options, struct error *err)
{
        GUARD(inputs_deinit) struct inputs inputs = {0};
        GUARD(output_deinit) struct output output = {0};

        if (!inputs_list(&inputs, options, err))
                return STATUS_FAILED;
        if (options->validate)
                return validate(&inputs.files);
        if (options->extract) {
                output_naming = ", by running psprocess in another folder";
                return read_extract(&inputs.files, err) ? STATUS_DONE : STATUS_FAILED;
        }
        if (options->request.packs && !part_take(options, &inputs.files, &inputs.names, err))
                return STATUS_FAILED;
        if (!check_not_among(options->output, &inputs.files, err) ||
            !check_not_among(options->output, &inputs.base_files, err))
                return STATUS_WRONG_USAGE;
        if (!output_open(&output, options->output, err))
                return STATUS_FAILED;
        if (options->format)
                return write_report(options, &inputs, &output, err);
        if (!read_combine(&inputs.files, output.stream, err) || !output_commit(&output, err))
                return STATUS_FAILED;
        return STATUS_DONE;
}

static enum status run(int argc, char **argv, struct error *err)
{
        GUARD(options_deinit) struct report_options options = {0};

        switch (options_parse(&options, argc, argv, err)) {
        case CLI_PROCEED:
                return process(&options, err);
        case CLI_ANSWERED:
                return STATUS_DONE;
        case CLI_WRONG_USAGE:
                return STATUS_WRONG_USAGE;
        case CLI_WRITE_FAILED:
                break;
        }
        return STATUS_FAILED;
}

int main(int argc, char **argv)
{
        struct error err = {0};

        /* A closed pipe or a limit on file size is then a failed write like any other. */
        signal(SIGPIPE, SIG_IGN);
        signal(SIGXFSZ, SIG_IGN);

        enum status status = run(argc, argv, &err);

        progress_clear();
        /* A reader that leaves early, as head does, has what it wanted and needs no message. */
        if ((status == STATUS_FAILED || status == STATUS_WRONG_USAGE) && err.message[0] &&
            err.code != EPIPE)
                say("%s", err.message);
        return (int)status;
}
