/* Alternates computing with calls that a signal would interrupt. */
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <unistd.h>

#include "work.h"

WORKER(work)

int main(void)
{
        static char buffer[256 << 10];
        int zero = open("/dev/zero", O_RDONLY);
        int poller = epoll_create1(0);

        for (int i = 0; i < 300; i++) {
                work(0.2);
                CHECK(read(zero, buffer, sizeof(buffer)) == sizeof(buffer));
                CHECK(select(0, NULL, NULL, NULL, &(struct timeval){0, 20}) == 0);
                CHECK(nanosleep(&(struct timespec){0, 20000}, NULL) == 0);
                CHECK(poll(NULL, 0, i % 10 == 0) == 0);
                CHECK(epoll_wait(poller, &(struct epoll_event){0}, 1, i % 10 == 5) == 0);
        }
        return 0;
}
