/* Starting the agent in a new program, and again in a forked child. */
#include "psrun/agent/start.h"

#include <string.h>

#include "psrun/agent/agent.h"
#include "psrun/agent/environment.h"
#include "psrun/agent/loader.h"
#include "psrun/agent/maps.h"
#include "psrun/agent/next.h"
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

static void restart_in_child(void)
{
        if (agent.is_retired)
                return;
        int saved_errno = errno;
        uint64_t mask = signals_block_all();

        agent_enter_process();
        maps_forget();
        thread_restart_in_child();
        signals_restore(mask);
        errno = saved_errno;
}

static void start(void)
{
        int saved_errno = errno;

        seccomp_other_syscall = next()->syscall;
        if (environment_take() && agent_open_channel()) {
                agent_enter_process();
                pthread_atfork(NULL, NULL, restart_in_child);
                thread_begin_first(is_debugged() ? FAILURE_DEBUGGER : FAILURE_NONE);
                loader_start();
        }
        errno = saved_errno;
}

__attribute__((constructor)) void agent_start(void)
{
        static pthread_once_t once = PTHREAD_ONCE_INIT;

        pthread_once(&once, start);
}

/* Sampling goes on through the destructors that follow. */
__attribute__((destructor)) static void report_at_exit(void)
{
        if (agent_is_active())
                thread_report_status();
}
