/* psrun: measures a program and writes an XML document. */
#include "psrun/cli/settings.h"
#include "psrun/region/collector.h"
#include "psrun/session/attach.h"
#include "psrun/session/command.h"
#include "psrun/target/descriptors.h"
#include "psrun/target/launch.h"
#include "psrun/target/status.h"

static struct termination run(int argc, char **argv)
{
        GUARD(options_deinit) struct options options;
        struct error err = {0};

        options_init(&options);
        enum cli_result parsed = options_parse(&options, argc, argv, &err);

        if (parsed == CLI_ANSWERED)
                return (struct termination){0};
        descriptors_reserve_standard();
        if (parsed == CLI_PROCEED && settings_complete(&options, &err)) {
                if (options.command)
                        return command_run(&options);
                if (options.off || attach_run(&options, argv, &err))
                        return (struct termination){0};
        }
        say("%s", err.message);
        return (struct termination){.status = STATUS_FAILED};
}

int main(int argc, char **argv)
{
        alloc_failure_status = STATUS_FAILED;
        if (collector_is_wanted(argc, argv))
                return collector_run(argv);
        struct termination ending = run(argc, argv);

        if (ending.signal_number)
                launch_die_of(ending.signal_number);
        return ending.status;
}
