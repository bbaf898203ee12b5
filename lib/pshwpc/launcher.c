/* The library's line to a psrun that launched this process. */
#include "lib/pshwpc/launcher.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ANCESTORS_MAX 256

/* 0 if it has none, or if /proc won't tell. */
static int parent_of(int pid)
{
        char line[512] = "";

        snprintf(line, sizeof(line), "/proc/%d/stat", pid);
        FILE *status = fopen(line, "re");

        if (!status)
                return 0;
        line[fread(line, 1, sizeof(line) - 1, status)] = '\0';
        fclose(status);
        const char *name_end = strrchr(line, ')');

        return name_end && strlen(name_end) > 4 ? (int)strtol(name_end + 4, NULL, 10) : 0;
}

/* Anyone can take an abstract name, so the listener must prove to be that process. */
static int connect_to(int pid)
{
        int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
        struct sockaddr_un address;
        socklen_t length = pause_address(pid, &address);
        struct ucred peer;

        if (fd < 0)
                return -1;
        if (TEMP_FAILURE_RETRY(connect(fd, (struct sockaddr *)&address, length)) == 0 &&
            getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)}) == 0 &&
            peer.pid == pid)
                return fd;
        close(fd);
        return -1;
}

int launcher_find(void)
{
        int fd = -1;

        for (int i = 0, pid = getppid(); i < ANCESTORS_MAX && pid > 0 && fd < 0; i++) {
                fd = connect_to(pid);
                pid = parent_of(pid);
        }
        return fd;
}

void launcher_vote(int socket, enum pause_vote vote)
{
        char byte = (char)vote;

        if (TEMP_FAILURE_RETRY(send(socket, &byte, 1, MSG_NOSIGNAL)) == 1)
                TEMP_FAILURE_RETRY(recv(socket, &byte, 1, 0));
}
