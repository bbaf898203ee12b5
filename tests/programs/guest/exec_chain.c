/* Execs itself as often as its argument says: by turns with no environment, and from a thread. */
#include <pthread.h>
#include <unistd.h>

#include "work.h"

WORKER(link_of_chain)
WORKER(end_of_chain)

static char *arguments[3];

static void *exec_next(void *variables)
{
        link_of_chain(0.3);
        execve(arguments[0], arguments, variables);
        exit(1);
}

int main(int argc, char **argv)
{
        long left = strtol(argv[argc - 1], NULL, 10);
        pthread_t thread;

        if (left == 0) {
                end_of_chain(50);
                return environ[0] != NULL;
        }
        arguments[0] = argv[0];
        CHECK(asprintf(&arguments[1], "%ld", left - 1) > 0);
        if (left % 3 == 0)
                exec_next(left % 2 ? NULL : (char *[]){NULL});
        if (left % 3 == 1)
                exec_next(environ);
        pthread_create(&thread, NULL, exec_next, environ);
        for (;;)
                link_of_chain(1);
}
