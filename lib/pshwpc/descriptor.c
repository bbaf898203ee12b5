/* Keeping the library's descriptors apart from the program's. */
#include "lib/pshwpc/descriptor.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Sockets differ by their inodes. Perf events all share one, and differ by their ids. 0 for the
 * rest. */
static uint64_t identify(int fd)
{
        struct stat status;
        uint64_t id = 0;

        if (fstat(fd, &status) != 0)
                return 0;
        if (S_ISSOCK(status.st_mode))
                return 2 * (uint64_t)status.st_ino;
        return ioctl(fd, PERF_EVENT_IOC_ID, &id) == 0 ? 2 * id + 1 : 0;
}

struct descriptor descriptor_adopt(int fd)
{
        int moved =
                fd >= 0 && fd <= STDERR_FILENO ? fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;

        if (moved >= 0) {
                close(fd);
                fd = moved;
        }
        return (struct descriptor){fd, identify(fd)};
}

int descriptor_checked(struct descriptor descriptor)
{
        return identify(descriptor.fd) == descriptor.identity ? descriptor.fd : -1;
}

void descriptor_close(struct descriptor *descriptor)
{
        if (descriptor_checked(*descriptor) >= 0)
                close(descriptor->fd);
        *descriptor = DESCRIPTOR_NONE;
}
