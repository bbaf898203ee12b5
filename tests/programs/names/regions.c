/* OpenMP regions in a function that is inlined, and in one that is not. */
volatile int sink;

static inline void smooth(int count)
{
#pragma omp parallel /* smooth's */
        {
                sink += count;
#pragma omp task
                sink -= 3;
        }
}

__attribute__((noinline)) void coarsen(int count)
{
#pragma omp parallel for /* first of coarsen */
        for (int i = 0; i < count; i++)
                sink ^= i;
#pragma omp parallel /* second of coarsen */
        sink *= count;
}

int main(int argc, char **argv)
{
        (void)argv;
        smooth(argc);
        coarsen(argc);
        return 0;
}
