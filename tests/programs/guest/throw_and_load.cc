// Throws exceptions, allocates, and loads and unloads a library, in several threads at once.
#include <dlfcn.h>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "work.h"

static void churn(const char *library)
{
        while (thread_cpu_ms() < 80) {
                void *plugin = dlopen(library, RTLD_NOW);

                CHECK(plugin);
                try {
                        throw std::runtime_error(std::string(100, 'x'));
                } catch (const std::exception &) {
                        dlclose(plugin);
                }
        }
}

int main(int argc, char **argv)
{
        std::vector<std::thread> threads;

        for (int i = 0; i < 4; i++)
                threads.emplace_back(churn, argv[1 + i % (argc - 1)]);
        for (std::thread &thread : threads)
                thread.join();
        return 0;
}
