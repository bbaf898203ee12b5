/* psrun's command line. */
#include "psrun/cli/options.h"

#include <stdlib.h>
#include <string.h>

#include "psprof/event.h"
#include "psprof/number.h"
#include "psprof/text.h"
#include "psrun/target/signals.h"

#define RATE_MAX_HZ 100000
#define HEAP_INTERVAL_MAX (1 << 30)
#define TIMELINE_SAMPLES_MAX 50000000
/* A sample's whole record must fit a 16-bit size. */
#define STACK_BYTES_MAX 65528

static void word_list_deinit(struct word_list *list)
{
        vec_deinit(&list->words);
        names_deinit(&list->storage);
}

static bool add_words(void *field, const char *value, struct error *err)
{
        struct word_list *list = field;
        AUTO_FREE char *copy = alloc_string(value);
        char *rest = copy;

        for (char *word; (word = strsep(&rest, ","));) {
                word = text_trim(word);
                if (!*word)
                        return error_set(err, "the list '%s' has an empty item", value);
                *vec_push(&list->words) = names_intern(&list->storage, word);
        }
        return true;
}

static bool add_pids(void *field, const char *value, struct error *err)
{
        GUARD(word_list_deinit) struct word_list list = {0};
        uint64_t pid;

        if (!add_words(&list, value, err))
                return false;
        vec_each(word, &list.words) {
                if (!number_parse_count(*word, &pid, err) || pid < 1 || pid > INT32_MAX)
                        return error_set(err, "'%s' is not a process ID; --name takes names",
                                         *word);
                *vec_push((id_vec *)field) = (int32_t)pid;
        }
        return true;
}

static bool add_signals(void *field, const char *value, struct error *err)
{
        GUARD(word_list_deinit) struct word_list list = {0};
        int number;

        if (!add_words(&list, value, err))
                return false;
        vec_each(word, &list.words) {
                if (!signals_parse(*word, &number, err))
                        return false;
                if (number == SIGKILL || number == SIGSTOP || sigaddset(field, number) != 0)
                        return error_set(err, "signal %s cannot be caught", *word);
        }
        return true;
}

bool options_add_threshold(void *field, const char *value, struct error *err)
{
        return cli_set_count(vec_push((threshold_vec *)field), value, err);
}

static bool set_choice(void *field, const char *value, const char *const *choices,
                       struct error *err)
{
        *(int *)field = cli_choose(value, choices, err);
        return *(int *)field >= 0;
}

static bool set_class(void *field, const char *value, struct error *err)
{
        return set_choice(field, value, sampling_class_names, err);
}

bool options_set_domain(void *field, const char *value, struct error *err)
{
        return set_choice(field, value, domain_names, err);
}

bool options_set_format(void *field, const char *value, struct error *err)
{
        static const char *const formats[] = {[FORMAT_XML] = "xml", [FORMAT_TEXT] = "text", NULL};

        return set_choice(field, value, formats, err);
}

static bool set_bounded(void *field, const char *value, int max, struct error *err)
{
        if (!cli_set_count(field, value, err))
                return false;
        return *(uint64_t *)field <= (uint64_t)max ||
               error_set(err, "the kernel allows at most %d", max);
}

static bool set_rate(void *field, const char *value, struct error *err)
{
        return set_bounded(field, value, RATE_MAX_HZ, err);
}

static bool set_stack_bytes(void *field, const char *value, struct error *err)
{
        /* 64 KB is how the limit is usually told, and gets the most that there is. */
        if (!set_bounded(field, value, UINT16_MAX + 1, err))
                return false;
        uint64_t whole_words = (*(uint64_t *)field + 7) & ~UINT64_C(7);

        *(uint64_t *)field = whole_words < STACK_BYTES_MAX ? whole_words : STACK_BYTES_MAX;
        return true;
}

static bool set_heap_interval(void *field, const char *value, struct error *err)
{
        if (!number_parse_size(value, field, err))
                return false;
        return (*(uint64_t *)field >= 1 && *(uint64_t *)field <= HEAP_INTERVAL_MAX) ||
               error_set(err, "the interval must be from 1 byte, for every allocation, to 1G");
}

