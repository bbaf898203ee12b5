/* Collecting CPUID's answers, live or from a dump. */
#include "lib/machine/arch_cpuid.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "lib/machine/system_files.h"

#ifdef __x86_64__
#include <cpuid.h>

#define TLB_LEAF 0x18
#define TLB_SUBLEAVES_MAX 64

static struct cpuid_leaf ask(cpuid_answers *answers, uint32_t leaf, uint32_t subleaf)
{
        struct cpuid_leaf answer = {.leaf = leaf, .subleaf = subleaf};

        __cpuid_count(leaf, subleaf, answer.eax, answer.ebx, answer.ecx, answer.edx);
        *vec_push(answers) = answer;
        return answer;
}

static void *ask_this_cpu(void *answers)
{
        static const uint32_t leaves[] = {1,          2,          0x1a,       0x40000000,
                                          0x80000005, 0x80000006, 0x80000019, 0x80000021};
        uint32_t last_basic = ask(answers, 0, 0).eax;
        uint32_t last_extended = ask(answers, 0x80000000, 0).eax;

        for (size_t i = 0; i < ARRAY_COUNT(leaves); i++)
                if (leaves[i] <= last_basic ||
                    (leaves[i] >= 0x40000000 && leaves[i] <= last_extended))
                        ask(answers, leaves[i], 0);
        uint32_t last_subleaf = last_basic >= TLB_LEAF ? ask(answers, TLB_LEAF, 0).eax : 0;

        for (uint32_t i = 1; i <= last_subleaf && i < TLB_SUBLEAVES_MAX; i++)
                ask(answers, TLB_LEAF, i);
        return NULL;
}

/* A thread of its own visits the CPU, so that the caller's binding stays as it is. */
static void ask_cpu(int cpu, cpuid_answers *answers)
{
        pthread_attr_t attributes;
        pthread_t thread;
        cpu_set_t only;

        if (cpu == CPUID_ANY_CPU) {
                ask_this_cpu(answers);
                return;
        }
        if (cpu >= CPU_SETSIZE || pthread_attr_init(&attributes) != 0)
                return;
        CPU_ZERO(&only);
        CPU_SET(cpu, &only);
        if (pthread_attr_setaffinity_np(&attributes, sizeof(only), &only) == 0 &&
            pthread_create(&thread, &attributes, ask_this_cpu, answers) == 0)
                pthread_join(thread, NULL);
        pthread_attr_destroy(&attributes);
}
#else
static void ask_cpu(int cpu, cpuid_answers *answers)
{
        (void)cpu, (void)answers;
}
#endif

static void read_dump(const char *root, int cpu, cpuid_answers *answers)
{
        AUTO_FREE char *dump = system_file(root, "cpuid.txt");
        bool wanted = false;
        char *rest = dump;

        for (const char *line; (line = strsep(&rest, "\n"));) {
                struct cpuid_leaf answer;

                if (text_starts_with(line, "CPU")) {
                        if (wanted)
                                break;
                        wanted = cpu == CPUID_ANY_CPU || strtol(line + 3, NULL, 10) == cpu;
                } else if (wanted && sscanf(line, " %x %x: eax=%x ebx=%x ecx=%x edx=%x",
                                            &answer.leaf, &answer.subleaf, &answer.eax, &answer.ebx,
                                            &answer.ecx, &answer.edx) == 6) {
                        *vec_push(answers) = answer;
                }
        }
}

void cpuid_collect(const char *root, int cpu, cpuid_answers *answers)
{
        if (root)
                read_dump(root, cpu, answers);
        else
                ask_cpu(cpu, answers);
}

struct cpuid_leaf cpuid_find(const cpuid_answers *answers, uint32_t leaf, uint32_t subleaf)
{
        vec_each(answer, answers)
                if (answer->leaf == leaf && answer->subleaf == subleaf)
                        return *answer;
        return (struct cpuid_leaf){0};
}
