/* Following the program into the threads that it creates. */
#include "psrun/agent/create.h"

#include <errno.h>
#include <threads.h>

#include "psprof/number.h"
#include "psrun/agent/agent.h"
#include "psrun/agent/next.h"
#include "psrun/agent/start.h"

/* Setting a thread up borrows the lowest free descriptor for a moment. Its creator waits for that,
 * so that it gets the usual numbers itself; but not for long, on a crowded machine. */
#define SET_UP_PATIENCE_NS (20 * NS_PER_MS)

/* glibc's limit, the program's own namespace included. */
#define NAMESPACES_MAX 16

static struct other_library {
        struct thread_library functions;
        pthread_key_t ending_key;
} other_libraries[NAMESPACES_MAX];

struct birth {
        const struct other_library *library; /* NULL for the program's own */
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

LEFT_OUT_OF_STACKS static void *run_thread(void *opaque)
{
        struct birth *birth = opaque;
        void *(*routine)(void *) = birth->routine;
        thrd_start_t c11_routine = birth->c11_routine;
        void *argument = birth->argument;

        thread_begin(birth->origin, __builtin_frame_address(0));
        if (birth->library)
                birth->library->functions.setspecific(birth->library->ending_key, births);
        birth->is_set_up = true;
        kernel_wake(&birth->is_set_up);
        birth->users--;
        errno = 0;
        return routine ? routine(argument) : (void *)(intptr_t)c11_routine(argument);
}

static int create(const struct other_library *library, pthread_t *thread,
                  const pthread_attr_t *attributes, void *(*routine)(void *),
                  thrd_start_t c11_routine, void *argument)
{
        struct birth *birth = claim_birth();

        birth->library = library;
        birth->routine = routine;
        birth->c11_routine = c11_routine;
        birth->argument = argument;
        birth->origin = thread_as_origin(attributes);
        birth->is_set_up = false;
        int result = (library ? library->functions.create
                              : next()->pthread_create)(thread, attributes, run_thread, birth);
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
        return create(NULL, thread, attributes, routine, NULL, argument);
}

/* The C library's version doesn't go through pthread_create. */
EXPORTED int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
        agent_start();
        if (!agent_is_active())
                return next()->thrd_create(thread, routine, argument);
        int result = create(NULL, thread, NULL, NULL, routine, argument);

        return result == 0 ? thrd_success : result == ENOMEM ? thrd_nomem : thrd_error;
}

static int create_in(const struct other_library *library, pthread_t *thread,
                     const pthread_attr_t *attributes, void *(*routine)(void *), void *argument)
{
        if (!agent_is_active())
                return library->functions.create(thread, attributes, routine, argument);
        return create(library, thread, attributes, routine, NULL, argument);
}

/* clang-format off */
#define EACH_NAMESPACE(X) \
        X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
/* clang-format on */
#define DEFINE_WRAPPER(space)                                                                      \
        static int create_in_##space(pthread_t *thread, const pthread_attr_t *attributes,          \
                                     void *(*routine)(void *), void *argument)                     \
        {                                                                                          \
                return create_in(&other_libraries[space], thread, attributes, routine, argument);  \
        }
EACH_NAMESPACE(DEFINE_WRAPPER)

void *create_wrapper_for(Lmid_t space, bool is_new, struct thread_library library)
{
#define LIST_WRAPPER(space) create_in_##space,
        static __typeof__(pthread_create) *const wrappers[] = {NULL, EACH_NAMESPACE(LIST_WRAPPER)};

        if (space <= 0 || space >= NAMESPACES_MAX || !library.create || !library.key_create ||
            !library.key_delete || !library.setspecific)
                return NULL;
        struct other_library *known = &other_libraries[space];

        if (is_new || known->functions.create != library.create) {
                if (!thread_make_ending_key(library, &known->ending_key))
                        return NULL;
                known->functions = library;
        }
        return wrappers[space];
}
