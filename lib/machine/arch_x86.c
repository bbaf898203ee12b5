/* What an x86 processor tells of itself. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/machine/arch_cpuid.h"
#include "lib/machine/probe.h"
#include "lib/machine/system_files.h"

static const char *plain_name(const char *signature)
{
        static const char *const names[][2] = {
                {"GenuineIntel", "Intel"},      {"AuthenticAMD", "AMD"},
                {"HygonGenuine", "Hygon"},      {"KVMKVMKVM", "KVM"},
                {"Microsoft Hv", "Hyper-V"},    {"VMwareVMware", "VMware"},
                {"XenVMMXenVMM", "Xen"},        {"TCGTCGTCGTCG", "QEMU"},
                {"VBoxVBoxVBox", "VirtualBox"},
        };

        for (size_t i = 0; i < ARRAY_COUNT(names); i++)
                if (strcmp(signature, names[i][0]) == 0)
                        return names[i][1];
        return signature;
}

static void name_hypervisor(struct machine *machine, const cpuid_answers *answers)
{
        struct cpuid_leaf features = cpuid_find(answers, 1, 0);
        struct cpuid_leaf leaf = cpuid_find(answers, 0x40000000, 0);
        const uint32_t signature[] = {leaf.ebx, leaf.ecx, leaf.edx, 0};

        if (features.ecx >> 31)
                SET_TEXT(machine->hypervisor, "%s", plain_name((const char *)signature));
        else if (features.leaf == 1 && !machine->hypervisor[0])
                SET_TEXT(machine->hypervisor, "none");
}

/* The kinds of core on a hybrid processor have TLBs of their own. Elsewhere, kinds differ only in
 * their clock rates. */
static bool describe_hybrid_cores(struct machine *machine, const char *root)
{
        enum { EFFICIENCY = 0x20, PERFORMANCE = 0x40 };
        bool hybrid = false;

        vec_each(kind, &machine->core_kinds) {
                AUTO_VEC cpuid_answers answers = {0};

                cpuid_collect(root, (int)strtol(kind->cpus, NULL, 10), &answers);
                uint32_t type = cpuid_find(&answers, 0x1a, 0).eax >> 24;

                if (type != EFFICIENCY && type != PERFORMANCE)
                        continue;
                hybrid = true;
                SET_TEXT(kind->name, "%s", type == EFFICIENCY ? "efficiency" : "performance");
                cpuid_add_tlbs(&answers, kind->cpus, machine);
        }
        return hybrid;
}

/* Older Intel brands end in "@ 2.10GHz". Elsewhere the time-stamp counter runs at that rate, and
 * the kernel gives twice it as the bogomips. */
double probe_x86_nominal_mhz(const char *cpuinfo)
{
        AUTO_FREE char *brand = system_field(cpuinfo, "model name");
        char *unit = strrchr(brand, '@');
        double rate = unit ? strtod(unit + 1, &unit) : 0;

        if (rate > 0 && rate < 100 && strcmp(text_trim(unit), "GHz") == 0)
                return round(rate * 1000);
        rate = system_number(cpuinfo, "bogomips");
        return rate > 0 && system_has_word(cpuinfo, "flags", "constant_tsc") ? round(rate / 2) : 0;
}

void probe_x86(struct machine *machine, const char *root, const char *cpuinfo)
{
        AUTO_FREE char *vendor = system_field(cpuinfo, "vendor_id");
        AUTO_FREE char *family = system_field(cpuinfo, "cpu family");
        AUTO_FREE char *model = system_field(cpuinfo, "model");
        AUTO_VEC cpuid_answers answers = {0};
        double stepping = system_number(cpuinfo, "stepping");

        if (!vendor[0])
                return;
        SET_TEXT(machine->vendor, "%s", plain_name(vendor));
        SET_TEXT(machine->family, "%s", family);
        SET_TEXT(machine->model, "%s", model);
        machine->has_revision = stepping >= 0 && stepping < 256;
        if (machine->has_revision) {
                machine->revision = (unsigned)stepping;
                SET_TEXT(machine->cpuid_info, "family: %s, model: %s, stepping: %u", family, model,
                         machine->revision);
        }
        machine->vector_bits = system_has_word(cpuinfo, "flags", "avx512f") ? 512
                               : system_has_word(cpuinfo, "flags", "avx")   ? 256
                               : system_has_word(cpuinfo, "flags", "sse2")  ? 128
                                                                            : 0;
        cpuid_collect(root, CPUID_ANY_CPU, &answers);
        name_hypervisor(machine, &answers);
        if (!describe_hybrid_cores(machine, root))
                cpuid_add_tlbs(&answers, "", machine);
}
