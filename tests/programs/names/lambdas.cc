// Inlined code that is local to its file, and so has no linkage name from gcc.
volatile long sink;

#define INLINE __attribute__((always_inline))

// clang-format off
namespace {
struct Up { INLINE void step() { sink += 3; } }; // up
struct Down { INLINE void step() { sink -= 5; } }; // down
struct Scale { INLINE void operator()(long by) const { sink *= by; } };
}
// clang-format on

__attribute__((noinline)) void pair(long count)
{
        auto add = [&]() INLINE { sink += count; };               // add
        auto mix = [&]() INLINE {                                 // mix
                auto inner = [](auto by) INLINE { sink <<= by; }; // inner

                sink ^= count;
                inner(count);
        };

        add();
        mix();
}

int main(int argc, char **)
{
        auto flip = [&]() INLINE { sink |= argc; }; // flip

        pair(argc);
        flip();
        Up().step();
        Down().step();
        Scale()(argc);
}
