/* Enters the library that it is linked with, unless UNLINKED, and then those of its arguments:
 * pairs of a function and a file. Those whose function begins with "apart" are loaded by dlmopen,
 * and the others with RTLD_DEEPBIND. */
#include <dlfcn.h>
#include <string.h>

#include "work.h"

void linked_enter(void);

int main(int argc, char **argv)
{
#ifndef UNLINKED
        linked_enter();
#endif
        for (int i = 1; i + 1 < argc; i += 2) {
                void *library = strncmp(argv[i], "apart", strlen("apart")) == 0
                                        ? dlmopen(LM_ID_NEWLM, argv[i + 1], RTLD_LAZY)
                                        : dlopen(argv[i + 1], RTLD_LAZY | RTLD_DEEPBIND);

                CHECK(library && !dlerror());
                ((void (*)(void))dlsym(library, argv[i]))();
        }
        return 0;
}
