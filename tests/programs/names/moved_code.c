/* Runs code whose file is gone, or that it has moved. With -DPLUGIN, this is the library.
 *
 * Given two libraries, it loads a copy of the first from a memfd, and of the second from a file
 * that it then deletes. It moves the first's code and its own to anonymous memory. It runs all four
 * in turn, and ends with its input. A third argument makes it print its pid and read a line first.
 * Given one library, it unloads that, and runs other code at its address. */
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "../burn.h"

#define ROUNDS 5
#define WORK_MS 10

#ifdef PLUGIN
void plugin_work(void);

void plugin_work(void)
{
        BURN(WORK_MS);
}
#else
typedef void work(void);

static __attribute__((noinline)) void own_work(void)
{
        BURN(WORK_MS);
}

static work *load(const char *path, void **library)
{
        *library = dlopen(path, RTLD_NOW);
        return (work *)dlsym(*library, "plugin_work");
}

static work *load_copy(const char *original, int in_memory)
{
        char path[64] = "./unpacked-XXXXXX";
        int fd = in_memory ? memfd_create("plugin", 0) : mkstemp(path);
        void *library;

        if (sendfile(fd, open(original, O_RDONLY), NULL, 1 << 30) <= 0)
                exit(1);
        if (in_memory)
                snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);

        work *function = load(path, &library);

        if (!in_memory) {
                close(fd);
                unlink(path);
        }
        return function;
}

/* mremap swaps the pages in one step, but only mprotect tells perf of the new mapping. */
static int move_segment(struct dl_phdr_info *module, size_t size, void *address)
{
        for (int i = 0; i < module->dlpi_phnum; i++) {
                const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
                char *start = (char *)module->dlpi_addr + segment->p_vaddr;
                size_t before = (size_t)start % (size_t)getpagesize();

                if (segment->p_type != PT_LOAD ||
                    (size_t)((char *)address - start) >= segment->p_memsz)
                        continue;
                size = before + segment->p_memsz;
                start -= before;

                char *copy = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

                memcpy(copy, start, size);
                __builtin___clear_cache(copy, copy + size);
                if (mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) != start ||
                    mprotect(start, size, PROT_READ | PROT_EXEC) != 0)
                        exit(1);
                return 1;
        }
        return 0;
}

static __attribute__((noinline, section("copied"))) void spin(void)
{
        for (long i = 0; i < 100000; i++)
                __asm__ volatile("");
}

static void reuse(work *function, void *library)
{
        extern const char __start_copied[], __stop_copied[];
        size_t page_bytes = (size_t)getpagesize();
        char *page = (char *)((size_t)function / page_bytes * page_bytes);

        spin();
        dlclose(library);
        if (mmap(page, 2 * page_bytes, PROT_READ | PROT_WRITE | PROT_EXEC,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != page)
                exit(1);
        memcpy((void *)function, __start_copied, (size_t)(__stop_copied - __start_copied));
        __builtin___clear_cache(page, page + 2 * page_bytes);
        /* The agent looks at the mappings again when a library is loaded. */
        dlopen("libm.so.6", RTLD_NOW);
        REPEAT_FOR_CPU_MS(ROUNDS *WORK_MS)
                function();
        exit(0);
}

int main(int argc, char **argv)
{
        void *library;
        work *plugin = load(argv[1], &library);

        if (argc == 2)
                reuse(plugin, library);

        work *functions[] = {plugin, own_work, load_copy(argv[1], 1), load_copy(argv[2], 0)};

        dl_iterate_phdr(move_segment, (void *)plugin);
        dl_iterate_phdr(move_segment, (void *)own_work);
        dlopen("libm.so.6", RTLD_NOW);
        if (argc > 3) {
                printf("%d\n", getpid());
                fflush(stdout);
                getchar();
        }
        /* psrun may read the process's memory only while it lives. */
        for (int i = 0; i < 4 * ROUNDS || poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 0) == 0;
             i++)
                functions[i % 4]();
        return 0;
}
#endif
