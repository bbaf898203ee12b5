/* Loads, runs and unloads each plug-in that it is given, and prints where that was. "back" has the
 * next one call back at once, and "die" has the process killed with the next one loaded. */
#include <dlfcn.h>
#include <signal.h>
#include <string.h>

#include "work.h"

WORKER(called_back)

int main(int argc, char **argv)
{
        for (int i = 1; i < argc; i++) {
                if (!strstr(argv[i], ".so"))
                        continue;
                void *plugin = dlopen(argv[i], RTLD_NOW);

                CHECK(plugin);
                void (*enter)(double, void (*)(double)) = dlsym(plugin, "enter");

                printf("%p\n", (void *)enter);
                enter(50, strcmp(argv[i - 1], "back") == 0 ? called_back : NULL);
                if (strcmp(argv[i - 1], "die") == 0)
                        raise(SIGKILL);
                dlclose(plugin);
        }
        return 0;
}
