/* Following the threads that the C library starts for SIGEV_THREAD, without pthread_create.
 *
 * Each function that the program asks to have called is swapped for a stub, which starts sampling
 * and then calls it. The value stays the program's, so nothing has to be freed with the request. */
#include "psrun/agent/agent.h"
#include "psrun/agent/next.h"
#include "psrun/agent/thread.h"

typedef void notify_function(union sigval value);

/* clang-format off */
#define EIGHT_STUBS(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define EACH_STUB(X) EIGHT_STUBS(X, 00) EIGHT_STUBS(X, 01) EIGHT_STUBS(X, 02) EIGHT_STUBS(X, 03)
/* clang-format on */
#define STUB_COUNT 32

static struct callback {
        notify_function *function; /* NULL if free */
        size_t stack_bytes;
} callbacks[STUB_COUNT];
static _Atomic uint32_t claimed;

LEFT_OUT_OF_STACKS static void call_back(const struct callback *callback, union sigval value)
{
        int saved_errno = errno;

        if (agent_is_active())
                thread_begin(
                        (struct thread_origin){agent.pid, .stack_bytes = callback->stack_bytes},
                        __builtin_frame_address(0));
        errno = saved_errno;
        callback->function(value);
}

#define DEFINE_STUB(octal)                                                                         \
        LEFT_OUT_OF_STACKS static void notify_##octal(union sigval value)                          \
        {                                                                                          \
                call_back(&callbacks[octal], value);                                               \
        }
EACH_STUB(DEFINE_STUB)

#define LIST_STUB(octal) notify_##octal,
static notify_function *const stubs[STUB_COUNT] = {EACH_STUB(LIST_STUB)};

/* The function itself once the stubs have run out. Racing threads may claim two for one. */
static notify_function *stub_for(notify_function *function, size_t stack_bytes)
{
        for (size_t i = 0; i < STUB_COUNT; i++) {
                if (function == stubs[i])
                        function = callbacks[i].function;
        }
        for (size_t i = 0; i < STUB_COUNT; i++)
                if (__atomic_load_n(&callbacks[i].function, __ATOMIC_ACQUIRE) == function &&
                    callbacks[i].stack_bytes == stack_bytes)
                        return stubs[i];
        uint32_t index = claimed < STUB_COUNT ? claimed++ : STUB_COUNT;

        if (index >= STUB_COUNT)
                return function;
        callbacks[index].stack_bytes = stack_bytes;
        __atomic_store_n(&callbacks[index].function, function, __ATOMIC_RELEASE);
        return stubs[index];
}

static void redirect(struct sigevent *notice)
{
        if (notice->sigev_notify == SIGEV_THREAD && notice->sigev_notify_function &&
            agent_is_active())
                notice->sigev_notify_function =
                        stub_for(notice->sigev_notify_function,
                                 thread_as_origin(notice->sigev_notify_attributes).stack_bytes);
}

static struct sigevent *redirect_copy(const struct sigevent *notice, struct sigevent *copy)
{
        if (!notice)
                return NULL;
        *copy = *notice;
        redirect(copy);
        return copy;
}

EXPORTED int timer_create(clockid_t clock, struct sigevent *notice, timer_t *timer)
{
        struct sigevent copy;

        return next()->timer_create(clock, redirect_copy(notice, &copy), timer);
}

/* A library that was linked without -lrt gets the first version of the timers' functions, whose
 * timer_t differs. With timer_create it must get the present version of the rest. */
EXPORTED int timer_settime(timer_t timer, int flags, const struct itimerspec *times,
                           struct itimerspec *before)
{
        return next()->timer_settime(timer, flags, times, before);
}

EXPORTED int timer_gettime(timer_t timer, struct itimerspec *times)
{
        return next()->timer_gettime(timer, times);
}

EXPORTED int timer_getoverrun(timer_t timer)
{
        return next()->timer_getoverrun(timer);
}

EXPORTED int timer_delete(timer_t timer)
{
        return next()->timer_delete(timer);
}

EXPORTED int mq_notify(mqd_t queue, const struct sigevent *notice)
{
        struct sigevent copy;

        return next()->mq_notify(queue, redirect_copy(notice, &copy));
}

/* The C library reads a request's notice when the request is done, so it is changed in place. The
 * functions for 64-bit offsets are the same ones. */
#define ALSO_FOR_64_BITS(name)                                                                     \
        EXPORTED __typeof__(interposed_##name) interposed_##name##64 __asm__(#name "64")           \
                __attribute__((alias(#name)))

INTERPOSE(int, aio_read, (struct aiocb * request))
{
        redirect(&request->aio_sigevent);
        return next()->aio_read(request);
}
ALSO_FOR_64_BITS(aio_read);

INTERPOSE(int, aio_write, (struct aiocb * request))
{
        redirect(&request->aio_sigevent);
        return next()->aio_write(request);
}
ALSO_FOR_64_BITS(aio_write);

INTERPOSE(int, aio_fsync, (int operation, struct aiocb *request))
{
        redirect(&request->aio_sigevent);
        return next()->aio_fsync(operation, request);
}
ALSO_FOR_64_BITS(aio_fsync);

INTERPOSE(int, lio_listio,
          (int mode, struct aiocb *const requests[], int count, struct sigevent *notice))
{
        struct sigevent copy;

        for (int i = 0; i < count; i++)
                if (requests[i] && requests[i]->aio_lio_opcode != LIO_NOP)
                        redirect(&requests[i]->aio_sigevent);
        return next()->lio_listio(mode, requests, count,
                                  mode == LIO_NOWAIT ? redirect_copy(notice, &copy) : notice);
}
ALSO_FOR_64_BITS(lio_listio);
