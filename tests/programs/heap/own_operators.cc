// A plug-in with its own operator new, which it must get when a C program loads it.
#include <cstdlib>
#include <unistd.h>

void *operator new(size_t size)
{
        if (write(1, "its own new\n", 12) < 0)
                abort();
        return malloc(size);
}

void operator delete(void *block) noexcept
{
        free(block);
}

static char *volatile kept;

extern "C" void in_plugin()
{
        kept = new char[7000];
}
