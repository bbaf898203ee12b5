/* Takes over descriptors as its argument says, then opens files and prints their numbers. */
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "work.h"

#define REPLACED_MAX 4200

WORKER(before)
WORKER(after)

static pthread_barrier_t taken;

static void *work_in_thread(void *unused)
{
        pthread_barrier_wait(&taken);
        pthread_barrier_wait(&taken);
        after(50);
        return unused;
}

static void take_over(const char *mode)
{
        struct rlimit limit;

        getrlimit(RLIMIT_NOFILE, &limit);
        if (strcmp(mode, "close") == 0) {
                for (int fd = 3; fd < REPLACED_MAX; fd++)
                        close(fd);
        } else if (strcmp(mode, "close_range") == 0) {
                syscall(SYS_close_range, 3, ~0U, 0);
        } else {
                int file = open("untouched", O_RDWR | O_CREAT, 0600);

                for (int fd = file + 1; fd < REPLACED_MAX && fd + 100UL < limit.rlim_cur; fd++)
                        CHECK(dup2(file, fd) == fd);
        }
}

int main(int argc, char **argv)
{
        pthread_t thread;
        struct stat file;

        printf("%d\n", open("/dev/null", O_RDONLY));
        pthread_barrier_init(&taken, NULL, 2);
        pthread_create(&thread, NULL, work_in_thread, NULL);
        pthread_barrier_wait(&taken);
        before(10);
        take_over(argv[argc - 1]);
        after(50);
        pthread_barrier_wait(&taken);
        pthread_join(thread, NULL);
        int last = open("/dev/null", O_RDONLY);

        printf("%d\n", last);
        for (int fd = 4; fd < last; fd++)
                CHECK(fstat(fd, &file) == 0 && file.st_size == 0 && fcntl(fd, F_GETFD) == 0 &&
                      !(fcntl(fd, F_GETFL) & O_ASYNC));
        return 0;
}
