/* Threads wait for pipes, FIFOs and sockets of the program's own, in every way, until it ends. One
 * FIFO is named by the argument. Prints the ports of its two TCP listeners. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define WAIT_US 150000
#define REUSED 100

enum way { READ, POLL, POLL_TWO, SELECT, EPOLL, ACCEPT, OPEN };

static struct waiter {
        enum way way;
        int fd;
} waiters[32];
static int waiter_count;
static int started;

static void *wait_for(void *argument)
{
        const struct waiter *waiter = argument;
        struct pollfd polled[] = {{-1}, {waiter->fd, POLLIN}, {waiters[0].fd, POLLIN}};
        struct epoll_event event = {EPOLLIN};
        int fd = waiter->fd, set = waiter->way == EPOLL ? epoll_create1(0) : -1;
        fd_set selected;
        char byte;

        FD_ZERO(&selected);
        FD_SET(fd, &selected);
        __atomic_add_fetch(&started, 1, __ATOMIC_RELAXED);
        if (waiter->way == READ)
                while (read(fd, &byte, 1) == 1) /* the read */
                        continue;
        else if (waiter->way == POLL || waiter->way == POLL_TWO)
                poll(polled, waiter->way == POLL ? 2 : 3, -1);
        else if (waiter->way == SELECT)
                select(fd + 1, &selected, NULL, NULL, NULL);
        else if (waiter->way == EPOLL && epoll_ctl(set, EPOLL_CTL_ADD, fd, &event) == 0)
                epoll_wait(set, &event, 1, -1);
        else if (waiter->way == ACCEPT)
                accept(fd, NULL, NULL);
        else if (mkfifo("unopened", 0600) == 0)
                open("./unopened", O_RDONLY);
        return NULL;
}

static void start(enum way way, int fd)
{
        pthread_t thread;

        waiters[waiter_count] = (struct waiter){way, fd};
        pthread_create(&thread, NULL, wait_for, &waiters[waiter_count++]);
}

static int fifo(const char *name)
{
        mkfifo(name, 0600);
        return open(name, O_RDWR);
}

static int listen_here(struct sockaddr_in *address)
{
        int fd = socket(AF_INET, SOCK_STREAM, 0);

        *address = (struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
        if (bind(fd, (void *)address, sizeof(*address)) || listen(fd, 1) ||
            getsockname(fd, (void *)address, &(socklen_t){sizeof(*address)}))
                _exit(1);
        printf("%d\n", ntohs(address->sin_port));
        return fd;
}

static void start_on_sockets(void)
{
        struct sockaddr_in address;
        struct sockaddr_un local = {AF_UNIX, "door"};
        int server = listen_here(&address), client = socket(AF_INET, SOCK_STREAM, 0);
        int door = socket(AF_UNIX, SOCK_STREAM, 0), guest = socket(AF_UNIX, SOCK_STREAM, 0);

        if (connect(client, (void *)&address, sizeof(address)) ||
            bind(door, (void *)&local, sizeof(local)) || listen(door, 1) ||
            connect(guest, (void *)&local, sizeof(local)))
                _exit(1);
        start(READ, client);
        start(READ, accept(server, NULL, NULL));
        start(ACCEPT, listen_here(&address));
        start(READ, guest);
        start(READ, accept(door, NULL, NULL));
        start(ACCEPT, door);
}

int main(__attribute__((unused)) int count, char **words)
{
        int ends[2], deleted = fifo("deleted"), first = fifo("first");

        if (pipe(ends) || unlink("deleted") || dup2(first, REUSED) < 0)
                return 1;
        start(READ, fifo(words[1]));
        start(READ, dup2(ends[0], STDIN_FILENO));
        start(READ, deleted);
        start(POLL, fifo("polled"));
        start(POLL_TWO, fifo("one of two"));
        start(SELECT, fifo("selected"));
        start(EPOLL, fifo("epolled"));
        start(OPEN, 0);
        start(READ, REUSED);
        start_on_sockets();
        while (__atomic_load_n(&started, __ATOMIC_RELAXED) < waiter_count)
                usleep(1000);
        usleep(WAIT_US);
        /* The wait that is under way stays one for the first file. */
        dup2(fifo("second"), REUSED);
        usleep(WAIT_US);
        if (write(first, "", 1) != 1)
                return 1;
        usleep(WAIT_US);
        return 0;
}
