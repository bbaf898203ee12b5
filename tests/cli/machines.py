"""Writes the proc and sys files of made-up machines, for psinv --root."""
import struct
from collections import namedtuple
from pathlib import Path

# caches holds (level, type, KB, ways, an identity that CPUs which share the cache have in common).
Cpu = namedtuple("Cpu", "number package core caches info cpuid khz capacity",
                 defaults=("", {}, None, None))


def mask(cpus):
    bits = sum(1 << cpu.number for cpu in cpus)
    return ",".join(f"{bits >> shift & 0xffffffff:08x}" for shift in (96, 64, 32, 0))


def write(root, cpus, memory_kb, page_kb=4, architecture="x86_64", huge_kb=(2048, 1048576)):
    """Each package is a NUMA node."""
    def put(path, text):
        file = Path(root, path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"{text}\n")

    packages = sorted({cpu.package for cpu in cpus})
    put("proc/meminfo", f"MemTotal:       {memory_kb} kB")
    put("proc/self/smaps", f"Size:   64 kB\nKernelPageSize:    {page_kb} kB")
    put("proc/sys/kernel/arch", architecture)
    put("proc/cpuinfo", "\n".join(f"processor\t: {cpu.number}\n{cpu.info}" for cpu in cpus))
    put("sys/devices/system/cpu/online", ",".join(str(cpu.number) for cpu in cpus))
    put("sys/devices/system/node/online", ",".join(map(str, packages)))
    for size in huge_kb:
        put(f"sys/kernel/mm/hugepages/hugepages-{size}kB/nr_hugepages", 0)
    for package in packages:
        node = f"sys/devices/system/node/node{package}"
        put(f"{node}/cpumap", mask(cpu for cpu in cpus if cpu.package == package))
        put(f"{node}/meminfo", f"Node {package} MemTotal: {memory_kb // len(packages)} kB")
    for cpu in cpus:
        folder = f"sys/devices/system/cpu/cpu{cpu.number}"
        package = [other for other in cpus if other.package == cpu.package]
        put(f"{folder}/topology/physical_package_id", cpu.package)
        put(f"{folder}/topology/core_id", cpu.core)
        put(f"{folder}/topology/package_cpus", mask(package))
        put(f"{folder}/topology/core_cpus", mask(o for o in package if o.core == cpu.core))
        if cpu.khz:
            put(f"{folder}/cpufreq/cpuinfo_max_freq", cpu.khz)
        if cpu.capacity:
            put(f"{folder}/cpu_capacity", cpu.capacity)
        for index, cache in enumerate(cpu.caches):
            level, kind, kb, ways, _ = cache
            values = dict(level=level, type=kind, size=f"{kb}K", coherency_line_size=64,
                          number_of_sets=kb * 1024 // 64 // ways, physical_line_partition=1,
                          shared_cpu_map=mask(o for o in package if cache in o.caches))
            for name, value in values.items():
                put(f"{folder}/cache/index{index}/{name}", value)
    if any(cpu.cpuid for cpu in cpus):
        put("cpuid.txt", "".join(f"CPU {cpu.number}:\n" + "".join(
            "   0x{:08x} 0x{:02x}: eax=0x{:08x} ebx=0x{:08x} ecx=0x{:08x} edx=0x{:08x}\n".format(
                *leaf, *registers) for leaf, registers in cpu.cpuid.items()) for cpu in cpus))
    return root


def x86_info(vendor, family, model, stepping, brand):
    return (f"vendor_id\t: {vendor}\ncpu family\t: {family}\nmodel\t\t: {model}\n"
            f"model name\t: {brand}\nstepping\t: {stepping}\ncpu MHz\t\t: 2100.000\n")


def x86_cpuid(vendor, leaves, hypervisor=None):
    ebx, edx, ecx = struct.unpack("<3I", vendor.encode())
    answers = {(0, 0): (0x20, ebx, ecx, edx), (1, 0): (0, 0, bool(hypervisor) << 31, 0), **leaves}
    if hypervisor:
        answers[0x40000000, 0] = (0, *struct.unpack("<3I", hypervisor.ljust(12, "\0").encode()))
    return answers


