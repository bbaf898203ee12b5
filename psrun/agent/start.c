/* Starting the agent in a new program, and again in a forked child. */
#include "psrun/agent/start.h"

#include <string.h>

#include "psprof/clock.h"
#include "psrun/agent/agent.h"
#include "psrun/agent/dynamic.h"
#include "psrun/agent/environment.h"
#include "psrun/agent/heap.h"
#include "psrun/agent/loader.h"
#include "psrun/agent/maps.h"
#include "psrun/agent/next.h"
#include "psrun/agent/own_calls.h"
#include "psrun/agent/rebind.h"
#include "psrun/agent/seccomp.h"
#include "psrun/agent/signals.h"
#include "psrun/agent/thread.h"

static void read_text(const char *path, char *text, size_t size)
{
        int fd = kernel_open(path, O_RDONLY);
        ssize_t got = fd < 0 ? 0 : kernel_read(fd, text, size - 1);

        text[got > 0 ? got : 0] = '\0';
        if (fd >= 0)
                kernel_close(fd);
}

/* A debugger would stop at each sample's signal. Tracers such as strace just pass it on. */
static bool is_debugged(void)
{
        static const char label[] = "\nTracerPid:";
        char text[512];
        char path[32];

        read_text("/proc/self/status", text, sizeof(text));
        const char *field = strstr(text, label);
        long tracer = field ? strtol(field + strlen(label), NULL, 10) : 0;

        if (!tracer)
                return false;
        snprintf(path, sizeof(path), "/proc/%d/comm", (int)tracer);
        read_text(path, text, sizeof(text));
        return strstr(text, "gdb") || strstr(text, "lldb");
}

void agent_restart_in_child(void)
{
        if (agent.is_retired)
                return;
        int saved_errno = errno;
        uint64_t mask = signals_block_all();

        agent_enter_process();
        maps_forget();
        thread_restart_in_child();
        if (heap_restart_in_child)
                heap_restart_in_child();
        agent.channel->arrived_processes++;
        signals_restore(mask);
        errno = saved_errno;
}

static void before_fork(void)
{
        if (!agent.is_retired)
                agent_expect_process();
}

/* The thread's CPU time when the agent first put off its start, or 0. */
static uint64_t put_off_ns;
static atomic_bool has_started;

static void start(void)
{
        int saved_errno = errno;

        has_started = true;
        own_calls_start();
        seccomp_other_syscall = next()->syscall;
        if (heap_prepare)
                heap_prepare();
        if (environment_take() && agent_open_channel()) {
                agent_enter_process();
                if (put_off_ns)
                        agent_count_time(&agent.channel->constructors_ns, put_off_ns);
                pthread_atfork(before_fork, NULL, agent_restart_in_child);
                thread_begin_first(is_debugged() ? FAILURE_DEBUGGER : FAILURE_NONE);
                agent.channel->arrived_processes++;
                loader_follow();
                rebind_start();
                if (heap_start)
                        heap_start();
        }
        errno = saved_errno;
}

__attribute__((constructor)) void agent_start(void)
{
        static pthread_once_t once = PTHREAD_ONCE_INIT;

        pthread_once(&once, start);
}

static void check_import(const char *name, void **slot, void *is_replaced)
{
        (void)slot;
        *(bool *)is_replaced |= dynamic_is_replaced(dynamic_program(), name);
}

/* The agent calls its own imports, and the dynamic linker calls the allocator for it. */
static void check_imports(void *is_replaced)
{
        static const char *const indirect[] = {"malloc", "calloc", "sigaction", "dlmopen"};
        const struct link_map *library = dynamic_agent();

        for (size_t i = 0; i < sizeof(indirect) / sizeof(indirect[0]); i++)
                check_import(indirect[i], NULL, is_replaced);
        if (library)
                dynamic_each_import(library, check_import, is_replaced);
}

/* A preloaded library's constructor is the last to run. The agent starts before the others, once
 * the C library has set environ; but not if one of them replaces a function that the agent calls,
 * and may need its constructor first. */
static void start_early(void)
{
        bool is_replaced = false;

        if (has_started || put_off_ns || !environ)
                return;
        dynamic_hold_lists(check_imports, &is_replaced);
        if (!is_replaced) {
                agent_start();
                return;
        }
        if (heap_prepare)
                heap_prepare();
        put_off_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) ?: 1;
}

/* The start-up code of every library calls this hook of gprof's, once the library is mapped and
 * before its constructors. Wrapping dlopen instead would change whose run path applies. */
INTERPOSE(void, __gmon_start__, (void))
{
        int saved_errno = errno;

        start_early();
        loader_follow();
        if (agent_is_active())
                rebind_library(__builtin_return_address(0));
        errno = saved_errno;
}

/* Sampling goes on through the destructors that follow. */
__attribute__((destructor)) static void report_at_exit(void)
{
        if (agent_is_active())
                thread_report_status();
}
