/* Runs code from anonymous memory. With "early" it names the code in its perf-PID.map and then
 * reuses the memory for another function; with "late" it names it only afterwards. With "anew" the
 * second map replaces the first. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "burn.h"

#define CODE_BYTES 128

/* Built without optimisation, so it has a frame pointer and can be moved. */
static void spin(void)
{
        for (int i = 0; i < 100000; i++)
                continue;
}

static void announce(void *code, const char *name, const char *how)
{
        char path[64];

        snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());

        FILE *map = fopen(path, how);

        fprintf(map, "%lx %x %s\n", (unsigned long)code, CODE_BYTES, name);
        fclose(map);
}

static void run_code(void *code)
{
        REPEAT_FOR_CPU_MS(100)
                ((void (*)(void))code)();
}

int main(int count, char **words)
{
        const char *mode = count > 1 ? words[1] : "";
        char *code = mmap(NULL, CODE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

        memcpy(code, (void *)spin, CODE_BYTES);
        __builtin___clear_cache(code, code + CODE_BYTES);
        printf("%d\n", getpid());
        fflush(stdout);
        if (strcmp(mode, "early") == 0 || strcmp(mode, "anew") == 0) {
                announce(code, "first <&> function", "a");
                run_code(code);
                getchar();
                if (strcmp(mode, "anew") == 0)
                        announce(code, "second, under a name that is longer", "w");
                else
                        announce(code, "second", "a");
        }
        run_code(code);
        if (strcmp(mode, "late") == 0)
                announce(code, "late", "a");
        return 0;
}
