/* psinv: records the machine's hardware. */
#include <signal.h>
#include <unistd.h>

#include "psinv/inventory.h"
#include "psprof/cli.h"
#include "psprof/output.h"

enum { STATUS_FAILED = 1, STATUS_WRONG_USAGE = 2 };

struct settings {
        struct inventory inventory;
        inventory_writer *write;
        const char *output;
        const char *root;
};

static bool set_format(void *field, const char *value, struct error *err)
{
        static const char *const names[] = {"text", "xml", "json", NULL};
        static inventory_writer *const writers[] = {inventory_write_text, inventory_write_xml,
                                                    inventory_write_json};
        int chosen = cli_choose(value, names, err);

        if (chosen >= 0)
                *(inventory_writer **)field = writers[chosen];
        return chosen >= 0;
}

#define FIELD(name) offsetof(struct settings, name)

static const struct cli_option options[] = {
        {'i', "inventory", NULL, cli_set_flag, FIELD(inventory.has_machine),
         "the hardware; the default when no other part is asked for"},
        {'x', "software", NULL, cli_set_flag, FIELD(inventory.has_software),
         "the versions of psprof, its libraries and the kernel"},
        {'p', "papi", NULL, cli_set_flag, FIELD(inventory.has_events),
         "the events that can really be counted or sampled here"},
        {0, "check", NULL, cli_set_flag, FIELD(inventory.has_checks),
         "whether each class of sampling works for you, and if not, why and what to do"},
        {0, "format", "FORMAT", set_format, FIELD(write), "text (the default), xml or json"},
        {'o', "output", "FILE", cli_set_string, FIELD(output),
         "write to FILE, whole or not at all"},
        {0, "root", "DIR", cli_set_string, FIELD(root),
         "inventory the machine whose proc and sys files are saved in DIR"},
        {0},
};

static const struct cli cli = {
        .name = "psinv",
        .usage = "[OPTION]...",
        .summary = "Print this machine's hardware, and what psrun can measure on it.",
        .options = options,
        .closing = "Examples:\n"
                   "  psinv                            processors, caches and TLBs\n"
                   "  psinv --check                    will psrun work here?\n"
                   "  psinv -p                         the events for psrun -e\n"
                   "  psinv -ix --format xml -o n.xml  hardware and software, as a document\n"
                   "\n"
                   "Exit status: 0 done, 1 bad input or a failed write, 2 wrong usage.\n",
};

static enum cli_result parse(int argc, char **argv, struct settings *settings, struct error *err)
{
        struct inventory *inventory = &settings->inventory;
        int operand;
        enum cli_result result = cli_parse(&cli, argc, argv, settings, &operand, err);
        bool asks_this_machine =
                inventory->has_software || inventory->has_events || inventory->has_checks;

        if (result != CLI_PROCEED)
                return result;
        inventory->has_machine |= !asks_this_machine;
        if (operand < argc)
                error_set(err, "unexpected argument '%s'; to name the output, use -o",
                          argv[operand]);
        else if (settings->root && asks_this_machine)
                error_set(err, "-x, -p and --check ask this machine, so leave out --root");
        else
                return CLI_PROCEED;
        return CLI_WRONG_USAGE;
}

static bool check_root(const char *root, struct error *err)
{
        AUTO_FREE char *path = alloc_printf("%s/sys/devices/system/cpu", root);

        if (access(path, R_OK) == 0)
                return true;
        error_errno(err, "%s", path);
        return error_advise(err, "give --root the folder that holds the saved proc and sys");
}

static bool run(struct settings *settings, struct error *err)
{
        GUARD(output_deinit) struct output output = {0};

        if ((settings->root && !check_root(settings->root, err)) ||
            !output_open(&output, settings->output, err))
                return false;
        inventory_take(&settings->inventory, settings->root);
        bool written = settings->write(&settings->inventory, output.stream, err) &&
                       output_commit(&output, err);

        inventory_deinit(&settings->inventory);
        return written;
}

int main(int argc, char **argv)
{
        struct settings settings = {.write = inventory_write_text};
        struct error err;

        signal(SIGXFSZ, SIG_IGN);
        enum cli_result result = parse(argc, argv, &settings, &err);

        if (result == CLI_ANSWERED || (result == CLI_PROCEED && run(&settings, &err)))
                return 0;
        say("%s", err.message);
        return result == CLI_WRONG_USAGE ? STATUS_WRONG_USAGE : STATUS_FAILED;
}
