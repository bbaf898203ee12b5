/* Spends 70% of its time here and 30% in a library. The argument is the total in milliseconds. */
#include <stdlib.h>

#include "burn.h"

void in_library(double ms);

__attribute__((noinline)) static void in_program(double ms)
{
        BURN(ms); /* the 70% */
}

int main(int argc, char **argv)
{
        double ms = argc > 1 ? strtod(argv[1], NULL) : 0;

        in_program(0.7 * ms);
        in_library(0.3 * ms);
        return 0;
}
