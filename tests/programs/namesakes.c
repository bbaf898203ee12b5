/* Built twice into one program, with and without -DSECOND: two static functions of one name, two
 * copies of a third, and a call that is inlined. */
static volatile int sink;

__attribute__((noinline)) static void copied(void)
{
        sink++;
}

#ifdef SECOND
#line 1 "second.c"
__attribute__((noinline)) static void helper(void)
{
        sink += 2;
}

void second(void)
{
        helper();
        copied();
}
#else
#line 1 "first.c"
void second(void);

__attribute__((noinline)) static void helper(void)
{
        sink += 3;
}

__attribute__((always_inline)) static inline void folded(void)
{
        sink += 5;
}

int main(void)
{
        helper();
        folded();
        copied();
        second();
        return 0;
}
#endif
