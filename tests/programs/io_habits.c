/* Ways to spend time on files and threads, one for each argument. */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "burn.h"

static void *write_bytes(void *unused)
{
        int fd = open("bytes", O_WRONLY | O_CREAT, 0600);

        for (int i = 0; i < 300000; i++)
                pwrite(fd, "12345678", 8, 0); /* the small write */
        return unused;
}

static void *nap(void *unused)
{
        usleep(200);
        return unused;
}

static void in_thread(void *(*work)(void *))
{
        pthread_t thread;

        if (pthread_create(&thread, NULL, work, NULL) || pthread_join(thread, NULL))
                _exit(1);
}

static void *spin(void *unused)
{
        for (;;)
                __asm__ volatile("");
        return unused;
}

static __attribute__((noinline)) void glance(void)
{
        for (volatile int i = 0; i < 50000; i++)
                continue;
}

/* Nearly all of its time is in the kernel, on a CPU that another thread wants too. */
static void share_cpu(void)
{
        static char bytes[1 << 19];
        int fd = open("/dev/urandom", O_RDONLY);
        pthread_t thread;
        cpu_set_t one;

        CPU_ZERO(&one);
        CPU_SET(sched_getcpu(), &one);
        if (sched_setaffinity(0, sizeof(one), &one) || pthread_create(&thread, NULL, spin, NULL))
                _exit(1);
        while (thread_cpu_ms() < 300 && read(fd, bytes, sizeof(bytes)) > 0)
                glance();
}

int main(__attribute__((unused)) int count, char **words)
{
        if (strcmp(words[1], "small") == 0)
                in_thread(write_bytes);
        for (int i = 0; strcmp(words[1], "brief") == 0 && i < 600; i++)
                in_thread(nap);
        if (strcmp(words[1], "crowded") == 0)
                share_cpu();
        return 0;
}
