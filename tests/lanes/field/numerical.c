/* numerical LIBRARY MS ROUTINE...: calls each routine of the library for that much CPU time, from a
 * function named use_ROUTINE. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../programs/burn.h"

#define ORDER 192
#define LENGTH 4096
#define ITEMS (2 * ORDER * ORDER)

static void *library;
static int budget_ms;
static const int order = ORDER, length = LENGTH, one = 1;
static const double half[2] = {0.5};
static const float half_float[2] = {0.5f};
static double a[ITEMS], b[ITEMS], c[ITEMS];
static float p[ITEMS], q[ITEMS], r[ITEMS];

/* Every argument of these libraries is a pointer, or an integer that is passed as one is. */
typedef void *any_function(const void *, const void *, const void *, const void *, const void *,
                           const void *, const void *, const void *, const void *, const void *,
                           const void *, const void *, const void *);

struct arguments {
        const void *at[13];
};

static any_function *find(const char *name)
{
        any_function *function = (any_function *)dlsym(library, name);

        if (!function) {
                fprintf(stderr, "%s\n", dlerror());
                exit(1);
        }
        return function;
}

__attribute__((always_inline)) static inline void *call(any_function *function, struct arguments x)
{
        return function(x.at[0], x.at[1], x.at[2], x.at[3], x.at[4], x.at[5], x.at[6], x.at[7],
                        x.at[8], x.at[9], x.at[10], x.at[11], x.at[12]);
}

#define WITH(...) ((struct arguments){{__VA_ARGS__}})
#define NUMBER(value) ((const void *)(value))
#define USE(name, symbol, repeats, ...)                                                            \
        __attribute__((noinline)) void use_##name(void)                                            \
        {                                                                                          \
                any_function *function = find(symbol);                                             \
                struct arguments arguments = WITH(__VA_ARGS__);                                    \
                                                                                                   \
                REPEAT_FOR_CPU_MS(budget_ms) {                                                     \
                        for (int i = 0; i < (repeats); i++)                                        \
                                call(function, arguments);                                         \
                }                                                                                  \
        }

USE(daxpy, "daxpy_", 300, &length, half, a, &one, c, &one)
USE(ddot, "ddot_", 300, &length, a, &one, b, &one)
USE(dnrm2, "dnrm2_", 100, &length, a, &one)
USE(idamax, "idamax_", 300, &length, a, &one)
USE(scopy, "scopy_", 1000, &length, p, &one, r, &one)
USE(dgemv, "dgemv_", 30, "N", &order, &order, half, a, &order, b, &one, half, c, &one)
USE(zgemv, "zgemv_", 10, "T", &order, &order, half, a, &order, b, &one, half, c, &one)
USE(dsymv, "dsymv_", 30, "U", &order, half, a, &order, b, &one, half, c, &one)
USE(dgemm, "dgemm_", 1, "N", "N", &order, &order, &order, half, a, &order, b, &order, half, c,
    &order)
USE(sgemm, "sgemm_", 1, "N", "T", &order, &order, &order, half_float, p, &order, q, &order,
    half_float, r, &order)
USE(zgemm, "zgemm_", 1, "N", "N", &order, &order, &order, half, a, &order, b, &order, half, c,
    &order)
USE(cgemm, "cgemm_", 1, "T", "N", &order, &order, &order, half_float, p, &order, q, &order,
    half_float, r, &order)
USE(dtrmm, "dtrmm_", 1, "L", "U", "N", "U", &order, &order, half, a, &order, b, &order)
USE(dtrsm, "dtrsm_", 1, "L", "L", "N", "U", &order, &order, half, a, &order, b, &order)
USE(fft, "fftw_execute", 30,
    call(find("fftw_plan_dft_1d"), WITH(NUMBER(LENGTH), a, c, NUMBER(-1), NUMBER(1 << 6))))
USE(multiply, "__gmpn_mul_n", 30, c, a, b, NUMBER(300))
USE(square, "__gmpn_sqr", 3, c, a, NUMBER(1500))

int main(int count, char **words)
{
        void *self = dlopen(NULL, RTLD_NOW);
        char name[64];

        library = count > 2 ? dlopen(words[1], RTLD_NOW) : NULL;
        if (!library)
                return 1;
        budget_ms = atoi(words[2]);
        for (int i = 3; i < count; i++) {
                snprintf(name, sizeof(name), "use_%s", words[i]);
                ((void (*)(void))dlsym(self, name))();
        }
        return 0;
}
