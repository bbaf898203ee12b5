/* Forks as many children as its argument says, in turn. Each works for a millisecond. */
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

WORKER(in_child)

int main(int argc, char **argv)
{
        for (long left = strtol(argv[argc - 1], NULL, 10); left > 0; left--) {
                int status;

                if (fork() == 0) {
                        in_child(1);
                        _exit(0);
                }
                CHECK(wait(&status) > 0 && status == 0);
        }
        return 0;
}
