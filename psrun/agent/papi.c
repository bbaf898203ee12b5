/* The calling thread's PAPI event set. */
#include "psrun/agent/papi.h"

#include <dlfcn.h>
#include <pthread.h>
#include <ucontext.h>

#include "psrun/agent/agent.h"
#include "psrun/agent/signals.h"

/* PAPI needs more stack than a small thread has. */
#define STACK_BYTES (512 << 10)

static const struct papi_module *module;
/* A fork caught another thread within PAPI, so no further event set can be made here. */
static bool is_torn;
static THREAD_LOCAL bool is_started;

/* One thread at a time is within PAPI's set-up and clean-up, and has these. */
static _Atomic uint32_t lock;
static void *stack;
static ucontext_t caller;
static ucontext_t callee;
static uint64_t given_chance;
static enum trouble outcome;

static enum trouble call(void (*function)(void), uint64_t chance)
{
        int cancel_state;

        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
        kernel_lock(&lock);
        given_chance = chance;
        getcontext(&callee);
        callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
        callee.uc_link = &caller;
        makecontext(&callee, function, 0);
        swapcontext(&caller, &callee);
        enum trouble trouble = outcome;

        kernel_unlock(&lock);
        pthread_setcancelstate(cancel_state, NULL);
        return trouble;
}

static void initialize(void)
{
        outcome = module->initialize(&agent.settings, SAMPLE_SIGNAL);
}

static void start(void)
{
        outcome = module->start(given_chance);
}

static void stop(void)
{
        module->stop();
}

/* In a namespace of its own, PAPI shares nothing with a copy that the program loads. */
void papi_load(void)
{
        if (!agent.settings.counter_count)
                return;
        uint64_t mask = signals_block_all();
        void *library = dlmopen(LM_ID_NEWLM, agent.settings.papi_module, RTLD_NOW);

        stack = kernel_map(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
        module = library && stack ? dlsym(library, "papi_module") : NULL;
        if (!module)
                dlerror();
        else if (call(initialize, 0) != TROUBLE_NONE)
                module = NULL;
        signals_restore(mask);
}

void papi_enter_child(void)
{
        is_torn |= lock != LOCK_FREE;
        if (module)
                module->enter_child();
}

enum trouble papi_start(uint64_t chance)
{
        enum trouble trouble = module && !is_torn ? call(start, chance) : TROUBLE_NO_PAPI;

        is_started = trouble == TROUBLE_NONE;
        return trouble;
}

void papi_stop(void)
{
        if (is_started && !is_torn)
                call(stop, 0);
        is_started = false;
}

bool papi_dispatch(siginfo_t *info, void *context, overflow_taker *take)
{
        return module->dispatch(info, context, take);
}

void papi_pause(void)
{
        module->pause();
}

enum trouble papi_reopen(uint64_t chance)
{
        return module->reopen(chance);
}
