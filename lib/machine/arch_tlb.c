/* The three ways in which CPUID describes TLBs: Intel's leaves 2 and 0x18, and AMD's leaves. */
#include "lib/machine/arch_cpuid.h"
#include "lib/machine/system_files.h"

/* In the order of leaf 0x18's bits. */
enum { P4K = 1, P2M = 2, P4M = 4, P1G = 8 };
static const uint64_t page_kb[] = {4, 2048, 4096, 1048576};

struct shape {
        unsigned level;
        enum cache_type type;
        unsigned pages;
        unsigned entries;
        int ways;
};

#define CODE CACHE_INSTRUCTION
#define DATA CACHE_DATA
#define BOTH CACHE_UNIFIED

/* Leaf 2's descriptors, in processors that run 64-bit code. */
static const struct {
        unsigned char code;
        struct shape shape;
} descriptors[] = {
        {0x01, {1, CODE, P4K, 32, 4}},
        {0x02, {1, CODE, P4M, 2, WAYS_FULL}},
        {0x03, {1, DATA, P4K, 64, 4}},
        {0x04, {1, DATA, P4M, 8, 4}},
        {0x05, {2, DATA, P4M, 32, 4}},
        {0x0b, {1, CODE, P4M, 4, 4}},
        {0x4f, {1, CODE, P4K, 32, 0}},
        {0x50, {1, CODE, P4K | P2M | P4M, 64, 0}},
        {0x51, {1, CODE, P4K | P2M | P4M, 128, 0}},
        {0x52, {1, CODE, P4K | P2M | P4M, 256, 0}},
        {0x55, {1, CODE, P2M | P4M, 7, WAYS_FULL}},
        {0x56, {1, DATA, P4M, 16, 4}},
        {0x57, {1, DATA, P4K, 16, 4}},
        {0x59, {1, DATA, P4K, 16, WAYS_FULL}},
        {0x5a, {1, DATA, P2M | P4M, 32, 4}},
        {0x5b, {1, DATA, P4K | P4M, 64, 0}},
        {0x5c, {1, DATA, P4K | P4M, 128, 0}},
        {0x5d, {1, DATA, P4K | P4M, 256, 0}},
        {0x61, {1, CODE, P4K, 48, WAYS_FULL}},
        {0x63, {1, DATA, P2M | P4M, 32, 4}},
        {0x63, {1, DATA, P1G, 4, 4}},
        {0x64, {2, DATA, P4K, 512, 4}},
        {0x6a, {1, DATA, P4K, 64, 8}},
        {0x6b, {2, DATA, P4K, 256, 8}},
        {0x6c, {2, DATA, P2M | P4M, 128, 8}},
        {0x6d, {2, DATA, P1G, 16, WAYS_FULL}},
        {0x76, {1, CODE, P2M | P4M, 8, WAYS_FULL}},
        {0xa0, {1, DATA, P4K, 32, WAYS_FULL}},
        {0xb0, {1, CODE, P4K, 128, 4}},
        {0xb1, {1, CODE, P2M, 8, 4}},
        {0xb2, {1, CODE, P4K, 64, 4}},
        {0xb3, {1, DATA, P4K, 128, 4}},
        {0xb4, {2, DATA, P4K, 256, 4}},
        {0xb5, {1, CODE, P4K, 64, 8}},
        {0xb6, {1, CODE, P4K, 128, 8}},
        {0xba, {2, DATA, P4K, 64, 4}},
        {0xc0, {1, DATA, P4K | P4M, 8, 4}},
        {0xc1, {2, BOTH, P4K | P2M, 1024, 8}},
        {0xc2, {1, DATA, P4K | P2M, 16, 4}},
        {0xc3, {2, BOTH, P4K | P2M, 1536, 6}},
        {0xc3, {2, BOTH, P1G, 16, 4}},
        {0xc4, {1, DATA, P2M | P4M, 32, 4}},
        {0xca, {2, BOTH, P4K, 512, 4}},
};

typedef VEC(struct shape) shape_vec;

