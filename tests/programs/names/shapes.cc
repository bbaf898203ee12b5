// C++ names: a template's member, a lambda, an inlined method and a cold part.
#include <cstdlib>

volatile long sink;

namespace shapes
{
template <class T> struct Grid {
        __attribute__((always_inline)) void touch(T value) const
        {
                sink = sink * value;
        }

        __attribute__((noinline)) void relax(T count) const
        {
                for (T i = 0; i < count; i++)
                        touch(i);
                if (sink == 7)
                        std::abort();
        }
};
} // namespace shapes

int main(int argc, char **)
{
        auto step = [](int count) __attribute__((noinline))
        {
                shapes::Grid<long>().touch(count);
        };

        step(argc);
        shapes::Grid<long>().relax(argc);
}
