/* Generates two functions that keep no frame pointer: a kernel, and a trampoline that calls back,
 * as Python's does. "dump" announces them in a jitdump file, and "map" in Python's way. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../burn.h"

#define CODE_BYTES 32

#if defined(__x86_64__)
/* push %rbp; mov %rdi,%rbp; 1: dec %rbp; jnz 1b; pop %rbp; ret */
static const unsigned char kernel[CODE_BYTES] = "\x55\x48\x89\xfd\x48\xff\xcd\x75\xfb\x5d\xc3";
/* sub $8,%rsp; call *%rdi; add $8,%rsp; ret */
static const unsigned char trampoline[CODE_BYTES] = "\x48\x83\xec\x08\xff\xd7\x48\x83\xc4\x08\xc3";
#else
/* 1: subs x0, x0, 1; b.ne 1b; ret */
static const uint32_t kernel[CODE_BYTES / 4] = {0xf1000400, 0x54ffffe1, 0xd65f03c0};
/* stp x29, x30, [sp, -16]!; mov x29, sp; blr x0; ldp x29, x30, [sp], 16; ret */
static const uint32_t trampoline[CODE_BYTES / 4] = {0xa9bf7bfd, 0x910003fd, 0xd63f0000, 0xa8c17bfd,
                                                    0xd65f03c0};
#endif

static FILE *announcements;
static int is_dump;

static void open_announcements(void)
{
        const uint32_t header[10] = {0x4a695444, 1, sizeof(header)};
        char path[64];

        snprintf(path, sizeof(path), is_dump ? "jit-%d.dump" : "/tmp/perf-%d.map", getpid());
        announcements = fopen(path, "w+");
        if (!announcements)
                _exit(1);
        if (is_dump) {
                fwrite(header, sizeof(header), 1, announcements);
                (void)!mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(announcements), 0);
        }
}

static void *generate(const void *code, const char *name)
{
        char *at = mmap(NULL, CODE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        uint64_t bytes = 7 * sizeof(uint64_t) + strlen(name) + 1 + CODE_BYTES;
        const uint64_t load[7] = {bytes << 32, 0, 0, (uintptr_t)at, (uintptr_t)at, CODE_BYTES};

        memcpy(at, code, CODE_BYTES);
        __builtin___clear_cache(at, at + CODE_BYTES);
        if (is_dump) {
                fwrite(load, sizeof(load), 1, announcements);
                fwrite(name, strlen(name) + 1, 1, announcements);
                fwrite(code, CODE_BYTES, 1, announcements);
        } else {
                fprintf(announcements, "%lx %x %s\n", (uintptr_t)at, CODE_BYTES, name);
        }
        fflush(announcements);
        return at;
}

__attribute__((noinline)) void evaluate(void)
{
        BURN(40);
}

/* psrun reads the kernel's code from this process, which therefore waits for a line at the end. */
int main(int count, char **words)
{
        is_dump = count > 1 && strcmp(words[1], "dump") == 0;
        open_announcements();
        ((void (*)(void (*)(void)))generate(trampoline, "py::solve:/src/a <b>.py"))(evaluate);
        if (!is_dump)
                return 0;

        void (*run)(long) = generate(kernel, "generated kernel");

        REPEAT_FOR_CPU_MS(60)
                run(200000);
        printf("%d\n", getpid());
        fflush(stdout);
        return getchar() == 'x';
}
