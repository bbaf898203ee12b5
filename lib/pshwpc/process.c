/* Who measures this process. */
#include "lib/pshwpc/process.h"

#include <pthread.h>
#include <stdlib.h>
#include <strings.h>

#include "lib/pshwpc/failure.h"
#include "lib/pshwpc/launcher.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int holder_cancel_state;
static _Atomic enum mode mode;
static _Atomic unsigned generation = 1;
static struct descriptor line = {.fd = -1}; /* the socket to psrun, in either of its roles */
static int started_threads;

void process_lock(void)
{
        int cancel_state;

        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
        pthread_mutex_lock(&lock);
        holder_cancel_state = cancel_state;
}

void process_unlock(void)
{
        int cancel_state = holder_cancel_state;

        pthread_mutex_unlock(&lock);
        pthread_setcancelstate(cancel_state, NULL);
}

static void forget(void)
{
        descriptor_close(&line);
        mode = MODE_UNSET;
        started_threads = 0;
        generation++;
}

/* A forked child sets itself up afresh, if it uses the library at all. */
static void enter_child(void)
{
        forget();
        process_unlock();
}

__attribute__((constructor)) static void watch_forks(void)
{
        pthread_atfork(process_lock, process_unlock, enter_child);
}

static int start_collector(void)
{
        const struct region_reply *reply;
        int code = collector_launch(&line);

        if (code == PS_SUCCESS)
                code = process_ask(&(struct region_request){REGION_DESCRIBE}, &reply, NULL);
        if (code == PS_SUCCESS)
                mode = MODE_COLLECTED;
        else
                forget();
        return code;
}

int process_set_up(void)
{
        if (mode != MODE_UNSET)
                return PS_SUCCESS;
        const char *power = getenv("PS_HWPC");

        if (power && (strcasecmp(power, "off") == 0 || strcasecmp(power, "no") == 0))
                mode = MODE_OFF;
        else if ((line = descriptor_adopt(launcher_find())).fd >= 0)
                mode = MODE_UNDER_PSRUN;
        return mode == MODE_UNSET ? start_collector() : PS_SUCCESS;
}

/* psrun would take the closing of its socket for the end of a pause. */
void process_shut_down(void)
{
        if (mode != MODE_UNDER_PSRUN)
                forget();
}

enum mode process_mode(void)
{
        return mode;
}

unsigned process_generation(void)
{
        return generation;
}

int process_ask(const struct region_request *request, const struct region_reply **reply,
                struct switches *switches)
{
        return collector_ask(descriptor_checked(line), request, reply, switches);
}

void process_vote(int change)
{
        started_threads += change;
        launcher_vote(descriptor_checked(line), started_threads > 0 ? VOTE_MEASURE : VOTE_PAUSE);
}
