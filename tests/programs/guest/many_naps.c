/* Takes that many short naps, and fails if one is interrupted. */
#include <stdlib.h>
#include <time.h>

int main(int argc, char **argv)
{
        for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--)
                if (nanosleep(&(struct timespec){0, 20000}, NULL) != 0)
                        return 1;
        return 0;
}
