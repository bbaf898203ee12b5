/* A launched program's requests to pause and resume the measuring. */
#include "psrun/target/pauses.h"

#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "lib/pshwpc/protocol.h"

/* A process of the program. */
struct pause_client {
        int fd; /* -1 once it has gone */
        char vote;
        bool is_waiting;
};

static bool watch(const struct pauses *pauses, int fd)
{
        return epoll_ctl(pauses->fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN}) == 0;
}

/* A forked copy of psrun may hold the same socket, and then closing it would not be enough. */
static void hang_up(const struct pauses *pauses, int *fd)
{
        epoll_ctl(pauses->fd, EPOLL_CTL_DEL, *fd, NULL);
        shutdown(*fd, SHUT_RDWR);
        release_descriptor(fd);
}

void pauses_init(struct pauses *pauses, int other_fd)
{
        struct sockaddr_un address;
        socklen_t length = pause_address(getpid(), &address);

        *pauses = (struct pauses){
                .fd = epoll_create1(EPOLL_CLOEXEC),
                .listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
        };
        pauses->is_listening = bind(pauses->listener, (struct sockaddr *)&address, length) == 0 &&
                               listen(pauses->listener, SOMAXCONN) == 0 &&
                               watch(pauses, pauses->listener) && watch(pauses, other_fd);
        if (pauses->is_listening)
                return;
        release_descriptor(&pauses->listener);
        release_descriptor(&pauses->fd);
        pauses->fd = other_fd;
}

void pauses_deinit(struct pauses *pauses)
{
        if (!pauses->is_listening)
                return;
        vec_each(client, &pauses->clients)
                hang_up(pauses, &client->fd);
        vec_deinit(&pauses->clients);
        hang_up(pauses, &pauses->listener);
        release_descriptor(&pauses->fd);
        pauses->is_listening = false;
}

static void accept_clients(struct pauses *pauses)
{
        for (int fd;
             (fd = accept4(pauses->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK)) >= 0;) {
                struct ucred peer;

                if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)}) ==
                            0 &&
                    peer.uid == geteuid() && watch(pauses, fd))
                        *vec_push(&pauses->clients) = (struct pause_client){fd};
                else
                        close(fd);
        }
}

static void hear_votes(struct pauses *pauses)
{
        size_t kept = 0;

        vec_each(client, &pauses->clients) {
                ssize_t got = recv(client->fd, &client->vote, 1, 0);

                client->is_waiting = got > 0;
                if (got > 0 || (got < 0 && errno == EAGAIN))
                        pauses->clients.items[kept++] = *client;
                else
                        hang_up(pauses, &client->fd);
        }
        pauses->clients.count = kept;
}

static bool has_vote(const struct pauses *pauses, enum pause_vote vote)
{
        vec_each(client, &pauses->clients)
                if (client->vote == (char)vote)
                        return true;
        return false;
}

void pauses_serve(struct pauses *pauses, void (*set_paused)(void *context, bool paused),
                  void *context)
{
        if (!pauses->is_listening)
                return;
        accept_clients(pauses);
        hear_votes(pauses);
        bool paused = has_vote(pauses, VOTE_PAUSE) && !has_vote(pauses, VOTE_MEASURE);

        if (paused != pauses->paused)
                set_paused(context, paused);
        pauses->paused = paused;
        vec_each(client, &pauses->clients)
                if (client->is_waiting)
                        send(client->fd, &client->vote, 1, MSG_NOSIGNAL);
}
