/* With -DEDITED, as if 10 lines were added above the first function and 20 more above the second.
 * Its other half, built with -DSECOND, inlines a namesake of one of them. */
extern volatile int sink;

#ifdef SECOND
#line 1 "other.c"
volatile int sink;

__attribute__((always_inline)) static inline void grow(void)
{
        sink *= 7;
}

void other(void)
{
        grow();
}
#else
#ifdef EDITED
#line 109
#else
#line 101
#endif
__attribute__((always_inline)) static inline void step(void)
{
        sink += 3;
}

#ifdef EDITED
#line 229
#else
#line 201
#endif
__attribute__((noinline)) static void grow(void)
{
        sink -= 5;
        step();
}

int main(void)
{
        grow();
        return 0;
}
#endif
