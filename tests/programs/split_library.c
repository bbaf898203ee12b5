/* The library of split.c. */
#include "burn.h"

void in_library(double ms);

void in_library(double ms)
{
        BURN(ms); /* the 30% */
}
