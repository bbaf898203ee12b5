/* The program that a collector serves: what it wants measured, and its regions. */
#ifndef PSRUN_REGION_CLIENT_H
#define PSRUN_REGION_CLIENT_H

#include "lib/pshwpc/protocol.h"
#include "psrun/session/session.h"

/* One thread's region: a plan of its own, with that thread as its target. */
struct region {
        struct target target;
        struct plan plan;
        struct instant start;
};

struct client {
        int32_t pid;
        struct options options;
        int wanted_class; /* by the configuration, or NOT_CHOSEN */
        text_buffer command_line;
        string_vec arguments;
        char *executable;
        struct session session; /* never started: it describes the run, and its plan the events */
        VEC(struct region *) regions;
        VEC(int32_t) threads; /* all that ever had a region, in that order */
};

/* client_deinit is due after a failure too. */
bool client_init(struct client *client, int32_t pid, struct error *err);
void client_deinit(struct client *client);

/* Fills in a zeroed reply, and appends any descriptors that go with it. */
void client_serve(struct client *client, const struct region_request *request,
                  struct region_reply *reply, descriptor_vec *switches);

#endif