static void add_leaf_2(const cpuid_answers *answers, shape_vec *shapes)
{
        struct cpuid_leaf leaf = cpuid_find(answers, 2, 0);
        /* The lowest byte is no descriptor, and a register with its top bit set holds none. */
        const uint32_t registers[] = {leaf.eax & ~0xffU, leaf.ebx, leaf.ecx, leaf.edx};

        for (unsigned byte = 0; byte < sizeof(registers); byte++) {
                uint32_t value = registers[byte / 4];
                unsigned code = value >> 31 ? 0 : value >> (byte % 4 * 8) & 0xff;

                for (size_t i = 0; i < ARRAY_COUNT(descriptors); i++)
                        if (descriptors[i].code == code)
                                *vec_push(shapes) = descriptors[i].shape;
        }
}

static void add_leaf_18(const cpuid_answers *answers, shape_vec *shapes)
{
        vec_each(leaf, answers) {
                /* Types 4 and 5 serve only loads and only stores. */
                unsigned type = leaf->edx & 0x1f;
                unsigned ways = leaf->ebx >> 16;

                if (leaf->leaf == 0x18 && type != 0)
                        *vec_push(shapes) = (struct shape){
                                .level = leaf->edx >> 5 & 7,
                                .type = type == 2   ? CODE
                                        : type == 3 ? BOTH
                                                    : DATA,
                                .pages = leaf->ebx & 0xf,
                                .entries = ways * leaf->ecx,
                                .ways = leaf->edx & 0x100 ? WAYS_FULL : (int)ways,
                        };
        }
}

/* Each register describes a data TLB in its upper half and an instruction TLB in its lower. */
static void add_amd_register(shape_vec *shapes, uint32_t value, unsigned level, unsigned pages,
                             unsigned scale)
{
        static const int coded_ways[] = {0,  1, 2,  3,  4,  6,  8,   0,
                                         16, 0, 32, 48, 64, 96, 128, WAYS_FULL};

        for (int upper = 0; upper < 2; upper++, value >>= 16) {
                struct shape shape = {level, upper ? DATA : CODE, pages, (value & 0xfff) * scale,
                                      coded_ways[value >> 12 & 0xf]};

                if (level == 1 && pages != P1G) {
                        int ways = (int)(value >> 8 & 0xff);

                        shape.entries = value & 0xff;
                        shape.ways = ways == 0xff ? WAYS_FULL : ways;
                }
                *vec_push(shapes) = shape;
        }
}

static void add_amd(const cpuid_answers *answers, shape_vec *shapes)
{
        struct cpuid_leaf first = cpuid_find(answers, 0x80000005, 0);
        struct cpuid_leaf second = cpuid_find(answers, 0x80000006, 0);
        struct cpuid_leaf gigabyte = cpuid_find(answers, 0x80000019, 0);
        unsigned second_scale = cpuid_find(answers, 0x80000021, 0).eax >> 14 & 1 ? 32 : 1;

        add_amd_register(shapes, first.ebx, 1, P4K, 1);
        add_amd_register(shapes, first.eax, 1, P2M, 1);
        add_amd_register(shapes, gigabyte.eax, 1, P1G, 1);
        add_amd_register(shapes, second.ebx, 2, P4K, second_scale);
        add_amd_register(shapes, second.eax, 2, P2M, second_scale);
        add_amd_register(shapes, gigabyte.ebx, 2, P1G, second_scale);
}

void cpuid_add_tlbs(const cpuid_answers *answers, const char *cpus, struct machine *machine)
{
        AUTO_VEC shape_vec shapes = {0};

        /* A hypervisor may fill AMD's leaves with made-up values on an Intel processor. */
        if (cpuid_find(answers, 0, 0).ebx != 0x756e6547 /* "Genu" */)
                add_amd(answers, &shapes);
        if (shapes.count == 0)
                add_leaf_18(answers, &shapes);
        if (shapes.count == 0)
                add_leaf_2(answers, &shapes);
        vec_each(shape, &shapes) {
                if (shape->entries == 0 || shape->level == 0)
                        continue;
                struct tlb *tlb = vec_push(&machine->tlbs);
                size_t sizes = 0;

                *tlb = (struct tlb){shape->level, shape->type, shape->entries, shape->ways};
                SET_TEXT(tlb->cpus, "%s", cpus);
                for (size_t bit = 0; bit < ARRAY_COUNT(page_kb); bit++)
                        if (shape->pages >> bit & 1)
                                tlb->page_kb[sizes++] = page_kb[bit];
        }
}
