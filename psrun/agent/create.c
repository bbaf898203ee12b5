/* Following the program into the threads that it creates. */
#include <errno.h>
#include <threads.h>

#include "psprof/number.h"
#include "psrun/agent/agent.h"
#include "psrun/agent/next.h"
#include "psrun/agent/start.h"
#include "psrun/agent/thread.h"

/* Setting a thread up borrows the lowest free descriptor for a moment. Its creator waits for that,
 * so that it gets the usual numbers itself; but not for long, on a crowded machine. */
#define SET_UP_PATIENCE_NS (20 * NS_PER_MS)

struct birth {
        void *(*routine)(void *);
        thrd_start_t c11_routine;
        void *argument;
        struct thread_origin origin;
        _Atomic uint32_t is_set_up;
        _Atomic uint32_t users;
};

/* Kept for reuse rather than freed: a thread's first call of free gives it an arena of 64 MB. */
#define BIRTHS_MAX 256
static struct birth births[BIRTHS_MAX];

static struct birth *claim_birth(void)
{
        for (;;) {
                for (size_t i = 0; i < BIRTHS_MAX; i++)
                        if (atomic_compare_exchange_strong(&births[i].users, &(uint32_t){0}, 2))
                                return &births[i];
                sched_yield();
        }
}

static void *run_thread(void *opaque)
{
        struct birth *birth = opaque;
        void *(*routine)(void *) = birth->routine;
        thrd_start_t c11_routine = birth->c11_routine;
        void *argument = birth->argument;

        thread_begin(birth->origin, __builtin_frame_address(0));
        birth->is_set_up = true;
        kernel_wake(&birth->is_set_up);
        birth->users--;
        errno = 0;
        /* As a tail call, this leaves no frame of the agent's in the thread's stacks. */
        return routine ? routine(argument) : (void *)(intptr_t)c11_routine(argument);
}

static int create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                  thrd_start_t c11_routine, void *argument)
{
        struct birth *birth = claim_birth();

        birth->routine = routine;
        birth->c11_routine = c11_routine;
        birth->argument = argument;
        birth->origin = thread_as_origin(attributes);
        birth->is_set_up = false;
        int result = next()->pthread_create(thread, attributes, run_thread, birth);
        int saved_errno = errno;

        if (result == 0)
                kernel_wait(&birth->is_set_up, false,
                            &(struct timespec){.tv_nsec = SET_UP_PATIENCE_NS});
        birth->users -= result == 0 ? 1 : 2;
        errno = saved_errno;
        return result;
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*routine)(void *), void *argument)
{
        agent_start();
        if (!agent_is_active())
                return next()->pthread_create(thread, attributes, routine, argument);
        return create(thread, attributes, routine, NULL, argument);
}

/* The C library's version doesn't go through pthread_create. */
EXPORTED int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
        agent_start();
        if (!agent_is_active())
                return next()->thrd_create(thread, routine, argument);
        int result = create(thread, NULL, NULL, routine, argument);

        return result == 0 ? thrd_success : result == ENOMEM ? thrd_nomem : thrd_error;
}
