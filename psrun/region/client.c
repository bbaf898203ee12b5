/* The program that a collector serves. */
#include "psrun/region/client.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perfsuite.h"
#include "psprof/clock.h"
#include "psrun/cli/settings.h"
#include "psrun/output/document_file.h"
#include "psrun/proc/tasks.h"
#include "psrun/source/count/reading.h"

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
        options->command = (char *const *)client->arguments.items;
        if (!settings_complete(options, err) || !replace_timers(options, err))
                return false;
        client->wanted_class = options->count ? NOT_CHOSEN : options->class;
        options->class = CLASS_PERF;
        return true;
}

static bool read_command(struct client *client, struct error *err)
{
        if (!proc_read_strings(client->pid, "cmdline", &client->command_line, &client->arguments,
                               err))
                return false;
        if (!client->arguments.count)
                *vec_push(&client->arguments) = "";
        vec_push(&client->arguments);
        client->executable = proc_executable(client->pid);
        return true;
}

static bool start_plan(struct client *client, struct plan *plan, const struct target *target,
                       struct error *err)
{
        return plan_start(plan,
                          &(struct plan_request){&client->options, target, NULL,
                                                 &client->session.machine,
                                                 .rank_count = client->session.job.rank_count},
                          err);
}

static void region_destroy(struct region *region)
{
        plan_deinit(&region->plan);
        free(region);
}

bool client_init(struct client *client, int32_t pid, struct error *err)
{
        static const struct target own_thread = {TARGET_REGION};
        struct session *session = &client->session;

        *client = (struct client){.pid = pid};
        options_init(&client->options);
        if (!read_command(client, err) || !settle_options(client, err) ||
            !session_init(session, &client->options,
                          &(struct session_subject){TARGET_REGION, NULL, client->executable,
                                                    client->options.command},
                          err))
                return false;
        machine_probe(&session->machine, NULL);
        /* A trial settles the events. */
        if (!start_plan(client, &session->plan, &own_thread, err))
                return false;
        sources_deinit(&session->plan.sources);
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
                if ((*region)->target.region_tid == tid)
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
static void introduce_threads(struct client *client, int32_t tid, struct sink *sink)
{
        uint32_t number = number_of(client, tid);
        struct task_stat thread;

        sink_add(sink, &(struct record){RECORD_THREAD_NAME, client->pid, client->pid,
                                        .name = text_base_name(client->arguments.items[0])});
        for (uint32_t i = 0; i < number; i++)
                sink_add(sink, &(struct record){RECORD_THREAD_START, client->pid,
                                                client->threads.items[i]});
        if (task_stat_read(client->pid, tid, &thread))
                sink_add(sink, &(struct record){RECORD_THREAD_NAME, client->pid, tid,
                                                .name = thread.name});
}

static bool open_region(struct client *client, int32_t tid, descriptor_vec *switches,
                        struct error *err)
{
        struct region *region = alloc_zeroed(1, sizeof(*region));

        close_region(client, tid);
        region->target =
                (struct target){TARGET_REGION, .region_pid = client->pid, .region_tid = tid};
        region->start = instant_now();
        if (!start_plan(client, &region->plan, &region->target, err)) {
                region_destroy(region);
                return false;
        }
        *vec_push(&client->regions) = region;
        introduce_threads(client, tid, recorder_sink(region->plan.recorder));
        vec_each(source, &region->plan.sources.list)
                (*source)->type->list_switches(*source, switches);
        return switches->count <= REGION_SWITCHES_MAX ||
               error_set(err, "a region can have at most %d counters", REGION_SWITCHES_MAX);
}

/* Gives each event's count, or its samples. */
static void read_region(const struct plan *plan, int64_t *values)
{
        for (uint32_t i = 0; i < plan->measurement.events.count; i++)
                values[i] = (int64_t)(plan->measurement.counting
                                              ? recorder_count(plan->recorder, i,
                                                               (struct document_scope){0})
                                                        .value
                                              : recorder_totals(plan->recorder, i).samples);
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

static void take_umask(int32_t tid)
{
        AUTO_VEC text_buffer status = {0};
        const char *field = proc_read_file(tid, "status", &status, ERROR_IGNORED)
                                    ? strstr(text_string(&status), "\nUmask:")
                                    : NULL;

        if (field)
                umask((mode_t)strtoul(field + strlen("\nUmask:"), NULL, 8));
}

static bool write_region(struct client *client, struct region *region,
                         const struct region_request *request, struct error *err)
{
        AUTO_FREE char *folder = alloc_printf("/proc/%d/task/%d/cwd", client->pid, request->tid);
        struct recorder *recorder = region->plan.recorder;
        struct run_description run = client->session.run;
        const struct document_request document = {
                recorder, &run, {client->pid, request->tid}, FORMAT_XML};

        run.start = region->start;
        run.document.pid = client->pid;
        run.document.ending = ENDING_DETACHED;
        run_set_times(&run, request->times.wall_ns, request->times.user_ns,
                      request->times.system_ns);
        if (client->wanted_class != NOT_CHOSEN && client->wanted_class != CLASS_PERF)
                plan_diagnose(&region->plan, 0, DIAG_REGION_CLASS,
                              sampling_class_names[client->wanted_class]);
        if (chdir(folder) != 0)
                return error_errno(err, "cannot enter the program's current folder");
        take_umask(request->tid);
        if (request->operation != REGION_WRITE)
                return write_with_prefix(client, &document, request->name, err);
        /* The collector's standard output is not the program's. */
        return document_file_replace(strcmp(request->name, "-") == 0 ? "./-" : request->name,
                                     &document, err);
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
                   struct region_reply *reply, descriptor_vec *switches, struct error *err)
{
        struct region **region = find_region(client, request->tid);
        enum region_operation operation = request->operation;

        if (region && operation != REGION_CLOSE)
                sources_drain(&(*region)->plan.sources);
        if (operation == REGION_DESCRIBE) {
                describe(client, reply);
        } else if (operation == REGION_OPEN) {
                return open_region(client, request->tid, switches, err) ? PS_SUCCESS
                                                                        : PS_ERROR_SETUP;
        } else if (!region) {
                error_set(err, "this thread has no region");
                return PS_ERROR_NOT_STARTED;
        } else if (operation == REGION_READ) {
                read_region(&(*region)->plan, reply->values);
        } else if (operation == REGION_RESET) {
                (*region)->start = instant_now();
                plan_reset(&(*region)->plan);
        } else if (operation != REGION_CLOSE && !write_region(client, *region, request, err)) {
                return PS_ERROR_WRITE;
        }
        if (operation == REGION_STOP || operation == REGION_CLOSE)
                close_region(client, request->tid);
        return PS_SUCCESS;
}

void client_serve(struct client *client, const struct region_request *request,
                  struct region_reply *reply, descriptor_vec *switches)
{
        struct error err = {0};

        reply->count = (uint32_t)client->session.plan.measurement.events.count;
        reply->code = operate(client, request, reply, switches, &err);
        if (reply->code == PS_SUCCESS)
                return;
        snprintf(reply->text, sizeof(reply->text), "%s", err.message);
        switches->count = 0;
}
