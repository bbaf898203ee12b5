/* The program that a collector serves. */
#include "psrun/region/client.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "perfsuite.h"
#include "psprof/file.h"
#include "psrun/cli/settings.h"
#include "psrun/output/document_file.h"

#define COMMAND_LINE_MAX (16 << 20)
#define NS_PER_US 1000

/* A timer's signals would need the agent, which a running program cannot take in. */
static bool replace_timers(struct options *options, struct error *err)
{
        for (size_t i = 0; i < options->events.words.count && !options->count; i++) {
                const char **name = &options->events.words.items[i];
                struct event event;

                if (!event_find(*name, &event, err))
                        return false;
                if (event.kind == EVENT_WALL_CLOCK)
                        return error_set(err, "regions cannot be sampled by %s; use psrun --wall",
                                         event.name);
                if (!text_starts_with(event.name, "ITIMER_"))
                        continue;
                *name = "cpu-clock";
                if (i < options->thresholds.count)
                        options->thresholds.items[i] *= NS_PER_US;
        }
        return true;
}

static bool settle_options(struct client *client, struct error *err)
{
        struct options *options = &client->options;
        const char *config = getenv("PS_HWPC_CONFIG");

        options->count = !config || !*config;
        options->command = client->arguments.items;
        if (!settings_complete(options, err) || !replace_timers(options, err))
                return false;
        client->wanted_class = options->count ? NOT_CHOSEN : options->class;
        options->class = CLASS_PERF;
        return true;
}

static bool read_command(struct client *client, struct error *err)
{
        AUTO_FREE char *arguments_path = alloc_printf("/proc/%d/cmdline", client->pid);
        AUTO_FREE char *executable_path = alloc_printf("/proc/%d/exe", client->pid);
        text_buffer *line = &client->command_line;
        size_t at = 0;

        if (!file_read(arguments_path, COMMAND_LINE_MAX, line, err))
                return false;
        text_string(line);
        do {
                *vec_push(&client->arguments) = line->items + at;
                at += strlen(line->items + at) + 1;
        } while (at < line->count);
        vec_push(&client->arguments);
        client->executable = realpath(executable_path, NULL);
        return true;
}

bool client_init(struct client *client, int32_t pid, struct error *err)
{
        struct session *session = &client->session;

        *client = (struct client){.pid = pid};
        options_init(&client->options);
        if (!read_command(client, err) || !settle_options(client, err) ||
            !session_init(session, &client->options,
                          &(struct session_subject){TARGET_REGION, NULL, client->executable,
                                                    client->arguments.items},
                          err))
                return false;
        machine_probe(&session->machine, NULL);
        if (!region_plan(&session->plan, &client->options, &session->machine, err))
                return false;
        if (reading_count(&session->plan.measurement) > REGION_SWITCHES_MAX)
                return error_set(err, "a region can have at most %d native events",
                                 REGION_SWITCHES_MAX);
        return true;
}

void client_deinit(struct client *client)
{
        vec_each(region, &client->regions)
                region_destroy(*region);
        vec_deinit(&client->regions);
        vec_deinit(&client->threads);
        session_deinit(&client->session);
        options_deinit(&client->options);
        vec_deinit(&client->arguments);
        vec_deinit(&client->command_line);
        free(client->executable);
}

static struct region **find_region(struct client *client, int32_t tid)
{
        vec_each(region, &client->regions)
                if ((*region)->tid == tid)
                        return region;
        return NULL;
}

static void close_region(struct client *client, int32_t tid)
{
        struct region **region = find_region(client, tid);

        if (!region)
                return;
        region_destroy(*region);
        *region = client->regions.items[--client->regions.count];
}

/* 0 for the main thread, and for the others from 1, in the order of their first starts. */
static uint32_t number_of(struct client *client, int32_t tid)
{
        size_t index = 0;

        if (tid == client->pid)
                return 0;
        while (index < client->threads.count && client->threads.items[index] != tid)
                index++;
        if (index == client->threads.count)
                *vec_push(&client->threads) = tid;
        return (uint32_t)index + 1;
}

/* A recorder numbers threads as it meets them. */
static void introduce_threads(struct client *client, struct region *region)
{
        struct recorder *recorder = region->plan.recorder;
        AUTO_FREE char *path = alloc_printf("/proc/%d/task/%d/comm", region->pid, region->tid);
        AUTO_VEC text_buffer name = {0};
        uint32_t number = number_of(client, region->tid);
        struct error ignored;

        recorder_add(recorder,
                     &(struct record){RECORD_THREAD_NAME, client->pid, client->pid,
                                      .name = text_base_name(client->arguments.items[0])});
        for (uint32_t i = 0; i < number; i++)
                recorder_add(recorder, &(struct record){RECORD_THREAD_START, client->pid,
                                                        client->threads.items[i]});
        if (file_read(path, PATH_MAX, &name, &ignored) && name.count > 0) {
                name.count--;
                recorder_add(recorder, &(struct record){RECORD_THREAD_NAME, client->pid,
                                                        region->tid, .name = text_string(&name)});
        }
}

