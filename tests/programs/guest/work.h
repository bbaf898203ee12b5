/* Named functions that use CPU time, and a check that ends the program. */
#ifndef WORK_H
#define WORK_H

#include <stdio.h>
#include <stdlib.h>

#include "../burn.h"

/* The line number keeps the compiler from merging two of them. */
#define WORKER(name)                                                                               \
        __attribute__((noinline)) void name(double ms)                                             \
        {                                                                                          \
                BURN(ms);                                                                          \
                __asm__ volatile("" : : "r"(__LINE__));                                            \
        }

#define CHECK(condition)                                                                           \
        do {                                                                                       \
                if (!(condition)) {                                                                \
                        fprintf(stderr, "line %d: %s: %m\n", __LINE__, #condition);                \
                        exit(1);                                                                   \
                }                                                                                  \
        } while (0)

#endif
