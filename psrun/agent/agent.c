/* The agent's hold on the channel, and its place in the process. */
#include "psrun/agent/agent.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "psprof/clock.h"

#define ADDRESS_SPACE_SHARE 8
#define REMAP_STEP_BYTES (8 << 20)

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

/* A process that has changed its user or root, or has no descriptor free, cannot open the channel.
 * But mremap can make a second, longer mapping from any page of a shared one. This gets to the
 * offset in steps, so as to take little address space. */
static void *remap_channel(uint64_t offset, size_t size)
{
        size_t page = (size_t)getpagesize();
        char *at = (char *)agent.channel;

        for (bool is_first = true; at; is_first = false) {
                uint64_t step = offset < REMAP_STEP_BYTES ? offset : REMAP_STEP_BYTES;
                long longer = kernel_call(SYS_mremap, at, 0, step + (step == offset ? size : page),
                                          MREMAP_MAYMOVE);

                if (!is_first)
                        kernel_unmap(at, page);
                if (longer == -1)
                        break;
                kernel_unmap((void *)longer, step);
                at = (char *)longer + step;
                offset -= step;
                if (!offset)
                        return at;
        }
        return NULL;
}

void *agent_map_channel(uint64_t offset, size_t size)
{
        int fd = agent_can_reach_psrun() ? kernel_open(channel_path(), O_RDWR) : -1;

        if (fd < 0)
                return remap_channel(offset, size);
        void *memory = kernel_map(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);

        kernel_close(fd);
        if (memory)
                madvise(memory, size, MADV_DONTDUMP);
        return memory;
}

void agent_expect_process(void)
{
        agent.channel->last_expected_ns = clock_now_ns();
        agent.channel->expected_processes++;
}

void agent_count_time(struct channel_count *count, uint64_t since_ns)
{
        if (agent.channel->state == CHANNEL_SAMPLING)
                channel_count_add(count, clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - since_ns);
}

bool agent_is_active(void)
{
        return agent.channel && !agent.is_retired && getpid() == agent.own_pid;
}

bool agent_enter(void)
{
        agent.busy_threads++;
        if (!agent.is_retired)
                return true;
        agent.busy_threads--;
        return false;
}

void agent_leave(void)
{
        agent.busy_threads--;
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
        pid_t tid = (pid_t)kernel_call(SYS_gettid);

        return agent.pid == agent.own_pid ? tid : id_in_link("/proc/thread-self", tid);
}

void agent_enter_process(void)
{
        agent.own_pid = getpid();
        agent.pid = id_in_link("/proc/self", agent.own_pid);
        agent.busy_threads = 0;
}

bool agent_open_channel(void)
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

bool agent_reserve_address_space(uint64_t bytes)
{
        if (atomic_fetch_add(&agent.address_space_bytes, bytes) + bytes <=
            preload_address_space_limit() / ADDRESS_SPACE_SHARE)
                return true;
        agent_release_address_space(bytes);
        return false;
}

void agent_release_address_space(uint64_t bytes)
{
        agent.address_space_bytes -= bytes;
}
