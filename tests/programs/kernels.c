/* Loops whose limits are known. With arguments, it runs each named kernel for 200 ms. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "burn.h"

#define N 1024
#define KERNEL __attribute__((noinline)) void

struct node {
        struct node *next;
        long value;
};

double a[N][N], b[N][N], total;
long counts[N], checksum;
int order[N];
struct node nodes[N];
struct {
        double mass, rest[63];
} bodies[N];

KERNEL rows(void)
{
        for (int i = 0; i < N; i++)
                for (int j = 0; j < N; j++) /* rows: */
                        a[i][j] = a[i][j] * 0.5 + b[i][j];
}

/* The barrier keeps compilers from interchanging the loops, or vectorising the outer one. */
KERNEL columns(void)
{
        for (int j = 0; j < N; j++) {
                for (int i = 0; i < N; i++) /* columns: */
                        a[i][j] = a[i][j] * 0.5 + b[i][j];
                __asm__ volatile("" ::: "memory");
        }
}

KERNEL sized_columns(double *restrict grid, long size)
{
        for (long j = 0; j < size; j++) {
                for (long i = 0; i < size; i++) /* sized_columns: */
                        grid[i * size + j] += 1;
                __asm__ volatile("" ::: "memory");
        }
}

KERNEL transpose(void)
{
        for (int i = 0; i < N; i++) {
                for (int j = 0; j < N; j++) /* transpose: */
                        a[i][j] = b[j][i];
                __asm__ volatile("" ::: "memory");
        }
}

KERNEL records(void)
{
        for (int i = 0; i < N; i++) /* records: */
                bodies[i].mass += 1;
}

KERNEL polynomial(double *restrict y, const double *restrict x, int count)
{
        for (int i = 0; i < count; i++) /* polynomial: */
                y[i] = ((((x[i] * 1.5 + 2) * x[i] + 3) * x[i] + 4) * x[i] + 5) * x[i] + 6;
}

KERNEL divide(double *restrict y, const double *restrict x, int count)
{
        for (int i = 0; i < count; i++) /* divide: */
                y[i] = (x[i] + 3) / (x[i] + 7);
}

KERNEL decay(const double *x, int count)
{
        double level = 0;

        for (int i = 0; i < count; i++) /* decay: */
                level = level * 0.5 + x[i];
        total = level;
}

KERNEL chase(const struct node *node)
{
        long sum = 0;

        for (; node; node = node->next) /* chase: */
                sum += node->value;
        checksum = sum;
}

KERNEL gather(double *restrict y, const double *restrict x, const int *restrict places, int count)
{
        for (int i = 0; i < count; i++) /* gather: */
                y[i] = x[places[i]];
}

KERNEL atomic(int count)
{
        for (int i = 0; i < count; i++) /* atomic: */
                __atomic_fetch_add(&counts[i], 1, __ATOMIC_SEQ_CST);
}

KERNEL update(volatile double *sum, int count)
{
        for (int i = 0; i < count; i++) /* update: */
                *sum += 1;
}

KERNEL sines(double *y, int count)
{
        for (int i = 0; i < count; i++) /* sines: */
                y[i] = sin(i);
}

/* So that no compiler makes a copy of a kernel for its arguments. */
static volatile int size = N;
static double *volatile first = a[0], *volatile second = b[0];

static void run(const char *name)
{
        if (strcmp(name, "rows") == 0)
                rows();
        else if (strcmp(name, "columns") == 0)
                columns();
        else if (strcmp(name, "divide") == 0)
                divide(first, second, size * 64);
        else if (strcmp(name, "decay") == 0)
                decay(first, size * 64);
        else if (strcmp(name, "atomic") == 0)
                atomic(size);
        else if (strcmp(name, "sines") == 0)
                sines(first, size * 8);
        else
                exit(2);
}

int main(int argc, char **argv)
{
        for (int i = 1; i < argc; i++)
                for (double end = thread_cpu_ms() + 200; thread_cpu_ms() < end;)
                        for (double turn = now_ms() + 20; now_ms() < turn;)
                                run(argv[i]);
        return 0;
}