static bool set_ranks(void *field, const char *value, struct error *err)
{
        struct rank_list *ranks = field;

        ranks->set.count = 0;
        return ranks_parse(value, &ranks->set, err) && cli_set_string(&ranks->text, value, err);
}

static bool set_poll_interval(void *field, const char *value, struct error *err)
{
        return cli_set_seconds(field, value ? value : "1", err);
}

static bool set_budget(void *field, const char *value, struct error *err)
{
        uint64_t count;

        if (!number_parse_count(value, &count, err))
                return false;
        *(int64_t *)field = (int64_t)count;
        return count <= TIMELINE_SAMPLES_MAX ||
               error_set(err, "a timeline holds at most %d samples", TIMELINE_SAMPLES_MAX);
}

#define AT(field) offsetof(struct options, field)

static const struct cli_option option_table[] = {
        {.help = "What to measure"},
        {'e', "event", "E[,E]", add_words, AT(events),
         "PAPI presets, native events, or perf's names such as cpu-clock and page-faults; "
         "psinv -p lists them (default: cycles, or the CPU clock)",
         .repeats = true},
        {'t', "threshold", "N", options_add_threshold, AT(thresholds),
         "a sample every N events; once for all events, or once for each", .repeats = true},
        {0, "rate", "HZ", set_rate, AT(rate_hz),
         "samples a CPU-second, for clocks and cycles (default: 997)"},
        {0, "class", "CLASS", set_class, AT(class),
         "papi, perf or itimer (default: the first that works)"},
        {'d', "domain", "DOMAIN", options_set_domain, AT(domain),
         "user, kernel or all (default: user)"},
        {'g', "stacks", NULL, cli_set_flag, AT(stacks), "record call stacks"},
        {0, "stack-bytes", "N", set_stack_bytes, AT(stack_bytes),
         "how much stack class perf copies (default: 64000)"},
        {0, "wall", NULL, cli_set_flag, AT(wall), "sample by the wall clock, running or not"},
        {0, "heap", NULL, cli_set_flag, AT(heap),
         "also sample allocations, with stacks: who allocates, holds and leaks memory", .since = 1},
        {0, "heap-interval", "BYTES", set_heap_interval, AT(heap_interval),
         "a sample every so many bytes, such as 64K; 1 takes every allocation (default: 4K, "
         "growing to 512K)",
         .since = 1},
        {0, "count", NULL, cli_set_flag, AT(count), "count events instead of sampling"},
        {'c', "config", "FILE", cli_set_string, AT(config), "a PerfSuite configuration"},
        {'C', "stock", NULL, cli_set_flag, AT(stock_config), "take it from the stock folder"},
        {0, "resource", "[S]", set_poll_interval, AT(resource_ns),
         "also record memory, faults and load, every S seconds (default: 1)"},
        {0, "resourceonly", "[S]", set_poll_interval, AT(resource_only_ns), "record only those"},

        {.help = "Whom to measure"},
        {0, "ranks", "LIST", set_ranks, AT(ranks),
         "only these ranks, such as 0-3,64; the others just run the command"},
        {0, "pid", "P[,P]", add_pids, AT(pids), "running processes", .repeats = true},
        {0, "children", NULL, cli_set_flag, AT(children),
         "with --pid, also the descendants that are already running", .since = 1},
        {0, "name", "N[,N]", add_words, AT(names), "all processes with these names, now and later",
         .repeats = true},
        {0, "all", NULL, cli_set_flag, AT(all), "the whole machine"},

        {.help = "When"},
        {0, "delay", "S", cli_set_seconds, AT(delay_ns), "start after S seconds"},
        {0, "duration", "S", cli_set_seconds, AT(duration_ns),
         "stop after S seconds; a launched program runs on"},
        {0, "max-samples", "N", cli_set_count, AT(max_samples), "stop after N samples"},
        {0, "every", "S", cli_set_seconds, AT(every_ns), "a new document every S seconds"},
        {0, "keep", "N", cli_set_count, AT(keep), "keep only the newest N of those"},
        {'S', "signals", "N[,N]", add_signals, AT(write_signals),
         "also write the document when psrun gets one of these signals", .repeats = true},

        {.help = "Output"},
        {'o', "output", "NAME", cli_set_string, AT(output),
         "FILE.xml, with %p for the pid, %h the host, %r the rank and %t the thread; a folder, "
         "which DIR/ makes; or the prefix in NAME.PID.HOST.xml (default: the command's name)"},
        {'f', "per-process", NULL, cli_set_flag, AT(per_process), "a document for each process"},
        {'p', "per-thread", NULL, cli_set_flag, AT(per_thread), "a document for each thread"},
        {'F', "format", "FORMAT", options_set_format, AT(format),
         "xml, or text for the report instead (default: xml)"},
        {'a', "annotate", "TEXT", cli_set_string, AT(annotation), "a note in the document"},
        {0, "md5", NULL, cli_set_flag, AT(md5), "record the executable's checksum"},
        {0, "no-keep-binaries", NULL, cli_set_flag, AT(no_keep_binaries),
         "keep no copy of the binaries that you could rebuild"},
        {0, "timeline-samples", "N", set_budget, AT(timeline_samples),
         "keep the times of at most N samples, or with 0 of none (default: 32768 for each busy "
         "thread, and fewer in large jobs)",
         .since = 1},
        {0, "report", NULL, cli_set_flag, AT(report),
         "at the end, also print the overview on standard error", .since = 1},
        {'q', "quiet", NULL, cli_set_flag, AT(quiet), "no closing line"},
        {0},
};

