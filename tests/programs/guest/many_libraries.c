/* many_libraries LIBRARY...: loads each and works in it, unloading every fourth. Prints how many
 * bytes the process read meanwhile, which tells how often /proc/self/maps was. */
#include <dlfcn.h>
#include <string.h>

#include "work.h"

WORKER(called_back)

static long bytes_read(void)
{
        FILE *counts = fopen("/proc/self/io", "r");
        char line[100];

        CHECK(counts && fgets(line, sizeof(line), counts) && fclose(counts) == 0);
        return strtol(line + strlen("rchar:"), NULL, 10);
}

int main(int argc, char **argv)
{
        long before = bytes_read();

        for (int i = 1; i < argc; i++) {
                void *library = dlopen(argv[i], RTLD_NOW);

                CHECK(library);
                void (*enter)(double, void (*)(double)) = dlsym(library, "enter");

                enter(0.5, i % 2 ? called_back : NULL);
                if (i % 4 == 0)
                        dlclose(library);
        }
        printf("%ld\n", bytes_read() - before);
        return 0;
}
