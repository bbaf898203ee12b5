// Each form of new, twice: one block is deleted, and one is kept.
#include <cstdint>
#include <cstdio>
#include <new>
#include <vector>

#define STEP extern "C" __attribute__((noinline)) void

struct Plain {
        char bytes[1000];
};
struct alignas(256) Aligned {
        char bytes[1024];
};

template <typename T> static T *volatile kept;
static volatile size_t too_much = PTRDIFF_MAX / 2;

#define TWICE(name, Type, create, destroy)                                                         \
        STEP name()                                                                                \
        {                                                                                          \
                destroy(kept<Type> = create);                                                      \
                kept<Type> = create;                                                               \
        }

TWICE(plain, Plain, new Plain, delete)
TWICE(array, Plain, new Plain[2], delete[])
TWICE(nothrow, Plain, new (std::nothrow) Plain, delete)
TWICE(nothrow_array, Plain, new (std::nothrow) Plain[2], delete[])
TWICE(aligned, Aligned, new Aligned, delete)
TWICE(aligned_array, Aligned, new Aligned[2], delete[])
TWICE(aligned_nothrow, Aligned, new (std::nothrow) Aligned, delete)
TWICE(aligned_nothrow_array, Aligned, new (std::nothrow) Aligned[2], delete[])

STEP container()
{
        std::vector<char> bytes(5000); // the vector's line

        kept<char> = bytes.data();
}

int main()
{
        try {
                kept<char> = new char[too_much];
        } catch (const std::bad_alloc &) {
                puts("caught");
        }
        for (auto step : {plain, array, nothrow, nothrow_array, aligned, aligned_array,
                          aligned_nothrow, aligned_nothrow_array, container})
                step();
}
