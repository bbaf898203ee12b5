/* The text of perf script, which the Firefox Profiler, Perfetto, speedscope and FlameScope read. */
#include <inttypes.h>

#include "psprocess/format/format.h"

/* The format has no quoting, and readers split these fields at spaces. A first # starts a comment.
 */
static const char *as_word(struct names *names, const char *string)
{
        AUTO_VEC text_buffer word = {0};

        text_append_printable(&word, string && *string ? string : "[unknown]");
        vec_each(byte, &word)
                if (*byte == ' ' || *byte == '#')
                        *byte = '_';
        return names_intern(names, text_string(&word));
}

static void put_stack(const struct report *report, uint32_t stack, const char *const *modules,
                      FILE *stream)
{
        const struct profile *profile = report->profile;

        for (; stack != NO_INDEX; stack = profile->stacks.items[stack].parent) {
                const struct location *location = stack_location(profile, stack);

                for (uint32_t i = 0; i < location->frame_count; i++) {
                        uint32_t function = innermost_frame(profile, location)[i].function;

                        fprintf(stream, "\t%16" PRIx64 " ", location->address);
                        text_put_printable(
                                stream, report->function_labels[report->representatives[function]]);
                        fprintf(stream, " (%s)\n",
                                location->cut ? "[unknown]" : modules[location->module]);
                }
        }
}

static bool write_perf_script(const struct report *report, FILE *stream, struct error *err)
{
        const struct profile *profile = report->profile;
        GUARD(names_deinit) struct names names = {0};
        const label_value_table *labels = &profile->labels[LABEL_THREAD];
        AUTO_FREE const char **modules = alloc_zeroed(profile->modules.count, sizeof(*modules));
        AUTO_FREE const char **threads = alloc_zeroed(labels->count, sizeof(*threads));
        const char *event = as_word(&names, profile->events.items[0].name);

        (void)err;
        vec_each(module, &profile->modules)
                modules[module - profile->modules.items] = as_word(&names, module->path);
        vec_each(thread, labels) {
                const char *name = as_word(&names, thread->thread_name ?: thread->text);

                threads[thread - labels->items] =
                        thread->rank < 0
                                ? name
                                : names_printf(&names, "%s.rank%" PRId32, name, thread->rank);
        }
        vec_each(timed, &report->timed_stacks) {
                const struct sample *sample = &profile->samples.items[timed->sample];
                uint32_t thread = profile->label_sets.items[sample->labels].values[LABEL_THREAD];

                fprintf(stream, "%-16s %" PRIu64 "/%" PRIu64 " [000] %.6f: %10" PRIu64 " %s:\n",
                        thread == NO_INDEX ? as_word(&names, POOL_TITLE) : threads[thread],
                        timed->pid, timed->tid, seconds_of(timed->time_us), timed->amount, event);
                put_stack(report, sample->stack, modules, stream);
                putc('\n', stream);
        }
        return true;
}

const struct format perf_script_format = {
        .name = "perf-script",
        .includes = {&timed_stacks_view},
        .write = write_perf_script,
};
