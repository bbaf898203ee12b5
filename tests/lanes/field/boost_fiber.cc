/* Works in a fiber of Boost.Context. */
#include <boost/context/fiber.hpp>

#include "../../programs/burn.h"

extern "C" __attribute__((noinline)) void in_fiber()
{
        BURN(50);
}

int main()
{
        boost::context::fiber{[](boost::context::fiber &&caller) {
                in_fiber();
                return std::move(caller);
        }}.resume();
}