static const struct cli psrun_cli = {
        .name = "psrun",
        .usage = "[OPTION]... [--] COMMAND [ARGUMENT]...\n"
                 "       psrun [OPTION]... --pid P | --name N | --all",
        .summary = "Measures a program, with its threads and children, and writes an XML document\n"
                   "for psprocess.",
        .options = option_table,
        .closing = "Examples:\n"
                   "  psrun ./solver input.dat                writes solver.PID.HOST.xml\n"
                   "  psrun -g --report ./solver              and says why it is slow\n"
                   "  psrun -g -o run.xml ./solver            with call stacks\n"
                   "  psrun -e PAPI_L2_LDM -t 10000 ./solver  where the cache misses are\n"
                   "  psrun --heap --report ./solver          who holds and leaks memory\n"
                   "  psrun --count ./solver                  totals and derived metrics\n"
                   "  psrun --pid 4711 --duration 10          a running process\n"
                   "  mpirun -n 64 psrun -o out/ ./solver     a document for each rank\n"
                   "\n"
                   "psrun ends as the program did. Its own failures exit 125, a command that\n"
                   "cannot be run 126, and one that is not found 127.\n",
        .stops_at_operand = true,
};

void options_init(struct options *options)
{
        *options = (struct options){.class = NOT_CHOSEN,
                                    .domain = NOT_CHOSEN,
                                    .format = NOT_CHOSEN,
                                    .timeline_samples = NOT_CHOSEN};
        sigemptyset(&options->write_signals);
}

void options_deinit(struct options *options)
{
        vec_deinit(&options->pids);
        vec_deinit(&options->ranks.set);
        vec_deinit(&options->thresholds);
        word_list_deinit(&options->names);
        word_list_deinit(&options->events);
}

static bool check_target(const struct options *options, struct error *err)
{
        bool processes = options->pids.count || options->names.words.count;

        if (!options->command && !processes && !options->all)
                return error_set(err, "nothing to measure; give a command, --pid, --name or --all "
                                      "(see psrun --help)");
        if (options->command && (processes || options->all))
                return error_set(err, "--pid, --name and --all take no command; use --duration or "
                                      "Ctrl-C to end them");
        if (processes && options->all)
                return error_set(err, "--all holds every process; leave out --pid and --name");
        if (!options->command && (options->ranks.text || options->md5))
                return error_set(err, "%s needs a command",
                                 options->ranks.text ? "--ranks" : "--md5");
        return true;
}

enum cli_result options_parse(struct options *options, int argc, char **argv, struct error *err)
{
        int first_operand;
        enum cli_result result = cli_parse(&psrun_cli, argc, argv, options, &first_operand, err);

        if (result != CLI_PROCEED)
                return result;
        options->command = first_operand < argc ? argv + first_operand : NULL;
        return check_target(options, err) ? CLI_PROCEED : CLI_WRONG_USAGE;
}
