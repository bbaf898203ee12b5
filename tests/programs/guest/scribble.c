/* Overwrites the memory that it shares with psrun, between spells of work. Its argument is the
 * byte to write, or "random". Prints how many mappings it found. */
#include <string.h>
#include <unistd.h>

#include "work.h"

WORKER(work)

static int scribble(const char *how)
{
        FILE *maps = fopen("/proc/self/maps", "r");
        char line[512];
        int found = 0;

        while (fgets(line, sizeof(line), maps)) {
                char *dash;
                char *start = (char *)strtoul(line, &dash, 16);
                size_t size = (size_t)((char *)strtoul(dash + 1, NULL, 16) - start);

                if (!strstr(line, "memfd:psprof"))
                        continue;
                found++;
                size = size < 1 << 20 ? size : 1 << 20;
                memset(start, (int)strtol(how, NULL, 0), size);
                for (size_t i = 0; how[0] == 'r' && i < size; i += sizeof(int))
                        *(int *)(start + i) = (int)mrand48();
        }
        fclose(maps);
        return found;
}

int main(int argc, char **argv)
{
        work(20);
        printf("%d\n", scribble(argv[argc - 1]));
        for (int i = 0; i < 3; i++) {
                work(20);
                CHECK(system("true") == 0);
                scribble(argv[argc - 1]);
        }
        work(20);
        return 0;
}
