/* psrun as the collector of a program that uses libpshwpc. */
#include "psrun/region/collector.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "perfsuite.h"
#include "psprof/clock.h"
#include "psprof/output.h"
#include "psrun/region/client.h"
#include "psrun/target/descriptors.h"
#include "psrun/target/status.h"

#define LINE STDIN_FILENO
#define DRAIN_INTERVAL_NS (250 * NS_PER_MS)

bool collector_is_wanted(int argc, char **argv)
{
        return argc == 4 && strcmp(argv[1], COLLECTOR_FLAG) == 0;
}

static bool receive(struct region_request *request)
{
        bool whole = recv(LINE, request, sizeof(*request), 0) == sizeof(*request);

        request->name[sizeof(request->name) - 1] = '\0';
        return whole;
}

static void send_reply(struct region_reply *reply, const descriptor_vec *switches)
{
        size_t size = offsetof(struct region_reply, text) + strlen(reply->text) + 1;
        size_t switch_bytes = switches->count * sizeof(int);
        union region_switches passed = {0};
        struct msghdr packet = {.msg_iov = &(struct iovec){reply, size}, .msg_iovlen = 1};

        if (switches->count) {
                passed.header.cmsg_len = CMSG_LEN(switch_bytes);
                passed.header.cmsg_level = SOL_SOCKET;
                passed.header.cmsg_type = SCM_RIGHTS;
                memcpy(CMSG_DATA(&passed.header), switches->items, switch_bytes);
                packet.msg_control = &passed;
                packet.msg_controllen = CMSG_SPACE(switch_bytes);
        }
        /* The program would wait for ever. */
        if (sendmsg(LINE, &packet, MSG_NOSIGNAL) < 0)
                shutdown(LINE, SHUT_RDWR);
}

/* Drains the regions that sample, until a request has come. */
static void await_request(struct client *client, uint64_t *drained_ns)
{
        AUTO_VEC VEC(struct pollfd) wakers = {0};

        *vec_push(&wakers) = (struct pollfd){LINE, POLLIN};
        vec_each(region, &client->regions)
                if (!client->options.count)
                        *vec_push(&wakers) = (struct pollfd){
                                (*region)->plan.sources.list.items[0]->wake_fd, POLLIN};
        while (!wakers.items[0].revents) {
                poll(wakers.items, wakers.count,
                     wakers.count > 1 ? (int)(DRAIN_INTERVAL_NS / NS_PER_MS) : -1);
                bool all_are_due = clock_now_ns() - *drained_ns >= DRAIN_INTERVAL_NS;

                for (size_t i = 1; i < wakers.count; i++) {
                        if (wakers.items[i].revents || all_are_due)
                                sources_drain(&client->regions.items[i - 1]->plan.sources);
                        if (wakers.items[i].revents & POLLHUP)
                                wakers.items[i].fd = -1;
                }
                if (all_are_due)
                        *drained_ns = clock_now_ns();
        }
}

static void serve(struct client *client)
{
        struct region_request request;
        uint64_t drained_ns = 0;

        for (await_request(client, &drained_ns); receive(&request);
             await_request(client, &drained_ns)) {
                struct region_reply reply = {0};
                AUTO_VEC descriptor_vec switches = {0};

                client_serve(client, &request, &reply, &switches);
                send_reply(&reply, &switches);
        }
}

static int refuse(const struct error *err)
{
        struct region_reply reply = {.code = PS_ERROR_SETUP};
        struct region_request request;

        snprintf(reply.text, sizeof(reply.text), "%s", err->message);
        if (receive(&request))
                send_reply(&reply, &(descriptor_vec){0});
        else
                say(COLLECTOR_FLAG " is for libpshwpc alone");
        return STATUS_FAILED;
}

int collector_run(char **argv)
{
        struct error err = {0};

        descriptors_drop_inherited(LINE);
        descriptors_reserve_standard();
        /* A limit on the size of files is to be an error that the program hears of. */
        signal(SIGXFSZ, SIG_IGN);
        output_naming = "";
        if (strcmp(argv[2], PSPROF_VERSION) != 0) {
                error_set(&err, "libpshwpc %s cannot work with psrun " PSPROF_VERSION, argv[2]);
                return refuse(&err);
        }
        GUARD(client_deinit) struct client client;

        if (!client_init(&client, (int32_t)strtol(argv[3], NULL, 10), &err))
                return refuse(&err);
        serve(&client);
        return 0;
}
