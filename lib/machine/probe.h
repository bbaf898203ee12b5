/* The parts of machine_probe. root is as for machine_probe, and cpuinfo is its proc/cpuinfo. */
#ifndef LIB_MACHINE_PROBE_H
#define LIB_MACHINE_PROBE_H

#include "psprof/machine.h"

/* CPUs, cores, kinds of core, NUMA nodes and caches. */
void probe_topology(struct machine *machine, const char *root);

/* The rate that the processor is sold as having, or 0. */
double probe_x86_nominal_mhz(const char *cpuinfo);

/* These do nothing for another architecture's machine. They come after probe_topology. */
void probe_x86(struct machine *machine, const char *root, const char *cpuinfo);
void probe_arm(struct machine *machine, const char *root, const char *cpuinfo);

#endif
