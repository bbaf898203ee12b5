/* The calling thread's PAPI event set. */
#include "psrun/agent/papi.h"

#include <dlfcn.h>
#include <pthread.h>
#include <ucontext.h>

#include "psprof/clock.h"
#include "psrun/agent/agent.h"
#include "psrun/agent/next.h"

/* PAPI needs more stack than a small thread has. */
#define STACK_BYTES (512 << 10)
/* PAPI, libpfm and the second C library, with PAPI's stack and first heap. */
#define MODULE_BYTES (10 << 20)

static const struct papi_module *module;
/* Why no event set can be made in this process, if none can. */
static enum sampling_failure refusal = FAILURE_NO_PAPI;
static THREAD_LOCAL bool is_started;

/* One thread at a time is within PAPI's set-up and clean-up, and has these. */
static _Atomic uint32_t lock;
static void *stack;
static ucontext_t caller;
static ucontext_t callee;
static struct overflow_setup setup;
static uint64_t given_chance;
static enum overflow_status outcome;

static enum sampling_failure call(void (*function)(void), uint64_t chance)
{
        static const enum sampling_failure failures[] = {
                [OVERFLOW_STARTED] = FAILURE_NONE,
                [OVERFLOW_NO_PAPI] = FAILURE_NO_PAPI,
                [OVERFLOW_NO_EVENT] = FAILURE_NO_COUNTER,
                [OVERFLOW_NO_DESCRIPTOR] = FAILURE_NO_DESCRIPTOR,
                [OVERFLOW_NO_LOCKED_MEMORY] = FAILURE_NO_LOCKED_MEMORY,
        };
        int cancel_state;

        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
        kernel_lock(&lock);
        given_chance = chance;
        getcontext(&callee);
        callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
        callee.uc_link = &caller;
        makecontext(&callee, function, 0);
        swapcontext(&caller, &callee);
        enum sampling_failure failure = failures[outcome];

        kernel_unlock(&lock);
        pthread_setcancelstate(cancel_state, NULL);
        return failure;
}

static void initialize(void)
{
        outcome = module->initialize(&setup) ? OVERFLOW_STARTED : OVERFLOW_NO_PAPI;
}

static void start(void)
{
        outcome = module->start(given_chance);
}

static void stop(void)
{
        module->stop();
}

void papi_load(int signal_number, overflow_handler *handler)
{
        if (!agent.settings.counters.count)
                return;
        if (!agent_reserve_address_space(MODULE_BYTES)) {
                refusal = FAILURE_NO_ADDRESS_SPACE;
                return;
        }
        uint64_t before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        void *library = next()->dlmopen(LM_ID_NEWLM, agent.settings.papi_module, RTLD_NOW);

        setup = (struct overflow_setup){&agent.settings.counters, signal_number, handler};
        stack = kernel_map(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
        module = library && stack ? dlsym(library, PAPI_MODULE_SYMBOL) : NULL;
        if (module)
                refusal = call(initialize, 0);
        else
                dlerror();
        agent_count_time(&agent.channel->papi_start_ns, before_ns);
}

void papi_enter_child(void)
{
        /* The fork caught another thread within PAPI, whose state is now half changed. Taking the
         * lock around each fork instead could deadlock with a signal handler that wants it. */
        if (lock != LOCK_FREE)
                refusal = FAILURE_NO_PAPI;
        if (module)
                module->enter_child();
        papi_stop();
}

enum sampling_failure papi_start(uint64_t chance)
{
        uint64_t before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        enum sampling_failure failure = refusal ? refusal : call(start, chance);

        agent_count_time(&agent.channel->papi_start_ns, before_ns);
        is_started = failure == FAILURE_NONE;
        return failure;
}

void papi_stop(void)
{
        if (is_started && !refusal)
                call(stop, 0);
        is_started = false;
}

bool papi_dispatch(siginfo_t *info, void *context)
{
        return module->dispatch(info, context);
}

void papi_disable_all(void)
{
        if (module)
                module->disable_all();
}
