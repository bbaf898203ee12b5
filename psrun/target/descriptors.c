/* Keeping psrun's descriptors apart from the program's. */
#include "psrun/target/descriptors.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

void descriptors_reserve_standard(void)
{
        int fd;

        do
                fd = open("/dev/null", O_RDWR | O_CLOEXEC);
        while (fd >= 0 && fd <= STDERR_FILENO);
        if (fd >= 0)
                close(fd);
}

void descriptors_drop_inherited(int kept)
{
        DIR *folder = opendir("/proc/self/fd");

        if (!folder)
                return;
        for (const struct dirent *entry; (entry = readdir(folder));) {
                char *end;
                long fd = strtol(entry->d_name, &end, 10);

                if (!*end && fd != STDERR_FILENO && fd != kept && fd != dirfd(folder))
                        close((int)fd);
        }
        closedir(folder);
        descriptors_reserve_standard();
}
