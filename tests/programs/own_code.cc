// Code whose time goes to the standard library's templates and to libc.
#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "burn.h"

namespace shop
{
__attribute__((noinline)) size_t count_words(int ms)
{
        std::map<std::string, int> seen;

        REPEAT_FOR_CPU_MS(ms)
                for (int i = 0; i < 2000; i++)
                        seen[std::to_string(i * 7919 % 2003)]++; // in the map
        return seen.size();
}

template <class Item> __attribute__((noinline)) Item sort_items(std::vector<Item> items, int ms)
{
        REPEAT_FOR_CPU_MS(ms) {
                items[0] = items[1] * 69069 + 1;
                std::sort(items.begin(), items.end(), std::greater<Item>()); // in the sort
        }
        return items[0];
}
} // namespace shop

int main()
{
        size_t words = shop::count_words(300); // the first call
        size_t item = shop::sort_items(std::vector<unsigned>(8000), 200);

        return words + item + shop::count_words(100) == 1; // the second call
}
