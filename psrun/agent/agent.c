/* Starting the agent in a new program, and again in a forked child. */
#include "psrun/agent/agent.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "psrun/agent/environment.h"
#include "psrun/agent/maps.h"
#include "psrun/agent/next.h"
#include "psrun/agent/papi.h"
#include "psrun/agent/signals.h"
#include "psrun/agent/thread.h"

struct agent agent;

static const char *channel_path(void)
{
        const char *colon = strchr(agent.address, ':');

        return colon ? colon + 1 : "";
}

/* The path is that of a descriptor of psrun, whose pid another process may have by now. */
bool agent_can_reach_psrun(void)
{
        struct stat file;

        return stat(channel_path(), &file) == 0 && S_ISREG(file.st_mode) && file.st_nlink == 0 &&
               file.st_size >= CHANNEL_BYTES && file.st_ino == strtoull(agent.address, NULL, 10);
}

bool agent_is_orphaned(void)
{
        return agent.channel->state == CHANNEL_CLOSED ||
               agent.channel->psrun_tid == FUTEX_OWNER_DIED;
}

void *agent_map_channel(uint64_t offset, size_t size)
{
        int fd = agent_can_reach_psrun() ? kernel_open(channel_path(), O_RDWR) : -1;

        if (fd < 0)
                return NULL;
        void *memory = kernel_map(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);

        kernel_close(fd);
        if (memory)
                madvise(memory, size, MADV_DONTDUMP);
        return memory;
}

bool agent_is_active(void)
{
        return agent.channel && getpid() == agent.own_pid;
}

static int32_t id_in_link(const char *link, pid_t otherwise)
{
        char target[64] = "";

        if (readlink(link, target, sizeof(target) - 1) <= 0)
                return otherwise;
        const char *slash = strrchr(target, '/');

        return (int32_t)strtol(slash ? slash + 1 : target, NULL, 10);
}

int32_t agent_thread_id(void)
{
        pid_t tid = (pid_t)syscall(SYS_gettid);

        return agent.pid == agent.own_pid ? tid : id_in_link("/proc/thread-self", tid);
}

static void learn_pid(void)
{
        agent.own_pid = getpid();
        agent.pid = id_in_link("/proc/self", agent.own_pid);
}

static void restart_in_child(void)
{
        int saved_errno = errno;
        uint64_t mask = signals_block_all();

        learn_pid();
        maps_forget();
        papi_enter_child();
        thread_restart_in_child();
        signals_restore(mask);
        errno = saved_errno;
}

static bool open_channel(void)
{
        struct channel *channel = agent_map_channel(0, CHANNEL_BYTES);

        if (!channel)
                return false;
        memcpy(&agent.settings, &channel->settings, sizeof(agent.settings));
        if (channel->state == CHANNEL_CLOSED ||
            agent.settings.checksum != channel_settings_checksum(&agent.settings)) {
                kernel_unmap(channel, CHANNEL_BYTES);
                return false;
        }
        agent.channel = channel;
        return true;
}

static void start(void)
{
        int saved_errno = errno;

        next();
        if (environment_take() && open_channel()) {
                learn_pid();
                signals_install();
                papi_load();
                pthread_atfork(NULL, NULL, restart_in_child);
                thread_begin_first();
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
