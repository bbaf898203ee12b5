/* A plug-in that works in the function which -DNAME names, or calls back from there. */
#include "work.h"

#ifndef NAME
#define NAME in_plugin
#endif

WORKER(NAME)

void enter(double ms, void (*call_back)(double))
{
        (call_back ? call_back : NAME)(ms);
        __asm__ volatile("");
}
