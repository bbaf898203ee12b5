/* What an Arm processor tells of itself: numbers for its maker and its part, and nothing of TLBs.
 */
#include <stdlib.h>
#include <string.h>

#include "lib/machine/probe.h"
#include "lib/machine/system_files.h"

#define MAKER 0x1000 /* not a part: the row names the implementer */

static const struct {
        unsigned implementer;
        unsigned part;
        const char *name;
} names[] = {
        {0x41, MAKER, "ARM"},         {0x41, 0xd03, "Cortex-A53"},  {0x41, 0xd05, "Cortex-A55"},
        {0x41, 0xd07, "Cortex-A57"},  {0x41, 0xd08, "Cortex-A72"},  {0x41, 0xd0b, "Cortex-A76"},
        {0x41, 0xd0c, "Neoverse-N1"}, {0x41, 0xd40, "Neoverse-V1"}, {0x41, 0xd41, "Cortex-A78"},
        {0x41, 0xd49, "Neoverse-N2"}, {0x41, 0xd4f, "Neoverse-V2"}, {0x42, MAKER, "Broadcom"},
        {0x43, MAKER, "Cavium"},      {0x43, 0x0af, "ThunderX2"},   {0x46, MAKER, "Fujitsu"},
        {0x46, 0x001, "A64FX"},       {0x48, MAKER, "HiSilicon"},   {0x48, 0xd01, "Kunpeng-920"},
        {0x4e, MAKER, "NVIDIA"},      {0x51, MAKER, "Qualcomm"},    {0x61, MAKER, "Apple"},
        {0xc0, MAKER, "Ampere"},
};

static unsigned field(const char *cpuinfo, const char *key)
{
        AUTO_FREE char *value = system_field(cpuinfo, key);

        return (unsigned)strtoul(value, NULL, 0);
}

static const char *name_of(unsigned implementer, unsigned part)
{
        for (size_t i = 0; i < ARRAY_COUNT(names); i++)
                if (names[i].implementer == implementer && names[i].part == part)
                        return names[i].name;
        return "";
}

static const char *part_name(const char *cpuinfo)
{
        return name_of(field(cpuinfo, "CPU implementer"), field(cpuinfo, "CPU part"));
}

static unsigned vector_bits(const char *root, const char *cpuinfo)
{
        AUTO_FREE char *sve_bytes = system_file(root, "proc/sys/abi/sve_default_vector_length");

        if (system_has_word(cpuinfo, "Features", "sve"))
                return 8 * (unsigned)strtoul(sve_bytes, NULL, 10);
        return system_has_word(cpuinfo, "Features", "asimd") ? 128 : 0;
}

void probe_arm(struct machine *machine, const char *root, const char *cpuinfo)
{
        unsigned implementer = field(cpuinfo, "CPU implementer");

        if (!implementer)
                return;
        /* Backwards, so that the machine is described by its most powerful kind of core. */
        const char *described = cpuinfo;

        for (size_t i = machine->core_kinds.count; i-- > 0;) {
                struct core_kind *kind = &machine->core_kinds.items[i];
                AUTO_FREE char *heading =
                        alloc_printf("processor\t: %ld\n", strtol(kind->cpus, NULL, 10));
                const char *paragraph = strstr(cpuinfo, heading);

                if (paragraph) {
                        described = paragraph;
                        SET_TEXT(kind->name, "%s", part_name(paragraph));
                }
        }
        unsigned part = field(described, "CPU part");

        implementer = field(described, "CPU implementer");
        machine->vector_bits = vector_bits(root, cpuinfo);
        machine->has_revision = true;
        machine->revision = field(described, "CPU revision");
        SET_TEXT(machine->vendor, "%s", name_of(implementer, MAKER));
        SET_TEXT(machine->brand, "%s", part_name(described));
        SET_TEXT(machine->family, "%u", field(described, "CPU architecture"));
        SET_TEXT(machine->model, "0x%03x", part);
        SET_TEXT(machine->cpuid_info,
                 "implementer: 0x%02x, part: 0x%03x, variant: %u, revision: %u", implementer, part,
                 field(described, "CPU variant"), machine->revision);
}
