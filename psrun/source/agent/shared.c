/* psrun's hold on the memory that it shares with the agent. */
#include "psrun/source/agent/shared.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define SLOTS_MIN 16

static uint64_t ring_offset(const struct shared *shared, uint32_t slot)
{
        return CHANNEL_BYTES + (uint64_t)slot * shared->settings.ring_bytes;
}

static bool fit_size_limit(struct shared *shared, struct error *err)
{
        struct rlimit limit;

        if (getrlimit(RLIMIT_FSIZE, &limit) != 0)
                return true;
        while (ring_offset(shared, shared->settings.slot_count) > limit.rlim_cur) {
                shared->settings.slot_count /= 2;
                if (shared->settings.slot_count < SLOTS_MIN)
                        return error_set(err, "the limit on the size of files leaves no room for "
                                              "the agent's buffers; raise it with ulimit -f");
        }
        return true;
}

bool shared_init(struct shared *shared, const struct channel_settings *settings, struct error *err)
{
        *shared = (struct shared){.fd = -1};
        memcpy(&shared->settings, settings, sizeof(*settings));
        if (!fit_size_limit(shared, err))
                return false;
        shared->settings.checksum = channel_settings_checksum(&shared->settings);
        shared->fd = memfd_create("psprof", MFD_CLOEXEC | MFD_ALLOW_SEALING);
        /* Were the program able to shrink the file, reading it would kill psrun. */
        if (shared->fd < 0 || fchmod(shared->fd, S_IRUSR | S_IWUSR) != 0 ||
            ftruncate(shared->fd, (off_t)ring_offset(shared, shared->settings.slot_count)) != 0 ||
            fcntl(shared->fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
                return error_errno(err, "cannot make memory to share with the agent");
        void *memory = mmap(NULL, CHANNEL_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, shared->fd, 0);

        if (memory == MAP_FAILED)
                return error_errno(err, "cannot map memory to share with the agent");
        shared->channel = memory;
        memcpy(&shared->channel->settings, &shared->settings, sizeof(*settings));
        return true;
}

void shared_deinit(struct shared *shared)
{
        vec_each(ring, &shared->rings)
                if (*ring)
                        munmap((void *)*ring, shared->settings.ring_bytes);
        vec_deinit(&shared->rings);
        if (shared->channel)
                munmap(shared->channel, CHANNEL_BYTES);
        release_descriptor(&shared->fd);
}

/* /proc may belong to another PID namespace than getpid does. */
char *shared_descriptor_path(int fd)
{
        char pid[32] = "";

        return alloc_printf("/proc/%s/fd/%d",
                            readlink("/proc/self", pid, sizeof(pid) - 1) > 0 ? pid : "self", fd);
}

char *shared_address(const struct shared *shared)
{
        AUTO_FREE char *path = shared_descriptor_path(shared->fd);
        struct stat file = {0};

        fstat(shared->fd, &file);
        return alloc_printf("%" PRIu64 ":%s", (uint64_t)file.st_ino, path);
}

const unsigned char *shared_ring(struct shared *shared, uint32_t slot)
{
        if (slot >= shared->rings.count)
                vec_extend(&shared->rings, slot + 1 - shared->rings.count);
        if (!shared->rings.items[slot]) {
                void *ring = mmap(NULL, shared->settings.ring_bytes, PROT_READ, MAP_SHARED,
                                  shared->fd, (off_t)ring_offset(shared, slot));

                shared->rings.items[slot] = ring == MAP_FAILED ? NULL : ring;
        }
        return shared->rings.items[slot];
}
