/* Takes its arguments as steps, in order:
 *   work=MS, other=MS  compute in the function of that name
 *   kernel=MS          spend that time in system calls
 *   sleep=MS           sleep
 *   pause              print its pid, and wait for a line or for the end of the input
 *   exit=N, _exit=N, raise=N, abort, crash  end that way */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "burn.h"

__attribute__((noinline)) static void work(int ms)
{
        BURN(ms);
}

__attribute__((noinline)) static void other(int ms)
{
        BURN(ms);
}

static void kernel(int ms)
{
        static char buffer[1 << 20];
        int fd = open("/dev/zero", O_RDONLY);

        REPEAT_FOR_CPU_MS(ms)
                if (read(fd, buffer, sizeof(buffer)) < 0)
                        exit(1);
        close(fd);
}

static void doze(int ms)
{
        if (usleep((useconds_t)ms * 1000) != 0)
                exit(1);
}

static void wait_for_line(__attribute__((unused)) int value)
{
        printf("%d\n", (int)getpid());
        fflush(stdout);
        for (int byte = 0; byte != '\n' && byte != EOF;)
                byte = getchar();
}

static void raise_signal(int number)
{
        raise(number);
}

static void call_abort(__attribute__((unused)) int value)
{
        abort();
}

static void crash(int address)
{
        *(volatile int *)(long)address = 1;
}

int main(int argc, char **argv)
{
        static const struct {
                const char *name;
                void (*take)(int value);
        } steps[] = {
                {"work", work},   {"other", other},         {"kernel", kernel},
                {"sleep", doze},  {"pause", wait_for_line}, {"exit", exit},
                {"_exit", _exit}, {"raise", raise_signal},  {"abort", call_abort},
                {"crash", crash},
        };

        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        for (int i = 1; i < argc; i++) {
                size_t length = strcspn(argv[i], "=");
                int value = argv[i][length] ? (int)strtol(argv[i] + length + 1, NULL, 10) : 0;

                for (size_t j = 0; j < sizeof(steps) / sizeof(steps[0]); j++)
                        if (strlen(steps[j].name) == length &&
                            strncmp(argv[i], steps[j].name, length) == 0)
                                steps[j].take(value);
        }
        return 0;
}