static bool open_region(struct client *client, int32_t tid, switch_vec *switches, struct error *err)
{
        close_region(client, tid);
        struct region *region =
                region_create(&client->options, &client->session.machine, client->pid, tid, err);

        if (!region)
                return false;
        *vec_push(&client->regions) = region;
        introduce_threads(client, region);
        region_list_switches(region, switches);
        return switches->count <= REGION_SWITCHES_MAX ||
               error_set(err, "a region can have at most %d counters", REGION_SWITCHES_MAX);
}

static bool write_file(const struct document_request *request, const char *path, struct error *err)
{
        GUARD(output_deinit) struct output output = {0};

        return document_file_fill(&output, path, request, err) && output_commit(&output, err);
}

static bool write_with_prefix(struct client *client, const struct document_request *request,
                              const char *prefix, struct error *err)
{
        GUARD(publish_deinit) struct publisher publisher = {0};
        uint32_t number = number_of(client, request->scope.tid);
        struct options options = client->options;

        options.per_thread = number > 0;
        return publish_init(&publisher, &options,
                            *prefix ? prefix : text_base_name(client->arguments.items[0]),
                            &client->session.job, err) &&
               publish_thread(&publisher, request->recorder, request->run, request->scope, number,
                              err);
}

static bool write_region(struct client *client, struct region *region,
                         const struct region_request *request, struct error *err)
{
        AUTO_FREE char *folder = alloc_printf("/proc/%d/task/%d/cwd", region->pid, region->tid);
        struct recorder *recorder = region->plan.recorder;
        struct run_description run = client->session.run;
        const struct document_request document = {
                recorder, &run, {region->pid, region->tid}, FORMAT_XML};

        run.pid = client->pid;
        run.start_epoch_ns = region->start_epoch_ns;
        run.wall_ns = request->times.wall_ns;
        run.user_ns = request->times.user_ns;
        run.system_ns = request->times.system_ns;
        run.ending = ENDING_DETACHED;
        region_update(region, NULL);
        if (client->wanted_class != NOT_CHOSEN && client->wanted_class != CLASS_PERF)
                recorder_remark(recorder, 0,
                                "The configuration names class %s, but libpshwpc samples through "
                                "class perf. Run the program under psrun to use that class.",
                                sampling_class_names[client->wanted_class]);
        if (chdir(folder) != 0)
                return error_errno(err, "cannot enter the program's current folder");
        return request->operation == REGION_WRITE
                       ? write_file(&document, request->name, err)
                       : write_with_prefix(client, &document, request->name, err);
}

static void describe(const struct client *client, struct region_reply *reply)
{
        char *end = reply->text;

        _Static_assert(sizeof(reply->text) > REGION_SWITCHES_MAX * EVENT_NAME_MAX, "names fit");
        vec_each(measured, &client->session.plan.measurement.events)
                end = stpcpy(stpcpy(end, measured->event.name), "\n");
}

/* Gives the reply's code. */
static int operate(struct client *client, const struct region_request *request,
                   struct region_reply *reply, switch_vec *switches, struct error *err)
{
        struct region **region = find_region(client, request->tid);
        enum region_operation operation = request->operation;

        if (operation == REGION_DESCRIBE) {
                describe(client, reply);
        } else if (operation == REGION_OPEN) {
                return open_region(client, request->tid, switches, err) ? PS_SUCCESS
                                                                        : PS_ERROR_SETUP;
        } else if (!region) {
                error_set(err, "this thread has no region");
                return PS_ERROR_NOT_STARTED;
        } else if (operation == REGION_READ) {
                region_update(*region, reply->values);
        } else if (operation == REGION_RESET) {
                region_reset(*region);
        } else if (operation != REGION_CLOSE && !write_region(client, *region, request, err)) {
                return PS_ERROR_WRITE;
        }
        if (operation == REGION_STOP || operation == REGION_CLOSE)
                close_region(client, request->tid);
        return PS_SUCCESS;
}

void client_serve(struct client *client, const struct region_request *request,
                  struct region_reply *reply, switch_vec *switches)
{
        struct error err = {0};

        reply->count = (uint32_t)client->session.plan.measurement.events.count;
        reply->code = operate(client, request, reply, switches, &err);
        if (reply->code == PS_SUCCESS)
                return;
        snprintf(reply->text, sizeof(reply->text), "%s", err.message);
        switches->count = 0;
}