def private_caches(core, data_kb=32, data_ways=8, code_kb=32):
    return [(1, "Data", data_kb, data_ways, core), (1, "Instruction", code_kb, 8, core)]


def two_sockets(root, numbers=range(16), brand="Intel(R) Xeon(R) Gold 6130 CPU @ 2.10GHz"):
    """Two Skylake packages of four cores with two threads each; or those CPUs of it in numbers."""
    info = x86_info("GenuineIntel", 6, 85, 4, brand)
    cpuid = x86_cpuid("GenuineIntel", {(2, 0): (0x76036301, 0x00f0b5ff, 0, 0x00c30000)})
    return write(root, [
        Cpu(n, n // 4 % 2, n % 4, private_caches(n % 4) + [
            (2, "Unified", 1024, 16, n % 4), (3, "Unified", 22528, 11, 0)], info, cpuid)
        for n in numbers], memory_kb=196608 * 1024)


def hybrid(root):
    """Two performance cores with two threads each, and four efficiency cores that share a cache."""
    def cpu(number, core, caches, kind, tlbs, khz):
        leaves = {(2, 0): (0x00feff01, 0, 0, 0), (0x1a, 0): (kind << 24, 0, 0, 0)}
        leaves.update({(0x18, i): registers for i, registers in enumerate(tlbs)})
        return Cpu(number, 0, core, caches + [(3, "Unified", 12288, 12, 0)],
                   x86_info("GenuineIntel", 6, 154, 3, "12th Gen Intel(R) Core(TM) i5"),
                   x86_cpuid("GenuineIntel", leaves), khz)

    big_tlbs = [(3, 0, 0, 0), (0, 0x00080001, 32, 0x22), (0, 0x0010000f, 1, 0x125),
                (0, 0x00080007, 128, 0x43)]
    small_tlbs = [(0, 0x00300001, 1, 0x121)]
    return write(root, [
        cpu(n, n // 2, private_caches(n // 2, 48, 12) + [(2, "Unified", 1280, 10, n // 2)], 0x40,
            big_tlbs, 4400000) for n in range(4)] + [
        cpu(n, n, private_caches(n, code_kb=64) + [(2, "Unified", 2048, 16, "all")], 0x20,
            small_tlbs, 3300000) for n in range(4, 8)], memory_kb=16384 * 1024)


def amd_guest(root):
    """A Zen 3 virtual machine that is told nothing of its caches."""
    cpuid = x86_cpuid("AuthenticAMD", {
        (0x80000005, 0): (0xff40ff40, 0xff40ff40, 0, 0),
        (0x80000006, 0): (0x48002200, 0x68004200, 0, 0),
        (0x80000019, 0): (0xf040f040, 0xf0400000, 0, 0)}, hypervisor="KVMKVMKVM")
    return write(root, [Cpu(0, 0, 0, [], x86_info("AuthenticAMD", 25, 1, 1, "AMD EPYC"), cpuid)],
                 memory_kb=4096 * 1024)


def arm(root):
    """Two small and two big cores, with 64 KB pages and no word of a clock rate."""
    def cpu(number, part, capacity):
        info = (f"BogoMIPS\t: 50.00\nCPU implementer\t: 0x41\nCPU architecture: 8\n"
                f"CPU variant\t: 0x4\nCPU part\t: {part:#x}\nCPU revision\t: 1\n")
        return Cpu(number, 0, number, private_caches(number, 64, 4, 64), info, capacity=capacity)

    return write(root, [cpu(0, 0xd05, 400), cpu(1, 0xd05, 400), cpu(2, 0xd0b, 1024),
                        cpu(3, 0xd0b, 1024)], memory_kb=8192 * 1024, page_kb=64,
                 architecture="aarch64", huge_kb=(2048, 524288))
